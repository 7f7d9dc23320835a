"""Text from outside the planning folder: instruction files such as AGENTS.md, ADRs and other documents."""

import re
from collections.abc import Iterator

from phasemem.model import Excerpt
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.markdown import Block, Document, Section

_PIECE_CHARS = 700
_DECISION_HEADING = re.compile(r"\W*(?:the )?decisions?(?: outcome)?\W*$", re.I)
_NOT_IN_FORCE = re.compile(r"status\W{1,12}(?:superseded|deprecated|rejected|proposed|draft|withdrawn)", re.I)
#: For each kind of instruction: what its own words say of it, and what the heading above it does.
_SIGNS = {
    "decision": (
        r"\b(?:we (?:use|chose|decided|picked|went with|moved)|decided|chosen|instead of|rather than|because)\b",
        r"decision|architect|rationale|\badr|stack|constraint",
    ),
    "preference": (
        r"\b(?:prefers?|preferred|I (?:like|want|dislike|hate)|please|concise|terse|tone|ask (?:me|first|before))\b",
        r"preference|style|tone|communicat|persona",
    ),
    "config": (
        r"^\W*(?:run|install|build|start|set|export)\b[^.]*`|`(?:\$ )?(?:npm|pnpm|yarn|make|pip|uv|cargo|go|docker"
        r"|pytest|bundle|git)\b|\b[A-Z][A-Z_\d]{3,}=|\b(?:port|localhost:) ?\d|environment variable",
        r"command|set ?up|install|config|environment|build|script|running",
    ),
    "pattern": (
        r"\b(?:always|never|must|every|each|convention|pattern)\b",
        r"pattern|convention|rule|guideline|workflow",
    ),
}


def read_instructions(document: Document) -> Iterator[Excerpt]:
    """Each bullet or paragraph, as a `decision`, `pattern`, `config` or `preference`."""
    for section in document.sections:
        for caption, block in prose.statements(section):
            text = block.whole()
            if not prose.is_placeholder(text) and not re.fullmatch(r"@\S+", text):
                heading = " > ".join(dict.fromkeys(filter(None, (*map(prose.plain, section.headings), caption))))
                yield prose.excerpt(_kind(text, heading), block, heading or prose.plain(document.title))


def _kind(text: str, heading: str) -> str:
    def weight(kind: str) -> int:
        in_text, in_heading = _SIGNS[kind]
        # "Always" and "never" are how every kind of instruction is worded, so they count for least.
        said = bool(re.search(in_text, text[:600], re.I)) * (1 if kind == "pattern" else 3)
        return said + 2 * bool(re.search(in_heading, heading, re.I))

    kind = max(_SIGNS, key=weight)
    return kind if weight(kind) else "pattern"


def read_document(document: Document, text: str) -> Iterator[Excerpt]:
    """An accepted ADR's decision as a `decision`, and all else in pieces of the kind `document`."""
    is_in_force = not _NOT_IN_FORCE.search(text[:3000])
    for section in document.sections:
        if section.blocks and is_in_force and _DECISION_HEADING.match(section.heading):
            block = prose.joined(section.blocks[0], section.blocks[1:])
            yield prose.excerpt("decision", block, prose.plain(document.title))
            continue
        for blocks in _pieces(section):
            block = prose.joined(blocks[0], blocks[1:])
            # A longer block is left to the passages, which cut it into lengths that can be shown.
            if len(block.whole()) <= 3 * _PIECE_CHARS:
                yield prose.excerpt("document", block, prose.plain(section.heading or document.title))


def _pieces(section: Section) -> Iterator[list[Block]]:
    held: list[Block] = []
    size = 0
    for block in section.blocks:
        if held and size + len(block.whole()) > _PIECE_CHARS:
            yield held
            held, size = [], 0
        held.append(block)
        size += len(block.whole())
    if held:
        yield held
