"""A wing with its reversals worked in: each item knows whether it still stands, and what replaced it.

Nothing here is stored. It follows from the standing texts and the verdicts alone, so no order of
capture can revive a closed decision, and taking a statement out of its file reopens one.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from phasemem.ledger import Ledger
from phasemem.memory.capture.survey import Survey
from phasemem.memory.history.graph import Chains
from phasemem.memory.history.links import Link, Links
from phasemem.memory.history.view import Row, View
from phasemem.model import Item
from phasemem.planning.layout import Layout


@dataclass(frozen=True, slots=True)
class Ending:
    """When a decision stopped standing, by the order of phases and by the calendar."""

    link: Link
    place: int
    day: str


class Knowledge(View):
    @cached_property
    def finder(self) -> Links:
        return Links(self)

    @cached_property
    def _settled(self) -> tuple[list[Link], Chains, set[tuple[str, str]]]:
        ruled = list(self.finder.ruled())
        judged = {(old.id, new.id) for _, old, new in ruled}
        verdicts = [
            Link("supersedes" if verdict.verdict == "supersedes" else "amends", old, new, None, verdict.at)
            for verdict, old, new in ruled
            if verdict.verdict != "dismissed"
        ]
        stated = [link for link in self.finder.stated() if _pair(link) not in judged]
        # A decision that is said to be kept in part is kept, whatever else is said of that pair.
        stated.sort(key=lambda link: (link.relation != "amends", link.relation == "candidate", -self._line(link)))
        chains, links = Chains(), dict[tuple[str, str], Link]()
        for link in (*verdicts, *stated):
            closes = link.relation == "supersedes" and link.new
            if _pair(link) not in links and (not closes or chains.join(*_pair(link))):
                links[_pair(link)] = link
        # A bare strike or mark adds nothing where another statement says what became of the decision.
        explained = {link.old.id for link in links.values() if link.new and link.relation == "supersedes"}
        kept = [link for link in links.values() if link.new or link.old.id not in explained]
        return sorted(kept, key=_pair), chains, judged

    @property
    def links(self) -> list[Link]:
        """What is stated or ruled. Guesses are in `candidates`."""
        return self._settled[0]

    @property
    def chains(self) -> Chains:
        return self._settled[1]

    @cached_property
    def candidates(self) -> list[Link]:
        """Pairs of standing decisions of which the newer may have replaced the older. Shown, never applied."""
        known = self._settled[2] | {_pair(link) for link in self.links if link.relation != "candidate"}
        found = {_pair(link): link for link in (*self.finder.guessed(), *self.links) if link.relation == "candidate"}
        return [
            link
            for pair, link in sorted(found.items())
            if pair not in known and not (pair[0] in self.endings or pair[1] in self.endings)
        ]

    @cached_property
    def endings(self) -> dict[str, Ending]:
        closing = defaultdict(list)
        for link in self.links:
            if link.relation == "supersedes":
                closing[link.old.id].append(link)
        endings = {}
        for name, links in closing.items():
            old = links[0].old
            # Against all its successors, so that no two of a chain overlap even where dates run backwards.
            later = [link.new or old for each in (name, *self.chains.later(name)) for link in closing.get(each, ())]
            first = min(
                links, key=lambda link: (self.place_of(link.new or old), bool(link.new and link.new.kind == "passage"))
            )
            day = max(min(map(self.day_of, later)), self.day_of(old)) or first.learned_at[:10]
            endings[name] = Ending(first, max(min(map(self.place_of, later)), self.place_of(old)), day)
        for ending in list(endings.values()):
            for echo in self.finder.echoes(ending.link.old):
                if echo.id not in self.chains.later(ending.link.old.id):
                    place, day = max(ending.place, self.place_of(echo)), max(ending.day, self.day_of(echo))
                    endings.setdefault(echo.id, Ending(ending.link, place, day))
        return endings

    @cached_property
    def amendments(self) -> dict[str, list[Link]]:
        amended = defaultdict(list)
        for link in self.links:
            if link.relation == "amends" and not (link.new and link.new.id in self.endings):
                amended[link.old.id].append(link)
        return dict(amended)

    @cached_property
    def rows(self) -> list[Row]:
        touched = self.endings.keys() | self.amendments.keys()
        return [replace(row, item=self.now(row.item)) if row.item.id in touched else row for row in self.written]

    def now(self, item: Item) -> Item:
        """`item` with what has become of it."""
        if ending := self.endings.get(item.id):
            item = replace(item, valid_to=ending.day, superseded_by=ending.link.new.id if ending.link.new else None)
        if links := self.amendments.get(item.id):
            item = replace(item, amended_by=tuple(by.id for link in links if (by := link.new or link.statement)))
        return item

    def latest(self, item: Item) -> Item | None:
        """What stands in the place of a closed decision today, however many steps on."""
        found: Item | None = item
        while found and (ending := self.endings.get(found.id)) and ending.link.new != found:
            found = ending.link.new
        return found

    def _line(self, link: Link) -> int:
        return link.new.line if link.new else 0


def _pair(link: Link) -> tuple[str, str]:
    return link.old.id, link.new.id if link.new else ""


def remembered(ledger: Ledger) -> Knowledge:
    """A wing with no checkout at hand: the newest version of everything."""
    drawers = ledger.drawers
    found = Survey(Layout(()), [], [], [], drawers.phases(), drawers.all(), drawers.all_versions())
    return Knowledge(ledger, found)
