"""The clauses and phrases of a decision, and which of them another text is about."""

import re

from phasemem.patterns import regex
from phasemem.text.labels import LABEL
from phasemem.text.likeness import spelled
from phasemem.text.stems import stems_of
from phasemem.text.words import FUNCTION_WORDS

_CLAUSE_END = regex(r"(?<=[.!?;])\s+|(?<=[。！？；])| (?:•|—|–|--) ")
_PHRASE_END = regex(rf"{_CLAUSE_END.pattern}|[,:] |[()]| (?:and|with|but|while) ")
_WORD = regex(r"[\u3040-\u9fff\uac00-\ud7a3]|[^\W_]+")
_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_AS_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"single": "1"}


def clauses(line: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(line) if clause.strip()]


def phrases(line: str) -> list[str]:
    return _PHRASE_END.split(line)


def content_words(text: str) -> list[str]:
    """The stems of a text's words in their order, numbers among them: it is often a number that changes."""
    words = [_AS_DIGITS.get(word, word) for word in _WORD.findall(re.sub(LABEL, " ", text).lower())]
    words = [word for word in words if word not in FUNCTION_WORDS]
    stems = stems_of(words)
    return [stems[word] for word in words]


def nearest_clause(line: str, other: str) -> str:
    """The clause of `line` that shares most words with `other`. The first, where none shares any."""
    wanted = spelled(other).keys()
    return max(clauses(line), key=lambda clause: len(wanted & spelled(clause).keys()), default="")
