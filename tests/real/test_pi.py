"""The package in the real Pi."""

import json
from pathlib import Path

import pytest
from host_kit import HOSTILE, Model, Pi, assert_only_quoted, blocks
from kit import PROGRAM, Checkout, tree
from palace_kit import PASSWORD, SECRET, call, found, ledger_file

from phasemem.home import data_folder

pytestmark = pytest.mark.real
REMINDER = "save it with palace_save"


@pytest.fixture
def pi(tmp_path, home):
    shop = Checkout(tmp_path / "shop")
    shop.phase("01-invoices", "Invoices round half to even.")
    with Model() as model:
        yield Pi(shop, home, model)


def bundle():
    return Path(data_folder(), "hosts", "pi")


def palace_tools(model):
    return {name: set(tool["input_schema"]["properties"]) for name, tool in model.tools.items() if "palace" in name}


def notices(records):
    return "\n".join(each["message"] for each in records if each.get("method") == "notify")


def test_from_install_to_uninstall(pi):
    shop, model = pi.checkout, pi.model
    before = tree(shop.root)
    assert pi.phasemem("install", "pi")["changed"]
    assert pi.phasemem("install", "pi")["changed"] == []

    note = {"content": HOSTILE, "wing": "Shop", "room": "decisions"}
    calls = [
        ("palace_save", note),
        ("palace_save", note),
        ("palace_save", note | {"content": "Otters are off the record.", "retain": False}),
        ("palace_save", note | {"content": SECRET}),
        ("palace_diary", {"action": "write", "agent_name": "ada", "content": "Glazed the tiles.", "topic": "kiln"}),
        ("palace_diary", {"action": "read", "agent_name": "ada", "last_n": 1, "retain": False}),
        ("palace_status", {}),
        ("palace_search", {"query": "--invoices", "limit": 1}),
    ]
    pi.say("Plan the refunds.", calls)
    assert "Invoices round half to even." in blocks(model.told, "wakeup")[0]
    assert "phasemem-search" in model.told
    assert palace_tools(model) == {
        "palace_search": {"query", "wing", "limit"},
        "palace_save": {"content", "wing", "room", "source_file", "retain"},
        "palace_diary": {"action", "agent_name", "content", "topic", "wing", "last_n", "retain"},
        "palace_status": set(),
    }
    saved, again, withheld, secret, *rest = model.results
    _, read, status, hits = (json.loads(each)["data"] for each in rest)
    assert [json.loads(each)["data"]["outcome"] for each in (saved, again)] == ["filed", "unchanged"]
    assert "retain: false" in withheld and "refused" in secret and PASSWORD not in secret
    assert [entry["text"] for entry in read["entries"]] == ["Glazed the tiles.\n\nTopic: kiln"]
    assert (status["drawers"], status["settings"]["enabled"]) == (3, ".planning/config.json")
    assert "half to even" in hits["items"][0]["text"]
    assert call(shop, "sessions").sessions == ()

    for n in range(6):
        call(shop, "save", f"Pallet {n}: " + f"timber{n} stack " * 1000)
    calls = [("palace_search", {"query": "walrus"}), ("palace_search", {"query": "pallet", "limit": 50})]
    pi.say("When do the walrus ferries sail?", calls, MEMPALACE_RECALL="true")
    assert_only_quoted(model.told, model.results)
    assert len(model.results[1]) <= 24_000 and json.loads(model.results[1])["data"]["left_out"] == 3

    assert "Plan the refunds" not in found(shop, "refunds")
    assert pi.phasemem("mine", "--transcripts")["filed"] == 2
    assert "User: Plan the refunds." in found(shop, "refunds")

    pi.phasemem("uninstall", "pi")
    assert tree(shop.root) == before and not bundle().exists()
    pi.say("Plan the refunds.")
    assert not blocks(model.told, "wakeup") and not palace_tools(model)


def test_commands_reminder_and_compaction(pi, tmp_path):
    pi.checkout = shop = Checkout(tmp_path / "elsewhere")
    shop.planning.rmdir()
    pi.phasemem("install", "pi", "--global")
    (shop.root / "mempalace.yaml").write_text("autosave:\n  threshold: 2\nlogging:\n  level: loud\n")
    (shop.root / "field notes").mkdir()
    (shop.root / "field notes" / "kiln.md").write_text("The kiln cools overnight.\n")
    with pi.conversation(MEMPALACE_HANDOFF="true") as send:
        said = notices(send("prompt", message="/palace-init"))
        assert "Hooks are on" in said and "logging.level in mempalace.yaml is not valid" in said
        assert json.loads((shop.root / ".pi" / "mempalace.json").read_text()) == {"version": 1}
        assert "1 filed" in notices(send("prompt", message="/palace-mine field notes"))
        assert "# Memory of elsewhere" in notices(send("prompt", message="/palace-wake-up"))
        assert "ok    palace" in notices(send("prompt", message="/palace-doctor"))

        for prompt, reminders in (("Fire the kiln.", 0), ("Fire the kiln.", 0), ("Glaze it.", 1), ("Pack it.", 1)):
            send("prompt", message=prompt)
            assert pi.model.told.count(REMINDER) == reminders and len(blocks(pi.model.told, "wakeup")) == 1

        shop.phase("01-crates", "Crates stack four high.")
        assert call(shop, "status").uncaptured
        send("compact")
        assert not call(shop, "status").uncaptured
    (handoff,) = call(shop, "read_diary")
    assert "after 8 messages" in handoff.text and "Last request: Pack it." in handoff.text


def test_the_projects_file_is_read_only_when_trusted_and_is_refused_whole(pi):
    pi.phasemem("install", "pi", "--global")
    folder = pi.checkout.root / ".pi"
    folder.mkdir()
    (folder / "settings.json").write_text("{}")
    (folder / "mempalace.json").write_text('{"version": 1, "colour": "teal"}')
    pi.say("Plan the refunds.", trust="--no-approve")
    assert len(palace_tools(pi.model)) == 4 and blocks(pi.model.told, "wakeup")
    with pi.conversation() as send:
        assert "unknown key colour" in notices(send("prompt", message="Plan the refunds."))
    assert not palace_tools(pi.model) and not blocks(pi.model.told, "wakeup")


def test_it_carries_on_with_the_palace_broken_and_with_phasemem_missing(pi):
    pi.phasemem("install", "pi")
    healthy = ledger_file().read_bytes()
    ledger_file().write_bytes(b"no database " * 1000)
    pi.model.script = [("palace_search", {"query": "invoices"})]
    with pi.conversation(MEMPALACE_RECALL="1", MEMPALACE_HANDOFF="1") as send:
        assert "is damaged" in notices(send("prompt", message="How do invoices round?"))
        assert "is damaged" in pi.model.results[0] and not blocks(pi.model.told, "wakeup")
        send("compact")
        ledger_file().write_bytes(healthy)
        send("prompt", message="And refunds?")
        send("compact")
    assert ["And refunds?" in entry.text for entry in call(pi.checkout, "read_diary")] == [True]

    (bundle() / "program.json").write_text(json.dumps([str(pi.home / "gone")]))
    with pi.conversation() as send:
        assert "program was not found" in notices(send("prompt", message="Are you there?"))
    assert "Are you there?" in pi.model.told and not palace_tools(pi.model)


def test_the_wake_up_leaves_the_users_mcp_servers_in_the_prompt(pi):
    pi.phasemem("install", "pi")
    servers = {"glazes": {"command": PROGRAM[0], "args": [*PROGRAM[1:], "mcp"]}, "kilns": {"command": "no-such-server"}}
    (pi.home / ".pi" / "agent" / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    with pi.conversation() as send:
        for prompt in ("Plan the refunds.", "And the invoices?"):
            send("prompt", message=prompt)
    assert len(blocks(pi.model.told, "wakeup")) == 1
    assert "glazes" in pi.model.told
    assert "kilns" in pi.model.told.partition("<mcp_servers>")[2]


def test_a_named_wing_and_a_session_folder_that_projects_share(pi, tmp_path):
    settings = pi.home / ".pi" / "agent" / "settings.json"
    settings.write_text(json.dumps({"sessionDir": "~/talks"}))
    shop, depot = pi.checkout, Checkout(tmp_path / "depot")
    call(depot, "save", "Otters guard the crates.")
    pi.phasemem("install", "pi")
    calls = [
        ("palace_save", {"content": "Otters like the kiln.", "wing": "pottery", "room": "decisions"}),
        ("palace_search", {"query": "otters", "wing": "pottery"}),
        ("palace_diary", {"action": "write", "agent_name": "ada", "content": "Glazed it.", "wing": "pottery"}),
        ("palace_diary", {"action": "read", "agent_name": "ada", "wing": "pottery"}),
        ("palace_search", {"query": "otters", "wing": "depot"}),
    ]
    pi.say("Plan the refunds.", calls)
    saved, hits, _, read = (json.loads(each)["data"] for each in pi.model.results[:4])
    assert (saved["wing"], saved["room"]) == ("pottery", "decisions")
    assert [item["text"] for item in hits["items"]] == ["Otters like the kiln."]
    assert [entry["text"] for entry in read["entries"]] == ["Glazed it."]
    assert "another project's" in pi.model.results[4] and "crates" not in pi.model.told

    pi.checkout = depot
    pi.say("Plan the loading bay.")
    assert len(list(pi.home.glob("talks/*.jsonl"))) == 2
    assert shop.json("mine", "--transcripts")["filed"] == 1
    assert "User: Plan the refunds." in found(shop, "refunds")
