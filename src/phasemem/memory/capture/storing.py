"""Put one text into the ledger, in two steps: the slow reading first, so that no lock is held for long."""

from collections.abc import Collection
from dataclasses import dataclass

from phasemem import guard, log, model
from phasemem.ledger.tables.drawers import Drawer
from phasemem.ledger.tables.readings import Digest
from phasemem.memory.capture import admission
from phasemem.memory.capture.digest import digest
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Outcome


@dataclass(frozen=True, slots=True)
class Text:
    """Content that has passed the guard, ready to be written."""

    content: bytes
    #: Of the bytes, which tell versions apart.
    hash: str
    #: Of the decoded text. Versions that differ only in their encoding share one reading.
    text_hash: str
    digest: Digest


def prepare(space: Workspace, drawer: Drawer, content: bytes, forgotten: Collection[str] = ()) -> Text:
    """Raises `Refused` if `content` may not be stored. `forgotten` are the ids of items to leave out."""
    text = admission.admit(drawer, content)
    return Text(
        content=content,
        hash=model.digest(content),
        text_hash=model.digest(text),
        digest=digest(drawer, content, space.settings.mirror_kg, forgotten),
    )


def store(space: Workspace, drawer: Drawer, text: Text | None, at: str | None = None) -> Outcome:
    """Write one drawer inside the caller's transaction, as filed `at` or now. With no `text`, only its place."""
    ledger = space.ledger
    known = ledger.drawers.get(drawer.id)
    has_moved = known != drawer
    versions = ledger.drawers.versions(drawer.id)
    if has_moved:
        ledger.drawers.put(drawer)
    if known and (known.phase, known.kind) != (drawer.phase, drawer.kind):
        ledger.drawers.reclass(drawer)
        ledger.readings.outdate(drawer.id)
    if text is None or any(version.hash == text.hash for version in versions):
        return "moved" if has_moved else "unchanged"

    if not at:
        # Never before the last version, whatever this machine's clock says: the newest is the one that stands.
        at = max([log.now(), *(version.captured_at for version in versions)])
    reading = ledger.readings.find(drawer.id, text.text_hash)
    if not reading:
        reading = ledger.readings.add(drawer.id, text.text_hash, text.digest, at)
    ledger.screenings.put(guard.VERSION, {reading: ""})
    ledger.drawers.add_version(drawer.id, text.hash, text.content, reading, at)
    return "updated" if versions else "filed"


def store_as_newest(space: Workspace, drawer: Drawer, text: Text) -> Outcome:
    """For a drawer that follows no file. Its newest version stands, so going back to an earlier one files that anew."""
    with space.ledger.transaction():
        space.ledger.drawers.erase_version(drawer.id, text.hash)
        return store(space, drawer, text)
