"""Rank what came before a phase by how much it bears on that phase."""

import math
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from phasemem.kinds import ItemKind, PhaseKind
from phasemem.ledger.cache import Slot
from phasemem.memory.history import relations
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import NO_PHASE
from phasemem.memory.ranking import matching, pool, related, weights
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.related import Evidence
from phasemem.memory.ranking.table import DIARY, Flags, Positions, Scores, Table, best_first
from phasemem.memory.ranking.weights import Signals, weighted
from phasemem.memory.ranking.worth import worth
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase
from phasemem.text.sections import RANKED_KINDS

MOST_PHASES = 5
#: By serial: an item keeps its id when it moves under a heading that changes its worth.
_WORTHS = Slot[dict[int, float]](dict)
#: Whose citations count. Those of less related phases would weigh next to nothing.
_CITING_PHASES = 16
#: How many of a phase's items, and of its goals and deliveries, speak for its subject.
_BEST_ITEMS = 5
_BEST_OUTCOMES = 3
#: From these values on, a signal is given as a reason.
_WELL_VOUCHED = 0.6
_STRONG_MATCH = 1.5
_CLOSEST_PHASES = 3


def prepare(view: Knowledge) -> None:
    """Work out ahead of a recall what does not depend on its question."""
    for make in (Citations, related.Ties, relations.Deferrals):
        view.derived(make)
    table = view.derived(Table)
    _ = table.positions, table.of_kind(DIARY), table.of_kind(*RANKED_KINDS), view.items


class Ranking:
    """The ranking of a history that has nothing before the question."""

    def __init__(self) -> None:
        #: The earlier decisions that the question cites, best first.
        self.cited: list[Item] = []
        #: The other earlier items that may bear on it, best first.
        self.items: list[Item] = []
        self.phases: list[Phase] = []
        #: The keys of the most related phases and quick tasks, even of those that gave no item. None for all.
        self.nearest_keys: set[str] | None = None
        self.notes: list[str] = []
        #: How many earlier items a brief could have quoted.
        self.total = 0

    def reason(self, item: Item) -> str:
        """Why an item ranks where it does, in a few words."""
        return ""


def rank(space: Workspace, view: Knowledge, question: Question, before: Before) -> Ranking:
    is_earlier = np.array([phase.key in before.phase_keys for phase in view.phases], dtype=np.bool_)
    earlier = pool.earlier_rows(view, before, is_earlier)
    if not len(earlier):
        return Ranking()
    return Weighed(space, view, question, is_earlier, earlier)


class Weighed(Ranking):
    """A ranking with the signals that it was made from."""

    def __init__(
        self, space: Workspace, view: Knowledge, question: Question, is_earlier: Flags, earlier: Positions
    ) -> None:
        super().__init__()
        self._view = view
        self._question = question
        self._table = table = view.derived(Table)
        self.is_earlier = is_earlier
        speaker = question.phase or NO_PHASE
        self._sureness = view.derived(Citations).cited(question.outline.references, speaker, question.own_labels)

        self.phase_signals = related.by_structure(view, question, is_earlier)
        by_structure = weighted(weights.PHASE, self.phase_signals)
        self._pool = pool.narrowed(space, view, question, earlier, by_structure, self._sureness)
        #: The rows that are weighed.
        self.rows = [table.rows[position] for position in self._pool.tolist()]
        self._places = table.places[self._pool]
        self._matches = matching.match(space, table, question, self._pool)

        self.phase_signals["same_subject"] = self._by_subject()
        self._nearness = weighted(weights.PHASE, self.phase_signals)
        self._nearest_places = [place for place in best_first(self._nearness[:-1]) if is_earlier[place]]
        self.item_signals = self._item_signals()

        self._sort_items()
        self.phases = self._phases_with_items()
        self.nearest_keys = {phase.key for phase in self.phases[:MOST_PHASES]}
        if question.phase:
            by_ties = [place for place in best_first(by_structure[:-1]) if is_earlier[place]]
            self.nearest_keys |= {view.phases[place].key for place in by_ties[:_CLOSEST_PHASES]}
        self.notes = self._matches.notes
        counted = earlier if question.phase else self._pool[self._matches.is_related]
        self.total = int(table.of_kind(*RANKED_KINDS)[counted].sum())

    def _by_subject(self) -> Scores:
        matches = self._matches.every
        evidence = [Evidence(scores, _BEST_ITEMS) for scores in matches]
        # What a phase set out to do and what it delivered say most about whether another builds on it.
        is_outcome = self._table.of_kind(ItemKind.DELIVERY, ItemKind.GOAL)[self._pool]
        for scores in (matches[0], matches[-1]):
            evidence.append(Evidence(np.where(is_outcome, scores, -np.inf), _BEST_OUTCOMES))
        return related.by_subject(self._places, len(self._view.phases) + 1, evidence)

    def _item_signals(self) -> Signals:
        worths = self._view.ledger.cache[_WORTHS]
        worths.update((row.serial, worth(row.item)) for row in self.rows if row.serial not in worths)
        by_related, by_own_plans = self._citations()
        sureness = self._spread(self._sureness)
        return {
            "matches": np.mean(self._matches.every, axis=0),
            "phase_is_related": self._nearness[self._places],
            "worth": np.array([worths[row.serial] for row in self.rows]),
            "cited_by_related_phases": np.sqrt(self._spread(by_related)),
            "cited_by_own_plans": np.log1p(self._spread(by_own_plans)),
            "named_in_context": np.sign(sureness),
            "sureness_of_naming": sureness,
        }

    def _citations(self) -> tuple[dict[str, float], dict[str, float]]:
        """A decision that related phases kept citing, or that its own plans leaned on, is likely to matter again."""
        view = self._view
        places = [place for place in self._nearest_places if view.phases[place].kind == PhaseKind.PHASE]
        by_related: dict[str, float] = defaultdict(float)
        by_own_plans: Counter[str] = Counter()
        for place in places[:_CITING_PHASES]:
            phase = view.phases[place]
            cited = [citing.cited for citing in view.derived(relations.Citings).of(phase)]
            by_own_plans.update(item.id for item in cited if item.phase_key == phase.key)
            for item_id in {item.id for item in cited if item.phase_key != phase.key}:
                by_related[item_id] += math.exp((self._nearness[place] - self._nearness[places[0]]) / 2)
        return by_related, dict(by_own_plans)

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {row.item.id: index for index, row in enumerate(self.rows)}

    def _spread(self, by_id: dict[str, float]) -> Scores:
        signal = np.zeros(len(self.rows))
        for item_id in by_id.keys() & self._index_of.keys():
            signal[self._index_of[item_id]] = by_id[item_id]
        return signal

    def _sort_items(self) -> None:
        # A phase gets the best that there is, a topic only what matches. A graph's edges are names, and always must.
        is_wanted = self._matches.is_related | (self.item_signals["named_in_context"] > 0)
        if self._question.phase:
            is_wanted |= ~self._table.of_kind(ItemKind.FACT)[self._pool]
        wanted = is_wanted.tolist()
        for index in best_first(weighted(weights.ITEM, self.item_signals)):
            item = self.rows[index].item
            if self._sureness.get(item.id, 0) >= LIKELY:
                self.cited.append(item)
            elif wanted[index]:
                self.items.append(item)

    def _phases_with_items(self) -> list[Phase]:
        keys = {item.phase_key for item in (*self.cited, *self.items)}
        phases = (self._view.phases[place] for place in self._nearest_places)
        return [phase for phase in phases if phase.kind == PhaseKind.PHASE and phase.key in keys]

    def reason(self, item: Item) -> str:
        index = self._index_of.get(item.id)
        if index is None:
            return ""
        vouching = ("cited_by_related_phases", "cited_by_own_plans")
        vouched = sum(getattr(weights.ITEM, name) * self.item_signals[name][index] for name in vouching)
        reasons = {
            "this phase cites it": item.id in self._sureness,
            "related phases cite it": vouched > _WELL_VOUCHED,
            "it shares rare words with this phase": _is_strong(self._matches.by_words, index),
            "it is close in meaning": _is_strong(self._matches.by_meaning, index),
            "its phase is closely related": self._places[index] in self._nearest_places[:_CLOSEST_PHASES],
        }
        return "; ".join(reason for reason, holds in reasons.items() if holds) or "it is among the best of its kind"


def _is_strong(matches: list[Scores], index: int) -> bool:
    return any(scores[index] > _STRONG_MATCH for scores in matches)
