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
class CitingWeights:
    """Their weighted sum is the log of the odds that a phase's plans cite a decision that its CONTEXT does not."""

    base: float = -5.1
    #: By `ItemWeights`.
    score: float = 0.3
    rank: float = -0.55
    #: The last few phases cited such decisions.
    habit: float = 0.5
    #: As `D-12-03` is, which can be cited anywhere without naming its phase.
    has_unique_label: float = 1.35
    #: The CONTEXT cites another decision of the same file.
    neighbour_is_cited: float = 0.55


@dataclass(frozen=True, slots=True)
class UseWeights:
    """What makes an item worth reading for a phase's planner. Their weighted sum is the log of the odds that it is."""

    base: float
    matches: float
    #: With the whole CONTEXT, by keywords alone.
    shares_words: float
    #: Files, functions and the like.
    shares_names: float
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
    base=-1.85,
    matches=0.25,
    shares_words=0.4,
    shares_names=0.45,
    closeness=0.4,
    phase_is_related=0.3,
    cited_by_related_phases=0.6,
    named_in_context=0.5,
    length=-0.65,
    speaks_of_its_phase=-0.95,
    settled_decision=-0.5,
    reported_decision=-1.55,
    pattern=0.3,
    trouble=0.05,
    pitfall=0.4,
    rejected=-0.15,
    deferred=-0.7,
    delivery=0.3,
)
USE_WITHOUT_MODEL = UseWeights(
    base=-2.1,
    matches=0.6,
    shares_words=0.15,
    shares_names=0.6,
    closeness=0.0,
    phase_is_related=0.25,
    cited_by_related_phases=0.55,
    named_in_context=0.45,
    length=-0.7,
    speaks_of_its_phase=-0.75,
    settled_decision=-0.45,
    reported_decision=-1.45,
    pattern=0.2,
    trouble=-0.15,
    pitfall=0.35,
    rejected=-0.25,
    deferred=-0.8,
    delivery=0.4,
)
PHASE = PhaseWeights()
ITEM = ItemWeights()
CITING = CitingWeights()


def weighted(weights: object, signals: Mapping[str, Scores]) -> Scores:
    return np.asarray(sum(getattr(weights, name) * values for name, values in signals.items()))


def summed(weights: object, signals: Mapping[str, float]) -> float:
    """As `weighted`, for one thing."""
    return float(sum(getattr(weights, name) * value for name, value in signals.items()))
