"""Instruction files such as AGENTS.md: each bullet or paragraph, as a decision, pattern, config or preference."""

import re
from typing import NamedTuple

from phasemem.kinds import ItemKind
from phasemem.patterns import regex
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose


class _Signs(NamedTuple):
    in_text: str
    in_heading: str
    text_weight: int = 3


_HEADING_WEIGHT = 2
_SIGNS = {
    ItemKind.DECISION: _Signs(
        r"\b(?:we (?:use|chose|decided|picked|went with|moved)|decided|chosen|instead of|rather than|because)\b",
        r"decision|architect|rationale|\badr|stack|constraint",
    ),
    ItemKind.PREFERENCE: _Signs(
        r"\b(?:prefers?|preferred|I (?:like|want|dislike|hate)|please|concise|terse|tone|ask (?:me|first|before))\b",
        r"preference|style|tone|communicat|persona",
    ),
    ItemKind.CONFIG: _Signs(
        r"^\W*(?:run|install|build|start|set|export)\b[^.]*`|`(?:\$ )?(?:npm|pnpm|yarn|make|pip|uv|cargo|go|docker"
        r"|pytest|bundle|git)\b|\b[A-Z][A-Z_\d]{3,}=|\b(?:port|localhost:) ?\d|environment variable",
        r"command|set ?up|install|config|environment|build|script|running",
    ),
    # "Always" and "never" are how every kind of instruction is worded, so they count for least.
    ItemKind.PATTERN: _Signs(
        r"\b(?:always|never|must|every|each|convention|pattern)\b",
        r"pattern|convention|rule|guideline|workflow",
        text_weight=1,
    ),
}
_OPENING_CHARS = 600
#: A line such as `@docs/style.md`, which only brings in another file.
_INCLUSION = regex(r"@\S+")


def read(source: Source) -> Cuttings:
    document = source.document
    excerpts = []
    for section in document.sections:
        for caption, block in prose.statements(section):
            text = block.whole()
            if prose.is_placeholder(text) or _INCLUSION.fullmatch(text):
                continue
            headings = filter(None, (*map(prose.plain, section.headings), caption))
            heading = " > ".join(dict.fromkeys(headings))
            excerpts.append(prose.excerpt(_kind(text, heading), block, heading or prose.plain(document.title)))
    return Cuttings(excerpts)


def _kind(text: str, heading: str) -> ItemKind:
    def weight(kind: ItemKind) -> int:
        signs = _SIGNS[kind]
        is_in_text = bool(re.search(signs.in_text, text[:_OPENING_CHARS], re.I))
        is_in_heading = bool(re.search(signs.in_heading, heading, re.I))
        return signs.text_weight * is_in_text + _HEADING_WEIGHT * is_in_heading

    kind = max(_SIGNS, key=weight)
    return kind if weight(kind) else ItemKind.PATTERN
