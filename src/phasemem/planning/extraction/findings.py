"""A code review's findings, and what became of each. The readers of REVIEW and REVIEW-FIX share this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import fault_words, gathered, problems
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block
from phasemem.planning.syntax.stretches import Labels, Lines, Stretch, stretches


class Fate(Enum):
    OPEN = auto()
    FIXED = auto()
    SKIPPED = auto()


_LABELS = Labels(
    {
        "verdict": r"(?:fix[_ ])?status|outcome|resolution|disposition|resolved|fixed",
        "applied": r"applied fix|fix applied|what changed",
        "fix": fault_words.FIX,
        "issue": r"(?:original )?(?:issue|finding)|problema?",
        "reason": r"(?:skip )?reason|why (?:deferred|skipped|not fixed)|rationale",
        "files": fault_words.FILES,
        "severity": r"severity|classification",
        "other": r"commits?|verification|proof",
    }
)
_ID = r"(?:[A-Z]{1,8}-\d{1,3}[a-z]?|[A-Z]\d{1,2})\b"
#: One id or several, and perhaps a remark in brackets.
_OPENING = regex(rf"\W{{0,6}}(?P<id>{_ID})(?: ?[+/,&] ?{_ID}){{0,9}}\**(?: ?\((?P<remark>[^()]{{0,80}})\))?")
_SEPARATORS = " :.|—–-*"
_FIXED = r"fixed|resolved|closed|addressed|applied|corrigido|behoben"
_SKIPPED = r"deferred|skipped|postponed|not fixed|not addressed|won'?t.?fix|left as.is|out.of.scope"
_VERDICT = regex(rf"\W{{0,8}}(?:(?P<fixed>{_FIXED})|{_SKIPPED})\b(?![-_]\w)", re.I)
#: In a title, a verdict is set off from the rest, and is in capitals or ends it.
_MARK = regex(
    rf"(?:^|[(\[✅]| (?:—|–|--?) )[* ]{{0,3}}(?P<verdict>(?-i:(?=[A-Z]{{3}}))(?:{_FIXED}|{_SKIPPED})\b"
    rf"|(?:{_FIXED}|{_SKIPPED})(?=\W{{0,4}}$| in | ?[,(:]))",
    re.I,
)
_FIXED_GROUP = regex(r"\W*(?:(?:fixed|resolved)\b|fixes applied|applied fixes)|.*\(all (?:fixed|resolved)", re.I)
_SKIPPED_GROUP = regex(rf"\W*(?:\S+ )?(?:{_SKIPPED})\b|.*\((?:{_SKIPPED}|not attempted)", re.I)
_NO_FAULT = regex(r"(?:—|–|--|\() ?(?:not reproducible|false.positive)\W*$", re.I)
#: Nothing is left to do about such a finding.
_NO_DEBT = regex(
    r"false.positive|already (?:been |was )?(?:fixed|resolved|addressed|applied|handled|closed|correct|covered)"
    r"|not an? (?:real |actual )?(?:bug|defect|issue|problem)|no (?:code )?(?:fix|change|action) (?:is |was )?"
    r"(?:needed|required|requested)(?! now)|no longer (?:applies|exists)|(?:not|cannot be) reproduc|duplicate of"
    r"|(?:fixed|resolved|subsumed|covered) (?:by|as part of|with) (?-i:[A-Z]+-\d)"
    r"|finding is (?:wrong|invalid|incorrect)|incidentally",
    re.I,
)
_SEVERITY = regex(r"\b(?:critical|blocker|warning|info|high|medium|low)\b", re.I)
_SEVERITY_OF_PREFIX = {
    "CR": "critical",
    "BL": "blocker",
    "WR": "warning",
    "IN": "info",
    "HI": "high",
    "ME": "medium",
    "MD": "medium",
    "LO": "low",
}
#: A table's cell that holds a severity, a commit or a file, and no statement.
_BOOKKEEPING_CELL = regex(r"\W*\S*\W*|(?:`[\da-f]{7,40}`\W*)+")
_PART_CHARS = 700


@dataclass(frozen=True, slots=True)
class ReviewFinding:
    id: str
    line: int
    end_line: int
    headings: tuple[str, ...]
    #: It has a heading of its own, and is not just a list's item or a table's row.
    is_section: bool
    fate: Fate
    title: str
    severity: str
    files: list[str]
    issue: str = ""
    #: What was done about it, or why nothing was.
    outcome: str = ""
    #: Its `Fix:` field, which in a review is only a suggestion.
    fix: str = ""


def findings_in(body: str) -> Iterator[ReviewFinding]:
    for stretch in stretches(body):
        if opening := _OPENING.match(stretch.heading):
            yield _of_section(stretch, opening)
            continue
        for entry in stretch.prose.entries():
            if _OPENING.match(entry.text):
                yield from _of_entry(entry, stretch)


def excerpts_of(finding: ReviewFinding) -> Iterator[Excerpt]:
    """A `problem` if it was fixed, a `deferred` if it is still owed, and otherwise nothing."""
    if not finding.title and not finding.issue:
        return
    issue = gathered.shortened(finding.issue, _PART_CHARS)
    detail: dict[str, Any] = {
        "title": finding.title,
        "files": finding.files,
        "finding": finding.id,
        "severity": finding.severity,
    }

    def block(last_line: str) -> Block:
        text = "\n".join(filter(None, (f"{finding.id}: {finding.title}".strip(), issue, last_line)))
        return Block("item", text, finding.line, finding.end_line)

    if finding.fate == Fate.FIXED and not _NO_FAULT.search(finding.title):
        fix = gathered.shortened(finding.outcome or finding.fix or "Fixed", _PART_CHARS)
        yield problems.excerpt(block(f"Fix: {fix}"), issue=issue, fix=fix, **detail)
    elif finding.fate == Fate.SKIPPED and not _NO_DEBT.search(finding.outcome):
        why = gathered.shortened(finding.outcome, _PART_CHARS)
        yield prose.excerpt(ItemKind.DEFERRED, block(why and f"Skipped: {why}"), **detail)


def _of_section(stretch: Stretch, opening: re.Match[str]) -> ReviewFinding:
    fields = {role: part.text for role, part in _LABELS.first_of_each(stretch.prose).items()}
    title, fate = _without_mark(stretch.heading[opening.end() :])
    verdict = fields.get("verdict", "")
    for stated in (opening["remark"] or "", verdict):
        if fate == Fate.OPEN:
            fate = _fate_in(stated)
    if fate == Fate.OPEN:
        fate = _fate_of_group(stretch.headings[:-1])
    if fate == Fate.OPEN and "applied" in fields:
        fate = Fate.FIXED

    outcome = fields.get("reason" if fate == Fate.SKIPPED else "applied") or _beyond_verdict(verdict)
    if not outcome and not (fate == Fate.FIXED and "fix" in fields):
        outcome = fields.get("lead") or fields.get("unlabelled", "")
    return ReviewFinding(
        id=opening["id"],
        line=stretch.line,
        end_line=max(stretch.line, stretch.prose.line_at(len(stretch.prose.text.rstrip()))),
        headings=stretch.headings,
        is_section=True,
        fate=fate,
        title=title,
        severity=_severity(opening, fields.get("severity", "")),
        files=fault_words.files_listed(fields.get("files", "")) or fault_words.files_in(f"{title} {outcome}"),
        issue=fields.get("issue", ""),
        outcome=outcome,
        fix=fields.get("fix", ""),
    )


def _of_entry(entry: Lines, stretch: Stretch) -> Iterator[ReviewFinding]:
    part = entry.part()
    opening = _OPENING.match(part.text)
    if not opening:
        return
    rest = part.text[opening.end() :]
    fate = _fate_in(opening["remark"] or "")
    before: list[str] = []
    after: list[str] = []
    for cell in re.split(r"(?<!\\)\|| (?:—|–|--) ", rest):
        if fate == Fate.OPEN and _is_verdict(cell):
            fate = _fate_in(cell)
            after.append(_beyond_verdict(cell.strip()))
        elif not _BOOKKEEPING_CELL.fullmatch(cell[:_PART_CHARS].strip()):
            (before if fate == Fate.OPEN else after).append(prose.plain(cell).strip(_SEPARATORS))
    finding = ReviewFinding(
        id=opening["id"],
        line=part.line,
        end_line=part.end_line,
        headings=stretch.headings,
        is_section=False,
        fate=fate,
        title=gathered.shortened(" — ".join(before), _PART_CHARS),
        severity=_severity(opening, ""),
        files=fault_words.files_in(rest),
        outcome=" — ".join(filter(None, after)),
    )
    if fate == Fate.OPEN:
        # With no verdict between them, the finding and what became of it cannot be told apart.
        fate = Fate.OPEN if _NO_DEBT.search(rest) else _fate_of_group(stretch.headings)
        finding = replace(finding, fate=fate)
    yield finding


def _is_verdict(cell: str) -> bool:
    """As opposed to a title that happens to open with such a word: "Skipped rows are counted twice"."""
    verdict = _VERDICT.match(cell)
    if not verdict:
        return False
    goes_on = re.match(r" (?!in |by |to |with |via )[a-z]", cell[verdict.end() :])
    return verdict[0].isupper() or not goes_on


def _without_mark(title: str) -> tuple[str, Fate]:
    title = title.strip(_SEPARATORS)
    mark = _MARK.search(title)
    if not mark:
        return title, Fate.OPEN
    rest = title[: mark.start()] or title[mark.end() :].lstrip("])")
    return rest.strip(_SEPARATORS), _fate_in(mark["verdict"])


def _fate_in(text: str) -> Fate:
    verdict = _VERDICT.match(text)
    if not verdict:
        return Fate.OPEN
    return Fate.FIXED if verdict["fixed"] else Fate.SKIPPED


def _fate_of_group(headings: tuple[str, ...]) -> Fate:
    for heading in reversed(headings):
        if _SKIPPED_GROUP.match(heading):
            return Fate.SKIPPED
        if _FIXED_GROUP.match(heading):
            return Fate.FIXED
    return Fate.OPEN


def _beyond_verdict(text: str) -> str:
    """What follows "FIXED (commit abc)"."""
    verdict = _VERDICT.match(text)
    rest = text[verdict.end() :] if verdict else text
    if re.match(r"\** (?:as|by|to|with|via|per|until|for) ", rest):
        # The verdict opens a sentence.
        rest = text
    rest = re.sub(r"^[*. ]*(?:\([^()]{0,120}\)|in (?:commit )?`?[\da-f]{7,40}`?)", "", rest)
    return rest.replace("**", "").lstrip(_SEPARATORS)


def _severity(opening: re.Match[str], stated: str) -> str:
    if word := _SEVERITY.search(f"{stated} {opening['remark'] or ''}"):
        return word[0].lower()
    return _SEVERITY_OF_PREFIX.get(opening["id"].partition("-")[0], "")
