"""The SQLite file: whose it is, who may read it, and many writers at once."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from kit import tree
from palace_kit import call, ledger_file, sizes, sql, sync

from phasemem import PalaceUnavailable
from phasemem.errors import PalaceUnwritable
from phasemem.ledger.database import FORMAT_VERSION, MIGRATIONS, Database
from phasemem.ledger.tables.wings import Wings


def opened(read_only=False):
    return closing(Database(str(ledger_file().parent), read_only, lambda: 0.05))


def test_migrations_are_numbered_without_gaps_and_give_the_format():
    assert [int(path.name[:4]) for path in MIGRATIONS] == list(range(1, FORMAT_VERSION + 1))
    with opened() as database:
        assert (database.value("PRAGMA user_version"), database.value("PRAGMA journal_mode")) == (FORMAT_VERSION, "wal")


@pytest.mark.parametrize(
    ("change", "cause"),
    [("user_version = 99", "newer format 99"), ("application_id = 0", "not a phasemem ledger")],
)
@pytest.mark.parametrize("read_only", [False, True])
def test_a_newer_or_foreign_database_is_refused_and_untouched(project, change, cause, read_only):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    call(project, "save", "A note")
    sql(f"PRAGMA {change}")
    before = tree(ledger_file().parent)
    with project.palace(read_only=read_only) as palace:
        with pytest.raises(PalaceUnavailable, match=cause):
            palace.capture()
        assert palace.recall().status == "unavailable" and cause in palace.status().problem
        assert [check.name for check in palace.doctor() if check.status == "fail"] == ["palace"]
    assert tree(ledger_file().parent) == before


def test_mempalaces_own_folder_is_not_written_to(project, tmp_path):
    (tmp_path / "chroma.sqlite3").touch()
    with pytest.raises(PalaceUnavailable, match="belongs to MemPalace"):
        Database(str(tmp_path), False, lambda: 0.05)
    with project.palace(palace=tmp_path) as palace:
        assert palace.settings.mempalace_palace == str(tmp_path)
        assert palace.settings.palace == str(ledger_file().parent)
    assert not (tmp_path / "ledger.sqlite3").exists()


def test_the_palace_is_its_owners_alone_under_any_umask(project, tmp_path):
    folder, previous = tmp_path / "what? #1 100%", os.umask(0)
    try:
        folder.mkdir()
        with project.palace(palace=folder) as palace:
            palace.save("A note")
            modes = [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())]
    finally:
        os.umask(previous)
    assert modes == [0o700, 0o600, 0o600, 0o600]


def test_a_failed_transaction_leaves_nothing():
    def fail(database):
        with database.transaction():
            Wings(database).create("shop")
            raise KeyboardInterrupt

    with opened() as database:
        with pytest.raises(KeyboardInterrupt):
            fail(database)
        assert Wings(database).all() == []


def test_a_writer_gives_up_on_a_lock_while_a_reader_goes_on():
    with opened() as first, opened() as second, first.transaction():
        Wings(first).create("shop")
        assert Wings(second).all() == []
        with pytest.raises(PalaceUnwritable, match="locked"), second.transaction():
            Wings(second).create("other")


def test_a_read_only_connection_takes_no_write_at_all():
    with opened(), opened(read_only=True) as database, pytest.raises(PalaceUnwritable):
        Wings(database).create("shop")


@pytest.mark.parametrize("barred", ["palace", "ledger.sqlite3"])
def test_a_palace_without_write_rights_still_recalls_and_is_left_as_it_was(project, monkeypatch, barred):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    sync(project)
    project.phase("02-export", "Use CSV", goal="Export each tenant's invoices.")
    before = tree(ledger_file().parent)
    with monkeypatch.context() as rights, project.palace() as palace:
        # File modes do not bind the superuser, so the system's answer is stood in for.
        rights.setattr(os, "access", lambda path, mode: os.path.basename(path) != barred)
        brief = palace.recall(2)
        assert brief.status == "degraded" and "not writable" in brief.text and "per tenant" in brief.text
        assert tree(ledger_file().parent) == before
    assert sync(project) == {"filed": 1, "unchanged": 1}


WRITER = """
import sys
from phasemem import Palace
with Palace(deadline_s=60) as palace:
    print(flush=True)
    sys.stdin.read()
    palace.sync()
    for n in range(25):
        assert palace.save(f"Note {n} of writer {sys.argv[1]}").outcome == "filed"
"""


def test_several_processes_create_and_fill_one_palace_at_once(project):
    for number in range(1, 7):
        project.phase(f"0{number}-part", f"Rule {number}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": project.root}
    with ExitStack() as stack:
        writers = [stack.enter_context(subprocess.Popen([sys.executable, "-c", WRITER, n], **pipes)) for n in "abcd"]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.close()
    assert [writer.returncode for writer in writers] == [0] * 4
    assert sizes() == {"wings": 1, "phases": 6, "drawers": 106, "versions": 106, "items": 112, "facts": 6}
    assert sql("PRAGMA integrity_check") == [("ok",)]
