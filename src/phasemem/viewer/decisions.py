"""The page's timeline: each decision at its place among the phases, and the chains of those that changed."""

from typing import Any

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind, Room
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Relation
from phasemem.model import Item
from phasemem.text import quoting

_TEXT_CHARS = 200


def timeline(view: Knowledge) -> dict[str, Any]:
    asides = [phase for phase in view.phases if phase.kind != PhaseKind.PHASE]
    return {
        "decisions": [_card(view, item) for item in _decided(view)],
        "asides": {view.position[phase.key]: phase.short_name for phase in asides},
        "chains": _chains(view),
    }


def _decided(view: Knowledge) -> list[Item]:
    decided = [item for item in view.items.values() if _is_decided_outside_summary(item)]
    # A phase with no CONTEXT has only what its SUMMARYs decided.
    covered = {item.phase_key for item in decided}
    decisions = [item for item in view.items.values() if item.kind == ItemKind.DECISION]
    return decided + [item for item in decisions if item.phase_key not in covered]


def _is_decided_outside_summary(item: Item) -> bool:
    if item.kind == ItemKind.NOTE:
        return item.room == Room.DECISIONS
    return item.kind == ItemKind.DECISION and item.artifact != DrawerKind.SUMMARY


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
    ending = view.endings.get(item.id)
    return {
        "id": item.id,
        "text": quoting.cut(quoting.one_line(item.text), _TEXT_CHARS),
        "heading": item.heading,
        "citation": item.citation,
        "place": view.place_of(item),
        "until": ending.place if ending else None,
        "amended": bool(item.amended_by),
    }
