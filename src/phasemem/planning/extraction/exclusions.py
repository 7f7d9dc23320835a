"""What a project or a phase rules out of its scope."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.extraction import rejections
from phasemem.planning.extraction.rejections import Rejection
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section

HEADING = regex(
    r"^[\W\d]*(?:explicitly )?(?:out[ -]of[ -]scope|not in scope|non-?goals|fora d[eo] escopo|fuera de alcance"
    r"|范围之?外|超出范围|不在范围)",
    re.I,
)
_NOW_IN_SCOPE = regex(
    r"\b(?:now|since) (?:shipped|in[ -]scope|implemented|supported|delivered|built|done)\b"
    r"|\bno longer (?:out of scope|excluded|deferred)|\b(?:moved|promoted|brought) (?:back )?(?:to|into) "
    r"(?:active|scope|validated)",
    re.I,
)
#: Only at the start of the reason: further on, it is said of something else.
_SHIPPED = regex(
    r"[^\w✓✔✅]*(?:[✓✔✅]|(?:shipped|delivered|implemented|done|entregue)(?: in| as| em|\W*$| v?\d))", re.I
)


class Exclusion(NamedTuple):
    rejection: Rejection
    block: Block
    #: The section's own heading, then the subheadings and the caption that it stands under.
    headings: tuple[str, ...]


def in_section(section: Section) -> Iterator[Exclusion]:
    """The entries under such a heading, or under such a caption, as in `**Out of scope:**`."""
    own_headings = tuple(dropwhile(lambda heading: not HEADING.match(heading), section.headings))
    caption = ""
    for block in section.blocks:
        if block.kind == "paragraph":
            if prose.is_caption(block) or prose.opens_with_field(block.text):
                caption = prose.plain(block.text)
            continue
        if not (own_headings or HEADING.match(caption)) or _NOW_IN_SCOPE.search(caption or section.heading):
            continue
        rejection = rejections.excluded(block)
        if rejection and not _is_now_in_scope(block, rejection):
            yield Exclusion(rejection, block, (*own_headings, caption[: entries.TITLE_CHARS]))


def _is_now_in_scope(block: Block, rejection: Rejection) -> bool:
    return bool(_NOW_IN_SCOPE.search(block.text) or _SHIPPED.match(rejection.why) or _SHIPPED.match(block.text))
