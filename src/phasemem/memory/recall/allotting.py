"""Give a brief's room to the entries that are worth most, whichever section they are in."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry, Sections
from phasemem.text.repeats import Said
from phasemem.text.sections import SECTIONS, SectionKind

#: How many entries in a row may fail to fit before the brief is taken to be full.
_PATIENCE = 6
_HEADING_CHARS = len("\n## \n\n")


class _Offer(NamedTuple):
    section: SectionKind
    entry: Entry


def allot(
    candidates: Mapping[str, Iterable[Entry]], budget: int, render: Callable[[Sections], str]
) -> tuple[Sections, str]:
    """The entries that fit, by section, and the text that they make. Each section keeps the order of its own."""
    page = _Page(budget - len(render({})))
    offers = [_offers(section, candidates.get(section.name, ())) for section in SECTIONS]
    over_share = page.take(heapq.merge(*offers, key=lambda offer: -offer.entry.worth), keeps_shares=True)
    page.take(over_share, keeps_shares=False)
    page.lengthen()
    order_of_taking: list[str] = [name for name, _ in page.taken]
    return page.chosen, packing.trimmed(page.chosen, order_of_taking, budget, render)


def _offers(section: SectionKind, entries: Iterable[Entry]) -> Iterator[_Offer]:
    return (_Offer(section, entry) for entry in entries)


class _Page:
    def __init__(self, room: int) -> None:
        self.chosen: Sections = {section.name: [] for section in SECTIONS}
        #: The section and the index of each entry, in the order of taking.
        self.taken: list[tuple[str, int]] = []
        self._whole = room
        self._room = room
        self._used = Counter[str]()
        shared = Said()
        self._said = {section.name: Said() if section.may_repeat else shared for section in SECTIONS}
        #: Even a section that may repeat an item does not repeat a line.
        self._lines: set[tuple[str, str]] = set()

    def take(self, offers: Iterable[_Offer], keeps_shares: bool) -> list[_Offer]:
        """Returns those that were passed over for their section's share. A section's first entry may exceed it."""
        over_share = []
        misses = 0
        for offer in offers:
            section, entry = offer
            used = self._used[section.name]
            if keeps_shares and used and used + entry.size > section.share * self._whole:
                over_share.append(offer)
            elif self._cost(offer) <= self._room:
                misses = 0
                self._add_if_new(offer)
            elif (misses := misses + 1) == _PATIENCE:
                break
        return over_share

    def _cost(self, offer: _Offer) -> int:
        section, entry = offer
        has_heading = section.is_shown_empty or self.chosen[section.name]
        return entry.size + (0 if has_heading else len(section.title) + _HEADING_CHARS)

    def _add_if_new(self, offer: _Offer) -> None:
        section, entry = offer
        line = (entry.text, entry.citation)
        if line in self._lines or not packing.is_safe(entry.text) or not self._said[section.name].is_new(entry.item):
            return
        self._lines.add(line)
        self._room -= self._cost(offer)
        self._used[section.name] += entry.size
        self.taken.append((section.name, len(self.chosen[section.name])))
        self.chosen[section.name].append(entry)

    def lengthen(self) -> None:
        """With the room that is left, let the worthiest entries run to the end of a sentence."""
        for name, index in self.taken:
            entry = self.chosen[name][index]
            if self._room < entry.size // 4 or not entry.fuller:
                continue
            text = entry.fuller()
            extra = len(text) - len(entry.text)
            if extra <= self._room and packing.is_safe(text):
                self._room -= extra
                self.chosen[name][index] = replace(entry, text=text)
