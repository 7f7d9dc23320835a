"""The phases that research addresses a pitfall to."""

import re
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import entries, prose, references
from phasemem.planning.syntax.blocks import Section
from phasemem.planning.syntax.names import NUMBER

MAPPING = regex(r"pitfalls?.to.phase", re.I)
#: What follows these explains the choice, and may name other phases.
_EXPLANATION = regex(r" (?:[—–]|--?) |\.(?: |$)")
_BARE = regex(rf"(?:^|[,+/&→] ?|\band )P?({NUMBER})(?=$|[,+/:]| [(+/&→]| and )|\bP({NUMBER})\b")
_ASIDE = regex(r"\((?!phases? \d)[^()]*\)", re.I)
_ROW_NUMBER = regex(r"(?:^|\(|pitfall )#?([A-Z]{0,5}-?\d[\d.]{0,5})(?=[ ):]|$)", re.I)
_WORD = regex(r"\w{3,}")
#: Each pitfall is compared with each row.
_MOST_ROWS = 100
#: Of the words of a row, the share that a title must have to be the pitfall that is meant.
_LEAST_SHARE = 0.6


class Addressed(NamedTuple):
    ids: list[str]
    #: How the phase is called, where no number is given.
    words: str = ""


class _Row(NamedTuple):
    number: str
    words: frozenset[str]
    phase: str


class Mapping:
    """The table that gives each pitfall's phase. It names a pitfall by its number, or by a part of its title."""

    def __init__(self, sections: list[Section]) -> None:
        rows = [row for section in sections if section.under(MAPPING) for row in section.blocks if row.kind == "row"]
        self._rows: list[_Row] = []
        for row in rows[:_MOST_ROWS]:
            name = entries.title(entries.cell(row, "pitfall"))
            number = _ROW_NUMBER.search(entries.cell(row, "#|id$") or name)
            phase = entries.cell(row, r".{0,20}phase")
            self._rows.append(_Row(_key(number[1]) if number else "", _words(name), phase))

    def phase_of(self, number: str, title: str) -> str:
        if not self._rows:
            return ""
        for row in self._rows:
            if number and row.number == _key(number):
                return row.phase
        words = _words(title)
        best = max(self._rows, key=lambda row: _share(row, words))
        if _share(best, words) < _LEAST_SHARE or (number and best.number):
            return ""
        return best.phase


def _key(number: str) -> str:
    return number.upper().removeprefix("P").rstrip(".")


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _share(row: _Row, words: frozenset[str]) -> float:
    return len(row.words & words) / max(len(row.words), 2)


def addressed_to(stated: str) -> Addressed:
    """From "Phase 2 (storage)", "3, 4.1" or "The import phase"."""
    if prose.is_blank(stated):
        return Addressed([])
    named = _EXPLANATION.split(prose.plain(entries.shortened(stated)), maxsplit=1)[0]
    outright = _ASIDE.sub("", named).strip()
    ids = references.mentioned_phases(outright) or [first or second for first, second in _BARE.findall(outright)]
    ids = ids or references.mentioned_phases(named)
    if ids:
        return Addressed(list(dict.fromkeys(ids)))
    return Addressed([], entries.title(re.sub(r"(?i)^phase: ", "", named)))
