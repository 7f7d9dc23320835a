"""Take things out of the palace for good: from every table, every index and every brief."""

import contextlib

from phasemem.files import child, decode, write_atomically
from phasemem.ledger.drawers import Drawer, StoredVersion
from phasemem.memory.digest import digest
from phasemem.memory.survey import Survey
from phasemem.memory.workspace import Workspace
from phasemem.model import BRIEF_NAME, make_id

CURATOR = "phasemem-curator"


def curators_entry(phase_key: str) -> str:
    """The id of the one drawer that is made from a phase's other drawers."""
    return make_id("diary", CURATOR, phase_key)


def erase_drawer(space: Workspace, found: Survey, name: str, tombstone: bool) -> str | None:
    """Erase every version. A tombstone keeps catch-up from filing it again. See `_sweep` for the result."""
    ledger = space.ledger
    with ledger.transaction():
        drawer, versions = ledger.drawers.get(name), ledger.drawers.versions(name)
        if drawer is None:
            return None
        items = {item.id for item in ledger.readings.items({version.reading for version in versions})}
        # A brief's "Builds on" puts the phase's title, which may be this drawer's, before any item of the phase.
        kin = [each.id for each in ledger.drawers.all().values() if each.phase == drawer.phase]
        readings = (
            {v.reading for each in kin for v in ledger.drawers.versions(each)} if drawer.kind == "context" else ()
        )
        titled = {item.id for item in ledger.readings.items(readings)}
        remove(space, drawer)
        if tombstone and drawer.kind != "note":
            ledger.drawers.put(drawer._replace(tombstone=" ".join(version.hash for version in versions)))
        _unquote(space, drawer, items)
    return _sweep(space, found, items | {name}, titled)


def erase_item(space: Workspace, found: Survey, drawer: Drawer, item: str) -> str | None:
    """Erase one item of an artifact from search, recall and the graph. The verbatim drawer stays whole."""
    with space.ledger.transaction():
        space.ledger.readings.forget_item(item)
        for version in space.ledger.drawers.versions(drawer.id):
            read_again(space, drawer, version)
        _unquote(space, drawer, {item})
    return _sweep(space, found, {item}, set())


def read_again(space: Workspace, drawer: Drawer, version: StoredVersion) -> None:
    """Rebuild a version's items, passages and facts from its stored bytes."""
    ledger = space.ledger
    text = decode(ledger.drawers.content(version.id))
    fresh = digest(drawer, text, space.settings.mirror_kg, ledger.readings.forgotten_items())
    with ledger.transaction():
        ledger.readings.replace(version.reading, fresh)
        ledger.rewritten()


def remove(space: Workspace, drawer: Drawer) -> None:
    """Delete a drawer's rows, inside the caller's transaction."""
    space.ledger.drawers.erase_versions(drawer.id)
    space.ledger.readings.erase(drawer.id)
    space.ledger.provenance.erase(drawer.id)
    space.ledger.drawers.remove(drawer.id)
    space.ledger.changed()


def _unquote(space: Workspace, drawer: Drawer, items: set[str]) -> None:
    """Drop what was derived from a drawer. The curator's diary entry is written again without it."""
    for entry in space.ledger.drawers.all().values() if drawer.kind != "diary" else ():
        if entry.id == curators_entry(entry.phase) and entry.tombstone is None:
            # Another phase's entry quotes the decisions that it reversed.
            texts = (space.ledger.drawers.content(each.id) for each in space.ledger.drawers.versions(entry.id))
            if entry.phase == drawer.phase or any(item.encode() in text for text in texts for item in items):
                remove(space, entry)
    space.ledger.vectors.drop_unused()
    space.ledger.keywords.purge()
    space.ledger.rewritten()


def _sweep(space: Workspace, found: Survey, items: set[str], titled: set[str]) -> str | None:
    """Clear the briefs and the write-ahead log. Returns why some of the text is left, if any is."""
    for phase in found.phases:
        path = child(space.project.absolute(phase.dir), BRIEF_NAME)
        lines = space.project.text(path).split("\n")
        kept, unwanted = [], items
        for line in lines:
            if line.startswith("## "):
                unwanted = items | titled if line.startswith("## Builds on") else items
            if not (line.startswith("- ") and any(item in line for item in unwanted)):
                kept.append(line)
        if kept != lines:
            with contextlib.suppress(OSError):
                write_atomically(path, "\n".join(kept))
    return space.ledger.database.scrub()
