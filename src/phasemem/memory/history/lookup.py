"""Find the one thing that a person names: an id, a path, a citation, or a phase and a decision."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.errors import NotFound, PhasememError, UsageError
from phasemem.files import decode
from phasemem.ledger.tables.drawers import StoredVersion
from phasemem.memory.capture.former_ids import FORMERLY
from phasemem.memory.history.citations import Citations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import Shelved
from phasemem.model import Item, Phase, Shown, Version
from phasemem.patterns import regex
from phasemem.planning import native
from phasemem.planning.syntax import names
from phasemem.text import typography
from phasemem.text.labels import LABEL

_ID = regex(r"(?<![\w./-])([a-z2-7]{10})(?::(\d+))?(?![\w./-])")
_LINE = regex(r":(\d{1,9})\Z")
_DECISION = regex(rf"\[?(?:(?P<phase>.+?)[ ,:/#]+)?(?P<label>(?i:{LABEL}))(?:, [\d-]{{10}})?\]?")
_MOST_CHOICES = 8


class Named(NamedTuple):
    #: None for an entry of GSD's own files.
    shelved: Shelved | None
    #: None when a whole drawer is named.
    item: Item | None


def find(project: Project, view: Knowledge, typed: str) -> Named:
    typed = typed.strip()
    if named := _by_id(view, typed):
        return named
    line = _LINE.search(typed)
    source = project.source_of(_LINE.sub("", typed) or ".")
    if shelved := _by_source(view, source):
        return _drawer_or_line(view, shelved, line[1] if line else "")
    if item := _by_label(view, typography.plain(typed)):
        return Named(view.shelf(item.drawer), view.now(item))
    if item := _native(project, typed):
        return Named(None, item)
    raise _not_found(view, source, typed)


def find_item(project: Project, view: Knowledge, typed: str) -> Item:
    shelved, item = find(project, view, typed)
    if shelved is None and item:
        raise UsageError(f"that is an entry of GSD's own {item.source}, which has no story; phasemem show prints it")
    if item is None:
        raise UsageError(
            "that is not an item of the palace; give a decision's id, its FILE:LINE, "
            "or a phase and a label such as '3 D-02'"
        )
    return item


def show(project: Project, view: Knowledge, typed: str, version: str | None) -> Shown:
    shelved, item = find(project, view, typed)
    if shelved is None:
        assert item
        return _shown_without_drawer(item)
    whole = _shown_drawer(view, shelved, version)
    if item:
        return replace(whole, id=item.id, kind=item.kind, text=item.text, room=item.room, item=item)
    rows = view.foreign_rows if shelved.elsewhere else view.rows
    return replace(whole, items=tuple(row.item for row in rows if row.item.drawer == shelved.drawer.id))


def _by_id(view: Knowledge, typed: str) -> Named | None:
    for name, line in _ID.findall(typed.lower()):
        if item := view.items.get(name):
            return Named(view.shelf_of(item), item)
        if shelved := view.shelf(name):
            return _drawer_or_line(view, shelved, line)
        if heir := view.heirs.get(name):
            return Named(view.shelf_of(heir), view.now(heir))
        for row in (*view.former_rows, *view.foreign_rows):
            if name in (row.item.id, *row.item.detail.get(FORMERLY, ())):
                return Named(view.shelf(row.item.drawer), row.item)
    return None


def _by_source(view: Knowledge, source: str) -> Shelved | None:
    def is_absent(shelved: Shelved) -> bool:
        phase = view.phase(shelved.drawer.phase)
        return phase is None or not phase.present

    own = sorted(view.shelves.values(), key=is_absent)
    own += [pruned.shelved for pruned in view.retired.values()]
    for shelved in (*own, *view.elsewhere.values()):
        if shelved.source == source:
            return shelved
    if any(entry.artifact.source == source for entry in view.survey.entries):
        return None
    # Plans cite paths that an archive has since moved.
    moved = [shelved for shelved in own if _folder_and_name(shelved.source or "") == _folder_and_name(source)]
    return moved[0] if len(moved) == 1 else None


def _folder_and_name(source: str) -> list[str]:
    return source.lower().split("/")[-2:]


def _drawer_or_line(view: Knowledge, shelved: Shelved, line: str) -> Named:
    return Named(shelved, _at_line(view, shelved, int(line)) if line else None)


def _at_line(view: Knowledge, shelved: Shelved, line: int) -> Item:
    for row in view.rows:
        if row.item.drawer == shelved.drawer.id and row.item.line <= line <= row.item.end_line:
            return row.item
    readings = view.ledger.readings
    serials = [serial for serial, _ in readings.passage_owners([shelved.version.reading])]
    passages = [passage for _, passage in readings.passages(serials).values()]
    pieces = [passage for passage in passages if passage.line <= line <= passage.end_line]
    if not pieces:
        raise NotFound(f"{shelved.source or shelved.drawer.id} has no text at line {line}")
    text = decode(view.ledger.drawers.content(shelved.version.id))[pieces[0].start : pieces[-1].stop]
    return view.passage(shelved, text.strip(), pieces[0].line, pieces[0].end_line, cited_line=line)


def _by_label(view: Knowledge, typed: str) -> Item | None:
    match = _DECISION.fullmatch(typed)
    if not match:
        return None
    citations = view.derived(Citations)
    defined = (citations.defined(phase, match["label"]) for phase in _phases_called(view, match["phase"] or ""))
    decisions = list(filter(None, defined))
    if len(decisions) > 1:
        choices = "; ".join(f"{item.id} in {item.phase}" for item in decisions[-_MOST_CHOICES:])
        raise NotFound(f"{len(decisions)} decisions are called {typed}; give one's id: {choices}")
    return decisions[0] if decisions else None


def _phases_called(view: Knowledge, name: str) -> list[Phase]:
    name = name.strip()
    if not name:
        return view.phases
    if number := names.typed_id(name):
        return view.numbered(number)
    return [phase for phase in view.phases if name in (phase.name, phase.dir, phase.short_name)]


def _native(project: Project, typed: str) -> Item | None:
    ids = {name for name, _ in _ID.findall(typed.lower())}
    if not ids:
        return None
    items = native.state_items(project, project.workstream)
    with contextlib.suppress(PhasememError):
        items += native.graph_items(project)
    return next((item for item in items if item.id in ids and not guard.credential(item.text)), None)


def _not_found(view: Knowledge, source: str, typed: str) -> NotFound:
    for entry in view.survey.entries:
        if entry.artifact.source != source:
            continue
        if view.survey.is_forgotten(entry):
            return NotFound(f"{source} is not in the palace; it was forgotten")
        return NotFound(f"{source} is not in the palace; phasemem capture files it or says why not")
    name = guard.printable(typed)[:80]
    return NotFound(f"nothing in this wing is called {name}; give an id from a brief or a search, or a path")


def _shown_without_drawer(item: Item) -> Shown:
    return Shown(
        id=item.id,
        kind=item.kind,
        text=item.text,
        source=item.source,
        room="",
        phase=item.phase,
        drawer=None,
        versions=(),
        item=item,
        content=f"{item.text}\n".encode(),
    )


def _shown_drawer(view: Knowledge, shelved: Shelved, version: str | None) -> Shown:
    drawer = shelved.drawer
    stored = view.survey.versions[drawer.id]
    wanted = _version_starting(version, stored) if version else shelved.version
    content = view.ledger.drawers.content(wanted.id)
    phase = view.phase_of(shelved)
    return Shown(
        id=drawer.id,
        kind=drawer.kind,
        text=decode(content),
        source=shelved.source,
        room=drawer.room,
        phase=phase.name if phase else None,
        drawer=drawer.id,
        versions=tuple(Version(each.hash, each.size, each.captured_at, each == shelved.version) for each in stored),
        content=content,
    )


def _version_starting(prefix: str, versions: list[StoredVersion]) -> StoredVersion:
    matches = [version for version in versions if version.hash.startswith(prefix.lower())]
    if len(matches) != 1:
        raise NotFound(f"{len(matches)} versions start with {prefix}; show --json lists their hashes")
    return matches[0]
