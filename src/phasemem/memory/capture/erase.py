"""Take things out of the palace for good: from every table, every index and every brief."""

from collections.abc import Iterable

from phasemem.files import decode
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.readings import StoredItem
from phasemem.memory.capture import written_briefs
from phasemem.memory.capture.digest import digest
from phasemem.memory.capture.survey import Survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import make_id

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
        readings = {version.reading for version in versions}
        items = list(ledger.readings.items(readings))
        # A brief names a phase by its CONTEXT's title.
        outlines = ledger.readings.outlines(readings).values() if drawer.kind == "context" else ()
        titles = [outline.title for outline, _, _ in outlines]
        remove(space, drawer)
        if tombstone and drawer.kind != "note":
            ledger.drawers.put(drawer._replace(tombstone=" ".join(version.hash for version in versions)))
        ids = {item.id for item in items}
        _unquote(space, drawer, ids)
    return _sweep(space, found, ids | {name}, [*titles, *_quotable(items)])


def erase_item(space: Workspace, found: Survey, drawer: Drawer, item: str) -> str | None:
    """Erase one item of an artifact from search, recall and the graph. The verbatim drawer stays whole."""
    with space.ledger.transaction():
        versions = space.ledger.drawers.versions(drawer.id)
        stored = space.ledger.readings.items({version.reading for version in versions})
        texts = _quotable(each for each in stored if each.id == item)
        space.ledger.readings.forget_item(item)
        for version in versions:
            read_again(space, drawer, version)
        _unquote(space, drawer, {item})
    return _sweep(space, found, {item}, texts)


def read_again(space: Workspace, drawer: Drawer, version: StoredVersion) -> None:
    """Rebuild a version's items, passages and facts from its stored bytes."""
    ledger = space.ledger
    text = decode(ledger.drawers.content(version.id))
    fresh = digest(drawer, text, space.settings.mirror_kg, ledger.readings.forgotten_items())
    with ledger.transaction():
        ledger.readings.replace(version.reading, fresh)


def remove(space: Workspace, drawer: Drawer) -> None:
    """Delete a drawer's rows, inside the caller's transaction."""
    space.ledger.drawers.erase_versions(drawer.id)
    space.ledger.readings.erase(drawer.id)
    space.ledger.provenance.erase(drawer.id)
    space.ledger.drawers.remove(drawer.id)


def _unquote(space: Workspace, drawer: Drawer, items: set[str]) -> None:
    """Drop what was derived from a drawer. The curator's diary entry is written again without it."""
    for entry in space.ledger.drawers.all().values() if drawer.kind != "diary" else ():
        if entry.id == curators_entry(entry.phase) and entry.tombstone is None:
            # Another phase's entry quotes the decisions that it reversed.
            texts = (space.ledger.drawers.content(each.id) for each in space.ledger.drawers.versions(entry.id))
            if entry.phase == drawer.phase or any(item.encode() in text for text in texts for item in items):
                remove(space, entry)
    space.ledger.purge()


def _quotable(items: Iterable[StoredItem]) -> list[str]:
    texts = []
    for item in items:
        texts.append(item.excerpt.text)
        texts += [item.excerpt.detail.get(part, "") for part in ("title", "issue", "fix")]
    return texts


def _sweep(space: Workspace, found: Survey, ids: set[str], texts: list[str]) -> str | None:
    """Clear the briefs and the write-ahead log. Returns why some of the text is left, if any is."""
    written_briefs.withdraw(space.project, found.phases, ids, texts)
    return space.ledger.database.scrub()
