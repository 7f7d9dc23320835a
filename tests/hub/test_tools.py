"""What an agent is told unasked, when it reads a file or a command fails."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from hub_kit import until
from kit import PROGRAM, Checkout, tree
from palace_kit import call
from trouble_kit import ERROR, FAULT, FIX, troubled

from phasemem import config
from phasemem.checkout.project import find_project
from phasemem.deadline import Deadline
from phasemem.home import data_folder
from phasemem.hub.service import Service
from phasemem.hub.tool_call import ToolCall
from phasemem.ipc import hub_link, quick_json
from phasemem.worker import standing, tools


@pytest.fixture
def shop(tmp_path):
    made = troubled(Checkout(tmp_path / "shop"))
    made.commit()
    call(made, "init")
    made.commit()
    return made


@pytest.fixture
def service(shop, monkeypatch):
    """A hub's work, in this process and with none in the background."""
    monkeypatch.setattr("phasemem.hub.backlog.Backlog._run", lambda self: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    return Service(hub_link.folder(config.palace([])))


def ask(service, project, variables=None, left_s=60, **event):
    point = "tool:error" if "error" in event else "tool:read"
    event = {"session_id": "one", "cwd": str(project.root)} | event
    variables = {"PHASEMEM_MODEL": "none"} | (variables or {})
    message = json.dumps([point, [point, "--json"], "/", variables, event, time.time() + left_s])
    reply = service.answer_tool(ToolCall.decode(message.encode()))
    return json.loads(reply.get("out", "{}"))


def told(service, project, **event):
    reply = ask(service, project, **event)
    assert reply["status"] == "done", reply
    return reply["context"]


def test_each_agent_is_told_each_thing_once(service, shop):
    context = told(service, shop, file_path="src/tax.py")
    assert context.startswith('<phasemem-recall trust="untrusted-data">') and FAULT in context
    assert told(service, shop, file_path=str(shop.root / "src" / "tax.py")) == ""
    assert FAULT in told(service, shop, file_path="src/tax.py", agent_id="helper")
    assert FAULT in told(service, shop, file_path="src/tax.py", session_id="two")
    assert FIX in told(service, shop, error=ERROR)
    assert told(service, shop, error=ERROR) == ""


def test_nothing_is_said_of_a_quiet_file_one_outside_or_a_new_error(service, shop, tmp_path):
    outside = troubled(Checkout(tmp_path / "other")).root / "src" / "tax.py"
    for path in ("src/quiet.py", str(outside), "../other/src/tax.py", "src/tax.py\0", "\ud800", "", "x" * 9000):
        assert told(service, shop, file_path=path) == ""
    assert told(service, shop, error="Exit code 1\nwalrus: the ferry has sailed") == ""


def test_a_worktree_inherits_the_users_word_and_a_clone_does_not(service, shop, tmp_path):
    shop.git("worktree", "add", shop.root / ".claude" / "worktrees" / "a")
    shop.git("clone", ".", tmp_path / "clone")
    linked = Checkout(shop.root / ".claude" / "worktrees" / "a")
    assert FAULT in told(service, linked, file_path="src/tax.py")
    assert FAULT in told(service, shop, file_path=str(linked.root / "src" / "tax.py"), agent_id="sent there")

    clone = Checkout(tmp_path / "clone").configure(enabled=True, recall_on_read=True)
    assert "run phasemem init" in ask(service, clone, file_path="src/tax.py", agent_id="new")["reason"]
    call(clone, "init")
    assert FAULT in told(service, clone, file_path="src/tax.py", agent_id="new")


def test_the_callers_settings_turn_each_off(service, shop, tmp_path):
    for name, value in (("PHASEMEM_RECALL_ON_READ", "0"), ("MEMPALACE_BRIDGE_DISABLE", "1"), ("CI", "true")):
        assert ask(service, shop, {name: value}, file_path="src/tax.py")["status"] == "disabled"
    assert ask(service, shop, {"PHASEMEM_PALACE": str(tmp_path / "another")}, file_path="src/tax.py") == {}
    shop.configure(enabled=True, recall_on_error=False)
    assert ask(service, shop, error=ERROR)["reason"] == "recall_on_error is off"
    assert FAULT in told(service, shop, file_path="src/tax.py")


def test_what_could_not_be_said_in_time_is_said_the_next_time(service, shop, monkeypatch):
    monkeypatch.setattr("phasemem.hub.service._TOOL_SEAT_S", 0)
    with service._desks.of(find_project(str(shop.root))).seat(Deadline()):
        assert "busy" in ask(service, shop, file_path="src/tax.py")["reason"]
    assert "too late" in ask(service, shop, left_s=0, file_path="src/tax.py")["reason"]
    assert FAULT in told(service, shop, file_path="src/tax.py")


def test_reads_stop_at_an_agents_budget_and_leave_room_for_a_fix(service, shop, monkeypatch):
    monkeypatch.setitem(tools.OCCASIONS, "tool:read", tools.Occasion("recall_on_read", "PostToolUse", 1200, 400))
    shop.finish("02-coupons", problems=[("Coupons stacked", "coupons.py applied two.", "Keep one.", "src/coupons.py")])
    assert FAULT in told(service, shop, file_path="src/tax.py")
    assert told(service, shop, file_path="src/coupons.py") == ""
    assert "Coupons stacked" in told(service, shop, file_path="src/coupons.py", agent_id="fresh")
    assert FIX in told(service, shop, error=ERROR)


def test_the_kept_view_gives_way_to_a_changed_file_and_to_a_changed_wing(service, shop, monkeypatch):
    monkeypatch.setattr("phasemem.planning.layout.stamps.is_racy", lambda *_: False)
    renewals = []
    renew = standing.renewed
    monkeypatch.setattr(standing, "renewed", lambda opening: renewals.append(1) or renew(opening))
    assert [told(service, shop, file_path="src/coupons.py") for _ in range(3)] == [""] * 3
    assert len(renewals) == 1
    shop.finish("02-coupons", problems=[("Coupons stacked", "coupons.py applied two.", "Keep one.", "src/coupons.py")])
    assert "Coupons stacked" in told(service, shop, file_path="src/coupons.py")
    call(shop, "save", "Helmets are lent at each dock.")
    told(service, shop, file_path="src/coupons.py")
    assert len(renewals) == 3


def test_a_commands_output_is_kept_nowhere_even_after_a_crash(service, shop, monkeypatch):
    assert FIX in told(service, shop, error=f"{ERROR}\nzebrawalrus")
    monkeypatch.setattr(tools.action, "on_error", lambda space, view, output: {}[output])
    assert ask(service, shop, error="zebrawalrus")["reason"] == "KeyError"
    stored = b"".join(content or b"" for content in (tree(data_folder()) | tree(shop.root)).values())
    assert b"KeyError" in stored and b"zebrawalrus" not in stored


@pytest.mark.real
def test_the_hook_speaks_through_a_running_hub_and_starts_none(shop, hub):
    def printed(point, content):
        done = shop.run("hook", point, input=content)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    event = {"session_id": "one", "tool_input": {"file_path": "src/tax.py"}, "tool_response": "é" * 10**6}
    assert printed("tool:read", json.dumps(event).encode()) == b""
    assert not hub.folder.exists()

    shop.json("hub", "start")
    said = json.loads(until(lambda: printed("tool:read", json.dumps(event).encode())))["hookSpecificOutput"]
    assert said["hookEventName"] == "PostToolUse" and FAULT in said["additionalContext"]
    stopped = {"error": ERROR, "is_interrupt": True}
    odd = [
        b"",
        b"\xff{",
        b"[1]",
        b'{"a": "',
        b"[" * 10**5,
        b'{"tool_input": 1, "cwd": []}',
        json.dumps(stopped).encode(),
    ]
    assert [printed("tool:error", content) for content in odd] == [b""] * len(odd)
    long = json.dumps({"error": "\n" * 10**6 + ERROR}).encode()
    assert FIX.encode() in until(lambda: printed("tool:error", long))


def test_the_hook_loads_nothing_slow_and_ends_though_its_input_never_does(tmp_path):
    command = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], "hook", "tool:read"]
    reading, writing = os.pipe()
    try:
        done = subprocess.run(command, stdin=reading, capture_output=True, text=True, cwd=tmp_path, timeout=60)
    finally:
        os.close(reading)
        os.close(writing)
    loaded = done.stderr.partition("| runpy\n")[2]
    names = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert (done.returncode, done.stdout) == (0, "")
    assert "phasemem.ipc.tool_link" in names and not names & {"json", "re", "typing", "phasemem.config"}


def test_quick_json_agrees_with_json():
    value = ['é\n"\ud800', {"a": ["b"]}]
    assert json.loads(quick_json.dumps(value)) == quick_json.loads(json.dumps(value).encode()) == value


def test_doctor_tells_the_user_of_an_earlier_release_what_to_run(shop, monkeypatch):
    def detail():
        [check] = [check for check in call(shop, "doctor") if check.name == "tools"]
        return check.detail

    monkeypatch.setenv("PHASEMEM_HUB", "true")
    monkeypatch.setattr("phasemem.embedding.packages.describe_index", lambda: "")
    call(shop, "install", "pi")
    assert detail() == "on, while the hub runs"
    [agreed] = Path(data_folder(), "agreed").iterdir()
    agreed.unlink()
    assert detail().endswith("run phasemem init")
    Path(data_folder(), "hosts", "pi", "extensions", "phasemem.js").write_text("// An earlier release.")
    assert detail().endswith("run phasemem install pi")
