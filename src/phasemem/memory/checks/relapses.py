"""The steps of a plan that may bring back a fault which a quick task or a debug note dealt with.

Words cannot tell doing a thing from undoing it. So this finds the step that speaks of what went wrong and shows no
sign of knowing, and leaves the judgement to the planner.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from phasemem.memory.checks.faults import Fault, Faults, words_of
from phasemem.memory.checks.plans import SIDE_FILE, Plan, cited
from phasemem.memory.checks.steps import Sentence, steps_of
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Finding
from phasemem.patterns import regex
from phasemem.planning.extraction.fault_words import files_in
from phasemem.text import quoting
from phasemem.text.likeness import spelled
from phasemem.text.repeats import Said


@dataclass(frozen=True)
class Likeness:
    """How a step is held against a fault. Chosen on real histories, and on plans written to bring their faults back."""

    least: float = 0.15
    least_shared_terms: int = 4
    #: The weight of the shared words is divided by these powers of the step's weight and of the fault's.
    step_power: float = 0.75
    fault_power: float = 0.35
    #: What it is multiplied by when the plan modifies none of the fault's files;
    in_other_files: float = 0.55
    #: when the plan names the code that the fix brought, and the step takes nothing away;
    knows_the_fix: float = 0.6
    #: and when the step speaks of leaving things as they are.
    keeps: float = 0.8


_LIKENESS = Likeness()
_words_of_run = lru_cache(maxsize=65536)(words_of)
_KEEPS = regex(
    r"\b(?:keep|preserv\w+|unchanged|intact|already|existing|mirror\w*|verbatim|untouched|as.is|same)\b", re.I
)
_TAKES_AWAY = regex(r"\b(?:remove|drop|delete|skip|omit|revert|stop|no longer|no need|not needed)\b", re.I)
#: A match is about a fault of its own when this share of its words is in no better match of the same sentences.
_OWN_SHARE = 0.5
_STEP_QUOTE_CHARS = 90
_FAULT_QUOTE_CHARS = 320


class _Match(NamedTuple):
    likeness: float
    fault: Fault
    plan: Plan
    step: tuple[Sentence, ...]
    shared: frozenset[str]


def relapses(view: Knowledge, before: Before, plans: list[Plan], said: Said) -> Iterator[Finding]:
    """The likeliest first. `said` gains the faults as they are reported."""
    faults = view.derived(Faults)
    earlier = {key for key, fault in faults.by_id.items() if before.holds(fault.item) and not fault.item.valid_to}
    if not earlier:
        return
    matches = [match for plan in plans for match in _matches(plan, faults, earlier)]
    matches.sort(key=lambda match: (-round(match.likeness, 6), match.fault.item.id))
    # By sentence, the words that a finding has been made of. One fault may be told in several files.
    spent: dict[Sentence, frozenset[str]] = {}
    for match in matches:
        own = match.shared.difference(*(spent.get(sentence, ()) for sentence in match.step))
        if faults.weight(own) >= _OWN_SHARE * faults.weight(match.shared) and said.is_new(match.fault.item):
            for sentence in match.step:
                spent[sentence] = match.shared.union(spent.get(sentence, ()))
            yield _finding(match)


def _matches(plan: Plan, faults: Faults, earlier: set[str]) -> Iterator[_Match]:
    """For each fault, the step that is most like it, if that is alike enough."""
    paths = plan.files or files_in(plan.text)
    file_names = {path.rpartition("/")[2] for path in paths if not SIDE_FILE.search(path)}
    if plan.files and not file_names:
        # It only writes tests or documents.
        return
    spelled(plan.text)  # Stemming is far faster all at once.
    steps = list(steps_of(plan.text))
    terms_in = {step[0]: _terms(step[0].text) for step in steps if len(step) == 1}
    all_words = frozenset[str]().union(*(term for terms in terms_in.values() for term in terms))
    unknown = {key for key in earlier if faults.by_id[key].cited_as not in plan.text}

    best: dict[str, _Match] = {}
    for step in steps:
        terms = {term for sentence in step for term in terms_in[sentence]}
        words = frozenset[str]().union(*terms)
        counts = Counter(key for word in words for key in faults.holders.get(word, ()))
        for key, count in counts.items():
            if count < _LIKENESS.least_shared_terms or key not in unknown:
                continue
            fault = faults.by_id[key]
            likeness = _likeness(terms, fault, faults)
            if fault.file_names.isdisjoint(file_names):
                likeness *= _LIKENESS.in_other_files
            if likeness >= _LIKENESS.least:
                likeness *= _innocence(step, fault, all_words)
            if likeness >= _LIKENESS.least and (key not in best or likeness > best[key].likeness):
                best[key] = _Match(likeness, fault, plan, step, words.intersection(fault.words))
    yield from best.values()


def _terms(sentence: str) -> set[frozenset[str]]:
    """The words of each run between spaces. `order.line_items.count` is one thing said, and not four."""
    return set(filter(None, map(_words_of_run, sentence.split())))


def _likeness(terms: set[frozenset[str]], fault: Fault, faults: Faults) -> float:
    shared = {faults.heaviest(held) for term in terms if (held := term & fault.words.keys())}
    if len(shared) < _LIKENESS.least_shared_terms:
        return 0
    step_weight = faults.weight(set(map(faults.heaviest, terms))) + 1
    shared_weight = math.fsum(fault.words[word] for word in shared)
    return float(shared_weight / step_weight**_LIKENESS.step_power / fault.weight**_LIKENESS.fault_power)


def _innocence(step: tuple[Sentence, ...], fault: Fault, words_of_plan: frozenset[str]) -> float:
    text = " ".join(sentence.text for sentence in step)
    factor = _LIKENESS.keeps if _KEEPS.search(text) else 1.0
    known_names = fault.names_of_fix & words_of_plan
    knows_most = bool(known_names) and 2 * len(known_names) >= len(fault.names_of_fix)
    if (knows_most or any(name in text for name in known_names)) and not _TAKES_AWAY.search(text):
        factor *= _LIKENESS.knows_the_fix
    return factor


def _finding(match: _Match) -> Finding:
    problem = match.fault.item
    nearest = max(match.step, key=lambda sentence: len(words_of(sentence.text) & match.shared))
    step = quoting.excerpt(nearest.text.removeprefix("- "), _STEP_QUOTE_CHARS)
    message = f'The step "{step}" may bring back an earlier fault: {cited(problem, _FAULT_QUOTE_CHARS)}'
    return Finding("problem", message, match.plan.source, nearest.line, problem.citation, problem)
