"""The problems that earlier phases had in the files that a plan modifies."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from phasemem.kinds import ItemKind
from phasemem.memory.checks.plans import CODE_NAME, SIDE_FILE, Plan, cited
from phasemem.memory.history.earlier import Before
from phasemem.memory.ranking.worth import is_chore
from phasemem.model import Finding, Item
from phasemem.patterns import regex
from phasemem.text import quoting
from phasemem.text.likeness import Kin, spelled, terms
from phasemem.text.repeats import Said

#: Something was left out and then added: once it is there, it cannot catch a later plan out.
_OMISSION = regex(r"\b(?:did(?: not|n't)|does(?: not|n't)|not yet) exist|\b(?:was|were) missing|^\W*missing\b", re.I)
_MANIFEST = regex(r"\.(?:toml|gradle|kts|cfg|mod|xml)$|(?:^|/)(?:package|tsconfig)\.json$")
#: In a project with no more problems than this, any past bug in a source file is news; or any problem at all.
_FEW_BUGS = 15
_FEW_PROBLEMS = 4
#: Later, files have many, and one matters only when the plan has this share of its names and of its words.
_SAME_CODE_SHARE = 0.6
_MOST_FILES_OF_A_PROBLEM = 4
_MOST_FOR_A_FILE = 2
_TROUBLE_CHARS = 250


class _Match(NamedTuple):
    #: How much of the problem's words the plan has.
    cover: float
    problem: Item
    plan: Plan
    path: str


def troubled(before: Before, plans: list[Plan], said: Said) -> Iterator[Finding]:
    """`said` holds the problems that have been reported, and gains these."""
    problems = [row.item for row in before.rows if row.item.kind == ItemKind.PROBLEM and not row.item.valid_to]
    # A review's findings are many and mostly small. They would make every history a long one.
    problems = [problem for problem in problems if "finding" not in problem.detail]
    kin = Kin(list(map(_trouble, problems)))
    matches = [match for plan in plans for match in _matches(plan, problems, kin)]
    reported = Counter[str]()
    for _, problem, plan, path in sorted(matches, key=lambda match: (-round(match.cover, 4), match.problem.id)):
        if reported[path] < _MOST_FOR_A_FILE and said.is_new(problem):
            reported[path] += 1
            file = quoting.excerpt(path, length=200)
            message = f"The plan modifies {file}, which had a problem before: {cited(problem, length=260)}"
            yield Finding("problem", message, plan.source, plan.line_of(path), problem.citation, problem)


def _matches(plan: Plan, problems: list[Item], kin: Kin) -> Iterator[_Match]:
    by_name = {path.rpartition("/")[2]: path for path in plan.files if not SIDE_FILE.search(path)}
    names = set(CODE_NAME.findall(plan.text))
    words = spelled(plan.text).keys()
    for problem in problems:
        path = _shared_file(problem, by_name)
        if not path or not problem.detail.get("issue") or is_chore(problem):
            continue
        text = _trouble(problem)
        its_names = {name for name in CODE_NAME.findall(text) if name not in path}
        cover = kin.weight(terms(text) & words) / (kin.weight(terms(text)) or 1)
        rule = problem.detail.get("rule")
        is_omission = rule == "2" or _OMISSION.search(problem.detail["issue"])
        has_its_names = len(its_names & names) >= max(2, _SAME_CODE_SHARE * len(its_names))
        is_same_code = has_its_names and cover >= _SAME_CODE_SHARE and not is_omission
        is_bug = rule in (None, "1") and not is_omission
        is_news = len(problems) <= (_FEW_BUGS if is_bug else _FEW_PROBLEMS) and not _MANIFEST.search(path)
        if is_news or is_same_code:
            yield _Match(cover, problem, plan, path)


def _shared_file(problem: Item, by_name: dict[str, str]) -> str | None:
    files = problem.detail.get("files", ())
    for file in files if len(files) <= _MOST_FILES_OF_A_PROBLEM else ():
        path = by_name.get(file.rpartition("/")[2])
        if path and (path == file or path.endswith(f"/{file}") or file.endswith(f"/{path}")):
            return path
    return None


def _trouble(problem: Item) -> str:
    return quoting.trouble(problem.detail, _TROUBLE_CHARS)
