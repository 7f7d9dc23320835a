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
from phasemem.memory.history.links.guessed import guessed
from phasemem.memory.history.links.settling import Ending, Settled, endings_of, settle
from phasemem.memory.history.view import Row, View
from phasemem.model import Item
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

    @cached_property
    def candidates(self) -> list[Link]:
        """Pairs of standing decisions of which the newer may have replaced the older. Shown, never applied."""
        decided = self._settled.judged | {link.pair for link in self.links if not link.is_candidate}
        by_pair = {link.pair: link for link in (*guessed(self), *self.links) if link.is_candidate}
        candidates = []
        for pair in sorted(by_pair.keys() - decided):
            if pair.old_id not in self.endings and pair.new_id not in self.endings:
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
        """By the id of the amended decision. An amendment that was itself replaced no longer counts."""
        amended = defaultdict(list)
        for link in self.links:
            if link.relation == Relation.AMENDS and link.pair.new_id not in self.endings:
                amended[link.old.id].append(link)
        return dict(amended)

    @cached_property
    def rows(self) -> list[Row]:
        changed_ids = self.endings.keys() | self.amendments.keys()
        rows = list(self.written)
        for index, row in enumerate(rows):
            if row.item.id in changed_ids:
                rows[index] = replace(row, item=self.now(row.item))
        return rows

    def now(self, item: Item) -> Item:
        """`item` with what has become of it."""
        if ending := self.endings.get(item.id):
            item = replace(item, valid_to=ending.day, superseded_by=ending.link.pair.new_id or None)
        if links := self.amendments.get(item.id):
            amenders = (link.new or link.statement for link in links)
            item = replace(item, amended_by=tuple(amender.id for amender in amenders if amender))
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


def remembered(ledger: Ledger) -> Knowledge:
    """A wing with no checkout at hand: the newest version of everything."""
    with ledger.database.snapshot():
        drawers = ledger.drawers.all()
        versions, _ = screening.screened(ledger, drawers)
        phases = ledger.drawers.phases()
    survey = Survey(Layout(()), phases=[], entries=[], gone=[], remembered=phases, drawers=drawers, versions=versions)
    return Knowledge(ledger, survey)
