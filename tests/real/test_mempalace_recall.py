"""What phasemem takes from a real MemPalace, and what it does without one."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from mempalace_kit import Official, script
from palace_kit import PASSWORD, SECRET, call, files_holding, section

from phasemem import home as folders
from phasemem import log
from phasemem.errors import MemPalaceUnavailable
from phasemem.mempalace import client, program

pytestmark = pytest.mark.real

OLD = "Refunds are paid as store vouchers"
HIT = "When the cart is empty, refunds need a manager's approval"
WOKEN = "The warehouse cat is called Biscuit"
FACT = "shop settles refunds on Fridays"


@pytest.fixture
def official(home, monkeypatch):
    found = Official(home, monkeypatch)
    yield found
    assert found.running() == []


@pytest.fixture
def shop(project):
    project.phase("01-refunds", OLD, "Refunds take five days", date="2026-01-01")
    project.finish("01-refunds", "Refunds", date="2026-01-02")
    project.phase("02-cards", "Refunds go back to the card. Supersedes Phase 1 D-01.", date="2026-02-01")
    project.phase("03-partial", "Shipping is not returned", goal="Partial refunds when the cart is empty.")
    return project


def theirs(reply):
    return [item for item in reply["items"] if item["origin"] == "mempalace"]


def test_recall_and_search_add_only_what_is_new_over_every_transport(shop, official, home):
    def check(transport, **variables):
        reply = shop.json("recall", "--phase", 3, env=variables)
        brief = (shop.root / reply["path"]).read_text()
        assert reply["status"] == "ok" and f"MemPalace {transport}" in brief
        assert sorted(item["text"] for item in theirs(reply)) == sorted([HIT, WOKEN, FACT])
        assert f"- {HIT} [MemPalace, support, desk.md]" in section(brief, "From MemPalace")
        assert OLD not in section(brief, "Prior decisions")
        hits = shop.json("search", "refunds when the cart is empty", "--limit", 30, env=variables)
        texts = [item["text"] for item in theirs(hits)]
        assert (texts.count(HIT), texts.count(FACT)) == (1, 1) and set(texts) <= {HIT, FACT}
        # Its sources are no paths of this project, so a caller must not be sent to open them.
        assert {(item["source"], item["citation"][:9]) for item in theirs(hits)} == {(None, "MemPalace")}
        assert PASSWORD[:8] not in json.dumps([reply, hits, brief])

    with official.hub() as tools:
        call(shop, "save", "Refunds over a hundred are audited")
        call(shop, "sync")
        tools.add(HIT, "support", source_file="/desk/desk.md")
        tools.add(f"We agreed: {OLD.lower()}."), tools.add("Refunds at the bank take a year", wing="bank")
        tools.add("Refunds were once in cash", "old", source_file="/elsewhere/01-CONTEXT.md")
        tools.add(f"Refunds are stored at {SECRET}"), tools.add(WOKEN)
        for target, end in (("refunds on Fridays", {}), ("refunds by cheque", {"valid_to": "2025-01-01"})):
            tools("kg_add", subject="shop", predicate="settles", object=target, **end)
        tools("kg_add", subject="shop", predicate="keeps refunds in", object=SECRET)
        check("mcp")
        assert official.starts() == {}
        check("cli", CI="true")
        assert theirs(shop.json("search", "refunds", "--as-of", 1)) == []
        assert [item["text"] for item in theirs(shop.json("search", "refunds", "--room", "support"))] == [HIT]
    before = len(official.starts())
    check("mcp")
    assert all("--read-only" in line for line in list(official.starts().values())[before:])
    check("cli", PHASEMEM_MEMPALACE_TRANSPORT="cli")
    assert any(" wake-up " in line for line in list(official.starts().values())[before:])


def test_no_credential_comes_through_even_when_it_cuts_one_in_two(shop, official):
    with official.hub() as tools:
        cut = SECRET.index(PASSWORD) + 12
        for length in (197, 200, 800):
            tools.add(("Refunds are partial. " * 40)[: length - cut - 1] + f" {SECRET} holds the partial refunds.")
        tools.add(("Refunds are late. " * 50)[: 799 - cut + 10] + f" {SECRET} holds the late refunds.")
        tools.add("Refunds are exported nightly", source_file=SECRET)
        tools.add(HIT)
        said = []
        for transport in ("mcp", "cli"):
            variables = {"PHASEMEM_MEMPALACE_TRANSPORT": transport}
            said += [shop.json("recall", "--phase", 3, env=variables), shop.json("search", "refunds", env=variables)]
            assert HIT in json.dumps(said[-2:])
        said += [shop.json("import", "--mempalace", "--apply"), shop.json("status")]
        assert said[-2]["refused"] == 4
    # A program's last words are quoted in the brief, the log and the status.
    variables = {"MEMPALACE_PYTHON": str(script(official.python, f"echo 'cannot reach {SECRET}' >&2; exit 1"))}
    said += [shop.json("hook", "plan:pre", "--phase", 3, env=variables), shop.json("status"), shop.json("doctor")]
    assert "MemPalace is unavailable" in said[-3]["reason"]
    for piece in (PASSWORD[:8], PASSWORD[-8:]):
        assert piece not in json.dumps(said)
        assert files_holding(piece, shop.root, Path(folders.data_folder()), Path(log.path())) == []


def test_absent_hung_or_broken_it_is_named_and_the_backlog_comes_later_once(shop, official, home):
    broken = home / "broken"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", broken], check=True)
    [packages], [its_own] = (list(each.glob("lib/*/site-packages")) for each in (broken, official.bin.parent))
    (packages / "tokenizers").symlink_to(Path(find_spec("tokenizers").origin).parent)
    (packages / "mempalace.pth").write_text(str(its_own))

    def check(variables, cause):
        reply = shop.json("hook", "discuss:post", "--phase", 2, env=variables)
        assert reply["status"] == "done" and "MemPalace is unavailable" in reply["reason"] and cause in reply["reason"]
        brief = (shop.root / shop.json("hook", "plan:pre", "--phase", 3, env=variables)["path"]).read_text()
        assert "Refunds take five days" in section(brief, "Prior decisions")
        return brief

    def diagnosis(**variables):
        [found] = [each for each in shop.json("doctor", env=variables)["checks"] if each["name"] == "mempalace"]
        return f"{found['status']}: {found['detail']}"

    for python, cause in ((home / "nowhere", "there is no Python"), (sys.executable, "No module named")):
        assert "MemPalace is unavailable" in check({"MEMPALACE_PYTHON": str(python)}, cause)
        assert cause in diagnosis(MEMPALACE_PYTHON=str(python))
    variables = {"MEMPALACE_PYTHON": str(broken / "bin" / "python")}
    check(variables, "tokenizers<1")
    assert "tokenizers<1" in diagnosis(**variables)
    assert "run phasemem sync" in diagnosis()

    assert (shop.json("sync")["unmirrored"], shop.json("sync")["mirrored"]) == (0, 0)
    with official.stdio() as tools:
        assert [room for room, _ in tools.drawers()] == ["decisions"] * 3 + ["milestones"]
    assert diagnosis().startswith("ok")
    for transport in ("mcp", "cli"):
        [note] = shop.json("search", "five days", env=variables | {"PHASEMEM_MEMPALACE_TRANSPORT": transport})["notes"]
        assert "MemPalace is unavailable" in note and "tokenizers<1" in note

    script(official.python, f'echo "$$" >> "{home}/starts"; trap "" TERM; exec sleep 600')
    reply = shop.json("hook", "plan:pre", "--phase", 3, env={"PHASEMEM_DEADLINE_S": "12"})
    brief = (shop.root / reply["path"]).read_text()
    assert "MemPalace is unavailable: it did not answer in time" in brief and "Refunds take five days" in brief


def test_the_order_in_which_its_program_is_found(home, official, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(MemPalaceUnavailable, match="install mempalace"):
        program.find(None, None)
    monkeypatch.setenv("PATH", str(official.bin))
    assert program.find(None, None).mcp == (str(official.bin / "mempalace-mcp"),)
    (home / ".mempalace").mkdir()
    (home / ".mempalace" / "venv").symlink_to(official.bin.parent)
    assert program.find(None, None).mcp[0] == str(home / ".mempalace/venv/bin/python")
    assert program.find(None, str(official.bin.parent)).mcp[0] == str(official.bin / "python")
    assert program.find(str(official.python), str(official.bin.parent)).mcp[0] == str(official.python)
    with pytest.raises(MemPalaceUnavailable, match="MEMPALACE_VENV"):
        program.find(None, str(home / "nowhere"))


def test_import_copies_a_wing_and_changes_nothing_there(project, official, home, monkeypatch):
    (home / "docs").mkdir()
    (home / "docs" / "guide.md").write_text("Pallets are wrapped in blue film before they leave the loading dock.\n")
    official.mine(home / "docs")
    long, entry = "Gift cards never expire. " * 60, "Counted the pallets today. " * 40
    with official.hub() as tools:
        for number in range(3):
            tools.add(f"Shelf {number} holds spare widgets")
        for number in range(103):
            tools("kg_add", subject="shop", predicate="rents", object=f"locker {number}")
        tools("kg_invalidate", subject="shop", predicate="rents", object="locker 7", ended="2026-01-01")
        tools.add(long, "Owner's Rules"), tools.add("Vaults open at nine", wing="bank")
        tools("diary_write", agent_name="clerk", entry=entry, wing="shop")
        before = tools.drawers(), tools("kg_query", entity="shop")
    monkeypatch.delenv("PHASEMEM_MEMPALACE_PALACE")
    monkeypatch.delenv("MEMPALACE_PYTHON")
    monkeypatch.setenv("MEMPALACE_VENV", str(official.bin.parent))

    def counts(*flags):
        reply = project.json("import", "--mempalace", official.palace, *flags)
        return reply["filed"], reply["unchanged"]

    total = 6 + 102
    assert (counts(), project.json("status")["drawers"]) == ((total, 0), 0)
    assert counts("--apply") == (total, 0)
    # The facts fill more than a real page. A hundred drawers would take a minute to embed.
    monkeypatch.setattr(client, "_PAGE", 4)
    assert [each.outcome for each in call(project, "import_mempalace", official.palace, apply=True)] == [
        "unchanged"
    ] * total
    assert [each.text.strip() for each in call(project, "read_diary", agent="clerk")] == [entry.strip()]
    for query, words in (("blue film", "loading dock"), ("gift cards", "never expire"), ("locker 102", "rents locker")):
        assert words in call(project, "search", query).items[0].text
    wrong = project.run("import", "--mempalace", official.palace, "--from-wing", "mall")
    assert wrong.returncode == 1 and b"bank" in wrong.stderr

    with official.hub() as tools:
        assert (tools.drawers(), tools("kg_query", entity="shop")) == before
        # Named as `palace`, it is mirrored into, and gets back no second copy of what came from it.
        monkeypatch.setenv("MEMPALACE_PALACE", str(official.palace))
        project.json("save", "Coupons never stack", "--room", "notes")
        assert project.json("sync")["unmirrored"] == 0
        assert tools.drawers() == sorted([*before[0], ("notes", "Coupons never stack")])
    assert not list(official.palace.glob("ledger*"))
