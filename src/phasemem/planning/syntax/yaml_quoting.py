"""Rewrite loosely written YAML so that it parses: each value goes onto one line, and into quotes."""

import json
import re
from typing import NamedTuple

import yaml

from phasemem.patterns import regex
from phasemem.planning.syntax import yaml_limits

#: Stands in for a line that is no YAML at all.
STRAY = "@"
_LINE = regex(r"""( *)((?:-(?: +|$))*+)((?:[\w.<][\w.<-]*|"[^"]*"|'[^']*') *:(?: +|$))?(.*)""")
#: How a comment, a list's entry or a key begins.
_STRUCTURE = regex(r"#|-(?: |$)|[\w.-]+:(?: |$)")
_KEY_WITH_SPACES = regex(r"[\w(/][\w ()/-]*:(?: |$)")
_QUOTED = regex(r"""("(?:[^"\\]++|\\.)*+"|'(?:[^']++|'')*+')(?: +#.*)?""")
_BLOCK_SCALAR = regex(r"[|>][+\d-]{0,2}(?: +#.*)?")
#: A backslash at a line's end, by which a quoted value goes on without a space.
_ESCAPED_BREAK = regex(r"\\\n(?:\\(?= ))?")
_ALIAS = regex(r"\*[\w-]+")
_ANCHOR = regex(r"&[\w-]+")
_OPENING_ANCHOR = regex(r"&[\w-]+ +")
#: How a value begins that is meant as YAML's own syntax: a list or a map in brackets, or an anchored quotation.
_SYNTAX = regex(r"(?:&[\w-]+ +)?[\[{]|&[\w-]+ +[\"']")
_LIST_ENTRY = regex(r"""\s*("[^"]*"|'[^']*'|[^,]+)""")


class _Line(NamedTuple):
    """The parts of a line, in order. Each may be empty, and all but the value keep the spaces after them."""

    indent: str
    dashes: str
    key: str
    value: str


def quote_values(lines: list[str]) -> list[str]:
    """The same lines, with each value on one line and safe to parse. Line numbers do not change."""
    result: list[str] = []
    while len(result) < len(lines):
        at = len(result)
        line = _parts(lines[at])
        yaml_limits.check_depth(line.dashes.count("-"))
        is_bare = not line.key and not line.dashes
        if _has_nothing_to_quote(line):
            result.append(lines[at])
        elif is_bare and not _is_value_of_key_above(line, result, lines[at + 1 : at + 2]):
            # Leave a key with spaces to PyYAML; anything else is no YAML.
            result.append(lines[at] if _KEY_WITH_SPACES.match(line.value) else STRAY)
        else:
            end = _value_end(lines, at, line)
            wrapped = lines[at + 1 : end]
            result.append(line.indent + line.dashes + line.key + _whole_value(line, wrapped))
            result += [""] * len(wrapped)
    return result


def _parts(line: str) -> _Line:
    match = _LINE.fullmatch(line.rstrip())
    assert match  # Every part is optional.
    return _Line(*match.groups(default=""))


def _has_nothing_to_quote(line: _Line) -> bool:
    # After a dash, `#` is taken for text, as in `- #12 was fixed`.
    is_comment = line.value.startswith("#") and not line.dashes
    is_anchor = bool(line.key or line.dashes) and bool(_ANCHOR.fullmatch(line.value))
    return not line.value or is_comment or is_anchor


def _is_value_of_key_above(line: _Line, above: list[str], next_line: list[str]) -> bool:
    """`next_line` has the line below, or is empty at the end."""
    previous = next((each for each in reversed(above) if each.strip()), "")
    margin = len(previous) - len(previous.lstrip())
    if not previous.endswith(":") or len(line.indent) <= margin:
        return False
    # A key whose list comes next has no other value.
    return not any(re.match(rf" {{{margin + 1},}}- ", each) for each in next_line)


def _value_end(lines: list[str], at: int, first: _Line) -> int:
    """The line after the last one of the value that starts on line `at`, however that was wrapped."""
    # A line that is indented beyond this column goes on with the value.
    if first.key:
        column = len(first.indent) + len(first.dashes)
    elif first.dashes:
        column = len(first.indent)
    else:
        column = len(first.indent) - 1
    is_plain_entry = bool(first.dashes) and not first.key and not _BLOCK_SCALAR.fullmatch(first.value)
    is_unclosed = first.value[0] in "\"'[{" and first.value[-1] not in "\"']}"

    for end in range(at + 1, len(lines)):
        text = lines[end].strip()
        if not text:
            continue
        indent = len(lines[end]) - len(lines[end].lstrip(" "))
        if indent > column:
            if is_plain_entry and text.startswith("- "):
                return end
        else:
            is_inside_entry = bool(first.dashes) and indent > len(first.indent)
            if _STRUCTURE.match(text) or not (is_unclosed or is_inside_entry):
                return end
        if text[-1] in "\"']" or text == "}":
            is_unclosed = False
    return len(lines)


def _whole_value(first: _Line, wrapped: list[str]) -> str:
    rest = [line.strip() for line in wrapped if line.strip()]
    if _BLOCK_SCALAR.fullmatch(first.value):
        return _as_json(" ".join(rest))
    unwrapped = _ESCAPED_BREAK.sub("", "\n".join([first.value, *rest])).replace("\n", " ")
    return _safe(unwrapped, is_field=bool(first.key) and not first.dashes)


def _safe(value: str, is_field: bool) -> str:
    """A field is a key's value outside a list's entry. Only there is ` # ` a comment, and a broken list mended."""
    if _ALIAS.fullmatch(value):
        return value
    quoted = _QUOTED.fullmatch(value)
    if quoted and "\\" not in value:
        return quoted[1]
    if (quoted or _SYNTAX.match(value)) and _parses(value):
        return value

    if is_field and value.startswith("["):
        inside = value[1:].rstrip("] ")
        # With a bracket that closes earlier, it is a sentence such as `[draft] Tax`.
        if "]" not in inside.replace("[]", ""):
            return _as_json([entry.strip().strip("\"'") for entry in _LIST_ENTRY.findall(inside)])
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    elif is_field:
        value = value.partition(" # ")[0].rstrip()
    if anchor := _OPENING_ANCHOR.match(value):
        return anchor[0] + _as_json(value[anchor.end() :])
    return _as_json(value)


def _as_json(value: str | list[str]) -> str:
    """JSON is YAML too."""
    return json.dumps(value, ensure_ascii=False)


def _parses(value: str) -> bool:
    try:
        yaml_limits.check(f"key: {value}")
    except yaml.YAMLError:
        yaml_limits.check_brackets(value)
        return False
    return True
