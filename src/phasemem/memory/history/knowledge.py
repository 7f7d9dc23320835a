"""A wing with its reversals worked in: each item knows whether it still stands, and what replaced it.

Nothing here is stored. It follows from the standing texts and the verdicts alone, so no order of
capture can revive a closed decision, and taking a statement out of its file reopens one.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from phasemem.ledger import Ledger
from phasemem.memory.capture import screening
from phasemem.memory.capture.survey import Survey
from phasemem.memory.history.links import Link, Relation
from phasemem.memory.history.links.chains import Chains
from phasemem.memory.history.links.echoes import echoes
from phasemem.memory.history.links.guessed import guessed
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.settling import Ending, Settled, endings_of, settle
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.history.view import Row, View
from phasemem.model import Amendment, Item
from phasemem.planning.layout import Layout


class Knowledge(View):
    @cached_property
    def _settled(self) -> Settled:
        return settle(self)

    @property
    def links(self) -> list[Link]:
        """What is stated or ruled. Guesses are in `candidates`."""
        return self._settled.links

    @property
    def chains(self) -> Chains:
        return self._settled.chains

    @property
    def judged(self) -> set[Pair]:
        """The pairs that have a verdict, even one that makes no link."""
        return self._settled.judged

    @cached_property
    def candidates(self) -> list[Link]:
        """Pairs of standing decisions of which the newer may have replaced the older. Listed, never applied."""
        return self.candidates_of(None)

    def candidates_of(self, phase_key: str | None) -> list[Link]:
        """Those that one phase's words gave rise to; with None, every phase's. A review of those words settles them."""
        stated = [link for link in self.links if link.statement and phase_key in (None, link.statement.phase_key)]
        by_pair = {link.pair: link for link in (*guessed(self, phase_key), *stated) if link.is_candidate}
        decided = self.judged | {link.pair for link in self.links if not link.is_candidate}
        candidates = []
        for pair in sorted(by_pair.keys() - decided):
            new = by_pair[pair].new
            is_open = pair.old_id not in self.endings and pair.new_id not in self.endings
            if is_open and not (new and self.derived(Reviewed).covers(new)):
                candidates.append(by_pair[pair])
        return candidates

    @cached_property
    def endings(self) -> dict[str, Ending]:
        """By id, for each closed decision and each echo of one."""
        return endings_of(self, self._settled)

    @cached_property
    def closures(self) -> list[Link]:
        """For each closed decision, the link that ended it. Echoes are left out."""
        return [ending.link for item_id, ending in self.endings.items() if ending.link.old.id == item_id]

    @cached_property
    def amendments(self) -> dict[str, list[Link]]:
        """By id, for each amended decision and each echo of one, oldest first. One that was replaced does not count."""
        amended = defaultdict(list)
        links = [link for link in self.links if link.relation == Relation.AMENDS]
        for link in sorted(links, key=lambda link: self.place_of(link.new or link.old)):
            if link.pair.new_id not in self.endings:
                copies = {echo.id for echo in echoes(self, link.old, link.new)} - {link.pair.new_id}
                for item_id in (link.old.id, *sorted(copies)):
                    amended[item_id].append(link)
        return dict(amended)

    @cached_property
    def rows(self) -> list[Row]:
        changed_ids = self.endings.keys() | self.amendments.keys()
        rows = list(self.written)
        for index, row in enumerate(rows):
            if row.item.id in changed_ids:
                rows[index] = row._replace(item=self.now(row.item))
        return rows

    def now(self, item: Item) -> Item:
        """`item` with what has become of it."""
        if ending := self.endings.get(item.id):
            item = replace(item, valid_to=ending.day, superseded_by=ending.link.pair.new_id or None)
        if links := self.amendments.get(item.id):
            by_id = {each.id: each for each in map(_amendment, links) if each}
            item = replace(item, amended_by=tuple(by_id), amendments=tuple(by_id.values()))
        return item

    def latest(self, item: Item, has_ended: Callable[[Item], bool] = lambda item: True) -> Item | None:
        """What stands in the place of a closed decision, however many steps on. None when it was withdrawn.

        `has_ended` may deny that a closed decision has ended, as for a phase that came before its successor.
        """
        # Chains hold no circle, but an echo shares its original's successor, and two echoes can make one.
        passed: set[str] = set()
        while item.id in self.endings and item.id not in passed and has_ended(item):
            passed.add(item.id)
            successor = self.endings[item.id].link.new
            if successor is None:
                return None
            item = successor
        return item


def _amendment(link: Link) -> Amendment | None:
    amender = link.new or link.statement
    if amender is None:
        return None
    return Amendment(amender.id, amender.text, amender.citation, link.reason, link.ruled_by)


def remembered(ledger: Ledger) -> Knowledge:
    """A wing with no checkout at hand: the newest version of everything."""
    with ledger.database.snapshot():
        drawers = ledger.drawers.all()
        versions, _ = screening.screened(ledger, drawers)
        phases = ledger.drawers.phases()
    survey = Survey(Layout(()), phases=[], entries=[], gone=[], remembered=phases, drawers=drawers, versions=versions)
    return Knowledge(ledger, survey)
