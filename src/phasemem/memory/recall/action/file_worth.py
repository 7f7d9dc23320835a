"""What a fault or a decision is worth to someone who is about to change a file that it names."""

import math
import posixpath
import re
from collections.abc import Collection

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.files import has_spaced_path
from phasemem.memory.history.recurrence import what_went_wrong
from phasemem.memory.ranking import worth
from phasemem.memory.recall.action.record import is_of_surroundings
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.planning.syntax import prose

#: Something was left out and then added, which cannot happen to it again.
_OMISSION = regex(
    r"\b(?:did(?: not|n't)|does(?: not|n't)|not yet|already) exist|\b(?:was|were) missing"
    r"|^\W*(?:missing|add(?:ed)?|updated?|used|removed?)\b",
    re.I,
)
#: The plan was at fault, and not the file.
_OF_THE_PLAN = regex(
    r"\bplan(?:'s)? (?:\S+ ){0,3}(?:said|listed|specified|directs|treated|assumed|asked|references|grep)"
    r"|\bacceptance (?:criteri|grep)",
    re.I,
)
_CAUSE = regex(r"\bcause\b", re.I)
_LINTER = regex(r"\b(?:\w*lint\w*|gosec|staticcheck|clippy|ruff|mypy|pyright|grep)\b", re.I)
#: A decision that says what to keep to, as against one that is done with once it is carried out.
_RULE = regex(
    r"\b(?:never|must|always|only|no|not|stays?|remains?|single|sole|permanent|lockstep|in sync|avoids?|prevents?"
    r"|because|so that|instead of|rather than|nunca|sempre|não|porque)\b|必须|不得|不能|只|统一|保持",
    re.I,
)
_DONE_ONCE = regex(
    r"^(?:\S*\d\S*: |\([^)]{1,60}\) )?\W*(?:add(?:ed)?|append|split|removed?|delete|run|ran|followed|used|built"
    r"|moved?|renamed?|created?|extend|updated?|fix)\b|`: (?:add|remove|update)\b"
    r"|\b(?:unchanged|not modified|updated for|extended|overwritten|verified|was added|added to|deferred to)\b"
    r"|\b(?:this plan|plan \d+|declared in)\b",
    re.I,
)
#: The file is named as a model for other code.
_AS_A_MODEL = regex(r"\b(?:consistent with|analog\w*|precedent|same as|reused from|copied from|like)\b", re.I)
_TEST_FILE = regex(r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|/)test_[^/]*$|[._-](?:test|spec)s?\.\w+$")
_PROSE_FILES = (".md", ".rst", ".txt")
#: What GSD's executor calls a bug, and a lack that it had to fill.
_BUG_RULE = "1"
_LACK_RULE = "2"
#: A text that names a file later than this only mentions it in passing.
_OPENING_CHARS = 200
#: The worth of a bug whose fix changed just this file.
A_REAL_BUG = 1.8
#: The worth of what a person decided on this file: as a rule to keep to, and in any other words.
A_RULE = 2.0
A_DECISION = 1.0


def of_fault(fault: Item, path: str, names: Collection[str]) -> float:
    """`names` are the file's present and former ones, without their folders."""
    detail = fault.detail
    told = what_went_wrong(fault)
    is_named = any(name in told for name in names)
    is_listed = any(posixpath.basename(each) in names for each in detail.get("files", ()))
    is_listed |= bool(detail.get("files")) and has_spaced_path(fault.text, path)
    code_files = [each for each in detail.get("files", ()) if not _TEST_FILE.search(each)]
    is_reported = fault.artifact != DrawerKind.SUMMARY or detail.get("is_task")

    value = 1.0 * is_listed + 0.6 * is_named + 0.3 * (fault.kind == ItemKind.PROBLEM)
    value += 1.0 if is_reported else 0.6 * (detail.get("rule") == _BUG_RULE)
    # A fix of many files says little of each, and a test is seldom where a fault lay.
    value -= 0.5 * math.log(max(len(code_files), 1))
    value -= 1.0 * bool(code_files and _TEST_FILE.search(path))
    value -= 0.8 * _is_not_the_product(path)
    # A symptom alone gives nothing to keep to.
    value -= 0.8 * (fault.artifact == DrawerKind.UAT and not (detail.get("fix") or _CAUSE.search(fault.text)))
    value -= 1.2 * (worth.is_about_tooling(fault) or worth.ended_with_its_phase(fault) or bool(_LINTER.search(told)))
    value -= 0.3 * is_of_surroundings(fault)
    is_past = detail.get("rule") == _LACK_RULE or _OMISSION.search(told) or is_of_its_plan(fault)
    value -= 0.8 * bool(is_past and not is_reported)
    return value - 0.5 * (detail.get("severity") == "info")


def of_decision(decision: Item, path: str, names: Collection[str]) -> float:
    opening = decision.text[:_OPENING_CHARS]
    is_its_subject = any(name in opening for name in names) and not _AS_A_MODEL.search(opening)
    is_deliberate = worth.is_settled_by_a_person(decision) or decision.kind == ItemKind.NOTE
    others = len(prose.file_paths(decision.text)) - 1

    value = 1.0 * is_its_subject + 0.5 * is_deliberate + 0.6 * bool(_RULE.search(opening))
    value -= 0.6 * (bool(_DONE_ONCE.search(opening)) + worth.is_about_tooling(decision))
    return value - 0.6 * _is_not_the_product(path) - 0.4 * math.log1p(max(others, 0))


def is_of_its_plan(fault: Item) -> bool:
    return bool(_OF_THE_PLAN.search(what_went_wrong(fault)))


def _is_not_the_product(path: str) -> bool:
    return bool(_TEST_FILE.search(path)) or path.endswith(_PROSE_FILES)
