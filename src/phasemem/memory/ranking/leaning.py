"""How likely a phase's plans are to cite a decision that its CONTEXT does not. Projects differ widely in that."""

import math

import numpy as np

from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.memory.history import relations
from phasemem.memory.history.citations import names_its_phase
from phasemem.memory.ranking import weights
from phasemem.memory.ranking.relevance import Weighed
from phasemem.model import Item, Phase

_LATEST_PHASES = 4


class Leaning:
    def __init__(self, ranking: Weighed) -> None:
        self._ranking = ranking
        self._cited_drawers = {item.drawer for item in ranking.cited}
        earlier = [ranking.view.phases[place] for place in np.flatnonzero(ranking.is_earlier)]
        latest = [phase for phase in earlier if phase.kind == PhaseKind.PHASE][-_LATEST_PHASES:]
        self._habit = sum(math.log1p(self._cited_unbidden(phase)) for phase in latest) / _LATEST_PHASES

    def _cited_unbidden(self, phase: Phase) -> int:
        """How many decisions of others it cited that its CONTEXT did not."""
        citings = self._ranking.view.derived(relations.Citings).of(phase)
        of_others = [citing for citing in citings if citing.cited.phase_key != phase.key]
        in_context = {citing.cited.id for citing in of_others if citing.shelved.drawer.kind == DrawerKind.CONTEXT}
        return len({citing.cited.id for citing in of_others} - in_context)

    def signals(self, decision: Item, rank: int) -> dict[str, float]:
        """By the names of `weights.CitingWeights`. `rank` counts from 1, among the decisions that are not cited."""
        return {
            "base": 1,
            "score": float(self._ranking.scores[self._ranking.index_of[decision.id]]),
            "rank": math.log(rank),
            "habit": self._habit,
            "has_unique_label": bool(decision.label) and names_its_phase(decision.label),
            "neighbour_is_cited": decision.drawer in self._cited_drawers,
        }

    def log_odds(self, decision: Item, rank: int) -> float:
        return weights.summed(weights.CITING, self.signals(decision, rank))
