"""What the page asks for, as JSON."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from phasemem.errors import NotFound
from phasemem.ipc.wire import POINTS
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.history import lookup, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.upkeep import coverage, freshness
from phasemem.model import Item, Phase, as_json
from phasemem.palace.served import ServedPalace
from phasemem.text import quoting
from phasemem.viewer import decisions, neighbours

#: The parameters in a request's address.
Asked = dict[str, str]
Answer = Callable[[ServedPalace, Asked], object]
_HITS = 40
#: A search cannot ask for one kind, so that many hits are fetched to choose from.
_HITS_TO_FILTER = 200
_PREVIEW_CHARS = 320
_PROBLEM_PART_CHARS = 200
#: The parts of a problem that a preview shows, each with its Markdown.
_PROBLEM_PARTS = {"title": "**{}**", "issue": "{}", "fix": "**Fix:** {}"}
_NOTE_NAME_CHARS = 80


def _view(palace: ServedPalace) -> Knowledge:
    return freshness.caught_up(palace.opening.to_read()).view


def _phase(view: Knowledge, phase: Phase) -> dict[str, Any]:
    return {
        "dir": phase.dir,
        "name": phase.name,
        "title": phase.title,
        "date": phase.date,
        "present": phase.present,
        "label": phase.short_name.removeprefix("phase "),
        "place": view.position[phase.key],
    }


def overview(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    return {
        "wing": view.ledger.wing.name,
        "drawers": sum(each.drawer.kind != DrawerKind.DIARY for each in view.shelves.values()),
        "phases": [_phase(view, phase) for phase in view.phases if phase.kind == PhaseKind.PHASE],
        "rooms": sorted({each.drawer.room for each in view.shelves.values()} | {row.item.room for row in view.rows}),
        "kinds": Counter(row.item.kind for row in view.rows),
    }


def search(palace: ServedPalace, asked: Asked) -> object:
    kind = asked.get("kind")
    hits = palace.search(
        asked.get("q", ""),
        limit=_HITS_TO_FILTER if kind else _HITS,
        room=asked.get("room"),
        as_of=asked.get("as_of"),
        history="history" in asked,
    )
    items = [replace(item, text=_preview(item)) for item in hits.items if kind in (None, item.kind)]
    return {"items": items[:_HITS], "notes": hits.notes}


def _preview(item: Item) -> str:
    """A problem as its issue and its fix, without its bookkeeping."""
    if not item.detail.get("issue"):
        return quoting.cut(item.text, _PREVIEW_CHARS)
    lines = []
    for name, form in _PROBLEM_PARTS.items():
        if text := item.detail.get(name):
            lines.append(form.format(quoting.cut(quoting.one_line(text), _PROBLEM_PART_CHARS)))
    return "\n".join(lines)


def timeline(palace: ServedPalace, asked: Asked) -> object:
    return decisions.timeline(_view(palace))


def item(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    shelved, found = lookup.find(palace.project, view, asked.get("id", ""))
    if shelved is None:
        raise NotFound("that entry comes from GSD's own files, not from the palace")
    shown = lookup.show(palace.project, view, shelved.drawer.id, asked.get("version"))
    drawer = replace(shown, items=())
    if found is None:
        return {"drawer": drawer}
    around = neighbours.around(view, found)
    return {"drawer": drawer, "why": why.why(view, found), "around": around, "end_line": found.end_line}


def drawers(palace: ServedPalace, asked: Asked) -> object:
    """The drawers in groups: those of no phase, and then each phase's, newest first."""
    view = _view(palace)
    item_counts = Counter(row.item.drawer for row in view.rows)

    def group(label: str, title: str, phase_key: str) -> dict[str, Any]:
        shelved = view.by_phase.get(phase_key, ())
        listed = [_drawer(view, each.drawer, item_counts[each.drawer.id]) for each in shelved]
        return {"label": label, "title": title, "drawers": listed}

    groups = [group("Notes", title="", phase_key="")]
    groups += [group(phase.short_name.capitalize(), phase.title, phase.key) for phase in reversed(view.phases)]
    return [each for each in groups if each["drawers"]]


def _drawer(view: Knowledge, drawer: Drawer, item_count: int) -> dict[str, Any]:
    name = drawer.name
    # A note is a drawer and an item under one id, and its text says more than its name.
    if drawer.id in view.items:
        name = quoting.one_line(view.items[drawer.id].text)[:_NOTE_NAME_CHARS]
    versions = len(view.survey.versions[drawer.id])
    return {"id": drawer.id, "name": name, "room": drawer.room, "items": item_count, "versions": versions}


def brief(palace: ServedPalace, asked: Asked) -> object:
    recall = palace.recall(asked.get("phase"), write=False)
    return {**as_json(recall), "sections": recall.sections}


def hooks(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    rows = coverage.of_hooks(palace.project, view, POINTS)
    return {"points": POINTS, "rows": [{**_phase(view, phase), "cells": cells} for phase, cells in rows]}


ROUTES: dict[str, Answer] = {
    f"api/{answer.__name__}": answer for answer in (overview, search, timeline, item, drawers, brief, hooks)
}
