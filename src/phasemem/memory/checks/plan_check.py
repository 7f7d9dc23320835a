"""The plan check: what memory has to say against a phase's PLANs. Advice only, and silent when unsure."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.memory.capture.numbers.renumbering import Renumbering
from phasemem.memory.history import relations
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking.worth import is_chore
from phasemem.model import Finding, Item, Phase
from phasemem.planning.extraction import outlines
from phasemem.planning.syntax import references
from phasemem.text import quoting, typography
from phasemem.text.likeness import Kin, spelled, terms
from phasemem.text.repeats import Said

MOST_FINDINGS = 10
_MOST_OF_A_KIND = 4
_FEW_BUGS, _FEW_PROBLEMS = 15, 4
#: A plan that speaks of a dead decision in these words knows that it is dead.
_KNOWS = re.compile(
    r"superse|revers|revert|replac|retir|remov|delet|\bdrop|obsole|no longer|instead of|migrat|\b(?:old|former|legacy"
    r"|not|never|was)\b|overrid|previous|amend",
    re.I,
)
#: Files whose troubles are about the tests or the build of the day.
_SIDE_FILE = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|fixtures?|testdata|docs?|\.planning)/|(?:^|/)(?:con)?test_?[^/]*$"
    r"|[._-](?:test|spec)s?\.\w+$|\.(?:md|lock|sum|snap)$|-lock\.\w+$",
    re.I,
)
#: An idea that a phase only might take up was not promised to it.
_HEDGED = re.compile(
    r"\b(?:may|might|could|possibly|perhaps|if|candidate|or later|or a? ?(?:future|backlog))\b|\d\+", re.I
)
#: Something was left out and then added: once it is there, it cannot catch a later plan out.
_OMISSION = re.compile(
    r"\b(?:did(?: not|n't)|does(?: not|n't)|not yet) exist|\b(?:was|were) missing|^\W*missing\b", re.I
)
_MANIFEST = re.compile(r"\.(?:toml|gradle|kts|cfg|mod|xml)$|(?:^|/)(?:package|tsconfig)\.json$")
_CODE_NAME = re.compile(r"\b(?:[a-z]+(?:_[a-z\d]+)+|[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+|[A-Z]+(?:_[A-Z\d]+)+)\b")


@dataclass(frozen=True, slots=True)
class _Plan:
    source: str
    text: str
    files: tuple[str, ...]
    numbers: Renumbering

    def line_of(self, words: str) -> int:
        return self.text.count("\n", 0, max(self.text.find(words), 0)) + 1


def check(project: Project, view: Knowledge, phase: Phase) -> list[Finding]:
    plans = list(_plans(project, view, phase))
    if not plans:
        return []
    before = Before(view, phase)
    dead = list(_superseded(view, before, phase, plans))
    others = [list(_dropped(view, before, phase, plans)), list(_troubled(view, before, plans))]
    found = [*dead[: MOST_FINDINGS - 4], *(each for kind in others for each in kind[:_MOST_OF_A_KIND])]
    return [each for each in (*found, *dead[MOST_FINDINGS - 4 :]) if not guard.credential(each.message)][:MOST_FINDINGS]


def _plans(project: Project, view: Knowledge, phase: Phase) -> Iterator[_Plan]:
    """Read from disk: a plan is checked whether or not it may be filed."""
    for entry in view.survey.entries:
        if entry.phase.key == phase.key and entry.artifact.kind == "plan":
            text = typography.plain(project.text(project.absolute(entry.artifact.source)))
            yield _Plan(entry.artifact.source, text, outlines.files_of(text), view.numbers_in(entry.drawer))


def _cited(item: Item, length: int = 160) -> str:
    return f"{quoting.quote(item, length)} [{quoting.inert(item.citation)}]"


def _superseded(view: Knowledge, before: Before, phase: Phase, plans: list[_Plan]) -> Iterator[Finding]:
    closed = {
        name: view.items[name]
        for name, ending in view.endings.items()
        if ending.link.old.id == name and ending.link.old.kind != "deferred" and before.has_ended(view.items[name])
    }
    citations = view.derived(Citations)
    for plan in plans if closed else ():
        for line, passage in references.passages(plan.text):
            if _KNOWS.search(passage):
                continue
            named = (plan.numbers.reference(each) for _, _, each in references.references_in(passage, line))
            resolved = (citations.resolve(each, phase) for each in named)
            cited = {found[0].id for found in resolved if found and found[1] >= LIKELY}
            for old in list(closed.values()):
                new = view.latest(old)
                if not (new and new.id in cited) and (old.id in cited or _restates(passage, old, new)):
                    del closed[old.id]
                    now = f"Replaced by: {_cited(new)}" if new else "It was withdrawn."
                    message = f"The plan leans on a decision that no longer stands: {_cited(old)} {now}"
                    yield Finding("superseded", message, plan.source, line, old.citation, old, new and view.now(new))


def _restates(passage: str, old: Item, new: Item | None) -> bool:
    """Whether a passage says all that a dead decision said, and nothing that only its replacement says."""
    wanted, held, replacing = terms(old.text), terms(passage), terms(new.text if new else "")
    return len(wanted) >= 3 and wanted <= held and bool(wanted - replacing) and not held & (replacing - wanted)


def _dropped(view: Knowledge, before: Before, phase: Phase, plans: list[_Plan]) -> Iterator[Finding]:
    ideas = list(filter(before.holds, view.derived(relations.Deferrals).to(phase)))
    ideas = [item for item in ideas if len(relations.deferred_to(view, item)) == 1 and not _HEDGED.search(item.text)]
    if not ideas:
        return
    places = [frozenset(spelled(passage)) for plan in plans for _, passage in references.passages(plan.text)]
    # The phase's CONTEXT may have put it off again, or decided against it.
    places += [terms(item.text) for item in view.items_of(phase) if item.kind == "deferred"]
    everywhere = set().union(*places)
    told: list[frozenset[str]] = []
    for idea in ideas:
        name = re.split(r"\*\*\W|[:(]| [—–→-]+ |\. ", idea.text.lstrip("* "), maxsplit=1)[0]
        wanted = terms(name) if len(terms(name)) >= 2 else terms(idea.text)
        together = max(len(wanted & place) for place in places or [frozenset()])
        is_absent = together < min(0.5 * len(wanted), 3) and len(wanted & everywhere) < 0.7 * len(wanted)
        if is_absent and not any(len(wanted & other) >= 0.75 * min(len(wanted), len(other)) for other in told):
            told.append(wanted)
            message = f"An idea deferred to this phase is in none of its plans: {_cited(idea)}"
            yield Finding("deferred", message, plans[0].source, 1, idea.citation, idea)


def _troubled(view: Knowledge, before: Before, plans: list[_Plan]) -> Iterator[Finding]:
    problems = [row.item for row in before.rows if row.item.kind == "problem" and not row.item.valid_to]
    kin = Kin([_trouble(item) for item in problems])
    scored = []
    for plan in plans:
        wanted = {path.rpartition("/")[2]: path for path in plan.files if not _SIDE_FILE.search(path)}
        names, words = set(_CODE_NAME.findall(plan.text)), spelled(plan.text).keys()
        for item in problems:
            files = item.detail.get("files", ())
            shared = (p for other in files if (p := wanted.get(other.rpartition("/")[2])) and _same_file(p, other))
            if not (path := next(shared, None)) or not item.detail.get("issue") or is_chore(item) or len(files) > 4:
                continue
            text = _trouble(item)
            own = {name for name in _CODE_NAME.findall(text) if name not in path}
            cover = kin.weight(terms(text) & words) / (kin.weight(terms(text)) or 1)
            is_omission = item.detail.get("rule") == "2" or _OMISSION.search(item.detail["issue"])
            is_same_code = len(own & names) >= max(2, 0.6 * len(own)) and cover >= 0.6 and not is_omission
            # In a young project any past bug in a source file is news. Later, files have many, and one
            # matters only when the plan is at the same code.
            is_bug = item.detail.get("rule") in (None, "1") and not is_omission
            is_news = len(problems) <= (_FEW_BUGS if is_bug else _FEW_PROBLEMS) and not _MANIFEST.search(path)
            if is_news or is_same_code:
                scored.append((-round(cover, 4), item.id, plan, path, item))
    said, reported = Said(), Counter[str]()
    for _, _, plan, path, item in sorted(scored, key=lambda each: each[:2]):
        if reported[path] < 2 and said.is_new(item):
            reported[path] += 1
            message = f"The plan modifies {quoting.excerpt(path, 200)}, which had a problem before: {_cited(item, 260)}"
            yield Finding("problem", message, plan.source, plan.line_of(path), item.citation, item)


def _trouble(item: Item) -> str:
    return quoting.trouble(item.detail, 250)


def _same_file(one: str, other: str) -> bool:
    return one == other or one.endswith(f"/{other}") or other.endswith(f"/{one}")
