"""Blank, line for line, what is not an artifact's own word: code examples, and both sides of an unfinished merge."""

import re

from phasemem.patterns import regex

_HIDDEN = regex(r"^[ \t>]*(```|~~~)[^`\n]*\n(?:.*\n){0,400}?[ \t>]*\1.*|<!--(?:(?!<!--)[\s\S]){0,4000}?-->", re.M)
_OPENING = regex(r"<{7}(?: |$)")
_DIVIDER = regex(r"={7}\s*$")
_CLOSING = regex(r">{7}(?: |$)")


def without_fences(text: str) -> str:
    """`text` with its code examples and comments blanked."""
    return _HIDDEN.sub(lambda match: "\n" * match[0].count("\n"), text)


def without_conflicts(text: str) -> tuple[str, list[int]]:
    """`text` with both sides of each conflict blanked, and the line on which each starts."""
    if "<<<<<<<" not in text:
        return text, []
    lines = text.split("\n")
    # A code example may well show such markers.
    outside_examples = without_fences(text).split("\n")
    starts = []
    opening = None
    is_divided = False
    for index, line in enumerate(text.split("\n")):
        if opening is None:
            if _OPENING.match(outside_examples[index]):
                opening = index
                is_divided = False
        elif _DIVIDER.match(line):
            is_divided = True
        elif is_divided and _CLOSING.match(line):
            lines[opening : index + 1] = [""] * (index + 1 - opening)
            starts.append(opening + 1)
            opening = None
    if opening is not None and is_divided:
        # With its closing marker deleted, there is no telling where the second side ends.
        lines[opening:] = [""] * (len(lines) - opening)
        starts.append(opening + 1)
    return "\n".join(lines), starts
