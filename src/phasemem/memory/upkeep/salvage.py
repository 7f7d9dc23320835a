"""Make a sound ledger out of what can be read of a damaged one, and keep the damaged file."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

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

#: How the names begin of a repair's scratch folder, and of a damaged ledger that is kept.
_SCRATCH = ".repair-"
_KEPT = "ledger.damaged-"
#: What SQLite adds to the ledger's name for its write-ahead log, and for that log's index.
_LOG = "-wal"
_LOG_INDEX = "-shm"
#: Where a text goes that has lost its drawer.
_ROOM = "salvaged"
_Row = dict[str, Any]


class _FileState(NamedTuple):
    inode: int
    size: int
    modified_ns: int


@dataclass(slots=True)
class Salvaged:
    #: Where the damaged file now is.
    kept: str
    #: How many stored texts were saved, and how many are known to be lost.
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
        return all(_has_whole_texts(Ledger(database, wing)) for wing in Wings(database).all())


def _has_whole_texts(ledger: Ledger) -> bool:
    versions = [version for held in ledger.drawers.all_versions().values() for version in held]
    readings = ledger.readings.outlines({version.reading for version in versions})
    drawers = ledger.drawers.all()
    for version in versions:
        if version.reading not in readings or version.drawer not in drawers:
            return False
        if digest(ledger.drawers.content(version.id)) != version.hash:
            return False
    return True


def kept_files(palace: str) -> list[Path]:
    """The copies of damaged ledgers, in which nothing is ever erased."""
    return sorted([*_matching(palace, f"{_KEPT}*.sqlite3"), *_matching(palace, f"{_SCRATCH}*")])


def sweep(palace: str) -> None:
    """Remove what a killed repair left."""
    for folder in _matching(palace, f"{_SCRATCH}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _matching(palace: str, pattern: str) -> list[Path]:
    is_on_a_server = "://" in palace
    return [] if is_on_a_server else list(Path(palace).glob(pattern))


def salvage(blank: Workspace, palace: str) -> Salvaged:
    """The new ledger takes the old one's place in one step, once it is complete, so a kill loses nothing."""
    live = Path(palace, FILE_NAME)
    check_is_ours(live)
    kept_name = f"{_KEPT}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.sqlite3"
    result = Salvaged(kept=str(Path(palace, kept_name)))
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=palace) as scratch:
        # Two copies: one to keep as it was found, and one that reading it will change.
        as_found = Path(scratch, "found")
        worked_on = Path(scratch, "wreck")
        state = _state(live)
        for ending in state:
            shutil.copy(f"{live}{ending}", f"{as_found}{ending}")
            shutil.copyfile(f"{as_found}{ending}", f"{worked_on}{ending}")

        new_path = _make_sound_ledger(blank, worked_on, f"{scratch}/new", result)
        if _state(live) != state:
            raise PalaceUnwritable("another process wrote to the ledger while it was salvaged; run repair again")

        for ending in state:
            os.replace(f"{as_found}{ending}", f"{result.kept}{ending}")
        if _LOG in state:
            # The old log must be gone before the new ledger comes. Until then, this copy has what the log had.
            os.chmod(worked_on, 0o600)
            os.replace(worked_on, live)
        for ending in (_LOG, _LOG_INDEX):
            Path(f"{live}{ending}").unlink(missing_ok=True)
        os.replace(new_path, live)
    return result


def _make_sound_ledger(blank: Workspace, damaged: Path, folder: str, result: Salvaged) -> str:
    """Returns the path of the new ledger, which is in `folder`. `result` is told what it holds."""
    with (
        contextlib.closing(Database(folder, read_only=False, wait_s=lambda: 0)) as sound,
        contextlib.closing(Wreck(damaged, sound)) as wreck,
        sound.transaction(),
    ):
        wreck.copy()
        _refile(blank, wreck, sound, result)
        claimed = {membership.wing for membership in Wings(sound).memberships()}
        result.unclaimed = tuple(wing.name for wing in Wings(sound).all() if wing.id not in claimed)
    if os.path.exists(f"{sound.path}{_LOG}"):
        # Closing moves the log into the file, and does not say when there is no room for that.
        raise OSError(0, "the new one could not be written whole")
    return sound.path


def _state(live: Path) -> dict[str, _FileState]:
    """Of the ledger and of its write-ahead log, if that has anything in it, by the ending of their names."""
    state = {}
    for ending in ("", _LOG):
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(f"{live}{ending}")
            if status.st_size or ending != _LOG:
                state[ending] = _FileState(status.st_ino, status.st_size, status.st_mtime_ns)
    return state


def _texts(wreck: Wreck, versions: dict[int, _Row]) -> Iterator[tuple[_Row | None, bytes]]:
    """Each text that is still as it was written, with its version; and those whose versions are lost."""
    without_text = dict(versions)
    by_hash = {version["hash"]: version for version in versions.values()}
    for row in wreck.rows("contents"):
        content_hash = digest(row["content"])
        version = versions.get(row["version"]) or by_hash.get(content_hash)
        if version is None:
            yield None, row["content"]
        elif version["hash"] == content_hash and version["id"] in without_text:
            del without_text[version["id"]]
            yield version, row["content"]
    if without_text:
        yield from _notes_among_items(wreck, without_text.values())


def _notes_among_items(wreck: Wreck, versions: Collection[_Row]) -> Iterator[tuple[_Row, bytes]]:
    """A note is stored a second time as its own item, which has its drawer's id and lacks its last line end."""
    wanted = {(version["wing"], version["drawer"], version["hash"]): version for version in versions}
    for row in wreck.rows("items"):
        for content in (row["text"].encode(), f"{row['text']}\n".encode()):
            if version := wanted.pop((row["wing"], row["id"], digest(content)), None):
                yield version, content


def _refile(blank: Workspace, wreck: Wreck, sound: Database, result: Salvaged) -> None:
    """File each text that can be read into the sound ledger, and count them in `result`."""
    # Facts are kept for every wing, since which of them wanted none cannot be known.
    settings = blank.settings._replace(mirror_kg=True)
    spaces = {wing.id: replace(blank, settings=settings, ledger=Ledger(sound, wing)) for wing in Wings(sound).all()}
    for each in spaces.values():
        each.ledger.keywords.create()
        each.ledger.purge()
    # Where there are several wings, a text whose wing is unknown is not guessed into one.
    only_space = next(iter(spaces.values())) if len(spaces) == 1 else None
    on_disk = {entry.hash for entry in survey(blank).entries}

    versions = {row["id"]: row for row in wreck.rows("versions")}
    total = len(versions)
    for version, content in _texts(wreck, versions):
        if version:
            space = spaces.get(version["wing"])
        else:
            space = only_space
            total += 1
        if space and version and (drawer := space.ledger.drawers.get(version["drawer"])):
            with contextlib.suppress(Refused):
                ready = storing.prepare(space, drawer, content, space.ledger.readings.forgotten_items())
                storing.store(space, drawer, ready, version["captured_at"] or log.now())
                result.versions += 1
        elif space and _adopt(space, content, on_disk):
            result.adopted += 1
        blank.progress("Salvaging", result.versions, total)
    result.lost = total - result.versions - result.adopted


def _adopt(space: Workspace, content: bytes, on_disk: Collection[str]) -> bool:
    """Keep as a note a text that has lost its drawer, unless an artifact will bring it back."""
    text = decode(content)
    if digest(content) in on_disk or not text.strip():
        return False
    return bool(filing.save_note(space, text, _ROOM).id)
