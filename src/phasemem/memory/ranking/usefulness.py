"""How likely an item is to be worth a planner's reading. A ranking only says that one is better than another."""

import math
import re

from phasemem.kinds import ItemKind
from phasemem.memory.ranking import weights
from phasemem.memory.ranking.relevance import Weighed
from phasemem.memory.ranking.subject import Subject
from phasemem.memory.ranking.worth import is_settled_by_a_person
from phasemem.model import Item
from phasemem.patterns import regex

_USUAL_COSINE = 0.5
_COSINE_STEP = 0.1
_USUAL_CHARS = 200
_LONGEST_CHARS = 400
_SORTS: dict[str, str] = {
    ItemKind.DECISION: "reported_decision",
    ItemKind.FACT: "reported_decision",
    ItemKind.NOTE: "pattern",
    ItemKind.PATTERN: "pattern",
    ItemKind.PROBLEM: "trouble",
    ItemKind.SURPRISE: "trouble",
    ItemKind.PITFALL: "pitfall",
    ItemKind.REJECTED: "rejected",
    ItemKind.DEFERRED: "deferred",
    ItemKind.DELIVERY: "delivery",
    ItemKind.GOAL: "delivery",
}
_FROM_RANKING = ("matches", "phase_is_related", "cited_by_related_phases", "named_in_context")
_ITS_PHASE = regex(r"\bthis (?:phase|plan)\b|\b(?:phase|plan) 0*(\d[\d.]*\d|\d)", re.I)
_OPENING_CHARS = 300


def signals(ranking: Weighed, subject: Subject, item: Item) -> dict[str, float]:
    """By the names of `weights.UseWeights`. One that is not given is 0."""
    index = ranking.index_of[item.id]
    closeness = ranking.matches.closeness
    sort = "settled_decision" if is_settled_by_a_person(item) else _SORTS[item.kind]
    return {
        **{name: float(ranking.item_signals[name][index]) for name in _FROM_RANKING},
        "shares_words": float(ranking.matches.by_words[0][index]),
        "shares_names": math.log1p(len(subject.shared_names(item))),
        "closeness": 0 if closeness is None else (float(closeness[index]) - _USUAL_COSINE) / _COSINE_STEP,
        "length": math.log(min(len(item.text) or 1, _LONGEST_CHARS) / _USUAL_CHARS),
        "speaks_of_its_phase": _speaks_of_its_phase(ranking, item),
        "base": 1,
        sort: 1,
    }


def log_odds(ranking: Weighed, subject: Subject, item: Item) -> float:
    fit = weights.USE_WITHOUT_MODEL if ranking.matches.closeness is None else weights.USE_WITH_MODEL
    return weights.summed(fit, signals(ranking, subject, item))


def _speaks_of_its_phase(ranking: Weighed, item: Item) -> bool:
    phase = ranking.view.phase(item.phase_key)
    own_number = phase.number.lstrip("0") if phase else ""
    return any(number in ("", own_number) for number in _ITS_PHASE.findall(item.text[:_OPENING_CHARS]))
