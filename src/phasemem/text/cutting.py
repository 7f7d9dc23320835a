"""Shorten a line where a reader would pause: at the end of a sentence, or failing that of a clause."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate

from phasemem.patterns import regex
from phasemem.text import markup

CUT_MARK = " …"
_STOP = regex(r"""[.!?]["'”’)\]*_~]*(?= [^a-z]| [a-z]+[A-Z_.(/]|$)|[。！？]|(?= • )""")
_CLAUSE = regex(r"[;；](?= )|(?= (?:—|–|--) )")
_PAUSE = regex(r"[;；]|(?= (?:—|–|--) )|[,，:](?= )")
_ASIDE_OR_PAUSE = regex(rf"{_PAUSE.pattern}|(?= \()")
_ABBREVIATION = regex(r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|resp|no|ca|z\.\s?b|ex|[A-Z])|(?:^|• )\d+)\.$", re.I)
#: How much of its length a cut quotation must have in letters and digits.
_SUBSTANCE = 0.8
#: Where room is short, a cut comes within this share of the length after enough has been said.
_TIGHT_SLACK = 0.2


@lru_cache(maxsize=4096)
def cut(line: str, length: int, is_tight: bool = False) -> str:
    """`line` whole if it is about `length` long; else up to the first sentence end after enough has been said.

    With `is_tight`, a pause or a word's end will do where the sentence goes on for long.
    """
    if len(line) <= length * 1.1:
        return line
    ends = _Ends(line, length)
    end = (ends.soonest() if is_tight else 0) or ends.best()
    if end >= len(line) - 2:
        return line
    return line[:end].rstrip(" ,;:") + CUT_MARK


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

    def soonest(self) -> int:
        """The first pause after enough has been said; or, where none comes soon, the end of a word."""
        latest = self._enough + self._length * _TIGHT_SLACK
        for pattern in (_STOP, _CLAUSE, _ASIDE_OR_PAUSE):
            if end := self._first(pattern, self._enough, latest):
                return end
        if len(self._line) <= latest:
            return len(self._line)
        return max(self._masked.find(" ", self._enough, self._length * 2), 0)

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
