"""An artifact's Markdown as sections of blocks that know their lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from phasemem.patterns import regex
from phasemem.planning.syntax.blocks import Block, Document, Section

_TAG = regex(r"<(/?)([a-z][\w-]*)(?: [^<>]{0,200})?>[ \t]*", re.I)
_INLINE_SECTION = regex(
    r"^(<(?:decisions|deferred|domain|objective)>)(?=.*\S)|(?<=\S)[ \t]*(</(?:decisions|deferred|domain|objective)>)$",
    re.I,
)
#: GSD's templates wrap each part of an artifact in one of these; any other tag is only layout.
_SECTION_TAGS = frozenset(
    {"domain", "decisions", "deferred", "specifics", "code_context", "canonical_refs", "objective"}
)
_TYPOGRAPHIC_BULLET = regex(r"^(\s*)[•–—] ")
_MAX_STRAY_FENCES = 5
#: A longer heading is read as a paragraph, since a heading is searched again for each block under it.
_MAX_HEADING = 500
#: The parser holds hundreds of bytes for each line and token, and a short table can stand for 200,000 tokens.
MAX_LINES = 100_000
MAX_TOKENS = 250_000

#: Its number in the file, and its text.
Line = tuple[int, str]


class _Tokens(list[Token]):
    """Stops the parser, which has no limit of its own."""

    def append(self, token: Token) -> None:
        if len(self) >= MAX_TOKENS:
            raise OverflowError
        super().append(token)


def _markup_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag alone on its line, or a comment. CommonMark's own rule would swallow the lines after it."""
    begin = state.bMarks[start] + state.tShift[start]
    if state.src[begin : begin + 1] != "<":
        return False
    tag, last = _TAG.fullmatch(state.src, begin, state.eMarks[start]), start
    if not tag:
        close = state.src.find("-->", begin, begin + 20_000) if state.src.startswith("<!--", begin) else -1
        last += state.src.count("\n", begin, max(close, begin))
        if close < 0 or last >= end or state.src[close + 3 : state.eMarks[last]].strip():
            return False
    if not silent:
        token = state.push("markup", "", 0)
        token.map, token.info = [start, last + 1], (tag[1] + tag[2].lower()) if tag else ""
        state.line = last + 1
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable("table")
    parser.disable(["inline", "text_join", "html_block", "code", "reference"])
    parser.block.ruler.before("heading", "markup", _markup_rule, {"alt": ["paragraph", "blockquote"]})
    return parser


def parse(text: str, tidy: Callable[[list[Line]], list[Line]] = list) -> Document:
    """`tidy` may change the lines, and split them, before they are parsed."""
    given = text.replace("\xa0", " ").split("\n", MAX_LINES)
    unread_from = 0
    if len(given) > MAX_LINES and given.pop().strip():
        unread_from = MAX_LINES + 1
    numbered = tidy([(number, part) for number, line in enumerate(given, 1) for part in _parts(line)])
    numbers = [number for number, _ in numbered]
    lines = [line for _, line in numbered]

    tokens, stop = _tokens(lines)
    for _ in range(_MAX_STRAY_FENCES):
        stray = _stray_fence(tokens, lines)
        if stray is None:
            break
        lines[stray] = ""
        tokens, stop = _tokens(lines)
    if stop is not None:
        unread_from = numbers[stop]
    return replace(_Builder(numbers).build(tokens), unread_from=unread_from)


def _parts(line: str) -> list[str]:
    """A section's tag gets a line of its own, and a typographic bullet becomes a dash."""
    parts = [line]
    if "<" in line:
        parts = list(filter(None, _INLINE_SECTION.split(line.rstrip())))
    if line.isascii():
        return parts
    return [_TYPOGRAPHIC_BULLET.sub(r"\1- ", part) for part in parts]


def _tokens(lines: list[str]) -> tuple[list[Token], int | None]:
    """The tokens of `lines`; and, when there are too many, the index of the first line that is left out."""
    parser = _parser()
    tokens = _Tokens()
    try:
        parser.block.parse("\n".join(lines).replace("\0", "\ufffd"), parser, {}, tokens)
    except OverflowError:
        # From the last block that was opened, since it may lack its text.
        starts = ("paragraph_open", "heading_open", "list_item_open", "tr_open", "hr", "fence", "markup")
        last = next((at for at in reversed(range(len(tokens))) if tokens[at].type in starts), 0)
        return tokens[:last], (tokens[last].map or [0])[0]
    return tokens, None


def _stray_fence(tokens: list[Token], lines: list[str]) -> int | None:
    """The line of a code fence that its author never closed, and that would hide all that follows."""
    tag = ""
    for token in tokens:
        if token.type == "markup" and token.info.lstrip("/") in _SECTION_TAGS:
            tag = token.info
        elif token.type == "fence" and token.map:
            first, last = token.map[0], token.map[1] - 1
            unclosed = token.level == 0 and (last == first or not lines[last].strip().startswith(token.markup))
            if unclosed or (f"\n</{tag}>" in token.content and f"<{tag}>" not in token.content):
                return first
    return None


def _is_prose(heading: Token, text: str) -> bool:
    """A rule typed straight under a paragraph makes it a heading in CommonMark, but not to its author."""
    reads_as_prose = len(text) > 60 or text.endswith(".") or ":*" in text
    return (heading.markup == "-" and reads_as_prose) or len(text) > _MAX_HEADING


class _Builder:
    def __init__(self, numbers: list[int]) -> None:
        self.numbers = numbers
        self.title = ""
        self.sections = [Section("", (), 1)]
        self.headings: list[tuple[int, str]] = []
        self.open_items: list[Block] = []
        self.columns: list[str] = []

    def build(self, tokens: list[Token]) -> Document:
        stream = iter(tokens)
        for token in stream:
            if token.type == "list_item_close":
                self.open_items.pop()
            elif token.map:
                self.take(token, stream, self.numbers[token.map[0]], self.numbers[token.map[1] - 1])
        return Document(self.title, self.sections)

    def take(self, token: Token, stream: Iterator[Token], line: int, end_line: int) -> None:
        if token.type == "markup" and token.info.lstrip("/") in _SECTION_TAGS:
            self.headings = []
            self.sections.append(Section("" if token.info.startswith("/") else token.info, (), line))
        elif token.type == "list_item_open":
            item = Block("item", "", line, line)
            self.add(item)
            self.open_items.append(item)
        elif token.type == "tr_open":
            self.row(stream, line)
        elif token.type in ("heading_open", "paragraph_open"):
            text = " ".join(part.strip() for part in next(stream).content.split("\n"))
            if token.type == "heading_open" and not self.open_items and not _is_prose(token, text):
                self.heading(int(token.tag[1]), text, line)
            else:
                self.paragraph(text, line, end_line)

    def paragraph(self, text: str, line: int, end_line: int) -> None:
        """The first one in a list's item is that item's own text."""
        item = self.open_items[-1] if self.open_items else None
        if item and not item.text and not item.children:
            item.text = re.sub(r"^\[[ xX]\] ", "", text)
            self.reach(end_line)
        else:
            self.add(Block("paragraph", text, line, end_line))

    def heading(self, level: int, text: str, line: int) -> None:
        if level == 1 and not self.title and not self.sections[-1].tag and not self.headings:
            self.title = text
            return
        self.headings = [*(each for each in self.headings if each[0] < level), (level, text)]
        self.sections.append(Section(self.sections[-1].tag, tuple(name for _, name in self.headings), line))

    def row(self, stream: Iterator[Token], line: int) -> None:
        cells = []
        is_header = False
        for token in stream:
            if token.type == "tr_close":
                break
            is_header |= token.type == "th_open"
            if token.type == "inline":
                cells.append(token.content.strip())
        if is_header:
            self.columns = [name[:_MAX_HEADING] for name in cells]
        else:
            named = tuple(zip(self.columns, cells, strict=False))
            self.add(Block("row", " | ".join(filter(None, cells)), line, line, cells=named))

    def add(self, block: Block) -> None:
        (self.open_items[-1].children if self.open_items else self.sections[-1].blocks).append(block)
        self.reach(block.end_line)

    def reach(self, line: int) -> None:
        for item in self.open_items:
            item.end_line = max(item.end_line, line)
