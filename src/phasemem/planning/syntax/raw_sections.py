"""The text under a heading as it was typed, for the parts of an artifact that are YAML or fields and not Markdown."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from phasemem.patterns import regex

_LAYOUT = regex(r"^(?:```.*|---+|<!--.*-->|#{3,} .*)[ \t]*$", re.M)


class RawSection:
    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self._first_line = first_line
        self._line_ends = [match.start() for match in re.finditer("\n", text)]

    def line_at(self, position: int) -> int:
        return self._first_line + bisect_left(self._line_ends, position)


def under(text: str, heading: str) -> Iterator[RawSection]:
    """Each section whose heading starts with that word, with its fences, rules and subheadings blanked."""
    whole = RawSection(text, first_line=1)
    for match in re.finditer(rf"^#{{2,3}} +(?:{heading})\b.*\n((?:(?!## ).*\n?)*+)", text, re.I | re.M):
        yield RawSection(_LAYOUT.sub("", match[1]), whole.line_at(match.start(1)))
