"""The limits on front matter, which keep one file from using up the time or the memory of a capture."""

import re
from itertools import accumulate

import yaml

from phasemem.errors import Refused

MAX_DEPTH = 32
MAX_ALIASES = 50
_MAX_VALUES = 100_000
_MAX_CHARACTERS = 10_000_000
#: A base loader takes every value for text. The one in C is faster, where PyYAML has it.
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Refused(f"its front matter nests deeper than {MAX_DEPTH} levels")


def check_brackets(text: str) -> None:
    """For text that does not parse: libyaml gives up on very deep brackets before it reports any of them."""
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
    check_depth(max(accumulate(steps), default=0))


def check(text: str) -> None:
    """Go through the text without building anything. Raises PyYAML's own error when it is not YAML."""
    depth = 0
    aliases = 0
    values = 0
    for event in yaml.parse(text, LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            check_depth(depth)
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if isinstance(event, yaml.NodeEvent):
            values += 1
            _check_values(values)
        if isinstance(event, yaml.AliasEvent):
            aliases += 1
            if aliases > MAX_ALIASES:
                raise Refused(f"its front matter has more than {MAX_ALIASES} aliases")


class Expansion:
    """Counts the values and the characters as they are built, since aliases can multiply both."""

    def __init__(self) -> None:
        self._values = 0
        self._characters = 0

    def count(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        self._characters += len(node.value)
        check_depth(depth)
        _check_values(self._values)
        if self._characters > _MAX_CHARACTERS:
            raise Refused(f"its front matter, with aliases expanded, has more than {_MAX_CHARACTERS:,} characters")


def _check_values(count: int) -> None:
    if count > _MAX_VALUES:
        raise Refused(f"its front matter, with aliases expanded, has more than {_MAX_VALUES:,} values")
