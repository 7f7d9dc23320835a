"""The timeline: every decision at its place among the phases, and the chains of those that changed."""

import posixpath
from typing import Any

from phasemem.kinds import ItemKind, PhaseKind, Room
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link, Relation
from phasemem.model import Item, Phase
from phasemem.text import quoting
from phasemem.viewer import cards, past
from phasemem.viewer.request import Request


def timeline(request: Request) -> object:
    view = request.view
    asides = [phase for phase in view.phases if phase.kind != PhaseKind.PHASE]
    return {
        "decisions": [_card(view, item) for item in view.items.values() if _is_decision(item)],
        "asides": {view.position[phase.key]: _name_of(phase) for phase in asides},
        "chains": _chains(view),
    }


def _is_decision(item: Item) -> bool:
    return item.kind == ItemKind.DECISION or (item.kind == ItemKind.NOTE and item.room == Room.DECISIONS)


def _name_of(aside: Phase) -> str:
    if aside.kind == PhaseKind.FILE:
        return posixpath.basename(aside.name)
    return f"{aside.short_name}: {cards.title_of(aside)}"


def _chains(view: Knowledge) -> list[dict[str, Any]]:
    """Each run of replacements from its oldest decision on, and then each amendment."""
    links = [link for link in view.links if link.old.kind != ItemKind.DEFERRED]
    replacements = [link for link in links if link.relation == Relation.SUPERSEDES]
    amendments = [link for link in links if link.relation == Relation.AMENDS]
    linked: dict[str, Item] = {}
    for link in (*replacements, *amendments):
        linked[link.old.id] = view.now(link.old)
        if link.new:
            linked[link.new.id] = view.now(link.new)

    def chain(relation: Relation, ids: list[str]) -> dict[str, Any]:
        return {"relation": relation, "steps": [_card(view, linked[each]) for each in ids]}

    replaced = {link.old.id for link in replacements}
    replacing = {link.new.id for link in replacements if link.new}
    chains = [chain(Relation.SUPERSEDES, view.chains.through(oldest)) for oldest in sorted(replaced - replacing)]
    chains += [chain(Relation.AMENDS, [link.old.id, link.new.id]) for link in amendments if link.new]
    return chains


def _card(view: Knowledge, item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        # Whole, since the page filters by it.
        "text": quoting.one_line(item.text),
        "heading": item.heading,
        "citation": item.citation,
        "artifact": item.artifact,
        "place": view.place_of(item),
        "until": _end_of(view, item),
        "withdrawn": bool(item.valid_to and not item.superseded_by),
        "amended": bool(item.amended_by),
        "amendments": [_span(view, link) for link in past.amending(view, item)],
    }


def _span(view: Knowledge, amendment: Link) -> dict[str, int | None]:
    new = past.amender_of(amendment)
    return {"place": view.place_of(new), "until": _end_of(view, new)}


def _end_of(view: Knowledge, item: Item) -> int | None:
    ending = view.endings.get(item.id)
    return ending.place if ending else None
