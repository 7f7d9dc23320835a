"""Find the one thing that a person names: an id, a path, a citation, or a phase and a decision."""

import re
from dataclasses import replace

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.errors import NotFound, PhasememError
from phasemem.files import decode
from phasemem.memory.history.citations import Citations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import Shelved
from phasemem.model import Excerpt, Item, Shown, Version
from phasemem.planning import native
from phasemem.planning.syntax import names
from phasemem.text.labels import LABEL

_ID = re.compile(r"(?<![\w./-])([a-z2-7]{10})(?::(\d+))?(?![\w./-])")
_DECISION = re.compile(rf"\[?(?:(?P<phase>.+?)[ ,:/#]+)?(?P<label>(?i:{LABEL}))(?:, [\d-]{{10}})?\]?")


def find(project: Project, view: Knowledge, typed: str) -> tuple[Shelved | None, Item | None]:
    """A drawer, an item with its drawer, or a native entry (which has no drawer)."""
    typed = typed.strip()
    for name, line in _ID.findall(typed.lower()):
        if item := view.items.get(name):
            return view.shelves[item.drawer or ""], item
        if shelved := view.shelf(name):
            return shelved, _at_line(view, shelved, int(line)) if line else None
        if item := next((row.item for row in (*view.former_rows, *view.foreign_rows) if row.item.id == name), None):
            return view.shelf(item.drawer), item
    path, line = re.fullmatch(r"(.*?)(?::(\d{1,9}))?", typed, re.S).groups()  # type: ignore[union-attr]
    source = project.source_of(path or ".")
    if shelved := _by_source(view, source):
        return shelved, _at_line(view, shelved, int(line)) if line else None
    if item := _by_label(view, typed):
        return view.shelf(item.drawer), view.now(item)
    if item := _native(project, typed):
        return None, item
    if entry := next((entry for entry in view.survey.entries if entry.artifact.source == source), None):
        remedy = "it was forgotten" if view.survey.is_forgotten(entry) else "phasemem capture files it or says why not"
        raise NotFound(f"{source} is not in the palace; {remedy}")
    raise NotFound(
        f"nothing in this wing is called {guard.printable(typed)[:80]}; give an id from a brief or a search, or a path"
    )


def _by_source(view: Knowledge, source: str) -> Shelved | None:
    shelves = sorted(view.shelves.values(), key=lambda each: not ((p := view.phase(each.drawer.phase)) and p.present))
    shelves += [shelved for shelved, _ in view.retired.values()]
    exact = (each for each in (*shelves, *view.elsewhere.values()) if source == each.source)
    # Plans cite paths that an archive has since moved.
    moved = [each for each in shelves if (each.source or "").lower().split("/")[-2:] == source.lower().split("/")[-2:]]
    return next(exact, None) or (moved[0] if len(moved) == 1 and not _is_unfiled(view, source) else None)


def _is_unfiled(view: Knowledge, source: str) -> bool:
    return any(entry.artifact.source == source for entry in view.survey.entries)


def _at_line(view: Knowledge, shelved: Shelved, line: int) -> Item:
    for row in view.rows:
        if row.item.drawer == shelved.drawer.id and row.item.line <= line <= row.item.end_line:
            return row.item
    readings = view.ledger.readings
    serials = [serial for serial, _ in readings.passage_owners([shelved.version.reading])]
    passages = [passage for _, passage in readings.passages(serials).values()]
    if not (held := [passage for passage in passages if passage.line <= line <= passage.end_line]):
        raise NotFound(f"{shelved.source or shelved.drawer.id} has no text at line {line}")
    text = decode(view.ledger.drawers.content(shelved.version.id))[held[0].start : held[-1].stop].strip()
    return view.item(shelved, f"{shelved.drawer.id}:{line}", Excerpt("passage", text, held[0].line, held[0].end_line))


def _by_label(view: Knowledge, typed: str) -> Item | None:
    if not (match := _DECISION.fullmatch(typed)):
        return None
    named, citations = (match["phase"] or "").strip(), view.derived(Citations)
    number = names.typed_id(named)
    phases = (
        view.numbered(number)
        if number
        else [p for p in view.phases if not named or named in (p.name, p.dir, p.short_name)]
    )
    found = [item for phase in phases if (item := citations.defined(phase, match["label"]))]
    if len(found) > 1:
        choices = "; ".join(f"{item.id} in {item.phase}" for item in found[-8:])
        raise NotFound(f"{len(found)} decisions are called {typed}; give one's id: {choices}")
    return found[0] if found else None


def _native(project: Project, typed: str) -> Item | None:
    ids = {name for name, _ in _ID.findall(typed.lower())}
    try:
        items = [*native.state_items(project, project.workstream), *native.graph_items(project)] if ids else []
    except PhasememError:
        items = native.state_items(project, project.workstream)
    return next((item for item in items if item.id in ids and not guard.credential(item.text)), None)


def show(project: Project, view: Knowledge, typed: str, version: str | None) -> Shown:
    shelved, item = find(project, view, typed)
    if shelved is None:
        assert item
        return Shown(
            item.id,
            item.kind,
            item.text,
            item.source,
            "",
            item.phase,
            None,
            (),
            item,
            content=f"{item.text}\n".encode(),
        )
    drawer, standing = shelved.drawer, shelved.version
    stored = view.survey.versions[drawer.id]
    wanted = [each for each in stored if each.hash.startswith(version.lower())] if version else [standing]
    if len(wanted) != 1:
        raise NotFound(f"{len(wanted)} versions start with {version}; show --json lists their hashes")
    content = view.ledger.drawers.content(wanted[0].id)
    versions = tuple(Version(each.hash, each.size, each.captured_at, each == standing) for each in stored)
    phase = view.phase_of(shelved)
    whole = Shown(
        drawer.id,
        drawer.kind,
        decode(content),
        shelved.source,
        drawer.room,
        phase.name if phase else None,
        drawer.id,
        versions,
        content=content,
    )
    if item is None:
        rows = view.foreign_rows if shelved.elsewhere else view.rows
        return replace(whole, items=tuple(row.item for row in rows if row.item.drawer == drawer.id))
    return replace(whole, id=item.id, kind=item.kind, text=item.text, room=item.room, item=item)
