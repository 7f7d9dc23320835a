"""One item or drawer: its story, the graph around it, and the version of its file that holds it."""

from dataclasses import replace

from phasemem.errors import NotFound
from phasemem.kinds import ItemKind
from phasemem.ledger.tables.drawers import StoredVersion
from phasemem.memory.history import lookup, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.finding import LEAST_OVERLAP_AFTER_EDIT, Finder, address_of
from phasemem.memory.history.view import Shelved
from phasemem.model import Item
from phasemem.text.likeness import overlap
from phasemem.viewer import neighbours
from phasemem.viewer.request import Request


def item(request: Request) -> object:
    view = request.view
    project = request.palace.project
    shelved, found = lookup.find(project, view, request.asked.get("id", ""))
    if shelved is None:
        raise NotFound("that entry comes from GSD's own files, not from the palace")
    lines = _lines_by_version(view, shelved, found) if found else {}
    version = request.asked.get("version") or _version_to_show(shelved, list(lines))
    drawer = replace(lookup.show(project, view, shelved.drawer.id, version), items=())
    version = next(each.hash for each in drawer.versions if each.hash.startswith(version.lower()))
    if found is None:
        return {"drawer": drawer, "version": version}
    story = request.marker.why(why.why(view, found))
    around, left_out = neighbours.around(view, found)
    return {
        "drawer": drawer,
        "version": version,
        "why": story,
        "around": around,
        "around_left_out": left_out,
        "end_line": found.end_line,
        "marked": lines.get(version),
        "reworded": _present_wording(view, shelved, found) if story.status == "retired" else None,
        "notes": request.marker.notes,
    }


def _lines_by_version(view: Knowledge, shelved: Shelved, item: Item) -> dict[str, tuple[int, int]]:
    """By the hash of each version that holds an item, oldest first: its first and last line there."""
    if item.kind == ItemKind.PASSAGE:
        return {shelved.version.hash: (item.line, item.end_line)}
    versions: list[StoredVersion] = view.survey.versions[shelved.drawer.id]
    stored = view.ledger.readings.items({version.reading for version in versions})
    lines = {each.reading: (each.excerpt.line, each.excerpt.end_line) for each in stored if each.id == item.id}
    return {version.hash: lines[version.reading] for version in versions if version.reading in lines}


def _version_to_show(shelved: Shelved, holders: list[str]) -> str:
    standing = shelved.version.hash
    return holders[-1] if holders and standing not in holders else standing


def _present_wording(view: Knowledge, shelved: Shelved, former: Item) -> Item | None:
    """What a ruling would take for it; else what its file has in like words, or under its label."""
    if shelved.drawer.id not in view.shelves:
        return None
    if same := view.derived(Finder).find(former.id, address_of(former)):
        return view.now(same)
    siblings = [each for each in view.written_in(shelved) if each.kind == former.kind]
    alike = [each for each in siblings if overlap(each.text, former.text) >= LEAST_OVERLAP_AFTER_EDIT]
    namesakes = [each for each in siblings if former.label and each.label == former.label]
    likest = max(alike or namesakes, key=lambda each: overlap(each.text, former.text), default=None)
    return likest and view.now(likest)
