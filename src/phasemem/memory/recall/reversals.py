"""What a brief says about decisions that were replaced, amended, or possibly replaced."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.model import Item
from phasemem.text import quoting

#: Among how many of the best decisions a reversal must rank to be worth its room.
_DEPTH = 40
_MOST_CANDIDATES = 3


class Reversals:
    def __init__(self, view: Knowledge, before: Before) -> None:
        self._view, self._before = view, before

    def entry(self, item: Item) -> Entry:
        """A standing item, with its amendment if it has one."""
        entry = entry_for(item)
        for link in self._view.amendments.get(item.id, ()) if item.origin == "palace" else ():
            by = link.new
            if by and self._before.is_own(by):
                entry = replace(entry, text=f"{entry.text} (amended by {_this_phase(by)})")
            elif by and self._before.holds(by):
                text = f"{_cited(entry)} Amended by: {quoting.quote(by, 160)}"
                entry = Entry(text, entry_for(by).citation, item, (*entry.also, by))
        return entry

    def changed(self, ranked: list[Item]) -> Iterator[Entry]:
        """`ranked` are the earlier decisions, closed ones among them, best first."""
        view, before = self._view, self._before
        place = {item.id: at for at, item in enumerate(ranked)}

        def by_relevance(links: Iterable[Link]) -> list[Link]:
            found = []
            for link in links:
                if link.old.id in place and before.knows(link.new):
                    new = link.new or link.old
                    rank = -1 if before.is_own(new) else min(place[link.old.id], place.get(new.id, _DEPTH))
                    found.append((rank, link.old.id, link))
            return [link for rank, _, link in sorted(found, key=lambda each: each[:2]) if rank < _DEPTH]

        for link in by_relevance(e.link for name, e in view.endings.items() if e.link.old.id == name):
            yield self._replaced(view.now(link.old), link.new)
        for link in by_relevance(view.candidates)[:_MOST_CANDIDATES]:
            old = entry_for(link.old, 120)
            if link.new and before.is_own(link.new):
                yield replace(old, text=f"Possibly replaced by {_this_phase(link.new)}: {old.text}")
            elif link.new:
                text = f"{_cited(entry_for(link.new, 120))} Possibly replaced: {old.text}"
                yield Entry(text, old.citation, link.old, (link.new,))

    def _replaced(self, old: Item, new: Item | None) -> Entry:
        while new and self._before.has_ended(new) and self._view.endings[new.id].link.new != new:
            new = self._view.endings[new.id].link.new
        was = entry_for(old, 120)
        if new is None:
            return replace(was, text=f"Withdrawn: {was.text}")
        if self._before.is_own(new):
            return replace(was, text=f"No longer stands, reversed by {_this_phase(new)}: {was.text}")
        text = f"Now: {_cited(entry_for(new, 120))} Superseded: {was.text}"
        return Entry(text, was.citation, old, (self._view.now(new),))


def _cited(entry: Entry) -> str:
    return f"{entry.text} [{entry.citation}]"


def _this_phase(item: Item) -> str:
    return f"this phase's {item.label or (item.artifact.upper() if item.kind != 'decision' else 'decision')}"
