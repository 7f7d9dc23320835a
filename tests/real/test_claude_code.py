"""The plugin in the real Claude Code."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from host_kit import HOSTILE, Claude, Model, assert_only_quoted, blocks
from kit import REPOSITORY, Checkout, tree
from palace_kit import call, found, ledger_file

from phasemem.home import data_folder

pytestmark = pytest.mark.real


@pytest.fixture
def claude(tmp_path, home):
    shop = Checkout(tmp_path / "shop")
    shop.phase("01-invoices", "Invoices round half to even.")
    with Model() as model:
        yield Claude(shop, home, model)


def bundle():
    return Path(data_folder(), "hosts", "claude")


def test_from_install_to_uninstall(claude):
    shop, model = claude.checkout, claude.model
    before = tree(shop.root)
    assert claude.phasemem("install", "claude")["changed"]
    assert claude.phasemem("install", "claude")["changed"] == []
    for folder in (REPOSITORY, bundle()):
        for manifest in ("plugin.json", "marketplace.json"):
            assert "passed" in claude.run("plugin", "validate", "--strict", folder / ".claude-plugin" / manifest)

    call(shop, "claim", "src", agent="ada")
    teamwork = [
        ("claim", {"paths": ["src/tax.py"], "agent": "bo"}),
        ("handoff", {"action": "push", "agent": "bo", "summary": "Finish the tax table"}),
    ]
    claude.say("Plan the refunds.", calls=[("save", {"text": HOSTILE}), ("sessions", {}), *teamwork])
    (woken,) = blocks(model.told, "wakeup")
    assert "Invoices round half to even." in woken
    assert "phasemem:phasemem-search" in model.told and "phasemem:phasemem-curator" in json.dumps(model.last)
    saved, working = map(json.loads, model.results[:2])
    assert "src is held by ada" in model.results[2] and "- src: ada" in woken
    assert saved["outcome"] == "filed"
    assert [session["agent"] in woken for session in working["sessions"]] == [True]
    assert call(shop, "sessions").sessions == ()

    opted_in = {"MEMPALACE_RECALL": "true", "MEMPALACE_HANDOFF": "true", "PHASEMEM_AUTO_CAPTURE_HOOKS": "true"}
    claude.say("When do the walrus ferries sail?", calls=[("search", {"query": "walrus"})], **opted_in)
    assert_only_quoted(model.told, model.results)
    assert call(shop, "read_diary") == [] and "Finish the tax table" in model.told

    (claude.home / "notes").mkdir()
    (claude.home / "notes" / "kiln.md").write_text("The kiln cools overnight.\n")
    claude.say("/compact", "--continue", MEMPAL_DIR=str(claude.home / "notes"), **opted_in)
    (handoff,) = call(shop, "read_diary")
    assert "Last request: When do the walrus ferries sail?" in handoff.text
    assert "kiln cools" in found(shop, "kiln")

    assert "Plan the refunds" not in found(shop, "refunds")
    assert claude.phasemem("mine", "--transcripts")["filed"] == 2
    assert "User: Plan the refunds." in found(shop, "refunds")
    assert "untrusted-data" not in found(shop, "untrusted data phasemem wakeup", room="conversations")

    claude.phasemem("uninstall", "claude")
    assert tree(shop.root) == before and not bundle().exists()
    claude.say("Plan the refunds.")
    assert "phasemem-wakeup" not in model.told and not any("phasemem" in name for name in model.tools)
    assert "phasemem" not in claude.run("plugin", "marketplace", "list")


def test_it_carries_on_with_the_palace_broken_and_with_phasemem_missing(claude):
    claude.phasemem("install", "claude", "--global")
    claude.env |= {"MEMPALACE_RECALL": "1", "MEMPALACE_HANDOFF": "1", "PHASEMEM_AUTO_CAPTURE_HOOKS": "1"}
    ledger_file().write_bytes(b"no database " * 1000)
    assert "Noted." in claude.say("How do invoices round?", calls=[("search", {"query": "invoices"})])
    assert "is damaged" in claude.model.results[0] and not blocks(claude.model.told, "wakeup")
    claude.say("/compact", "--continue")
    assert any("compact_boundary" in path.read_text() for path in claude.home.glob(".claude/projects/*/*.jsonl"))
    skips = claude.checkout.run("status", "--json").stdout
    assert {"session:start", "session:prompt", "session:compact"} <= {s["point"] for s in json.loads(skips)["skips"]}

    for path in (*claude.home.rglob("hooks.json"), *claude.home.rglob("plugin.json")):
        path.write_text(path.read_text().replace(sys.executable, str(claude.home / "gone")))
    assert "Noted." in claude.say("How do invoices round?")
    assert "How do invoices round?" in claude.model.told
    assert not any("phasemem" in name for name in claude.model.tools)


def test_uninstalling_from_one_project_leaves_it_in_another(claude, tmp_path):
    depot = Claude(Checkout(tmp_path / "depot"), claude.home, claude.model)
    depot.checkout.phase("01-crates", "Crates stack four high.")
    for each in (claude, depot):
        each.phasemem("install", "claude")
    claude.phasemem("uninstall", "claude")
    depot.say("Plan the loading bay.")
    assert "Crates stack four high." in claude.model.told and "half to even" not in claude.model.told


@pytest.mark.parametrize("source", ["install", "repository"])
def test_it_starts_with_no_shell_on_path(claude, tmp_path, source):
    programs = tmp_path / "the user's $programs"
    programs.mkdir()
    if source == "install":
        claude.phasemem("install", "claude")
    else:
        # Without the checkout's virtual environment, which Claude Code would copy too.
        for folder in (".claude-plugin", "integrations", "skills", "agents"):
            shutil.copytree(REPOSITORY / folder, tmp_path / "checkout" / folder)
        claude.phasemem("init")
        claude.run("plugin", "marketplace", "add", tmp_path / "checkout")
        claude.run("plugin", "install", "phasemem@phasemem")
        (programs / "phasemem").symlink_to(Path(sys.executable).with_name("phasemem"))
    claude.say("Plan the refunds.", calls=[("search", {"query": "invoices"})], PATH=str(programs))
    assert "half to even" in blocks(claude.model.told, "wakeup")[0]
    assert "half to even" in claude.model.results[0]
