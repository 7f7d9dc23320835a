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

    named_in_context: float = 0.9
    #: The share of its title's words that the CONTEXT has.
    title_in_context: float = 1.35
    made_the_files: float = 0.6
    recent: float = 0.5
    just_before: float = 0.8
    #: Other phases required it, the latest counting most.
    required_lately: float = 0.85
    same_milestone: float = 0.65
    opens_milestone: float = 0.5
    #: Its SUMMARY said that it would affect the new phase.
    foresaw: float = 0.15
    #: It shares files or requirements, or related phases required it.
    near_in_graph: float = 0.15
    same_subject: float = 0.6


@dataclass(frozen=True, slots=True)
class ItemWeights:
    """What makes an earlier item matter to a new phase."""

    matches: float = 0.68
    phase_is_related: float = 0.3
    worth: float = 0.7
    cited_by_related_phases: float = 1.15
    cited_by_own_plans: float = 0.6
    named_in_context: float = 0.86
    sureness_of_naming: float = 1.0


@dataclass(frozen=True, slots=True)
class UseWeights:
    """What makes an item worth reading for a phase's planner. Their weighted sum is the log of the odds that it is."""

    base: float
    matches: float
    #: Its cosine with the nearest part of the CONTEXT. Unlike `matches`, it is low for all on a wholly new subject.
    closeness: float
    phase_is_related: float
    cited_by_related_phases: float
    named_in_context: float
    #: A long text matches more by chance.
    length: float
    speaks_of_its_phase: float
    #: One of these counts for each item, by what it is.
    settled_decision: float
    reported_decision: float
    pattern: float
    trouble: float
    pitfall: float
    rejected: float
    deferred: float
    delivery: float


#: `benchmarks/fit_use.py` gives both.
USE_WITH_MODEL = UseWeights(
    base=-2.05,
    matches=0.85,
    closeness=0.2,
    phase_is_related=0.35,
    cited_by_related_phases=1.2,
    named_in_context=0.65,
    length=-0.5,
    speaks_of_its_phase=-0.5,
    settled_decision=-0.45,
    reported_decision=-1.55,
    pattern=0.2,
    trouble=0.2,
    pitfall=0.25,
    rejected=-0.45,
    deferred=-0.75,
    delivery=0.55,
)
USE_WITHOUT_MODEL = UseWeights(
    base=-2.0,
    matches=0.75,
    closeness=0.0,
    phase_is_related=0.3,
    cited_by_related_phases=1.2,
    named_in_context=0.7,
    length=-0.55,
    speaks_of_its_phase=-0.45,
    settled_decision=-0.35,
    reported_decision=-1.5,
    pattern=0.3,
    trouble=-0.1,
    pitfall=0.2,
    rejected=-0.45,
    deferred=-0.85,
    delivery=0.75,
)
PHASE = PhaseWeights()
ITEM = ItemWeights()


def weighted(weights: object, signals: Mapping[str, Scores]) -> Scores:
    return np.asarray(sum(getattr(weights, name) * values for name, values in signals.items()))
