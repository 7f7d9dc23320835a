"""Quote stored text: on one line, cut at a sentence, and unable to pass for anything but a quotation."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from phasemem.kinds import ItemKind
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text import markup
from phasemem.text.clauses import clauses, nearest_clause
from phasemem.text.cutting import CUT_MARK, cut
from phasemem.text.markup import inert

__all__ = [
    "USUAL_CHARS",
    "Angle",
    "cut",
    "doubt_of",
    "excerpt",
    "for_mending",
    "inert",
    "one_line",
    "quote",
    "quote_against",
    "subject_of",
    "trouble",
]

USUAL_CHARS = 170
_LONGEST_CHARS = 6000
_CLAUSE_CHARS = 240
#: Of trouble that is told in running text, where the fix comes last.
_MENDING_CHARS = 240
_UNSEEN = regex("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")

_BOOKKEEPING_LINE = regex(r"\n[^\w\n]*+(?:Found during|Committed in|Commit|Files modified)\W*:.*")
_NAMES_A_FIX = regex(r"resolv|fix|sol|work|mitigat", re.I)
_TO_REVISIT = regex(r"\W*(?:⚠|revisit\b)", re.I)
_GENERIC_HEADING = regex(r"decision|inherited|carr(?:ied|ying)", re.I)
#: A decision that is shorter means little without its heading.
_SELF_EXPLAINING_CHARS = 45
_HEADING_CHARS = 50
_FORESEEN = "(Foreseen)"
_REJECTION_LINES = 4
#: Where room is short, a later clause must bear this many times as much as the opening.
_TIGHT_MARGIN = 3


@dataclass(frozen=True, slots=True)
class Angle:
    """What a quotation is for."""

    #: How much some words bear on the matter in hand. 0 when they do not.
    bearing: Callable[[str], float] | None = None
    #: Room is short.
    is_tight: bool = False


_PLAIN = Angle()


@lru_cache(maxsize=2048)
def one_line(text: str) -> str:
    """`text` without line breaks or emphasis. Its nested bullets follow one another after a `•`."""
    bulleted = re.sub(r"\n\s*- ", " • ", text[:_LONGEST_CHARS])
    line = markup.without_emphasis(" ".join(_UNSEEN.sub(" ", bulleted).split()))
    return line.replace(": • ", ": ").strip().removeprefix("One-liner: ")


def trouble(detail: Mapping[str, Any], each: int) -> str:
    """The openings of a problem's title, issue and fix, for comparing it with other texts."""
    return " ".join(detail.get(name, "")[:each] for name in ("title", "issue", "fix"))


def excerpt(text: str, length: int) -> str:
    return inert(cut(one_line(text), length))


def quote(item: Item, length: int = USUAL_CHARS, angle: Angle = _PLAIN) -> str:
    """What a brief says of an item. A problem gets its issue and its fix, and none of its bookkeeping."""
    detail = item.detail
    if item.kind == ItemKind.REJECTED:
        return inert(_of_rejection(item, length, angle))
    if item.kind == ItemKind.PITFALL and (detail.get("issue") or detail.get("avoid")):
        return inert(_of_pitfall(item, length, angle))
    if detail.get("issue") or detail.get("fix"):
        return inert(_of_trouble(detail, length, angle))
    text = item.text
    if detail.get("title") and "\n" in text:
        first_line, _, below_title = text.partition("\n")
        title = detail["title"] if item.kind in (ItemKind.PROBLEM, ItemKind.SURPRISE) else first_line
        text = f"{_as_sentence(one_line(title))} {below_title}"
    line = _shortened(_BOOKKEEPING_LINE.sub("", text), length, angle)
    if item.kind == ItemKind.PITFALL:
        return inert(f"{_FORESEEN} {line}")
    if doubt := doubt_of(item):
        line = f"{_as_sentence(line)} Outcome: {cut(one_line(doubt), length // 2)}"
    subject = "" if item.label and len(line) >= _SELF_EXPLAINING_CHARS else subject_of(item)
    return inert(f"({subject}) {line}" if subject else line)


def doubt_of(item: Item) -> str:
    """The outcome that PROJECT.md gives a decision, if that is to revisit it."""
    outcome: str = item.detail.get("outcome", "") if item.kind == ItemKind.DECISION else ""
    return outcome if _TO_REVISIT.match(outcome) else ""


def for_mending(trouble: Item) -> str:
    """Trouble for someone who may meet it: enough to know it by, its cause, and the fix."""
    detail = trouble.detail
    if not detail.get("issue"):
        return quote(trouble, _MENDING_CHARS, Angle(is_tight=True))
    title = cut(one_line(detail.get("title", "")), USUAL_CHARS // 2, is_tight=True)
    issue = cut(one_line(detail.get("cause") or detail["issue"]), USUAL_CHARS, is_tight=True)
    fix = cut(one_line(detail.get("fix", "")), USUAL_CHARS // 2, is_tight=True)
    return inert(_as_sentences(title, issue, _as_fix(fix)))


def quote_against(item: Item, other: str, length: int) -> str:
    """As `quote`, with the clause that is nearest to `other` where the opening lacks it."""
    if item.detail.get("issue") or item.detail.get("fix") or item.kind == ItemKind.REJECTED:
        return quote(item, length)
    line = one_line(item.text)
    return inert(_with_clause(line, cut(line, length), nearest_clause(line, other)))


def _shortened(text: str, length: int, angle: Angle) -> str:
    """Its opening; and the clause that bears most on the matter in hand, where the opening bears less."""
    line = one_line(text)
    opening = cut(line, length, angle.is_tight)
    if opening == line or angle.bearing is None:
        return opening
    clause = max(clauses(line), key=angle.bearing)
    margin = _TIGHT_MARGIN if angle.is_tight else 1
    if angle.bearing(clause) <= margin * angle.bearing(opening):
        return opening
    return _with_clause(line, opening, clause)


def _with_clause(line: str, opening: str, clause: str) -> str:
    clause = cut(clause, _CLAUSE_CHARS).removesuffix(CUT_MARK)
    if clause in opening:
        return opening
    start = line.find(clause)
    overlaps = 0 <= start <= len(opening.removesuffix(CUT_MARK)) + 1
    longer = line[: start + len(clause)] if overlaps else f"{opening} {clause}"
    longer += "" if line.endswith(clause) else CUT_MARK
    return longer if len(longer) < len(line) else line


def subject_of(item: Item) -> str:
    """A decision's heading, unless that says nothing of it."""
    if item.kind != ItemKind.DECISION:
        return ""
    subject = cut(one_line(re.sub(r" \(.*", "", item.heading)), _HEADING_CHARS)
    return "" if _GENERIC_HEADING.search(subject) else subject


def _of_trouble(detail: Mapping[str, Any], length: int, angle: Angle) -> str:
    title, fix = (cut(one_line(detail.get(name, "")), length // 2, angle.is_tight) for name in ("title", "fix"))
    return _as_sentences(title, _shortened(detail.get("issue", ""), length // 2, angle), _as_fix(fix))


def _as_fix(fix: str) -> str:
    return f"Fix: {fix}" if fix and not _NAMES_A_FIX.match(fix) else fix


def _of_pitfall(item: Item, length: int, angle: Angle) -> str:
    first_line, _, _ = item.text.partition("\n")
    issue = _shortened(item.detail.get("issue", ""), length // 2, angle)
    avoid = cut(one_line(item.detail.get("avoid", "")), length // 2, angle.is_tight)
    return _as_sentences(f"{_FORESEEN} {cut(one_line(first_line), length)}", issue, avoid and f"To avoid it: {avoid}")


def _of_rejection(item: Item, length: int, angle: Angle) -> str:
    """Its text has a line each for the subject, the options, what was chosen, and why."""
    lines = item.text.split("\n")
    if item.detail.get("subject") and item.detail.get("chosen") and item.detail.get("why"):
        # Beside a subject and a choice, the reasons only describe the options.
        lines = [line for line in lines if not line.startswith("Trade-off")]
    return _as_sentences(*(cut(one_line(line), length // 2, angle.is_tight) for line in lines[:_REJECTION_LINES]))


def _as_sentences(*parts: str) -> str:
    return " ".join(_as_sentence(part) for part in parts if part)


def _as_sentence(text: str) -> str:
    return text if text[-1:] in ".!?…。;" else f"{text}."
