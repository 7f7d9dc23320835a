"""Whether a line is a part of a test or of a developer's own set-up, where a password of ordinary words is harmless."""

import re

from phasemem.guard.lines import Lines
from phasemem.patterns import regex

_IN_USE = regex(r"(?<![a-z])(?:prod|production|staging|live)(?![a-z])", re.I)
_WORD_OF_TRIAL = regex(
    r"(?<![a-z])(?:tests?|testing|spec|e2e|fixtures?|mock(?:ed|s)?|seed(?:ed|s)?|demo|dev|development|local(?:ly)?"
    r"|localhost|127\.0\.0\.1|example)(?![a-z])",
    re.I,
)
_CODE_OF_TRIAL = regex(
    r"\b(?:it|test|describe|context|expect|before[A-Z]\w+|setUp|\w*[Ff]actory\w*)(?:\.\w+)?[( ]['\"(:]?\w*['\"`(]"
    r"|\bexpect\(|\bassert|\bdef test|\bfunc Test|@Test|pytest|\bcy\.|\bpage\.|\.(?:test|spec)\.\w|_(?:test|spec)\.\w"
    r"|@example\.|@test\.|\.test\b|\bcompose\b|^\s*(?:services|image):",
    re.M,
)
#: How far above and below a line its words and its code are looked at.
_WORD_LINES_ABOVE = 2
_CODE_LINES_ABOVE = 15
_CODE_LINES_BELOW = 4
_MOST_LINE_CHARS = 1000


def is_trial(lines: Lines, index: int) -> bool:
    if _IN_USE.search(_around(lines, index, _WORD_LINES_ABOVE, 0)):
        return False
    if _WORD_OF_TRIAL.search(_around(lines, index, _WORD_LINES_ABOVE, 0)):
        return True
    return bool(_CODE_OF_TRIAL.search(_around(lines, index, _CODE_LINES_ABOVE, _CODE_LINES_BELOW)))


def _around(lines: Lines, index: int, above: int, below: int) -> str:
    return "\n".join(line[:_MOST_LINE_CHARS] for line in lines.all[max(index - above, 0) : index + below + 1])
