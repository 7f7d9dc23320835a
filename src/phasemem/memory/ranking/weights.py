"""What each signal of relevance counts for. `benchmarks/fit.py` fits these; docs/benchmarks.md has the method."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from phasemem.memory.ranking.table import Scores

#: By the name of a weight, one value for each thing that is ranked.
Signals = dict[str, Scores]


@dataclass(frozen=True, slots=True)
class PhaseWeights:
    """What makes an earlier phase matter to a new one."""

    named_in_context: float = 2.3
    made_the_files: float = 0.55
    recent: float = 0.8
    same_milestone: float = 1.0
    opens_milestone: float = 0.5
    #: Its SUMMARY said that it would affect the new phase.
    foresaw: float = 0.4
    #: It shares files or requirements, or related phases required it.
    near_in_graph: float = 1.0
    same_subject: float = 0.85


@dataclass(frozen=True, slots=True)
class ItemWeights:
    """What makes an earlier item matter to a new phase."""

    matches: float = 0.68
    phase_is_related: float = 0.22
    worth: float = 0.7
    cited_by_related_phases: float = 1.15
    cited_by_own_plans: float = 0.4
    named_in_context: float = 0.86
    sureness_of_naming: float = 1.0


PHASE = PhaseWeights()
ITEM = ItemWeights()


def weighted(weights: object, signals: Mapping[str, Scores]) -> Scores:
    return np.asarray(sum(getattr(weights, name) * values for name, values in signals.items()))
