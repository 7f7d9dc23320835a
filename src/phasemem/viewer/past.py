"""An item as it was at some point in the past, without what became of it later."""

from collections import defaultdict
from dataclasses import replace
from typing import Protocol

from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link, Relation
from phasemem.model import Amendment, Item


class Then(Protocol):
    """A `Moment`, or a `Briefing`."""

    def has_begun(self, item: Item) -> bool: ...

    def has_ended(self, item: Item) -> bool: ...


class Briefing:
    """The point at which a phase is told its brief."""

    def __init__(self, before: Before) -> None:
        self._before = before

    def has_begun(self, item: Item) -> bool:
        return self._before.knows(item)

    def has_ended(self, item: Item) -> bool:
        return self._before.has_ended(item)


def as_it_was(view: Knowledge, item: Item, then: Then) -> Item:
    if not then.has_ended(item):
        item = replace(item, valid_to=None, superseded_by=None)
    amendments = {}
    for link in amending(view, item):
        new = view.now(amender_of(link))
        if then.has_begun(new) and not then.has_ended(new):
            amendments[new.id] = Amendment(new.id, new.text, new.citation, link.reason, link.ruled_by)
    return replace(item, amended_by=tuple(amendments), amendments=tuple(amendments.values()))


def amending(view: Knowledge, item: Item) -> list[Link]:
    """All that ever amended an item. An amendment that has since been replaced counted until then."""
    return [*view.derived(_replaced_amendments).get(item.id, ()), *view.amendments.get(item.id, ())]


def amender_of(link: Link) -> Item:
    return link.new or link.statement or link.old


def _replaced_amendments(view: Knowledge) -> dict[str, list[Link]]:
    by_old = defaultdict(list)
    for link in view.links:
        if link.relation == Relation.AMENDS and link.pair.new_id in view.endings:
            by_old[link.old.id].append(link)
    return by_old
