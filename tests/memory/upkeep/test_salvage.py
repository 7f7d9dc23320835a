"""`repair` keeps a damaged ledger, saves what it can of it, and leaves every other ledger alone."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from kit import Checkout, tree
from palace_kit import call, found, ledger_file, sizes, sql, sync

from phasemem import PalaceUnavailable
from phasemem.errors import PalaceUnwritable
from phasemem.memory.upkeep import salvage

NOTE, OTHERS = "Quinces are sold by weight", "Medlars are picked after frost"
PAGE = 4096


@pytest.fixture
def shop(project):
    project.phase("01-invoices", "Invoices are numbered per tenant", "Parcels are weighed at the depot")
    project.phase("02-export", "Receipts share one sequence")
    sync(project)
    call(project, "save", NOTE)
    return project


def overwrite(at, content):
    with ledger_file().open("r+b") as file:
        file.seek(at)
        file.write(content)


def zero_header():
    overwrite(0, bytes(100))


def wipe(*names):
    """Overwrite the first page of each table or index."""
    pages = dict(sql("SELECT name, rootpage FROM sqlite_master"))
    for name in names:
        overwrite((pages[name] - 1) * PAGE, b"\xa5" * PAGE)


def notes(checkout):
    return [item.text for item in call(checkout, "search", "quinces medlars").items if item.kind == "note"]


def in_palace():
    return sorted(path.name for path in ledger_file().parent.iterdir())


def test_a_healthy_palace_is_not_salvaged(shop):
    before = ledger_file().stat().st_ino, sizes()
    assert call(shop, "repair").damaged is None
    assert (ledger_file().stat().st_ino, sizes()) == before and in_palace() == ["ledger.sqlite3"]


@pytest.mark.parametrize("is_damaged", [False, True])
@pytest.mark.parametrize(
    ("change", "cause"), [("user_version = 99", "newer format"), ("application_id = 7", "not a phasemem ledger")]
)
def test_a_newer_or_foreign_ledger_is_never_salvaged(shop, change, cause, is_damaged):
    sql(f"PRAGMA {change}")
    if is_damaged:
        os.truncate(ledger_file(), 6000)
    before = tree(ledger_file().parent)
    with pytest.raises(PalaceUnavailable, match=cause):
        call(shop, "repair")
    assert tree(ledger_file().parent) == before


@pytest.mark.parametrize(
    "damage",
    [
        zero_header,
        lambda: overwrite(0, bytes(PAGE)),
        lambda: wipe("contents"),
        lambda: sql("UPDATE contents SET content = CAST(replace(content, 'e', 'a') AS BLOB)"),
        lambda: sql("UPDATE readings SET outline = '{'"),
    ],
    ids=["header", "schema", "texts' page", "texts", "outlines"],
)
def test_the_file_is_kept_and_memory_is_as_before(shop, damage):
    before = sizes(), call(shop, "recall", 2).text
    damage()
    assert [check.name for check in call(shop, "doctor") if check.status == "fail"] == ["palace"]
    damaged = ledger_file().read_bytes()
    kept = Path(call(shop, "repair").damaged)
    assert kept.read_bytes() == damaged and in_palace() == [kept.name, "ledger.sqlite3"]
    assert [path.stat().st_mode & 0o777 for path in (kept, ledger_file())] == [0o600, 0o600]
    assert (sizes(), call(shop, "recall", 2).text) == before and notes(shop) == [NOTE]
    assert call(shop, "repair").damaged is None


def test_whichever_table_is_lost_the_note_is_saved_and_two_wings_stay_apart(shop, tmp_path):
    orchard = Checkout(tmp_path / "orchard")
    call(orchard, "save", OTHERS)
    sound = ledger_file().read_bytes()
    for name in ("wings", "marks", "phases", "drawers", "versions", "contents", "items", "sqlite_autoindex_wings_1"):
        ledger_file().write_bytes(sound)
        wipe(name)
        assert call(shop, "repair").damaged, name
        assert (notes(shop), notes(orchard)) == ([NOTE], [OTHERS]), name
        assert "per tenant" in found(shop, "invoices") and not found(orchard, "invoices"), name


def test_a_text_of_no_known_wing_is_put_in_none_and_is_counted(shop, tmp_path):
    call(orchard := Checkout(tmp_path / "orchard"), "save", OTHERS)
    wipe("versions", "sqlite_autoindex_versions_1")
    assert "at least 4 stored texts could not be salvaged" in " ".join(call(shop, "repair").notes)
    assert notes(shop) == notes(orchard) == []


def test_a_wing_that_lost_its_project_can_be_joined_again(shop):
    wipe("marks", "sqlite_autoindex_marks_1")
    assert "phasemem init --wing shop" in " ".join(call(shop, "repair").notes)
    shop.json("init", "--wing", "shop")
    assert notes(shop) == [NOTE]


def test_verdicts_tombstones_and_forgotten_items_survive(shop):
    call(shop, "supersede", "1 D-01", "2 D-01")
    call(shop, "forget", call(shop, "show", "1 D-02").id)
    plan = shop.plan("02-export", "Juggle the persimmons.")
    sync(shop)
    call(shop, "forget", plan)
    zero_header()
    assert call(shop, "repair").damaged
    assert call(shop, "show", "1 D-01").item.superseded_by == call(shop, "show", "2 D-01").id
    assert not found(shop, "persimmons") and sql("SELECT * FROM items WHERE text LIKE '%depot%'") == []


def test_forget_says_that_the_kept_file_still_has_the_text(shop):
    zero_header()
    kept = call(shop, "repair").damaged
    assert kept in " ".join(call(shop, "forget", call(shop, "save", NOTE).id).notes)


def test_a_lost_note_comes_back_from_the_shared_files_and_is_not_erased_there(shop):
    shop.configure(enabled=True, share_in_git=True)
    sync(shop)
    shared = tree(shop.planning / "memory")
    wipe("contents", "items")
    call(shop, "repair")
    assert notes(shop) == [NOTE] and tree(shop.planning / "memory") == shared


def test_a_write_during_the_salvage_is_not_lost(shop, monkeypatch):
    sql("UPDATE contents SET content = x'00' WHERE version = 1")
    with monkeypatch.context() as meanwhile:
        refile = salvage._refile
        meanwhile.setattr(salvage, "_refile", lambda *given: (call(shop, "save", OTHERS), refile(*given)))
        with pytest.raises(PalaceUnwritable, match="run repair again"):
            call(shop, "repair")
    assert call(shop, "repair").damaged and sorted(notes(shop)) == [OTHERS, NOTE]


@pytest.mark.skipif(os.name != "posix", reason="it sets a limit on the size of files")
def test_with_no_room_the_ledger_stays_as_it_was(shop):
    import resource

    zero_header()
    before = tree(ledger_file().parent)
    done = shop.run(
        "repair",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 1 and b"check its disk" in done.stderr and tree(ledger_file().parent) == before


#: For each number n on its input, a repair that is killed just before its nth renaming or removal of a file.
#: It forks, so that the libraries are imported only once.
KILLED = """
import os, sys
from phasemem import Palace
from phasemem.ipc import hub_control
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "shutil.rmtree") and "/palace/" in str(arguments[0]):
        if not left:
            os.kill(os.getpid(), 9)
        left -= 1
for left in map(int, sys.stdin):
    if not os.fork():
        sys.addaudithook(watch)
        Palace().repair()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def killed_repair(shop):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLED], cwd=shop.root, **pipes) as forker:

        def repair(step):
            print(step, file=forker.stdin, flush=True)
            return int(forker.stdout.readline())

        yield repair


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_a_kill_at_any_step_of_a_repair_loses_nothing(shop, tmp_path, killed_repair):
    palace = ledger_file().parent
    sql("UPDATE contents SET content = x'00' WHERE version = 1")
    with shop.palace() as writer:
        writer.save(OTHERS)
        # While it is open, the last note is in the write-ahead log alone.
        start = shutil.copytree(palace, tmp_path / "start")
    assert OTHERS.encode() not in (start / "ledger.sqlite3").read_bytes()
    for step in itertools.count():
        shutil.rmtree(palace)
        shutil.copytree(start, palace)
        # Another process has it open, so the log is still there when the salvage begins.
        with closing(sqlite3.connect(ledger_file())) as holder:
            holder.execute("SELECT * FROM wings").fetchall()
            code = killed_repair(step)
            left = shutil.copytree(palace, tmp_path / f"left-{step}")
        shutil.rmtree(palace)
        left.rename(palace)
        call(shop, "repair")
        assert sorted(notes(shop)) == [OTHERS, NOTE] and "per tenant" in found(shop, "invoices"), step
        assert any("damaged" in name for name in in_palace()) and not list(palace.glob(".*")), step
        if code != -9:
            break
    assert code == 0 and step > 5
