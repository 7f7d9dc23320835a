"""The write guard: what must never be stored. A refusal names a line and a kind, never a value.

`vendors` knows some credentials by their shape alone. For the rest, `places` finds each value that is given to
something secret, and `values` judges it.
"""

import re
from dataclasses import dataclass
from itertools import chain

from phasemem.guard import places, vendors
from phasemem.guard.lines import Lines
from phasemem.patterns import regex
from phasemem.text import front_matter, typography

#: Raise this when the guard comes to refuse more. Each palace then has its stored texts judged again.
VERSION = 2

_NO_MEMORY = regex(r"\s*\[no-memory\]", re.I)
_NOT_RETAINED = regex(r"""^["']?retain["']?[ \t]*:[ \t]*["']?(?:false|no|off|0)["']?[ \t]*(?:#.*)?$""", re.I | re.M)


@dataclass(frozen=True, slots=True)
class Refusal:
    kind: str
    line: int
    #: The author asked for this text to be left out, which also withdraws what was filed of it.
    opted_out: bool = False

    @property
    def reason(self) -> str:
        if self.opted_out:
            return f"line {self.line} is marked {self.kind}"
        return f"line {self.line} holds a credential ({self.kind}); replace it with a placeholder"


def check(text: str) -> Refusal | None:
    """Why `text` may not be stored, or None when it may."""
    return _opt_out(typography.plain(text)) or credential(text)


def credential(text: str) -> Refusal | None:
    """The first credential in `text`."""
    lines = Lines(typography.plain(text))
    first = min(chain(vendors.find(lines), places.find(lines)), key=lambda found: found.line_index, default=None)
    return Refusal(first.kind, first.line_index + 1) if first else None


def printable(text: str) -> str:
    """`text` for a log or a message: withheld whole when it holds a credential."""
    found = credential(text)
    return f"(withheld: it holds a {found.kind})" if found else text


def _opt_out(text: str) -> Refusal | None:
    if marked := _NO_MEMORY.match(text):
        return Refusal("[no-memory]", _line_at(text, marked.end()), opted_out=True)
    first_line = (0, len(text.partition("\n")[0]))
    for start, end in (first_line, *((span.start, span.end) for span in front_matter.lookalikes(text))):
        if marked := _NOT_RETAINED.search(text, start, end):
            return Refusal("retain: false", _line_at(text, marked.start()), opted_out=True)
    return None


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
