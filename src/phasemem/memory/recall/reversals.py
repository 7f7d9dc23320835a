"""What a brief says about decisions that were replaced or amended."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall.entries import cited_briefly, short_citation
from phasemem.model import Item
from phasemem.text import quoting
from phasemem.text.repeats import Said

#: Among how many of the best decisions a reversal must rank to be worth its room.
_DEPTH = 40
#: Of each side of a reversal, and of an amendment.
_SIDE_CHARS = 120
_AMENDMENT_CHARS = 160
_MOST_AMENDMENTS = 3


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
    def unconfirmed(self) -> set[str]:
        """The ids of those that only a model closed. It can be wrong, so they keep their rank, beside the successor."""
        links = (self._view.endings[item_id].link for item_id in self.closed)
        return {link.old.id for link in links if link.is_unconfirmed and link.old.kind != ItemKind.DEFERRED}

    @cached_property
    def _said_by_closed(self) -> Said:
        said = Said()
        for item in self.closed.values():
            # That an idea was taken up, or an option after all, says nothing against what repeats it.
            if item.kind not in (ItemKind.DEFERRED, ItemKind.REJECTED):
                said.add(item)
        return said

    @cached_property
    def _phases_with_closed(self) -> set[str]:
        return {item.phase_key for item in self.closed.values()}

    def repeats_a_closed_one(self, item: Item) -> bool:
        """STATE.md, PROJECT.md and SUMMARYs go on repeating a decision in their own words once it is replaced."""
        if not self.closed or item.artifact == DrawerKind.CONTEXT or item.kind == ItemKind.NOTE:
            return False
        if item.id in self.unconfirmed or item.kind == ItemKind.REJECTED:
            return False
        is_a_copy = item.origin != "palace" or item.artifact == DrawerKind.PROJECT
        if not is_a_copy and item.phase_key not in self._phases_with_closed:
            return False
        original = self._said_by_closed.earlier(item)
        return original is not None and (is_a_copy or item.phase_key == original.phase_key)

    def entry(self, entry: Entry) -> Entry:
        """An entry with what has become of its item."""
        item = entry.item
        if item.id in self.unconfirmed:
            return self._replaced(item)
        if item.origin != "palace":
            return entry
        known = [link for link in self._view.amendments.get(item.id, ()) if self._before.knows(link.new)]
        for link in known[-_MOST_AMENDMENTS:]:
            if link.new is None:
                continue
            if self._before.is_own(link.new) and not link.ruled_by:
                entry = replace(entry, text=f"{entry.text} (amended by {_this_phase(link.new)})", fuller=None)
            else:
                words = quoting.quote_against(link.new, f"{link.reason} {item.text}", _AMENDMENT_CHARS)
                text = f"{_cited(entry)} Amended by: {words}{_why(link)}"
                entry = Entry(text, short_citation(link.new), item, (*entry.also, link.new))
        return entry

    def changed(self, ranked: list[Item]) -> Iterator[Entry]:
        """`ranked` are the earlier decisions, closed ones among them, best first."""
        ranks = {item.id: rank for rank, item in enumerate(ranked)}

        def rank(link: Link) -> int:
            new = link.new or link.old
            if self._before.is_own(new):
                return -1
            return min(ranks[link.old.id], ranks.get(new.id, _DEPTH))

        known = [link for link in self._view.closures if link.old.id in ranks and self._before.knows(link.new)]
        for link in sorted(known, key=lambda link: (rank(link), link.old.id)):
            if rank(link) < _DEPTH:
                changer = f"{link.new.label or link.new.id} replaced it" if link.new else "it was withdrawn"
                yield replace(self._replaced(self._view.now(link.old)), reason=f"it bears on this phase, and {changer}")

    def _replaced(self, old: Item) -> Entry:
        link = self._view.endings[old.id].link
        was = cited_briefly(old, quoting.USUAL_CHARS if link.is_unconfirmed else _SIDE_CHARS)
        new = self._view.latest(old, self._before.has_ended)
        by_whom = " (a model's ruling, unconfirmed)" if link.is_unconfirmed else ""
        if new is None:
            return replace(was, text=f"Withdrawn{by_whom}: {was.text}{_why(link)}")
        if self._before.is_own(new) and not link.is_unconfirmed:
            return replace(was, text=f"No longer stands, reversed by {_this_phase(new)}: {was.text}")
        text = f"Now: {_cited(cited_briefly(new, _SIDE_CHARS))} Superseded{by_whom}: {was.text}"
        return Entry(text, was.citation, old, (self._view.now(new),))


def _why(link: Link) -> str:
    return f" (Why: {quoting.excerpt(link.reason, _AMENDMENT_CHARS)})" if link.reason else ""


def _cited(entry: Entry) -> str:
    return f"{entry.text} [{entry.citation}]"


def _this_phase(item: Item) -> str:
    if item.label:
        return f"this phase's {item.label}"
    if item.kind == ItemKind.DECISION:
        return "this phase's decision"
    return f"this phase's {item.artifact.upper()}"
