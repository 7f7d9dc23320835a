"""The text under each heading as it was typed, and the `name: value` fields in it.

This is several times cheaper than parsing Markdown, and it also reads fields that are YAML or only look like it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import blanking, prose

_HEADING = regex(r" {0,3}(#{1,6})[ \t]+(\S.{0,500})")
_LAYOUT = regex(r"[ \t>]*+(?:```[^`]*|~~~.*|-{3,}|\*{3,}|<!--.*-->)\s*")
_BULLET = r"(?:[-*+•–—]|\d{1,3}[.)])"
_OPENING = rf"^[ \t>]*+(?:{_BULLET}[ \t]++)?"
#: A list's item that is nested in no other, or a table's row.
_ENTRY = regex(rf" ?{_BULLET}[ \t]+| {{0,3}}(?=\|)")
#: YAML's mark of a long value, or the first bullet of a list.
_VALUE_OPENING = regex(r"^(?:[|>][-+]?(?: |$))?(?:- )?")
_PARAGRAPH_END = regex(r"\S[ \t]*+\n[ \t]*+\n(?![ \t]*+[-*] )")
_ASIDE = r"(?: \([^()\n]{0,60}\))?"


class Part(NamedTuple):
    """Some words of a file on one line, and the lines that they are from."""

    text: str = ""
    line: int = 0
    end_line: int = 0

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True)
class Lines:
    text: str
    first_line: int

    def part(self, start: int = 0, end: int | None = None) -> Part:
        """Empty where a template's gap was never filled."""
        typed = self.text[start:end].rstrip()
        words = _VALUE_OPENING.sub("", " ".join(typed.split()))
        if words.startswith('"') and words.endswith('"') and '"' not in words[1:-1].replace('\\"', ""):
            words = words[1:-1]
        if prose.is_placeholder(words):
            return Part()
        first = start + len(typed) - len(typed.lstrip())
        return Part(words, self.line_at(first), self.line_at(start + len(typed)))

    def line_at(self, position: int) -> int:
        return self.first_line + bisect_left(self._line_ends, position)

    def entries(self) -> Iterator["Lines"]:
        """Each outermost item of a list without its bullet, and each row of a table."""
        lines: list[str] = []
        first_line = 0
        for number, line in enumerate(self.text.split("\n"), self.first_line):
            opening = _ENTRY.match(line)
            is_new_paragraph = bool(lines) and not lines[-1].strip() and bool(line[:1].strip())
            if lines and (opening or is_new_paragraph):
                yield Lines("\n".join(lines), first_line)
                lines = []
            if opening:
                lines = [line[opening.end() :]]
                first_line = number
            elif lines:
                lines.append(line)
        if lines:
            yield Lines("\n".join(lines), first_line)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]


class Stretch(NamedTuple):
    #: From the outermost to its own, the title among them.
    headings: tuple[str, ...]
    line: int
    #: Without its code examples.
    prose: Lines
    #: With them.
    typed: Lines

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""


def stretches(body: str) -> Iterator[Stretch]:
    body = body.replace("\xa0", " ")
    typed = body.split("\n")
    visible = blanking.without_fences(body).split("\n")
    open_headings: list[tuple[int, str]] = []
    heading_line = 0

    def stretch(end: int) -> Stretch:
        headings = tuple(text for _, text in open_headings)
        return Stretch(headings, heading_line, _lines(visible, heading_line, end), _lines(typed, heading_line, end))

    for index, line in enumerate(visible):
        if heading := _HEADING.match(line):
            yield stretch(index)
            level = len(heading[1])
            open_headings = [each for each in open_headings if each[0] < level]
            open_headings.append((level, prose.plain(" ".join(heading[2].split()).rstrip("#"))))
            heading_line = index + 1
    yield stretch(len(visible))


def _lines(lines: list[str], start: int, end: int) -> Lines:
    return Lines("\n".join("" if _LAYOUT.fullmatch(line) else line for line in lines[start:end]), start + 1)


class Labels:
    """The fields that a reader knows: for each role, a pattern of the names that it goes by."""

    def __init__(self, roles: Mapping[str, str], yaml_keys: bool = False) -> None:
        """With `yaml_keys`, a name in lower case also counts inside a line."""
        self._roles = {role: regex(rf"\W*(?:{names})\b", re.I) for role, names in roles.items()}
        names = "|".join(roles.values())
        shapes = [
            rf"{_OPENING}[*_]{{0,2}}(?P<opening>{names}){_ASIDE}[*_]{{0,2}} ?[:：][*_]{{0,2}}",
            # Where a formatter has run the lines together.
            rf"\*\*(?P<bold>{names}){_ASIDE}(?::\*\*|\*\*:)",
            # Any other field only ends the one before it.
            r"^\*\*[^*:\n]{1,40}(?::\*\*|\*\*:)",
        ]
        if yaml_keys:
            shapes.append(rf"(?<= )(?-i:(?=[a-z]))(?P<inner>{names}):(?=\s)")
        self._label = regex("|".join(shapes), re.I | re.M)

    def role_of(self, name: str) -> str:
        """Of a field's name or a heading. Where several fit, the first in the table."""
        return next((role for role, names in self._roles.items() if names.match(name)), "")

    def fields(self, lines: Lines) -> Iterator[tuple[str, Part]]:
        """Each field that has a value, with its role. What stands before the first has the role `lead`."""
        role = "lead"
        start = 0
        for label in self._label.finditer(lines.text):
            is_unknown = label.lastgroup is None
            if is_unknown and role not in ("", "lead") and not lines.text[start : label.start()].strip():
                # It is how the open field's value begins.
                continue
            yield from _values(role, lines, start, label.start())
            role = self.role_of(label[label.lastgroup]) if label.lastgroup else ""
            start = label.end()
        yield from _values(role, lines, start, len(lines.text))

    def first_of_each(self, lines: Lines) -> dict[str, Part]:
        return dict(reversed(list(self.fields(lines))))


def _values(role: str, lines: Lines, start: int, end: int) -> Iterator[tuple[str, Part]]:
    """A field of bookkeeping has one paragraph. Those that follow it have the role `unlabelled`."""
    parts = [(role, start, end)]
    if role in ("files", "other") and (gap := _PARAGRAPH_END.search(lines.text, start, end)):
        parts = [(role, start, gap.end()), ("unlabelled", gap.end(), end)]
    for name, first, last in parts:
        if name and (value := lines.part(first, last)):
            yield name, value
