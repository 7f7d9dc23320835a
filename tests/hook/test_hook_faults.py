"""Memory never stops a phase: under every fault a hook exits 0, says why, and the planner still gets a file."""

import os
import resource
import select
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kit import PROGRAM
from palace_kit import call, ledger_file, sql, sync

from phasemem import config
from phasemem.checkout.project import find_project
from phasemem.ipc import wire
from phasemem.ipc.wire import POINTS
from phasemem.ledger.database import FORMAT_VERSION
from phasemem.memory.upkeep.status import skips
from phasemem.worker import points

NATIVE = "Invoices are kept for seven years"
FOREVER = "import time; time.sleep(86400)"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", "Invoices are numbered per tenant", goal="Issue invoices.")
    project.phase("02-export", "Invoices are exported as CSV", goal="Export each tenant's invoices.")
    project.plan("02-export", "Write the exporter.")
    project.finish("02-export", "Invoice export")
    project.write("STATE.md", f"## Accumulated Context\n\n### Decisions\n\n- [Phase 01]: {NATIVE}\n")
    project.write("phases/02-export/MEMORY-RECALL.md", "An earlier brief.\n")
    return project


@pytest.fixture
def on_import(tmp_path, monkeypatch):
    """Make the worker run some code in place of one of its libraries."""

    def arrange(code):
        (tmp_path / "jinja2.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return arrange


def brief(shop):
    return (shop.planning / "phases/02-export/MEMORY-RECALL.md").read_text()


def assert_skipped(shop, cause, *arguments, hooks=POINTS, **options):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda point: shop.run("hook", point, *arguments, **options), hooks))
    for point, done in zip(hooks, runs, strict=True):
        (line,) = done.stderr.decode().splitlines()
        assert done.returncode == 0
        assert line.startswith(f"phasemem: {point} skipped: ") and cause in line
    assert {skip.point for skip in skips(find_project(str(shop.root))) if cause in skip.reason} == set(hooks)


def assert_unavailable(shop, cause):
    text = brief(shop)
    assert "unavailable" in text and cause in text and NATIVE in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--bogus"], "--bogus is not an argument"), (["--deadline-s", "soon"], "deadline_s in flags")],
)
def test_a_bad_flag(shop, arguments, cause):
    assert_skipped(shop, cause, *arguments)
    assert_unavailable(shop, cause)
    assert len(call(shop, "status").skips) == len(POINTS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name one of the points"),
        (["plan:later"], "name one of the points"),
        (["plan:post", "--phase"], "--phase needs a value"),
        (["plan:post", "--set", "x"], "KEY=VALUE"),
        (["plan:pre", "--phase", "77"], "no live phase 77"),
        (["plan:pre", "--project", "nowhere"], "not a folder"),
        (["plan:pre", "--ws", "../up"], "folder's name"),
    ],
)
def test_a_call_that_names_nothing_real_changes_no_brief(shop, arguments, cause):
    reply = shop.json("hook", *arguments)
    assert reply["status"] == "skipped" and cause in reply["reason"]
    assert brief(shop) == "An earlier brief.\n"


def test_settings_that_cannot_say_whether_memory_is_on(shop):
    shop.write("config.json", '{"phasemem": {"enabled": tru')
    assert_skipped(shop, "config.json is not valid JSON")
    assert_unavailable(shop, "not valid JSON")


def test_broken_settings_put_no_brief_where_memory_may_never_have_been_on(shop):
    shop.write("config.json", "{")
    assert_skipped(shop, "not valid JSON", "--phase", "1", hooks=["plan:pre"])
    assert not (shop.planning / "phases/01-invoices/MEMORY-RECALL.md").exists()


def test_a_bad_setting(shop):
    shop.configure(enabled=True, memory_mode="loud", recall_on_plan="perhaps", recall_budget=3)
    assert_skipped(shop, "memory_mode in .planning/config.json", hooks=["plan:pre"])
    assert_unavailable(shop, "memory_mode")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise ImportError('no such library')", "no such library"),
        ("import os; os.kill(os.getpid(), 9)", "exit code -9"),
        ("print('42'); raise SystemExit(0)", "phasemem failed"),
    ],
    ids=["failed import", "killed", "stray output"],
)
def test_a_worker_that_dies(shop, on_import, code, cause):
    on_import(code)
    assert_skipped(shop, cause)
    assert_unavailable(shop, cause)


def test_a_worker_that_hangs_is_cut_off(shop, on_import):
    on_import(FOREVER)
    assert_skipped(shop, "the deadline passed", "--deadline-s", "3")
    assert_unavailable(shop, "the deadline passed")


@pytest.mark.real
def test_a_hung_worker_ends_even_when_its_hook_is_killed(shop, on_import, tmp_path):
    os.mkfifo(pipe := tmp_path / "alive")
    on_import(f"held = open({str(pipe)!r}, 'w'); {FOREVER}")
    command = [*PROGRAM, "hook", "plan:post", "--deadline-s", "3"]
    with subprocess.Popen(command, cwd=shop.root) as hook, open(pipe) as alive:
        hook.kill()
        assert select.select([alive], [], [], 30)[0] and alive.read() == ""


def damage():
    ledger_file().write_bytes(b"not a database, " * 500)


def cut_short():
    os.truncate(ledger_file(), 6000)


def empty():
    os.truncate(ledger_file(), 0)


def upgrade():
    sql("PRAGMA user_version = 99")


def obstruct():
    ledger_file().parent.rename(ledger_file().parent.with_name("old"))
    ledger_file().parent.write_text("a file where the folder belongs")


def answer(shop, point, seconds=30, **flags):
    """What the worker would reply."""
    project = find_project(str(shop.root))
    return points.answer(wire.Request(point, None, project, config.collect(project, flags), time.time() + seconds))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (damage, "damaged"),
        (cut_short, "damaged"),
        (empty, "damaged"),
        (upgrade, "newer format"),
        (obstruct, "not a folder"),
    ],
)
def test_an_unusable_palace(shop, fault, cause):
    sync(shop)
    fault()
    assert_skipped(shop, cause, hooks=["plan:pre"])
    assert_unavailable(shop, cause)
    for reply in [answer(shop, point) for point in POINTS]:
        assert reply["status"] == "skipped" and cause in reply["reason"]
    status = call(shop, "status")
    assert cause in status.problem and cause in status.skips[0].reason


def test_a_disk_with_no_room_for_the_palace(shop):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    done = shop.run("hook", "plan:pre", preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 0 and b"check its disk" in done.stderr
    assert_unavailable(shop, "the palace in")
    assert sync(shop) == {"filed": 5}


@pytest.mark.real
def test_a_locked_palace_still_recalls_and_captures_once_it_is_free(shop):
    call(shop, "capture", phase=1)
    with closing(sqlite3.connect(ledger_file(), isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert_skipped(shop, "locked by another process", "--deadline-s", "7", hooks=["discuss:post"])
        for point in ("plan:post", "execute:wave:post", "verify:post", "ship:post"):
            assert "locked" in answer(shop, point, 1)["reason"]
        assert answer(shop, "plan:pre", 2)["recall"] == "degraded"
    assert "locked" in brief(shop) and "numbered per tenant" in brief(shop)
    assert answer(shop, "discuss:post")["drawers"][0]["outcome"] == "filed"


@pytest.mark.parametrize("sent", [b"", b'{"hook_event_name": "Sto'])
def test_input_that_never_closes_is_not_waited_for(shop, sent):
    reader, writer = os.pipe()
    with open(reader, "rb") as stdin, open(writer, "wb", buffering=0) as held:
        held.write(sent)
        assert shop.json("hook", "discuss:post", stdin=stdin)["status"] == "done"


def test_closed_streams(shop):
    done = shop.run("hook", "plan:pre", preexec_fn=lambda: os.closerange(0, 3))
    assert done.returncode == 0 and "numbered per tenant" in brief(shop)


@pytest.mark.parametrize("reader_stays", [False, True], ids=["reader gone", "reader never reads"])
def test_output_that_nobody_takes(shop, reader_stays):
    reader, writer = os.pipe()
    with open(reader, "rb") as unread, open(writer, "wb", buffering=0) as stdout:
        os.set_blocking(writer, False)
        while stdout.write(b"x" * 4096):
            pass
        os.set_blocking(writer, True)
        if not reader_stays:
            unread.close()
        command = [*PROGRAM, "hook", "plan:post", "--bogus", "--json", "--deadline-s", "2"]
        assert subprocess.run(command, cwd=shop.root, stdout=stdout, stderr=stdout, timeout=60).returncode == 0
    assert "--bogus" in call(shop, "status").skips[0].reason


def test_failures_do_not_escalate_or_linger(shop):
    sync(shop)
    upgrade()
    replies = [answer(shop, "discuss:post") for _ in range(100)]
    assert replies == [replies[0]] * 100
    sql(f"PRAGMA user_version = {FORMAT_VERSION}")
    assert answer(shop, "discuss:post")["status"] == "done"


CAPTURING = ["discuss:post", "plan:post", "execute:wave:post", "verify:post"]


@pytest.mark.parametrize(
    ("key", "value", "stopped"),
    [
        ("recall_on_discuss", False, ["discuss:pre"]),
        ("recall_on_plan", False, ["plan:pre"]),
        ("capture_artifacts", False, CAPTURING),
        ("read_only", True, [*CAPTURING, "ship:post"]),
    ],
)
def test_a_switch_stops_its_own_hooks_alone(shop, key, value, stopped):
    sync(shop)
    replies = {point: answer(shop, point, **{key: value}) for point in POINTS}
    assert [point for point, reply in replies.items() if reply["status"] == "skipped"] == stopped
    assert all(key in replies[point]["reason"] for point in stopped)


def test_with_recall_on_plan_off_not_even_a_stub_is_written(shop):
    assert_skipped(shop, "recall_on_plan is off", "--set", "recall_on_plan=no", hooks=["plan:pre"])
    assert brief(shop) == "An earlier brief.\n"


def test_with_capture_artifacts_off_no_hook_files_anything(shop):
    assert [answer(shop, point, capture_artifacts=False)["status"] for point in POINTS].count("done") == 2
    assert sql("SELECT * FROM drawers") == []


def test_with_diary_journal_off_ship_writes_no_entry(shop):
    assert answer(shop, "ship:post", diary_journal=False)["reason"] == "diary_journal is off"
    assert call(shop, "read_diary") == []
    assert [answer(shop, "ship:post")["diary"]["outcome"] for _ in range(2)] == ["filed", "unchanged"]
