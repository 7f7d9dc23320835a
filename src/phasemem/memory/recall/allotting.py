"""Give a brief's room to the entries that are worth most, whichever section they are in."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry, Sections
from phasemem.text import markup
from phasemem.text.cutting import CUT_MARK
from phasemem.text.repeats import Said
from phasemem.text.sections import SECTIONS, SectionKind

#: How many entries in a row may fail to fit before the brief is taken to be full.
_PATIENCE = 6
#: To make room for marks, many entries lose a little before any loses much, and each keeps about `_LEAST_CHARS`.
_SHARES_KEPT = (0.8, 0.5, 0)
_LEAST_CHARS = 50
_HEADING_CHARS = len("\n## \n\n")


class _Offer(NamedTuple):
    section: SectionKind
    entry: Entry


def allot(
    candidates: Mapping[str, Iterable[Entry]],
    budget: int,
    render: Callable[[Sections], str],
    mark: Callable[[list[Entry]], list[Entry]] = list,
) -> tuple[Sections, str]:
    """The entries that fit, by section, and the text that they make. Each section keeps the order of its own.

    `mark` adds to the chosen entries, and so has no say in which are chosen.
    """
    page = _Page(budget - len(render({})))
    offers = [_offers(section, candidates.get(section.name, ())) for section in SECTIONS]
    over_share = page.take(heapq.merge(*offers, key=lambda offer: -offer.entry.worth), keeps_shares=True)
    page.take(over_share, keeps_shares=False)
    page.mark(mark, lambda: budget - len(render(page.chosen)))
    page.lengthen()
    order_of_taking: list[str] = [name for name, _ in page.taken]
    return page.chosen, packing.trimmed(page.chosen, order_of_taking, budget, render)


def _offers(section: SectionKind, entries: Iterable[Entry]) -> Iterator[_Offer]:
    return (_Offer(section, entry) for entry in entries)


def _shortened(text: str, most_chars: int) -> str:
    """An inert text stays so when it is cut at a space outside its code spans."""
    masked = markup.outside_code(text, str, in_code=lambda code: "x" * len(code))
    end = masked.rfind(" ", 0, most_chars - len(CUT_MARK) + 1)
    if len(text) <= most_chars or end < _LEAST_CHARS // 2:
        return text
    return text[:end].removesuffix(CUT_MARK) + CUT_MARK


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

    def mark(self, mark: Callable[[list[Entry]], list[Entry]], true_room: Callable[[], int]) -> None:
        """The room for marks comes from the ends of the least worthy entries, so that none is dropped for them."""
        plain = [self.chosen[name][index] for name, index in self.taken]
        marked = mark(plain)
        for (name, index), before, after in zip(self.taken, plain, marked, strict=True):
            self.chosen[name][index] = after
            self._room -= after.size - before.size
        if all(before.text == after.text for before, after in zip(plain, marked, strict=True)):
            return
        self._room = min(self._room, true_room())
        # Only a plain quotation has `fuller`. The end of any other entry may say what became of its item.
        quotations = [(place, entry) for place, entry in zip(self.taken, plain, strict=True) if entry.fuller]
        marked_at = dict(zip(self.taken, marked, strict=True))
        for share in _SHARES_KEPT:
            for place, entry in reversed(quotations):
                if self._room < 0:
                    self._shorten(place, entry.text, marked_at[place].text.removeprefix(entry.text), share)

    def _shorten(self, place: tuple[str, int], quotation: str, marks: str, share_kept: float) -> None:
        name, index = place
        entry = self.chosen[name][index]
        wanted = len(entry.text) - len(marks) + self._room
        text = _shortened(quotation, max(wanted, int(len(quotation) * share_kept), _LEAST_CHARS)) + marks
        if len(text) < len(entry.text):
            self._room += len(entry.text) - len(text)
            self.chosen[name][index] = replace(entry, text=text, fuller=None)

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
