"""Give each decision a block of its own, where its author ran it into the one before or marked it in some odd way.

Only an id that the file defines nowhere else starts a decision, so a line that cites a neighbour stays where it is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.markdown import Line
from phasemem.planning.syntax.references import label_key
from phasemem.text.labels import LABEL, WORD_END

#: A closing `_` may follow it.
_BARE_LABEL = LABEL.removesuffix(WORD_END)
#: `**D-02:**`, `**D-02**:`, `**D-02 (title):**`, `**D-02 — title**`, `D-02:`, `D-02.`, `[D-02] Words`.
_DEFINITION = (
    rf"(?P<open>[*_`(\[]{{0,4}})(?P<label>{_BARE_LABEL})(?![^\W_])(?P<close>[*_`)\]]{{1,4}})?"
    r"(?: \([^()]{0,80}\))?(?P<sign> ?[:：]|\.(?=[ *_])| [—–-] |(?(close) (?=[A-Z`])|(?!)))"
)
_AT_START = regex(_DEFINITION)
#: After the end of a sentence, after `<br>`, or in brackets in a list.
_IN_A_LINE = regex(rf"(?:(?<=[.;!?:]) +|(?<=[。；])|\s?<br ?/?> ?|(?:, |\band )+(?=[(\[]))(?={_DEFINITION})")
_MARGIN = regex(r"(?P<indent>[ \t>]*)(?P<marker>(?:[-*+]|\d{1,3}[.)]|#{1,6}) +(?:\[[ xX]\] )?)?")
#: Bullets that Markdown does not know, a dash with no space after it, and HTML.
_ODD_MARKER = regex(rf"^([ \t>]*)(?:[·●◦‣▪○■►→✓✅] ?|\(\w{{1,2}}\) |-(?=\*\*|D)|<(?:li|p)>)(?=[*_`]*{_BARE_LABEL})")
#: `Decision D-02:` and `### 2. D-02:`.
_WORDS_BEFORE = regex(
    rf"^([ \t>]*(?:[-*+] +|#{{1,6}} +)?(?:\*\*)?)(?:Decision |(?<=# )\d{{1,3}}[.)] )"
    rf"(?={LABEL}(?:\*\*)?(?:[:：]| [—–-] ))"
)
_HTML_BOLD = regex(rf"<(b|strong)>({LABEL}:?)</\1>")
_ENDS_A_SENTENCE = regex(r"[.:;!?。；：\\][*_`)\"”]*\s*$|<br ?/?>\s*$")
#: How far into a line the next decision is looked for.
_LONGEST_SPLIT_CHARS = 2000


@dataclass(slots=True)
class _Last:
    """The decision that was defined last."""

    key: str
    indent: str
    marker: str

    def starting(self, number: int, text: str) -> list[Line]:
        """`text` as the start of a sibling."""
        if self.marker and not self.marker.startswith("#"):
            return [(number, f"{self.indent}{self.marker}{text}")]
        return [(number, self.indent), (number, f"{self.indent}{text}")]


def separated(lines: list[Line]) -> list[Line]:
    """The same lines with their numbers. Some become several."""
    lines = [(number, _plainly_marked(text)) for number, text in lines]
    return list(_Separator(lines).lines())


def _plainly_marked(line: str) -> str:
    if "D" not in line:
        return line
    line = _HTML_BOLD.sub(r"**\2**", line)
    return _WORDS_BEFORE.sub(r"\1", _ODD_MARKER.sub(r"\1- ", line))


def _recognisable(text: str) -> str:
    """`text`, with the id that it defines in a form that the readers know."""
    definition = _AT_START.match(text)
    if definition is None or prose.defined_label(text):
        return text
    return f"{definition['label']}: {text[definition.end() :].lstrip('*_ ')}"


def _key_defined(text: str, position: int = 0) -> str:
    match = _AT_START.match(text, position)
    return label_key(match["label"]) if match else ""


def _margin(line: str) -> re.Match[str]:
    margin = _MARGIN.match(line)
    assert margin
    return margin


def _is_listed_with(line: str, previous: str) -> bool:
    """Whether two lines open with ids that are marked alike, as in a list with no bullets."""
    ours, theirs = (_AT_START.match(each, _margin(each).end()) for each in (line, previous))
    return bool(ours and theirs and ours.group("open", "sign") == theirs.group("open", "sign"))


def _is_next(key: str, after: str) -> bool:
    series, _, number = key.rpartition("-")
    last_series, _, last_number = after.rpartition("-")
    return series == last_series and number.isdigit() and last_number.isdigit() and int(number) == int(last_number) + 1


class _Separator:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._last: _Last | None = None
        #: The keys of the ids that have a block of their own.
        self._defined: set[str] = set()
        previous = ""
        for _, line in lines:
            margin = _margin(line)
            if len(margin["indent"]) < 2 and (margin["marker"] or not previous.strip(" >")):
                self._defined.add(_key_defined(line, margin.end()))
            previous = line

    def lines(self) -> Iterator[Line]:
        previous = ""
        is_in_fence = False
        for number, line in self._lines:
            if line.lstrip(" >").startswith(("```", "~~~")):
                is_in_fence = not is_in_fence
            if is_in_fence or "D" not in line or line.lstrip().startswith("|"):
                yield number, line
            else:
                yield from self._in_line(number, line, previous)
            previous = line

    def _in_line(self, number: int, line: str, previous: str) -> Iterator[Line]:
        margin = _margin(line)
        pieces = [(number, line)]
        if key := _key_defined(line, margin.end()):
            pieces = self._at_start(number, line, key, previous)
        *done, (_, rest) = pieces
        yield from done
        while gap := self._gap_before_next(rest):
            assert self._last
            yield number, rest[: gap.start()]
            *blank, (_, rest) = self._last.starting(number, _recognisable(rest[gap.end() :]))
            yield from blank
        yield number, rest

    def _gap_before_next(self, line: str) -> re.Match[str] | None:
        """Where the decision with the next number starts in the middle of a line. It then counts as defined."""
        for gap in _IN_A_LINE.finditer(line[:_LONGEST_SPLIT_CHARS], _margin(line).end()):
            key = label_key(gap["label"])
            last = self._last or _Last(f"{key.rpartition('-')[0]}-0", "", "")
            is_in_code = line.count("`", 0, gap.start()) % 2
            is_listed = self._last or line[: gap.start()].endswith(":")
            if is_listed and key not in self._defined and _is_next(key, last.key) and not is_in_code:
                self._last = _Last(key, last.indent, last.marker)
                self._defined.add(key)
                return gap
        return None

    def _at_start(self, number: int, line: str, key: str, previous: str) -> list[Line]:
        margin = _margin(line)
        own = _Last(key, margin["indent"], margin["marker"] or "")
        text = _recognisable(line[margin.end() :])
        last = self._last
        is_new = key not in self._defined
        is_next = last is not None and _is_next(key, last.key)
        self._defined.add(key)
        opens_a_block = own.marker or not previous.strip(" >") or _margin(previous)[0].lstrip().startswith("#")
        if last and is_new and is_next and (not opens_a_block or len(own.indent) > len(last.indent) + 1):
            last.key = key
            return last.starting(number, text)
        if opens_a_block:
            if last is None or len(own.indent) <= len(last.indent) or not is_new:
                self._last = own
            return [(number, margin[0] + text)]
        if is_new and (_ENDS_A_SENTENCE.search(previous) or _is_listed_with(line, previous)):
            self._last = own if last is None else _Last(key, last.indent, last.marker)
            return self._last.starting(number, text)
        return [(number, line)]
