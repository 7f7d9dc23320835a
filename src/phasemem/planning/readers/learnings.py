"""LEARNINGS: a finished phase's decisions, patterns, lessons and surprises."""

from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Section

#: By a word in the heading of a group.
_KINDS = {
    "decision": ItemKind.DECISION,
    "pattern": ItemKind.PATTERN,
    "lesson": ItemKind.SURPRISE,
    "surprise": ItemKind.SURPRISE,
}


def read(source: Source) -> Cuttings:
    return Cuttings([excerpt for section in source.document.sections if section.headings for excerpt in _in(section)])


def _in(section: Section) -> Iterator[Excerpt]:
    group = section.headings[0]
    learned = next((word for word in _KINDS if word in group.lower()), None)
    if learned is None:
        return
    blocks = [prose.section_block(section)]
    if len(section.headings) == 1:
        blocks = [block for _, block in prose.statements(section)]
    for block in blocks:
        if not prose.is_blank(block.whole()):
            origin = prose.fields_of(block.whole()).get("source", "")
            yield prose.excerpt(_KINDS[learned], block, group, learned=learned, source=origin)
