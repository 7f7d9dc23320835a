"""Make a sound ledger out of what can be read of a damaged one, and keep the damaged file."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from phasemem import log
from phasemem.errors import PalaceUnwritable, Refused
from phasemem.files import decode
from phasemem.ledger import Ledger
from phasemem.ledger.database import FILE_NAME, Database
from phasemem.ledger.store import Store
from phasemem.ledger.tables.wings import Wings
from phasemem.ledger.wreck import Wreck, check_is_ours
from phasemem.memory.capture import filing, storing
from phasemem.memory.capture.survey import survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import digest

_SCRATCH, _KEPT = ".repair-", "ledger.damaged-"
_ROOM = "salvaged"
_Row = dict[str, Any]


@dataclass(slots=True)
class Salvaged:
    #: Where the damaged file now is.
    kept: str
    versions: int = 0
    lost: int = 0
    #: Texts whose drawers could not be read, and which are now notes.
    adopted: int = 0
    #: The wings that no project is known to belong to any more.
    unclaimed: tuple[str, ...] = ()


def is_whole(database: Store) -> bool:
    """SQLite checks its structure, not its values; a hash shows a text that has been changed."""
    if database.machine:
        return True
    # Else a text that another process erases meanwhile would look like a damaged one.
    with database.snapshot():
        for ledger in (Ledger(database, wing) for wing in Wings(database).all()):
            versions = [each for held in ledger.drawers.all_versions().values() for each in held]
            readings, drawers = ledger.readings.outlines({each.reading for each in versions}), ledger.drawers.all()
            for each in versions:
                is_placed = each.reading in readings and each.drawer in drawers
                if not is_placed or digest(ledger.drawers.content(each.id)) != each.hash:
                    return False
    return True


def kept_files(palace: str) -> list[Path]:
    """The copies of damaged ledgers, in which nothing is ever erased."""
    return [] if "://" in palace else sorted([*Path(palace).glob(f"{_KEPT}*.sqlite3"), *_scratch_folders(palace)])


def sweep(palace: str) -> None:
    """Remove what a killed repair left."""
    for folder in _scratch_folders(palace):
        shutil.rmtree(folder, ignore_errors=True)


def _scratch_folders(palace: str) -> list[Path]:
    return [] if "://" in palace else list(Path(palace).glob(f"{_SCRATCH}*"))


def salvage(blank: Workspace, palace: str) -> Salvaged:
    """The new ledger takes the old one's place in one step, once it is complete, so a kill loses nothing."""
    live = Path(palace, FILE_NAME)
    check_is_ours(live)
    result = Salvaged(f"{Path(palace, _KEPT)}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.sqlite3")
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=palace) as scratch:
        found, worked_on = Path(scratch, "found"), Path(scratch, "wreck")
        state = _state(live)
        for ending in state:
            shutil.copy(f"{live}{ending}", f"{found}{ending}")
            shutil.copyfile(f"{found}{ending}", f"{worked_on}{ending}")
        with (
            contextlib.closing(Database(f"{scratch}/new", False, lambda: 0)) as sound,
            contextlib.closing(Wreck(worked_on, sound)) as wreck,
            sound.transaction(),
        ):
            wreck.copy()
            _refile(blank, wreck, sound, result)
            claimed = {each.wing for each in Wings(sound).memberships()}
            result.unclaimed = tuple(wing.name for wing in Wings(sound).all() if wing.id not in claimed)
        if os.path.exists(f"{sound.path}-wal"):
            # Closing moves the log into the file, and does not say when there is no room for that.
            raise OSError(0, "the new one could not be written whole")
        if _state(live) != state:
            raise PalaceUnwritable("another process wrote to the ledger while it was salvaged; run repair again")
        for ending in state:
            os.replace(f"{found}{ending}", f"{result.kept}{ending}")
        if "-wal" in state:
            # The old log must be gone before the new ledger comes. Until then, this copy has what the log had.
            os.chmod(worked_on, 0o600)
            os.replace(worked_on, live)
        for ending in ("-wal", "-shm"):
            Path(f"{live}{ending}").unlink(missing_ok=True)
        os.replace(sound.path, live)
    return result


def _state(live: Path) -> dict[str, tuple[int, int, int]]:
    """Of the ledger and of its write-ahead log, if that has anything in it, by the ending of their names."""
    state = {}
    for ending in ("", "-wal"):
        with contextlib.suppress(FileNotFoundError):
            if (status := os.stat(f"{live}{ending}")).st_size or not ending:
                state[ending] = status.st_ino, status.st_size, status.st_mtime_ns
    return state


def _texts(wreck: Wreck, versions: dict[int, _Row]) -> Iterator[tuple[_Row | None, bytes]]:
    """Each text that is still as it was written, with its version; and those whose versions are lost."""
    wanting, by_text = dict(versions), {each["hash"]: each for each in versions.values()}
    for row in wreck.rows("contents"):
        held = digest(row["content"])
        if (version := versions.get(row["version"]) or by_text.get(held)) is None:
            yield None, row["content"]
        elif version["hash"] == held and wanting.pop(version["id"], None):
            yield version, row["content"]
    # A note is stored a second time as its own item.
    by_hash = {(each["wing"], each["drawer"], each["hash"]): each for each in wanting.values()}
    for row in wreck.rows("items") if by_hash else ():
        for content in (row["text"].encode(), f"{row['text']}\n".encode()):
            if version := by_hash.pop((row["wing"], row["id"], digest(content)), None):
                yield version, content


def _refile(blank: Workspace, wreck: Wreck, sound: Database, result: Salvaged) -> None:
    # Facts are kept for every wing, since which of them wanted none cannot be known.
    settings = blank.settings.model_copy(update={"mirror_kg": True})
    spaces = {wing.id: replace(blank, settings=settings, ledger=Ledger(sound, wing)) for wing in Wings(sound).all()}
    for each in spaces.values():
        each.ledger.keywords.create()
        each.ledger.purge()
    versions = {row["id"]: row for row in wreck.rows("versions")}
    on_disk, total = {entry.hash for entry in survey(blank).entries}, len(versions)
    # Where there are several wings, a text whose wing is unknown is not guessed into one.
    only = next(iter(spaces.values())) if len(spaces) == 1 else None
    for version, content in _texts(wreck, versions):
        total += version is None
        space = spaces.get(version["wing"]) if version else only
        if space and version and (drawer := space.ledger.drawers.get(version["drawer"])):
            with contextlib.suppress(Refused):
                ready = storing.prepare(space, drawer, content, space.ledger.readings.forgotten_items())
                storing.store(space, drawer, ready, version["captured_at"] or log.now())
                result.versions += 1
        elif space:
            result.adopted += _adopt(space, content, on_disk)
        blank.progress("Salvaging", result.versions, total)
    result.lost = total - result.versions - result.adopted


def _adopt(space: Workspace, content: bytes, on_disk: Collection[str]) -> bool:
    """Keep as a note a text that has lost its drawer, unless an artifact will bring it back."""
    text = decode(content)
    return bool(digest(content) not in on_disk and text.strip() and filing.save_note(space, text, _ROOM).id)
