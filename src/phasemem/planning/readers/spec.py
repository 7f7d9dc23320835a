"""SPEC: what a phase must not do, and what it leaves out."""

import re
from collections.abc import Iterator

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import exclusions, rejections
from phasemem.planning.extraction.rejections import Rejection
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, skimming
from phasemem.planning.syntax.blocks import Section

_PROHIBITIONS = regex(r"^[\W\d]*(?:prohibitions|proibições|禁止)", re.I)
_WANTED = regex(rf"boundar|scope|escopo|limites|范围|{_PROHIBITIONS.pattern}|{exclusions.HEADING.pattern}", re.I)
#: A prohibition that was proposed and turned down, or that nobody has agreed to yet.
_NOT_BINDING = regex(r"dismissed|unresolved", re.I)


def read(source: Source) -> Cuttings:
    document = skimming.sections_named(source.body, _WANTED)
    excerpts = [excerpt for section in document.sections for excerpt in _in(section)]
    return Cuttings(excerpts, skimming.unread(document))


def _in(section: Section) -> Iterator[Excerpt]:
    if section.under(_PROHIBITIONS):
        yield from _prohibitions(section)
        return
    for exclusion in exclusions.in_section(section):
        yield rejections.excerpt(exclusion.rejection, exclusion.block, "Out of scope", "Out of scope")


def _prohibitions(section: Section) -> Iterator[Excerpt]:
    for block in section.blocks:
        if block.kind == "paragraph" or _NOT_BINDING.search(entries.cell(block, "status")):
            continue
        statement = block.whole()
        if block.kind == "row":
            statement = entries.cell(block, "prohibition|must|statement", r"(?!#|id$).")
        if not entries.is_empty(statement) and not entries.is_struck(statement):
            yield rejections.excerpt(Rejection((entries.shortened(statement),)), block, "Prohibitions", "Prohibited")
