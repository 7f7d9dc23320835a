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
from phasemem.memory.history.foreseen import Foreseen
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
CLOSEST_PHASES = 3


def prepare(view: Knowledge) -> None:
    """Work out ahead of a recall what does not depend on its question."""
    for make in (Citations, related.Ties, relations.Deferrals, Foreseen):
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


class _Last:
    def __init__(self, view: Knowledge) -> None:
        self.question: Question | None = None
        self.ranking = Ranking()


def rank(space: Workspace, view: Knowledge, question: Question, before: Before) -> Ranking:
    """A phase's brief is asked for several times over, so a view keeps the last ranking that lacked nothing."""
    last = view.derived(_Last)
    if last.question == question:
        return last.ranking
    ranking = _ranked(space, view, question, before)
    if question.phase and not ranking.notes:
        last.question, last.ranking = question, ranking
    return ranking


def _ranked(space: Workspace, view: Knowledge, question: Question, before: Before) -> Ranking:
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
        self.view = view
        self._question = question
        self._table = table = view.derived(Table)
        self.is_earlier = is_earlier
        speaker = question.phase or NO_PHASE
        #: By id, for each decision that the question cites.
        self.sureness = view.derived(Citations).cited(question.outline.references, speaker, question.own_labels)

        self.phase_signals = related.by_structure(view, question, is_earlier)
        by_structure = weighted(weights.PHASE, self.phase_signals)
        self._pool = pool.narrowed(space, view, question, earlier, by_structure, self.sureness)
        #: The rows that are weighed.
        self.rows = [table.rows[position] for position in self._pool.tolist()]
        #: The place of each row's phase.
        self.places = table.places[self._pool]
        self.matches = matching.match(space, table, question, self._pool)

        self.phase_signals["same_subject"] = self._by_subject()
        #: For each place, how related its phase is.
        self.nearness = weighted(weights.PHASE, self.phase_signals)
        self.nearest_places = [place for place in best_first(self.nearness[:-1]) if is_earlier[place]]
        #: By a decision's id, the related phases that cited it, the most related first.
        self.citing_phases: dict[str, list[Phase]] = defaultdict(list)
        self.item_signals = self._item_signals()
        self.scores = weighted(weights.ITEM, self.item_signals)

        self._sort_items()
        self.phases = self._phases_with_items()
        self.nearest_keys = {phase.key for phase in self.phases[:MOST_PHASES]}
        if question.phase:
            by_ties = [place for place in best_first(by_structure[:-1]) if is_earlier[place]]
            self.nearest_keys |= {view.phases[place].key for place in by_ties[:CLOSEST_PHASES]}
        self.notes = self.matches.notes
        counted = earlier if question.phase else self._pool[self.matches.is_related]
        self.total = int(table.of_kind(*RANKED_KINDS)[counted].sum())

    def _by_subject(self) -> Scores:
        matches = self.matches.every
        evidence = [Evidence(scores, _BEST_ITEMS) for scores in matches]
        # What a phase set out to do and what it delivered say most about whether another builds on it.
        is_outcome = self._table.of_kind(ItemKind.DELIVERY, ItemKind.GOAL)[self._pool]
        for scores in (matches[0], matches[-1]):
            evidence.append(Evidence(np.where(is_outcome, scores, -np.inf), _BEST_OUTCOMES))
        return related.by_subject(self.places, len(self.view.phases) + 1, evidence)

    def _item_signals(self) -> Signals:
        worths = self.view.ledger.cache[_WORTHS]
        worths.update((row.serial, worth(row.item)) for row in self.rows if row.serial not in worths)
        by_related, by_own_plans = self._citations()
        sureness = self._spread(self.sureness)
        return {
            "matches": np.mean(self.matches.every, axis=0),
            "phase_is_related": self.nearness[self.places],
            "worth": np.array([worths[row.serial] for row in self.rows]),
            "cited_by_related_phases": np.sqrt(self._spread(by_related)),
            "cited_by_own_plans": np.log1p(self._spread(by_own_plans)),
            "named_in_context": np.sign(sureness),
            "sureness_of_naming": sureness,
        }

    def _citations(self) -> tuple[dict[str, float], dict[str, float]]:
        """A decision that related phases kept citing, or that its own plans leaned on, is likely to matter again."""
        view = self.view
        places = [place for place in self.nearest_places if view.phases[place].kind == PhaseKind.PHASE]
        by_related: dict[str, float] = defaultdict(float)
        by_own_plans: Counter[str] = Counter()
        for place in places[:_CITING_PHASES]:
            phase = view.phases[place]
            cited = [citing.cited for citing in view.derived(relations.Citings).of(phase)]
            by_own_plans.update(item.id for item in cited if item.phase_key == phase.key)
            for item_id in {item.id for item in cited if item.phase_key != phase.key}:
                by_related[item_id] += math.exp((self.nearness[place] - self.nearness[places[0]]) / 2)
                self.citing_phases[item_id].append(phase)
        return by_related, dict(by_own_plans)

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {row.item.id: index for index, row in enumerate(self.rows)}

    def _spread(self, by_id: dict[str, float]) -> Scores:
        signal = np.zeros(len(self.rows))
        for item_id in by_id.keys() & self.index_of.keys():
            signal[self.index_of[item_id]] = by_id[item_id]
        return signal

    def _sort_items(self) -> None:
        # A phase gets the best that there is, a topic only what matches. A graph's edges are names, and always must.
        is_wanted = self.matches.is_related | (self.item_signals["named_in_context"] > 0)
        if self._question.phase:
            is_wanted |= ~self._table.of_kind(ItemKind.FACT)[self._pool]
        wanted = is_wanted.tolist()
        for index in best_first(self.scores):
            item = self.rows[index].item
            if self.sureness.get(item.id, 0) >= LIKELY:
                self.cited.append(item)
            elif wanted[index]:
                self.items.append(item)

    def _phases_with_items(self) -> list[Phase]:
        keys = {item.phase_key for item in (*self.cited, *self.items)}
        phases = (self.view.phases[place] for place in self.nearest_places)
        return [phase for phase in phases if phase.kind == PhaseKind.PHASE and phase.key in keys]
