"""Parse only some sections of a long artifact, since Markdown's parser takes most of the time that a reader needs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import markdown
from phasemem.planning.syntax.blocks import Document
from phasemem.planning.syntax.markdown import Line

_FENCE = regex(r"[ \t>]*+(`{3,}+|~{3,}+)([^`]*)$")
_HEADING = regex(r" {0,3}(#{1,6})[ \t]+(.{1,200})")
_UNDERLINE = regex(r"(?:={3,}+|-{3,}+)[ \t]*$")
_MOST_UNDERLINED_CHARS = 60


class _Heading(NamedTuple):
    level: int
    name: str
    lines: list[Line]


def sections_named(text: str, wanted: re.Pattern[str]) -> Document:
    """The sections whose headings match, with all that is under them. The headings above them come without blocks."""
    return markdown.parse(text, partial(_kept, wanted))


def unread(document: Document) -> list[str]:
    if not document.unread_from:
        return []
    return [f"it is too long to give items from line {document.unread_from} on; that text is searchable"]


def _kept(wanted: re.Pattern[str], given: list[Line]) -> list[Line]:
    lines = list(_outside_fences(given))
    kept: list[Line] = []
    above: list[_Heading] = []
    # Of the wanted section that is being read; 0 outside any.
    level = 0
    for index, line in enumerate(lines):
        heading = _heading_at(lines, index)
        if heading and (not level or heading.level <= level):
            above = [each for each in above if each.level < heading.level]
            level = 0
            if wanted.search(heading.name):
                kept += [part for each in above for part in each.lines]
                above = []
                level = heading.level
            else:
                above.append(heading)
        if level:
            kept.append(line)
    return kept


def _heading_at(lines: list[Line], index: int) -> _Heading | None:
    number, text = lines[index]
    if marked := _HEADING.match(text):
        return _Heading(len(marked[1]), marked[2], [lines[index]])
    if not text[:1].isalnum() or len(text) > _MOST_UNDERLINED_CHARS or text.endswith("."):
        return None
    stands_alone = index == 0 or not lines[index - 1][1].strip()
    if stands_alone and index + 1 < len(lines) and _UNDERLINE.match(lines[index + 1][1]):
        level = 2
        if lines[index + 1][1].startswith("="):
            level = 1
        return _Heading(level, text, [(number, f"{'#' * level} {text}")])
    return None


def _outside_fences(lines: list[Line]) -> Iterator[Line]:
    """An empty line stands for each code example. A fence that is never closed hides nothing."""
    opening = ""
    held: list[Line] = []
    for number, text in lines:
        fence = None
        if "```" in text or "~~~" in text:
            fence = _FENCE.match(text)
        if not opening and fence:
            opening = fence[1]
            yield number, ""
        elif not opening:
            yield number, text
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""
            held = []
        else:
            held.append((number, text))
    yield from held
