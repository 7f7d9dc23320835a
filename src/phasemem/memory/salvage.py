"""Make a sound ledger out of what can be read of a damaged one, and keep the damaged file."""

import contextlib
import os
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from phasemem.errors import Refused
from phasemem.ledger import Ledger
from phasemem.ledger.database import FILE_NAME, Database
from phasemem.ledger.wings import Wings
from phasemem.ledger.wreck import Wreck
from phasemem.memory import capture
from phasemem.memory.workspace import Workspace
from phasemem.model import digest

_Text = tuple[int | None, bytes]


@dataclass(frozen=True, slots=True)
class Salvaged:
    #: Where the damaged file now is.
    kept: str
    versions: int
    lost: int
    #: Texts whose drawers could not be read, each with its wing's number if that is known.
    strays: list[_Text]


def is_whole(ledger: Ledger) -> bool:
    """SQLite checks its structure, not its values; a hash shows a text that has been changed."""
    versions = (each for held in ledger.drawers.all_versions().values() for each in held)
    return all(digest(ledger.drawers.content(each.id)) == each.hash for each in versions)


def salvage(blank: Workspace, palace: str) -> Salvaged:
    """The new ledger takes the old one's place only once it is complete."""
    folder = Path(palace)
    kept = folder / f"ledger.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.sqlite3"
    with tempfile.TemporaryDirectory(prefix=".repair-", dir=folder) as scratch:
        with (
            contextlib.closing(Wreck(folder, Path(scratch))) as wreck,
            contextlib.closing(Database(f"{scratch}/new", False, lambda: 0)) as sound,
            sound.transaction(),
        ):
            wreck.copy_into(sound)
            versions, lost, strays = _refile(blank, wreck, sound)
        for ending in ("-wal", "-shm", ""):
            with contextlib.suppress(FileNotFoundError):
                os.replace(folder / f"{FILE_NAME}{ending}", f"{kept}{ending}")
        os.replace(f"{scratch}/new/{FILE_NAME}", folder / FILE_NAME)
    return Salvaged(str(kept), versions, lost, strays)


def _refile(blank: Workspace, wreck: Wreck, sound: Database) -> tuple[int, int, list[_Text]]:
    ledgers = {wing.id: Ledger(sound, wing) for wing in Wings(sound).all()}
    for ledger in ledgers.values():
        ledger.keywords.create()
        ledger.rewritten()
    # Facts are kept for every wing, since which of them wanted none cannot be known.
    blank = replace(blank, settings=blank.settings.model_copy(update={"mirror_kg": True}))
    versions = {row["id"]: row for row in wreck.rows("versions")}
    total, saved, strays = len(versions), 0, []
    for row in wreck.rows("contents"):
        version, content = versions.get(row["version"]), row["content"]
        if not isinstance(content, bytes) or (version and version["hash"] != digest(content)):
            continue
        held = ledgers.get(version["wing"]) if version else None
        if not (version and held and (drawer := held.drawers.get(str(version["drawer"])))):
            strays.append((held.wing.id if held else next(iter(ledgers), 0) if len(ledgers) < 2 else None, content))
            continue
        space = replace(blank, ledger=held)
        with contextlib.suppress(Refused):
            ready = capture.prepare(space, drawer, content, held.readings.forgotten_items())
            capture.store(space, drawer, ready, str(version["captured_at"]))
            saved += 1
        blank.progress("Salvaging", saved, total)
    return saved, max(total - saved - len(strays), 0), strays


def adopt(space: Workspace, strays: list[_Text]) -> int:
    """Keep as notes the texts of this wing that no artifact has brought back. Returns how many there were."""
    drawers = space.ledger.drawers
    known = {each.hash for held in drawers.all_versions().values() for each in held}
    ours = [text for wing, text in strays if wing in (0, space.ledger.wing.id) and digest(text) not in known]
    texts = filter(str.strip, (text.decode("utf-8", "replace") for text in ours))
    return sum(capture.save_note(space, text, "salvaged").outcome == "filed" for text in texts)
