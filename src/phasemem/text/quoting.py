"""Quote stored text: on one line, cut at a sentence, and unable to pass for anything but a quotation."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from phasemem.kinds import ItemKind
from phasemem.model import Item
from phasemem.text import markup
from phasemem.text.clauses import nearest_clause
from phasemem.text.markup import inert

__all__ = ["USUAL_CHARS", "cut", "excerpt", "inert", "one_line", "quote", "quote_against", "subject_of", "trouble"]

USUAL_CHARS = 170
_LONGEST_CHARS = 6000
_CLAUSE_CHARS = 240
_CUT_MARK = " …"
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")

_STOP = re.compile(r"""[.!?]["'”’)\]*_~]*(?= [^a-z]| [a-z]+[A-Z_.(/]|$)|[。！？]|(?= • )""")
_CLAUSE = re.compile(r"[;；](?= )|(?= (?:—|–|--) )")
_PAUSE = re.compile(r"[;；]|(?= (?:—|–|--) )|[,，:](?= )")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|resp|no|ca|z\.\s?b|ex|[A-Z])|(?:^|• )\d+)\.$", re.I
)
#: How much of its length a cut quotation must have in letters and digits.
_SUBSTANCE = 0.8

_BOOKKEEPING_LINE = re.compile(r"\n[^\w\n]*+(?:Found during|Committed in|Commit|Files modified)\W*:.*")
_NAMES_A_FIX = re.compile(r"resolv|fix|sol|work|mitigat", re.I)
_GENERIC_HEADING = re.compile(r"decision|inherited|carr(?:ied|ying)", re.I)
#: A decision that is shorter means little without its heading.
_SELF_EXPLAINING_CHARS = 45
_HEADING_CHARS = 50


@lru_cache(maxsize=2048)
def one_line(text: str) -> str:
    """`text` without line breaks or emphasis. Its nested bullets follow one another after a `•`."""
    bulleted = re.sub(r"\n\s*- ", " • ", text[:_LONGEST_CHARS])
    line = markup.without_emphasis(" ".join(_UNSEEN.sub(" ", bulleted).split()))
    return line.replace(": • ", ": ").strip().removeprefix("One-liner: ")


@lru_cache(maxsize=2048)
def cut(line: str, length: int) -> str:
    """`line` whole if it is about `length` long; else up to the first sentence end after enough has been said."""
    if len(line) <= length * 1.1:
        return line
    end = _Ends(line, length).best()
    if end >= len(line) - 2:
        return line
    return line[:end].rstrip(" ,;:") + _CUT_MARK


class _Ends:
    """The places where a line could be cut: outside code and brackets, and not after an abbreviation."""

    def __init__(self, line: str, length: int) -> None:
        self._line = line
        self._length = length
        self._masked = markup.outside_code(line[: length * 3 + 1], str, in_code=lambda code: "X" * len(code))
        self._depths = list(accumulate(self._masked, _depth_after, initial=0))
        # Counted in letters and digits: markup and punctuation say nothing.
        said = list(accumulate(character.isalnum() for character in line[: len(self._masked)]))
        self._enough = min(bisect_left(said, length * _SUBSTANCE), int(length * 1.3))

    def best(self) -> int:
        length = self._length
        for pattern, latest in ((_STOP, length * 1.5), (_CLAUSE, length * 1.5), (_STOP, length * 2)):
            if end := self._first(pattern, self._enough, latest):
                return end
        if len(self._line) <= length * 2:
            return len(self._line)
        # One endless sentence: a pause is the least bad place, then an early sentence end, then a word.
        end = self._first(_PAUSE, self._enough, length * 2) or self._first(_STOP, length * 0.35, length * 3)
        last_space = max(self._masked.rfind(" ", length, length * 2), 0)
        return end or last_space or length * 2

    def _first(self, pattern: re.Pattern[str], earliest: float, latest: float) -> int:
        for match in pattern.finditer(self._masked):
            end = match.end()
            if not earliest <= end <= latest or self._depths[end]:
                continue
            if not _ABBREVIATION.search(self._masked[max(0, end - 9) : end]):
                return end
        return 0


def _depth_after(depth: int, character: str) -> int:
    return max(0, depth + (character in "(（") - (character in ")）"))


def trouble(detail: Mapping[str, Any], each: int) -> str:
    """The openings of a problem's title, issue and fix, for comparing it with other texts."""
    return " ".join(detail.get(name, "")[:each] for name in ("title", "issue", "fix"))


def excerpt(text: str, length: int) -> str:
    return inert(cut(one_line(text), length))


def quote(item: Item, length: int = USUAL_CHARS) -> str:
    """What a brief says of an item. A problem gets its issue and its fix, and none of its bookkeeping."""
    if item.detail.get("issue") or item.detail.get("fix"):
        return inert(_of_trouble(item.detail, length))
    text = item.text
    if item.detail.get("title") and "\n" in text:
        _, _, below_title = text.partition("\n")
        text = f"{one_line(item.detail['title'])}. {below_title}"
    line = cut(one_line(_BOOKKEEPING_LINE.sub("", text)), length)
    subject = "" if item.label and len(line) >= _SELF_EXPLAINING_CHARS else subject_of(item)
    return inert(f"({subject}) {line}" if subject else line)


def quote_against(item: Item, other: str, length: int) -> str:
    """As `quote`, with the clause that is nearest to `other` where the opening lacks it."""
    if item.detail.get("issue") or item.detail.get("fix"):
        return quote(item, length)
    line = one_line(item.text)
    opening = cut(line, length)
    clause = cut(nearest_clause(line, other), _CLAUSE_CHARS).removesuffix(_CUT_MARK)
    if clause not in opening:
        start = line.find(clause)
        overlaps = 0 <= start < len(opening.removesuffix(_CUT_MARK))
        opening = line[: start + len(clause)] if overlaps else f"{opening} {clause}"
        opening += "" if line.endswith(clause) else _CUT_MARK
    return inert(opening if len(opening) < len(line) else line)


def subject_of(item: Item) -> str:
    """A decision's heading, unless that says nothing of it."""
    if item.kind != ItemKind.DECISION:
        return ""
    subject = cut(one_line(re.sub(r" \(.*", "", item.heading)), _HEADING_CHARS)
    return "" if _GENERIC_HEADING.search(subject) else subject


def _of_trouble(detail: Mapping[str, Any], length: int) -> str:
    title, issue, fix = (cut(one_line(detail.get(name, "")), length // 2) for name in ("title", "issue", "fix"))
    if fix and not _NAMES_A_FIX.match(fix):
        fix = f"Fix: {fix}"
    return " ".join(_as_sentence(part) for part in (title, issue, fix) if part)


def _as_sentence(text: str) -> str:
    return text if text[-1] in ".!?…。;" else f"{text}."
