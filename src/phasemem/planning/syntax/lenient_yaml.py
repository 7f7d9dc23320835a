"""YAML as models write it. Each value is quoted before PyYAML sees it, so every word survives as text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

from phasemem.patterns import regex
from phasemem.planning.syntax import yaml_limits
from phasemem.planning.syntax.yaml_quoting import STRAY, quote_values
from phasemem.text import front_matter

_MAX_BAD_LINES = 30
#: A key that is not like this is more likely the start of a sentence.
_FIELD_NAME = regex(r"[a-z_-]+")
_UNPRINTABLE = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(slots=True)
class Value:
    """A text, a list (`entries`) or a map (`fields`, whose keys are lower-case with hyphens)."""

    line: int
    text: str = ""
    entries: list["Value"] = field(default_factory=list)
    fields: dict[str, "Value"] = field(default_factory=dict)

    @property
    def end_line(self) -> int:
        """Never above `line`, though an alias among its values has the line of its anchor."""
        return max([self.line, *(leaf.line for leaf in self.leaves())])

    def find(self, *keys: str) -> list["Value"]:
        """The entries under any of `keys`, here or in a nested map. A lone value counts as one entry."""
        found = []
        for key, value in self.fields.items():
            if key not in keys:
                found += value.find(*keys)
            elif value.entries:
                found += value.entries
            elif value.text or value.fields:
                found.append(value)
        return found

    def get(self, *keys: str) -> str:
        """The words under the first of `keys` that this map has."""
        return next((self.fields[key].words() for key in keys if key in self.fields), "")

    def words(self) -> str:
        """All that it says, on one line."""
        parts = [entry.words() for entry in self.entries]
        parts += [f"{key}: {value.words()}" for key, value in self.fields.items()]
        return self.text or "; ".join(parts)

    def leaves(self) -> Iterator["Value"]:
        if self.text:
            yield self
        for value in (*self.entries, *self.fields.values()):
            yield from value.leaves()


def split(text: str) -> tuple[Value, str, list[str]]:
    """An artifact's front matter, its text with those lines blanked, and what could not be read."""
    span = front_matter.find(text)
    if span is None:
        return Value(1), text, []
    value, unread = load(text[span.start : span.end], span.lines(text).start)
    blanks = "\n" * text.count("\n", span.opening, span.resume)
    return value, text[: span.opening] + blanks + text[span.resume :], unread


def load(text: str, first_line: int) -> tuple[Value, list[str]]:
    """Read YAML that starts at `first_line` of its file. A line that cannot be read costs only itself."""
    plain = _UNPRINTABLE.sub(" ", text).replace("\xa0", " ").expandtabs(2)
    lines = quote_values(plain.split("\n"))
    strays = [number for number, line in enumerate(lines, first_line) if line == STRAY]
    unread = [f"line {number} is not valid YAML" for number in strays[:_MAX_BAD_LINES]]
    lines = ["" if line == STRAY else line for line in lines]

    for attempt in range(_MAX_BAD_LINES + 1):
        try:
            return _parse("\n".join(lines), first_line), unread
        except yaml.MarkedYAMLError as error:
            bad = _line_at_fault(error, lines)
        if bad is None:
            break
        if attempt == _MAX_BAD_LINES - 1:
            # Each attempt parses everything again, so settle for what stands above.
            del lines[bad:]
            unread.append(f"the YAML from line {bad + first_line} on is not valid")
        elif realigned := _realigned(lines, bad):
            lines[bad] = realigned
        else:
            lines[bad] = ""
            unread.append(f"line {bad + first_line} is not valid YAML")
    return Value(first_line), [f"the YAML from line {first_line} on is not valid"]


def _parse(text: str, first_line: int) -> Value:
    yaml_limits.check(text)
    node = yaml.compose(text, yaml_limits.LOADER)
    if not node:
        return Value(first_line)
    return _Converter(first_line).convert(node, depth=0)


def _line_at_fault(error: yaml.MarkedYAMLError, lines: list[str]) -> int | None:
    for mark in (error.problem_mark, error.context_mark):
        if mark and mark.line < len(lines) and lines[mark.line].strip():
            return mark.line
    return None


def _realigned(lines: list[str], at: int) -> str | None:
    """A list's entry that is indented wrongly, put under the entry before it. None for any other line."""
    entry = lines[at].lstrip()
    above = next((line for line in reversed(lines[:at]) if line.strip()), "")
    if not entry.startswith("- ") or not above.lstrip().startswith("- "):
        return None
    aligned = above[: above.index("-")] + entry
    return aligned if aligned != lines[at] else None


class _Converter:
    """Makes values of one document's nodes."""

    def __init__(self, first_line: int) -> None:
        self._first_line = first_line
        self._expansion = yaml_limits.Expansion()

    def convert(self, node: yaml.Node, depth: int) -> Value:
        self._expansion.count(node, depth)
        value = Value(node.start_mark.line + self._first_line)
        if isinstance(node, yaml.SequenceNode):
            value.entries = [self.convert(entry, depth + 1) for entry in node.value]
        elif isinstance(node, yaml.MappingNode):
            pairs = [
                (self.convert(key, depth).text, self.convert(inner, depth + 1))
                for key, inner in node.value
                if isinstance(key, yaml.ScalarNode)
            ]
            if depth and (sentence := _as_sentence(pairs)):
                value.text = sentence
            else:
                value.fields = _as_fields(pairs)
        elif node.value not in ("null", "~"):
            value.text = " ".join(node.value.replace("\0", "").split())
        return value


def _as_sentence(pairs: list[tuple[str, Value]]) -> str | None:
    """`- Redis: it is fast` is a sentence that an unquoted colon made into a map."""
    if len(pairs) != 1:
        return None
    [(key, inner)] = pairs
    if inner.text and not _FIELD_NAME.fullmatch(key):
        return f"{key}: {inner.text}"
    return None


def _as_fields(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    for key, inner in pairs:
        name = key.lower().replace("_", "-").replace(" ", "-")
        if earlier := fields.get(name):
            # A key that comes twice keeps the entries and the fields of both.
            inner.entries = earlier.entries + inner.entries
            inner.fields = earlier.fields | inner.fields
        fields[name] = inner
    return fields
