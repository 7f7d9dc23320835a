"""Documents from outside the planning folder: an accepted ADR's decision, and all else in pieces."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.patterns import regex
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Section

_PIECE_CHARS = 700
#: A longer block is left to the passages, which cut it into lengths that can be shown.
_LONGEST_CHARS = 3 * _PIECE_CHARS
_DECISION_HEADING = regex(r"\W*(?:the )?decisions?(?: outcome)?\W*$", re.I)
_NOT_IN_FORCE = regex(r"status\W{1,12}(?:superseded|deprecated|rejected|proposed|draft|withdrawn)", re.I)
_STATUS_WITHIN_CHARS = 3000


def read(source: Source) -> Cuttings:
    title = source.document.title
    is_in_force = not _NOT_IN_FORCE.search(source.text[:_STATUS_WITHIN_CHARS])
    excerpts = []
    for section in source.document.sections:
        if section.blocks and is_in_force and _DECISION_HEADING.match(section.heading):
            block = prose.joined(section.blocks[0], section.blocks[1:])
            excerpts.append(prose.excerpt(ItemKind.DECISION, block, prose.plain(title)))
            continue
        for first, *rest in _pieces(section):
            block = prose.joined(first, rest)
            if len(block.whole()) <= _LONGEST_CHARS:
                excerpts.append(prose.excerpt(ItemKind.DOCUMENT, block, prose.plain(section.heading or title)))
    return Cuttings(excerpts)


def _pieces(section: Section) -> Iterator[list[Block]]:
    piece: list[Block] = []
    chars = 0
    for block in section.blocks:
        if piece and chars + len(block.whole()) > _PIECE_CHARS:
            yield piece
            piece = []
            chars = 0
        piece.append(block)
        chars += len(block.whole())
    if piece:
        yield piece
