"""RESEARCH, and the files of `research/`: pitfalls, the alternatives that lost, and the questions left open.

It gives no decisions, since those that it lists are copied from the CONTEXT.
"""

import re
from collections.abc import Iterator

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import pitfall_phases, pitfalls, questions, rejections
from phasemem.planning.extraction.rejections import Rejection
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, prose, skimming
from phasemem.planning.syntax.blocks import Block, Section

_ALTERNATIVES = regex(r"^[\W\d]*(?:alternatives (?:considered|rejected)|alternativas consideradas|备选方案)", re.I)
_RULED_OUT = regex(r"^[\W\d]*(?:what not to (?:use|add|build)|anti-?features|o que não usar)", re.I)
_HEADINGS = (_ALTERNATIVES, _RULED_OUT, pitfalls.HEADING, pitfalls.NUMBERED, pitfall_phases.MAPPING, questions.HEADING)
_WANTED = regex("|".join(heading.pattern for heading in _HEADINGS), re.I)


def read(source: Source) -> Cuttings:
    document = skimming.sections_named(source.body, _WANTED)
    excerpts = list(pitfalls.in_sections(document.sections))
    for section in document.sections:
        excerpts += _rejected(section)
        excerpts += questions.in_section(section)
    return Cuttings(excerpts, skimming.unread(document))


def _rejected(section: Section) -> Iterator[Excerpt]:
    if section.under(_RULED_OUT):
        read_entry = _ruled_out
    elif section.under(_ALTERNATIVES):
        read_entry = _alternative
    else:
        return
    for block in section.blocks:
        if rejection := read_entry(block):
            yield rejections.excerpt(rejection, block, prose.plain(section.heading))


def _ruled_out(block: Block) -> Rejection | None:
    if block.kind == "paragraph":
        return None
    return rejections.excluded(block)


def _alternative(block: Block) -> Rejection | None:
    """A bullet here may as well be the choice, or a step of the installation, so it must say that it lost."""
    if block.kind == "row":
        return rejections.compared(block)
    if block.kind == "item" and re.search(r"\brejected\b|\bnot chosen\b", block.text[: entries.PART_CHARS], re.I):
        return rejections.excluded(block)
    return None
