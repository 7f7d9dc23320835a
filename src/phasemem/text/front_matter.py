"""Where a text's front matter is. Reading what it says is the job of `planning/`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.patterns import regex

_RULE = regex(r"^---[ \t]*$", re.M)
_FENCED = regex(r"^---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+[\"']?[\w-]+[\"']?[ \t]*:(?s:.*?))^(?:---|\.\.\.)[ \t]*$", re.M)
_KEY = regex(r"[\w-]+:")
_KEY_LINE = regex(r"^[a-z][\w-]*:(?: |$)", re.M)
#: Below a title or a note, only one of these tells front matter from the text between two rules.
_ARTIFACT_KEY = regex(r"^(?:phase|plan|status):", re.M)
_FIRST_HEADING = regex(r"\n\n(?=# .*\n\n(?![\w-]+:)|## .*\n\n?[^a-z])")
#: How far down an artifact's own front matter may open, and how far down something that only looks like it.
_REACH_CHARS = 2000
_FARTHEST_CHARS = 20_000


@dataclass(frozen=True, slots=True)
class Span:
    """Positions in the text."""

    #: Of the opening rule.
    opening: int
    #: The YAML is `text[start:end]`.
    start: int
    end: int
    #: Just after the closing rule, where there is one.
    resume: int

    def lines(self, text: str) -> range:
        """The numbers of the YAML's lines."""
        return range(text.count("\n", 0, self.start) + 1, text.count("\n", 0, self.end - 1) + 2)


def find(text: str) -> Span | None:
    """An artifact's own front matter. A title may stand above it, and its closing rule may be missing."""
    opening = _RULE.search(text, 0, _REACH_CHARS)
    if not opening:
        return None
    fenced = _FENCED.match(text, opening.start())
    is_first = not text[: opening.start()].strip()
    if not is_first and not (fenced and _ARTIFACT_KEY.search(fenced[1])):
        return None
    start = opening.end() + 1
    end = fenced.end(1) if fenced else len(text)
    heading = _FIRST_HEADING.search(text, start, end)
    if heading and not (fenced and _KEY_LINE.search(text, heading.end(), end)):
        # Its own closing rule is missing, so it ends where the body's first heading starts.
        return Span(opening.start(), start, heading.end(), heading.end())
    if fenced:
        return Span(opening.start(), start, end, fenced.end())
    return Span(opening.start(), start, end, end) if _KEY.match(text, start) else None


def lookalikes(text: str) -> Iterator[Span]:
    """All that an author may have meant as front matter, for a check that must not miss any."""
    last_closing = -1
    for rule in _RULE.finditer(text, 0, _FARTHEST_CHARS):
        start = rule.end() + 1
        is_opening = _KEY.match(text, start) or not text[: rule.start()].strip()
        if not is_opening or rule.start() <= last_closing:
            continue
        before_closing = text.find("\n---", rule.end())
        end = len(text) if before_closing < 0 else before_closing
        last_closing = end + 1
        yield Span(rule.start(), start, end, end)
