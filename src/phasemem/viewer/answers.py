"""What the page asks for, as JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from phasemem.errors import NotFound
from phasemem.ipc.wire import POINTS
from phasemem.memory.history import facts, lookup, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.upkeep import coverage, freshness
from phasemem.model import Fact, Item, Phase, as_json
from phasemem.palace.served import ServedPalace
from phasemem.text import quoting

Asked = dict[str, str]
_HITS = 40
#: Of the edges with one predicate and one direction.
_MOST_EDGES = 4


def _view(palace: ServedPalace) -> Knowledge:
    return freshness.caught_up(palace.opening.to_read()).view


def _phase(view: Knowledge, phase: Phase) -> dict[str, Any]:
    about = {"dir": phase.dir, "name": phase.name, "title": phase.title, "date": phase.date, "present": phase.present}
    return {**about, "label": phase.short_name.removeprefix("phase "), "place": view.position[phase.key]}


def overview(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    return {
        "wing": view.ledger.wing.name,
        "drawers": sum(each.drawer.kind != "diary" for each in view.shelves.values()),
        "phases": [_phase(view, phase) for phase in view.phases if phase.kind == "phase"],
        "rooms": sorted({each.drawer.room for each in view.shelves.values()} | {row.item.room for row in view.rows}),
        "kinds": Counter(row.item.kind for row in view.rows),
    }


def search(palace: ServedPalace, asked: Asked) -> object:
    kind = asked.get("kind")
    options: dict[str, Any] = {"room": asked.get("room"), "as_of": asked.get("as_of"), "history": "history" in asked}
    hits = palace.search(asked.get("q", ""), limit=_HITS * (5 if kind else 1), **options)
    items = [replace(item, text=_preview(item)) for item in hits.items if kind in (None, item.kind)]
    return {"items": items[:_HITS], "notes": hits.notes}


def _preview(item: Item) -> str:
    """A problem as its issue and its fix, without its bookkeeping."""
    named = (("title", "**{}**"), ("issue", "{}"), ("fix", "**Fix:** {}"))
    parts = [
        form.format(quoting.cut(quoting.one_line(item.detail[name]), 200))
        for name, form in named
        if item.detail.get(name)
    ]
    return "\n".join(parts) if item.detail.get("issue") else quoting.cut(item.text, 320)


def _decision(view: Knowledge, item: Item) -> dict[str, Any]:
    ending = view.endings.get(item.id)
    text = quoting.cut(quoting.one_line(item.text), 200)
    about = {"id": item.id, "text": text, "heading": item.heading, "citation": item.citation}
    return {**about, "place": view.place_of(item), "until": ending and ending.place, "amended": bool(item.amended_by)}


def timeline(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    decided = [
        item
        for item in view.items.values()
        if (item.kind == "decision" and item.artifact != "summary")
        or (item.kind == "note" and item.room == "decisions")
    ]
    # A phase with no CONTEXT has only what its SUMMARYs decided.
    covered = {item.phase_key for item in decided}
    decided += [i for i in view.items.values() if i.kind == "decision" and i.phase_key not in covered]
    links = [link for link in view.links if link.relation != "candidate" and link.old.kind != "deferred"]
    known = {item.id: view.now(item) for link in links for item in (link.old, link.new) if item}
    replaced = {link.old.id for link in links if link.relation == "supersedes"}
    heads = replaced - {link.new.id for link in links if link.new and link.relation == "supersedes"}
    chains = [("supersedes", view.chains.through(name)) for name in sorted(heads)]
    chains += [("amends", [link.old.id, link.new.id]) for link in links if link.relation == "amends" and link.new]
    return {
        "decisions": [_decision(view, item) for item in decided],
        "asides": {view.position[p.key]: p.short_name for p in view.phases if p.kind != "phase"},
        "chains": [{"relation": how, "steps": [_decision(view, known[n]) for n in names]} for how, names in chains],
    }


def _edges(view: Knowledge) -> dict[str, list[Fact]]:
    by_node = defaultdict(list)
    for fact in facts.facts(Moment(view), history=True):
        by_node[fact.subject_id].append(fact)
        by_node[fact.object_id].append(fact)
    return by_node


def _around(view: Knowledge, item: Item) -> list[dict[str, Any]]:
    """The facts that have the item at one end; and where those are few, what its phase requires and touches."""
    node, edges = f"item:{item.id}", view.derived(_edges)
    # That its own phase's plans cite it is no news.
    own = [f for f in edges.get(node, ()) if (f.predicate, f.subject_id) != ("cites", f"phase:{item.phase_key}")]
    wider = [
        fact
        for fact in edges.get(f"phase:{item.phase_key}", ())
        if fact.predicate in ("requires", "touches", "addresses")
    ]
    seen: Counter[tuple[str, bool]] = Counter()
    around = []
    for fact in (*own, *(fact for fact in wider if fact.subject_id == f"phase:{item.phase_key}")):
        is_out = fact.object_id != node
        seen[fact.predicate, is_out] += 1
        if seen[fact.predicate, is_out] <= _MOST_EDGES:
            other, label = (fact.object_id, fact.object) if is_out else (fact.subject_id, fact.subject)
            kind, _, name = other.partition(":")
            label = view.items[name].text if kind == "item" and name in view.items else label
            about = {"kind": kind, "id": name if kind == "item" else None, "label": quoting.one_line(label)[:200]}
            around.append({**about, "predicate": fact.predicate, "out": is_out, "via_phase": fact not in own})
    return around


def item(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    shelved, found = lookup.find(palace.project, view, asked.get("id", ""))
    if shelved is None:
        raise NotFound("that entry comes from GSD's own files, not from the palace")
    shown = lookup.show(palace.project, view, shelved.drawer.id, asked.get("version"))
    drawer = replace(shown, items=())
    if found is None:
        return {"drawer": drawer}
    return {"drawer": drawer, "why": why.why(view, found), "around": _around(view, found), "end_line": found.end_line}


def drawers(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    items = Counter(row.item.drawer for row in view.rows)
    groups = [(phase.short_name.capitalize(), phase.title, phase.key) for phase in reversed(view.phases)]
    return [
        {
            "label": label,
            "title": title,
            "drawers": [
                {
                    "id": each.drawer.id,
                    "name": quoting.one_line(view.items[each.drawer.id].text)[:80]
                    if each.drawer.id in view.items
                    else each.drawer.name,
                    "room": each.drawer.room,
                    "items": items[each.drawer.id],
                    "versions": len(view.survey.versions[each.drawer.id]),
                }
                for each in view.by_phase[key]
            ],
        }
        for label, title, key in (("Notes", "", ""), *groups)
        if view.by_phase.get(key)
    ]


def brief(palace: ServedPalace, asked: Asked) -> object:
    recall = palace.recall(asked.get("phase"), write=False)
    return {**as_json(recall), "sections": recall.sections}


def hooks(palace: ServedPalace, asked: Asked) -> object:
    view = _view(palace)
    rows = coverage.of_hooks(palace.project, view, POINTS)
    return {"points": POINTS, "rows": [{**_phase(view, phase), "cells": cells} for phase, cells in rows]}


ROUTES: dict[str, Callable[[ServedPalace, Asked], object]] = {
    f"api/{answer.__name__}": answer for answer in (overview, search, timeline, item, drawers, brief, hooks)
}
