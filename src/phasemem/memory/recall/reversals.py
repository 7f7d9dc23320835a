"""What a brief says about decisions that were replaced, amended, or possibly replaced."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.model import Item
from phasemem.text import quoting
from phasemem.text.repeats import Said

#: Among how many of the best decisions a reversal must rank to be worth its room.
_DEPTH = 40
_MOST_CANDIDATES = 3
#: Of each side of a reversal, and of an amendment.
_SIDE_CHARS = 120
_AMENDMENT_CHARS = 160


class Reversals:
    def __init__(self, view: Knowledge, before: Before) -> None:
        self._view = view
        self._before = before

    @cached_property
    def closed(self) -> dict[str, Item]:
        """By id, what had ended for the phase that asks."""
        ended = (self._view.items[item_id] for item_id in self._view.endings)
        return {item.id: item for item in ended if self._before.has_ended(item)}

    @cached_property
    def _said_by_closed(self) -> Said:
        said = Said()
        for item in self.closed.values():
            said.add(item)
        return said

    def repeats_a_closed_one(self, item: Item) -> bool:
        """STATE.md and SUMMARYs go on repeating a decision in their own words after it has been replaced."""
        if not self.closed or item.artifact == DrawerKind.CONTEXT or item.kind == ItemKind.NOTE:
            return False
        original = self._said_by_closed.earlier(item)
        return original is not None and (item.origin != "palace" or item.phase_key == original.phase_key)

    def entry(self, item: Item) -> Entry:
        """A standing item, with its amendment if it has one."""
        entry = entry_for(item)
        if item.origin != "palace":
            return entry
        for link in self._view.amendments.get(item.id, ()):
            amender = link.new
            if amender and self._before.is_own(amender):
                entry = replace(entry, text=f"{entry.text} (amended by {_this_phase(amender)})")
            elif amender and self._before.holds(amender):
                text = f"{_cited(entry)} Amended by: {quoting.quote(amender, _AMENDMENT_CHARS)}"
                entry = Entry(text, entry_for(amender).citation, item, (*entry.also, amender))
        return entry

    def changed(self, ranked: list[Item]) -> Iterator[Entry]:
        """`ranked` are the earlier decisions, closed ones among them, best first."""
        ranks = {item.id: rank for rank, item in enumerate(ranked)}
        for link in self._by_relevance(self._view.closures, ranks):
            yield self._replaced(self._view.now(link.old))
        for link in self._by_relevance(self._view.candidates, ranks)[:_MOST_CANDIDATES]:
            if link.new:
                yield self._possibly_replaced(link.old, link.new)

    def _by_relevance(self, links: Iterable[Link], ranks: dict[str, int]) -> list[Link]:
        def rank(link: Link) -> int:
            new = link.new or link.old
            if self._before.is_own(new):
                return -1
            return min(ranks[link.old.id], ranks.get(new.id, _DEPTH))

        known = [link for link in links if link.old.id in ranks and self._before.knows(link.new)]
        return sorted((link for link in known if rank(link) < _DEPTH), key=lambda link: (rank(link), link.old.id))

    def _replaced(self, old: Item) -> Entry:
        was = entry_for(old, _SIDE_CHARS)
        new = self._view.latest(old, self._before.has_ended)
        if new is None:
            return replace(was, text=f"Withdrawn: {was.text}")
        if self._before.is_own(new):
            return replace(was, text=f"No longer stands, reversed by {_this_phase(new)}: {was.text}")
        text = f"Now: {_cited(entry_for(new, _SIDE_CHARS))} Superseded: {was.text}"
        return Entry(text, was.citation, old, (self._view.now(new),))

    def _possibly_replaced(self, old: Item, new: Item) -> Entry:
        was = entry_for(old, _SIDE_CHARS)
        if self._before.is_own(new):
            return replace(was, text=f"Possibly replaced by {_this_phase(new)}: {was.text}")
        return Entry(f"{_cited(entry_for(new, _SIDE_CHARS))} Possibly replaced: {was.text}", was.citation, old, (new,))


def _cited(entry: Entry) -> str:
    return f"{entry.text} [{entry.citation}]"


def _this_phase(item: Item) -> str:
    if item.label:
        return f"this phase's {item.label}"
    if item.kind == ItemKind.DECISION:
        return "this phase's decision"
    return f"this phase's {item.artifact.upper()}"
