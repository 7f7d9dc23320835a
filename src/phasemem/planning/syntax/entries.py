"""The parts of one entry of a list or a table: its name, its labelled fields and its cells."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block

#: An item keeps about this much of each part. The rest stays searchable as passages.
PART_CHARS = 500
TITLE_CHARS = 200
_LONGEST_CHARS = 20_000
_CUT_MARK = " …"
_SENTENCE_END = regex(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)|[。！？]")
_CODE = regex(r"`[^`]*`")
_BOLD_OPENING = regex(r"[^\w*`]{0,4}(\*\*|__)(.+?)\1")
_SEPARATOR = regex(r" (?:[—–→]|--?) |——|[:：](?= )|：|\n|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)\.(?= )|。")
_BRACKETS = regex(r"\([^()]*\)")
_SET_OFF = regex(r"(?:[\s:：—–→]|[.-]+\s)*")
_STRUCK = regex(r"~~(?!~)(.+?)~~|<(?:del|s)>(.+?)</(?:del|s)>")


class Named(NamedTuple):
    name: str
    rest: str


class Labels:
    """The fields that an entry may have, as in `**How to avoid:** ...`. Any other label is part of a field's text."""

    def __init__(self, **spellings: str) -> None:
        names = "|".join(f"(?P<{key}>{pattern})" for key, pattern in spellings.items())
        # Lines are unwrapped by now, so a label that opened one may follow a sentence.
        self._label = regex(
            rf"(?:\*\*?|__?|^|(?<=- )|(?<=[.!?] ))(?<![^\W_][*_])(?:{names})(?: \([^()]{{0,120}}\))?"
            r"[*_]{0,2} ?[:：](?:[*_]{1,2}(?!\S)|\*\*)?",
            re.I | re.M,
        )

    def of(self, text: str) -> dict[str, str]:
        """Of two fields with one key, the first counts. What stands before any label has the key `opening`."""
        text = text[:_LONGEST_CHARS]
        fields: dict[str, str] = {}
        key = "opening"
        start = 0
        for label in self._label.finditer(text):
            fields.setdefault(key, _trimmed(text[start : label.start()]))
            key = label.lastgroup or ""
            start = label.end()
        fields.setdefault(key, _trimmed(text[start:]))
        return fields


def _trimmed(value: str) -> str:
    """Where the fields were a list, each value ends in the next one's bullet."""
    return value.strip().removesuffix(" -").removesuffix("\n-").strip()


def text_of(blocks: Iterable[Block]) -> str:
    return Block("paragraph", "", 0, 0, list(blocks)).whole()


def shortened(text: str, most_chars: int = PART_CHARS) -> str:
    """On one line. Where it is too long, it ends with a sentence, or else with a word."""
    parts = [part.strip() for part in text[:_LONGEST_CHARS].split("\n")]
    line = " ".join(re.sub(r"^- ", "• ", part) for part in parts if part).removeprefix("• ")
    if len(line) <= most_chars:
        return line
    ends = [end.end() for end in _SENTENCE_END.finditer(line, most_chars // 3, most_chars) if end.end() < most_chars]
    if ends:
        return line[: ends[-1]] + _CUT_MARK
    last_space = line.rfind(" ", most_chars // 2, most_chars)
    if last_space < 0:
        return line[:most_chars] + _CUT_MARK
    return line[:last_space] + _CUT_MARK


def title(text: str) -> str:
    line = shortened(text, TITLE_CHARS)
    # `__init__` and `**kwargs` are code, and no emphasis.
    return re.sub(r"(`[^`]*`)|\*\*|^__|__$", lambda found: found[1] or "", line).strip(" :：")


def named(text: str) -> Named:
    """`**Name:** the rest`, or `Name — the rest`. With neither, all of it is the name."""
    opening = text[:PART_CHARS]
    start = 0
    if bold := _BOLD_OPENING.match(opening):
        rest = text[bold.end() :]
        is_whole = bold[2].endswith((":", "：", ".", "?")) or not re.match(r" ?[a-z`,(]", rest)
        if is_whole:
            return Named(title(bold[2]).removesuffix("."), _after_separator(rest))
        # The bold words only open a sentence.
        start = bold.end()
    masked = _BRACKETS.sub(_filled, _CODE.sub(_filled, opening))
    if separator := _SEPARATOR.search(masked, start):
        return Named(title(text[: separator.start()]), _after_separator(text[separator.end() :]))
    return Named(title(text).removesuffix("."), "")


def _filled(found: re.Match[str]) -> str:
    return "x" * len(found[0])


def _after_separator(rest: str) -> str:
    set_off = _SET_OFF.match(rest, 0, TITLE_CHARS)
    return rest[set_off.end() if set_off else 0 :].strip()


def cell(row: Block, *columns: str) -> str:
    """The cell under the first of these patterns that opens a column's name."""
    for column in columns:
        for name, value in row.cells:
            if re.match(column, prose.plain(name), re.I):
                return value
    return ""


def is_struck(text: str) -> bool:
    """Whether an entry's name is struck through. `~~30~~ 90 days` is an edit, and stands."""
    opening = text[: 2 * PART_CHARS].lstrip("*_ ")
    struck = _STRUCK.match(opening)
    if not struck:
        # The closing marks may lie further on.
        return opening.startswith("~~")
    return not re.match(r"[*_]* ?[a-z\d`]", opening[struck.end() :]) or len(struck[0]) > len(opening) / 2


def is_empty(text: str) -> bool:
    """Whether an entry is a template's gap, or only says that there are none. "No mobile app" is an entry."""
    return prose.is_placeholder(text) or prose.says_undecided(text)


def lines(*parts: tuple[str, str]) -> str:
    """An item's text: a line for each part that has a value, after its label if it has one."""
    return "\n".join(f"{label}: {value}" if label else value for label, value in parts if value)
