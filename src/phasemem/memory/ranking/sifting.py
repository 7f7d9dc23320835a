"""Of a ranking, keep what is worth saying, and say how much it is worth. The rest is noise."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from phasemem.kinds import ItemKind
from phasemem.ledger.cache import Slot
from phasemem.memory.history.recurrence import TROUBLE_KINDS
from phasemem.memory.ranking import usefulness, worth
from phasemem.memory.ranking.leaning import Leaning
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.relevance import Weighed
from phasemem.memory.ranking.subject import Subject
from phasemem.model import Item

#: The least log of the odds of being useful. Of the entries above it, about three in four are.
_LEAST_LOG_ODDS = 0.6
#: How far down a section's ranking is looked at.
_DEPTH = 25
_DEPTH_OF_DECISIONS = 45
#: The best few decisions are kept whatever their odds, since to miss one that binds costs most.
_LEAST_DECISIONS = 3
#: So is one that the plans may well cite: about one in forty at this log of the odds.
_LEAST_LOG_ODDS_OF_CITING = -3.7
_WORTH_OF_CITING = 2
#: In a history of fewer items than this, reading costs little, and the odds say little.
_YOUNG_ITEMS = 120
_YOUTH = 2.5
#: Nobody has met or settled these, so in any history they need to be on the subject.
_BY_SUBJECT_ONLY = (ItemKind.PITFALL, ItemKind.REJECTED, ItemKind.DEFERRED)
#: On the subject: two rare words or a name of code in common, or this close in meaning.
_LEAST_BEARING = 1.2
_LEAST_CLOSENESS = 0.45
#: A match that speaks for itself: in standard deviations, or for trouble as a cosine.
_OUTSTANDING_MATCH = 2.6
_OUTSTANDING_CLOSENESS = 0.62
_WORTH_OF_STANDING_OUT = 0.3
_NEVER_SLIGHTED = (ItemKind.PATTERN, *TROUBLE_KINDS)
_NEAR = 1.5
_MOST_NEARLY_KEPT = 2
#: A topic is short, so an item is on it when it has this much of its words.
_LEAST_SHARE_OF_TOPIC = 0.3
_LEAST_CLOSENESS_TO_TOPIC = 0.35
#: By serial: the tool that an item is trouble with, and whether it held only for a while.
_TRAITS = Slot[dict[int, tuple[str, bool]]](dict)


class Kept(NamedTuple):
    #: 0 for one that is barely worth saying. It means the same in every section.
    worth: float
    item: Item


class Sieve:
    def __init__(self, ranking: Weighed, question: Question, subject: Subject) -> None:
        self._ranking = ranking
        self._question = question
        self._subject = subject
        self._youth = _YOUTH * max(0, math.log(_YOUNG_ITEMS / len(ranking.rows)))
        self._traits = ranking.view.ledger.cache[_TRAITS]
        self._aim = f"{question.title} {question.parts[0]}".lower()

    def kept(self, ranked: Iterable[Item]) -> list[Kept]:
        """The worthiest first. `ranked` are one section's items, best first."""
        weighed = [Kept(self.worth_of(item), item) for item in islice(filter(self._lasts, ranked), _DEPTH)]
        return _worthiest_first(weighed) or self._nearly_kept(weighed)

    def _nearly_kept(self, weighed: list[Kept]) -> list[Kept]:
        """Where nothing stands out, as when much of a history is on this subject, the best that came near."""
        near = [each for each in weighed if each.worth >= -_NEAR and each.item.kind in _NEVER_SLIGHTED]
        best_first = sorted(near, key=lambda each: -round(each.worth, 3))
        return [Kept(0, each.item) for each in best_first if self._is_on_subject(each.item)][:_MOST_NEARLY_KEPT]

    def kept_decisions(self, ranked: Iterable[Item]) -> list[Kept]:
        leaning = Leaning(self._ranking)
        weighed = []
        for rank, item in enumerate(islice(filter(self._lasts, ranked), _DEPTH_OF_DECISIONS), 1):
            its_worth = self.worth_of(item)
            if self._question.phase:
                if_cited = _WORTH_OF_CITING * (leaning.log_odds(item, rank) - _LEAST_LOG_ODDS_OF_CITING)
                its_worth = max(its_worth, if_cited, 0 if rank <= _LEAST_DECISIONS else -math.inf)
            weighed.append(Kept(its_worth, item))
        return _worthiest_first(weighed)

    def worth_of(self, item: Item) -> float:
        """Below 0 for noise."""
        if not self._question.phase:
            return self._worth_to_topic(item)
        above_least = usefulness.log_odds(self._ranking, self._subject, item) - _LEAST_LOG_ODDS
        if item.kind in _BY_SUBJECT_ONLY and not self._is_on_subject(item):
            return -math.inf
        if self._stands_out(item):
            above_least = max(above_least, _WORTH_OF_STANDING_OUT)
        return above_least + self._youth

    def _stands_out(self, item: Item) -> bool:
        """The odds lean on how related an item's phase is, which says little of a todo or a quick task's fault."""
        if item.kind == ItemKind.DECISION:
            return False
        if item.kind in TROUBLE_KINDS and self._closeness(item) >= _OUTSTANDING_CLOSENESS:
            return True
        return bool(self._ranking.item_signals["matches"][self._ranking.index_of[item.id]] >= _OUTSTANDING_MATCH)

    def _worth_to_topic(self, item: Item) -> float:
        share = self._subject.share_of_question(f"{item.heading} {item.text}")
        is_on_topic = share >= _LEAST_SHARE_OF_TOPIC or self._closeness(item) >= _LEAST_CLOSENESS_TO_TOPIC
        if not is_on_topic and (item.kind in _BY_SUBJECT_ONLY or not self._youth):
            return -math.inf
        return math.log1p(math.exp(self._ranking.scores[self._ranking.index_of[item.id]]))

    def _is_on_subject(self, item: Item) -> bool:
        if self._closeness(item) >= _LEAST_CLOSENESS or self._subject.shared_names(item):
            return True
        return self._subject.bearing(item.text) >= _LEAST_BEARING

    def _closeness(self, item: Item) -> float:
        closeness = self._ranking.matches.closeness
        return 0 if closeness is None else float(closeness[self._ranking.index_of[item.id]])

    def _lasts(self, item: Item) -> bool:
        """Trouble with a linter is an executor's business, unless the work in hand is about that linter."""
        if item.id in self._ranking.sureness:
            return True
        serial = self._ranking.rows[self._ranking.index_of[item.id]].serial
        if serial not in self._traits:
            is_a_chore = item.kind in TROUBLE_KINDS and not item.detail.get("is_task")
            is_passing = worth.is_a_tag(item) or worth.ended_with_its_phase(item)
            self._traits[serial] = worth.tool_of(item) if is_a_chore else "", is_passing
        tool, is_passing = self._traits[serial]
        return tool in self._aim and not is_passing


def _worthiest_first(weighed: Iterable[Kept]) -> list[Kept]:
    # Rounded, so that every machine gives one order.
    rounded = [Kept(round(each.worth, 3), each.item) for each in weighed if each.worth >= 0]
    return sorted(rounded, key=lambda each: -each.worth)
