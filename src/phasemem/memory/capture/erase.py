"""Take things out of the palace for good: from every table, every index, every brief and every rulings file."""

from collections.abc import Iterable, Iterator

from phasemem.files import decode
from phasemem.kinds import CURATOR, DrawerKind, ItemKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.readings import StoredItem
from phasemem.memory.capture import written_briefs, written_rulings
from phasemem.memory.capture.digest import digest
from phasemem.memory.capture.former_ids import FORMERLY
from phasemem.memory.capture.survey import Survey
from phasemem.memory.capture.written_briefs import Quotations
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import make_id


def curators_entry(phase_key: str) -> str:
    """The id of the one drawer that is made from a phase's other drawers."""
    return make_id(DrawerKind.DIARY, CURATOR, phase_key)


def erase_drawer(space: Workspace, found: Survey, drawer_id: str, tombstone: bool) -> str | None:
    """Erase every version. A tombstone keeps catch-up from filing it again.

    Returns why some of the text is left in the store's files, if any is.
    """
    ledger = space.ledger
    with ledger.transaction():
        drawer = ledger.drawers.get(drawer_id)
        if drawer is None:
            return None
        versions = ledger.drawers.versions(drawer_id)
        items = _items_of(ledger, versions)
        titles = _phase_titles(ledger, drawer, versions)

        remove(space, drawer)
        if tombstone and drawer.kind != DrawerKind.NOTE:
            hashes = " ".join(version.hash for version in versions)
            ledger.drawers.put(drawer._replace(tombstone=hashes))
        _remove_curators_entries(space, drawer, {item.id for item in items}, items)
        erased = _erased(space, {item.id for item in items}, items)
        written_rulings.clean_palace(space, erased)
        ledger.purge()

    written_rulings.clean_files(space, found, erased)
    ids = [drawer_id, *(item.id for item in items)]
    written_briefs.withdraw(space.project, found.phases, Quotations(ids, [*titles, *_quotable_texts(items)]))
    return ledger.database.scrub()


def erase_item(space: Workspace, found: Survey, drawer: Drawer, item_id: str) -> str | None:
    """Erase one item of an artifact from search, recall and the graph. The verbatim drawer stays whole.

    Returns what `erase_drawer` does.
    """
    ledger = space.ledger
    with ledger.transaction():
        versions = ledger.drawers.versions(drawer.id)
        wordings = [item for item in _items_of(ledger, versions) if item_id in _ids_of(item)]
        ids = {item_id, *(item.id for item in wordings)}

        ledger.readings.forget_item(item_id)
        for version in versions:
            read_again(space, drawer, version)
        _remove_curators_entries(space, drawer, ids, wordings)
        erased = _erased(space, ids, wordings)
        written_rulings.clean_palace(space, erased)
        ledger.purge()

    written_rulings.clean_files(space, found, erased)
    written_briefs.withdraw(space.project, found.phases, Quotations(ids, _quotable_texts(wordings)))
    return ledger.database.scrub()


def erase_item_by_id(space: Workspace, found: Survey, item_id: str) -> None:
    """For an item that was forgotten in another palace. If this one lacks it, it is kept out from now on."""
    ledger = space.ledger
    drawer = ledger.drawers.get(ledger.readings.drawer_of(item_id) or ledger.readings.drawer_of_former(item_id) or "")
    if drawer:
        erase_item(space, found, drawer, item_id)
        return
    with ledger.transaction():
        ledger.readings.forget_item(item_id)


def read_again(space: Workspace, drawer: Drawer, version: StoredVersion) -> None:
    """Rebuild a version's items, passages and facts from its stored bytes."""
    ledger = space.ledger
    content = ledger.drawers.content(version.id)
    fresh = digest(drawer, content, space.settings.mirror_kg, ledger.readings.forgotten_items())
    with ledger.transaction():
        ledger.readings.replace(version.reading, fresh)


def remove(space: Workspace, drawer: Drawer) -> None:
    """Delete a drawer's rows, inside the caller's transaction."""
    space.ledger.drawers.erase_versions(drawer.id)
    space.ledger.readings.erase(drawer.id)
    space.ledger.provenance.erase(drawer.id)
    space.ledger.drawers.remove(drawer.id)


def _erased(space: Workspace, ids: set[str], items: list[StoredItem]) -> written_rulings.Erased:
    return written_rulings.Erased(ids, (item.excerpt.text for item in items), space.ledger)


def _items_of(ledger: Ledger, versions: list[StoredVersion]) -> list[StoredItem]:
    return list(ledger.readings.items({version.reading for version in versions}))


def _ids_of(item: StoredItem) -> list[str]:
    return [item.id, *item.excerpt.detail.get(FORMERLY, ())]


def _phase_titles(ledger: Ledger, drawer: Drawer, versions: list[StoredVersion]) -> list[str]:
    """A brief names a phase by its CONTEXT's title."""
    if drawer.kind != DrawerKind.CONTEXT:
        return []
    outlines = ledger.readings.outlines({version.reading for version in versions})
    return [outline.title for outline, _, _ in outlines.values()]


def _quotable_texts(items: Iterable[StoredItem]) -> Iterator[str]:
    for item in items:
        yield item.excerpt.text
        for part in ("title", "issue", "fix"):
            yield item.excerpt.detail.get(part, "")


def _remove_curators_entries(space: Workspace, erased_from: Drawer, ids: set[str], items: list[StoredItem]) -> None:
    """Remove those that may quote erased items. Catch-up writes them again from what is left."""
    if erased_from.kind == DrawerKind.DIARY:
        return
    # Another phase's entry quotes the decisions that it reversed, and a project's template may leave out their ids.
    decisions = [item.excerpt.text for item in items if item.excerpt.kind == ItemKind.DECISION]
    erased = Quotations(ids, decisions)
    drawers = space.ledger.drawers
    for entry in drawers.all().values():
        if entry.id != curators_entry(entry.phase) or entry.tombstone is not None:
            continue
        texts = (decode(drawers.content(version.id)) for version in drawers.versions(entry.id))
        if entry.phase == erased_from.phase or any(erased.are_in(text) for text in texts):
            remove(space, entry)
