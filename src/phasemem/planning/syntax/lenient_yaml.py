"""YAML as models write it. Each value is quoted before PyYAML sees it, so every word survives as text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

import yaml

from phasemem.errors import Refused
from phasemem.text import front_matter

MAX_DEPTH = 32
MAX_ALIASES = 50
_MAX_VALUES = 100_000
_MAX_CHARACTERS = 10_000_000
_MAX_BAD_LINES = 30
_STRAY = "@"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE = re.compile(r"""( *)((?:-(?: +|$))*+)((?:[\w.<][\w.<-]*|"[^"]*"|'[^']*') *:(?: +|$))?(.*)""")
_STRUCTURE = re.compile(r"#|-(?: |$)|[\w.-]+:(?: |$)")
_QUOTED = re.compile(r"""("(?:[^"\\]++|\\.)*+"|'(?:[^']++|'')*+')(?: +#.*)?""")
_BLOCK_SCALAR = re.compile(r"[|>][+\d-]{0,2}(?: +#.*)?")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(slots=True)
class Value:
    """A text, a list (`entries`) or a map (`fields`, whose keys are lower-case with hyphens)."""

    line: int
    text: str = ""
    entries: list["Value"] = field(default_factory=list)
    fields: dict[str, "Value"] = field(default_factory=dict)

    @property
    def end_line(self) -> int:
        return max((leaf.line for leaf in self.leaves()), default=self.line)

    def find(self, *keys: str) -> list["Value"]:
        """The entries under any of `keys`, here or in a nested map. A lone value counts as one entry."""
        found = []
        for key, value in self.fields.items():
            if key in keys:
                found += value.entries or ([value] if value.text or value.fields else [])
            else:
                found += value.find(*keys)
        return found

    def get(self, *keys: str) -> str:
        return next((self.fields[key].words() for key in keys if key in self.fields), "")

    def words(self) -> str:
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
    lines = _quote_values(_UNPRINTABLE.sub(" ", text).replace("\xa0", " ").expandtabs(2).split("\n"))
    unread = [f"line {at} is not valid YAML" for at, line in enumerate(lines, first_line) if line == _STRAY]
    lines, unread = ["" if line == _STRAY else line for line in lines], unread[:_MAX_BAD_LINES]
    for attempt in range(_MAX_BAD_LINES + 1):
        try:
            _check_limits("\n".join(lines))
            node = yaml.compose("\n".join(lines), _LOADER)
            return _convert(node, first_line, 0, [0, 0]) if node else Value(first_line), unread
        except yaml.MarkedYAMLError as error:
            marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
            bad = next((at for at in marks if at < len(lines) and lines[at].strip()), None)
            if bad is None:
                break
            if attempt == _MAX_BAD_LINES - 1:
                # Each attempt parses everything again, so settle for what stands above.
                del lines[bad:]
                unread.append(f"the YAML from line {bad + first_line} on is not valid")
            elif not _realign(lines, bad):
                lines[bad] = ""
                unread.append(f"line {bad + first_line} is not valid YAML")
    return Value(first_line), [f"the YAML from line {first_line} on is not valid"]


def _realign(lines: list[str], at: int) -> bool:
    """Put a list entry that is indented wrongly under the entry before it."""
    above = next((line for line in reversed(lines[:at]) if line.strip()), "")
    if not (lines[at].lstrip().startswith("- ") and above.lstrip().startswith("- ")):
        return False
    aligned = above[: above.index("-")] + lines[at].lstrip()
    changed, lines[at] = aligned != lines[at], aligned
    return changed


def _quote_values(lines: list[str]) -> list[str]:
    """The same lines, with each value on one line and safe to parse. Line numbers do not change."""
    result: list[str] = []
    while len(result) < len(lines):
        at = len(result)
        match = _LINE.fullmatch(lines[at].rstrip())
        assert match
        indent, dashes, key, value = match[1], match[2], match[3] or "", match[4]
        if dashes.count("-") > MAX_DEPTH:
            raise _too_deep()
        is_anchor = (key or dashes) and re.fullmatch(r"&[\w-]+", value)
        if not value or (value.startswith("#") and not dashes) or is_anchor:
            result.append(lines[at])
            continue
        if not key and not dashes:
            wrapped_value = (previous := next((x for x in reversed(result) if x.strip()), "")).endswith(":")
            margin = len(previous) - len(previous.lstrip())
            # A key whose list comes next has no other value.
            list_follows = any(re.match(rf" {{{margin + 1},}}- ", line) for line in lines[at + 1 : at + 2])
            if list_follows or not (wrapped_value and len(indent) > margin):
                # Leave a key with spaces to PyYAML; anything else is no YAML.
                result.append(lines[at] if re.match(r"[\w(/][\w ()/-]*:(?: |$)", value) else _STRAY)
                continue
        end = _value_end(lines, at, match)
        rest = [line.strip() for line in lines[at + 1 : end] if line.strip()]
        if _BLOCK_SCALAR.fullmatch(value):
            safe = json.dumps(" ".join(rest), ensure_ascii=False)
        else:
            unwrapped = re.sub(r"\\\n(?:\\(?= ))?", "", "\n".join([value, *rest])).replace("\n", " ")
            safe = _safe(unwrapped, bool(key) and not dashes)
        result += [indent + dashes + key + safe, *[""] * (end - at - 1)]
    return result


def _value_end(lines: list[str], at: int, first: re.Match[str]) -> int:
    """The line after the last one of the value that starts on line `at`, however that was wrapped."""
    indent, dashes, key, value = first.groups()
    column = len(indent + dashes) if key else len(indent) - (not dashes)
    is_block = bool(_BLOCK_SCALAR.fullmatch(value))
    unclosed = value[0] in "\"'[{" and value[-1] not in "\"']}"
    for end in range(at + 1, len(lines)):
        line = lines[end].strip()
        depth = len(lines[end]) - len(lines[end].lstrip(" "))
        if not line:
            continue
        if depth > column:
            if dashes and not key and line.startswith("- ") and not is_block:
                return end
        elif _STRUCTURE.match(line) or not (unclosed or (dashes and depth > len(indent))):
            return end
        unclosed = unclosed and line[-1] not in "\"']" and line != "}"
    return len(lines)


def _safe(value: str, may_have_comment: bool) -> str:
    if re.fullmatch(r"\*[\w-]+", value):
        return value
    quoted = _QUOTED.fullmatch(value)
    if quoted and "\\" not in value:
        return quoted[1]
    if (quoted or re.match(r"(?:&[\w-]+ +)?[\[{]|&[\w-]+ +[\"']", value)) and _parses(value):
        return value
    if may_have_comment and value.startswith("[") and "]" not in value.rstrip("] ")[1:].replace("[]", ""):
        entries = re.findall(r"""\s*("[^"]*"|'[^']*'|[^,]+)""", value[1:].rstrip("] "))
        return json.dumps([entry.strip().strip("\"'") for entry in entries], ensure_ascii=False)
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    elif may_have_comment:
        value = value.partition(" # ")[0].rstrip()
    anchor = re.match(r"&[\w-]+ +|", value)
    assert anchor
    return anchor[0] + json.dumps(value[anchor.end() :], ensure_ascii=False)


def _parses(value: str) -> bool:
    try:
        _check_limits(f"key: {value}")
    except yaml.YAMLError:
        # libyaml gives up on very deep brackets before it reports any of them.
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", value))
        if max(accumulate(steps), default=0) > MAX_DEPTH:
            raise _too_deep() from None
        return False
    return True


def _too_deep() -> Refused:
    return Refused(f"its front matter nests deeper than {MAX_DEPTH} levels")


def _too_many() -> Refused:
    return Refused(f"its front matter, with aliases expanded, has more than {_MAX_VALUES:,} values")


def _check_limits(text: str) -> None:
    depth = aliases = values = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        values += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH:
            raise _too_deep()
        if values > _MAX_VALUES:
            raise _too_many()
        if aliases > MAX_ALIASES:
            raise Refused(f"its front matter has more than {MAX_ALIASES} aliases")


def _convert(node: yaml.Node, first_line: int, depth: int, count: list[int]) -> Value:
    """`count` holds the values and the characters so far, which aliases can multiply."""
    count[0] += 1
    count[1] += len(node.value)
    if depth > MAX_DEPTH:
        raise _too_deep()
    if count[0] > _MAX_VALUES:
        raise _too_many()
    if count[1] > _MAX_CHARACTERS:
        raise Refused(f"its front matter, with aliases expanded, has more than {_MAX_CHARACTERS:,} characters")
    value = Value(node.start_mark.line + first_line)
    if isinstance(node, yaml.SequenceNode):
        value.entries = [_convert(entry, first_line, depth + 1, count) for entry in node.value]
    elif isinstance(node, yaml.MappingNode):
        pairs = [
            (_convert(k, first_line, depth, count).text, _convert(v, first_line, depth + 1, count))
            for k, v in node.value
            if isinstance(k, yaml.ScalarNode)
        ]
        if depth and len(pairs) == 1 and pairs[0][1].text and not re.fullmatch(r"[a-z_-]+", pairs[0][0]):
            # `- Redis: it is fast` is a sentence that an unquoted colon made into a map.
            value.text = f"{pairs[0][0]}: {pairs[0][1].text}"
        for key, inner in () if value.text else pairs:
            if earlier := value.fields.get(name := key.lower().replace("_", "-").replace(" ", "-")):
                earlier.entries += inner.entries
                earlier.fields.update(inner.fields)
                inner.entries, inner.fields = earlier.entries, earlier.fields
            value.fields[name] = inner
    elif node.value not in ("null", "~"):
        value.text = " ".join(node.value.replace("\0", "").split())
    return value
