"""CONTEXT: a phase's goal, its decisions and the ideas that it put off."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import decisions
from phasemem.planning.extraction.decisions import DEFERRED, DISCRETION, is_content
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.readers import summary
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Section
from phasemem.text.labels import LABEL

_GOAL = regex(r"^\W*(?:phase boundary|goals?|objective|why this phase|scope|domain)\b", re.I)
_ANY_ID = regex(rf"(?<![\w-]){LABEL}")
#: With more text than this beside its goal, a CONTEXT that has no decisions section is worth a word.
_LITTLE_CHARS = 200


def read(source: Source) -> Cuttings:
    sections = source.document.sections
    decided = [*decisions.in_sections(sections), *summary.in_front_matter(ItemKind.DECISION, source.front)]
    excerpts = [*_goal(sections), *decided, *_deferred(sections)]
    return Cuttings(excerpts, [] if decided else _why_no_decisions(source))


def _is_goal(section: Section) -> bool:
    return section.tag == "domain" or (not section.tag and bool(_GOAL.search(section.heading)))


def _goal(sections: list[Section]) -> Iterator[Excerpt]:
    blocks = [block for section in filter(_is_goal, sections) for block in section.blocks if is_content(block)]
    if blocks:
        yield prose.excerpt(ItemKind.GOAL, prose.joined(blocks[0], blocks[1:]))


def _deferred(sections: list[Section]) -> Iterator[Excerpt]:
    for section in sections:
        if section.tag == "deferred" or section.under(DEFERRED):
            for heading, block in prose.statements(section):
                if is_content(block):
                    yield prose.excerpt(ItemKind.DEFERRED, block, heading)


def _why_no_decisions(source: Source) -> list[str]:
    """Tell "has no decisions" from "could not read them"."""
    sections = source.document.sections
    if line := decisions.first_binding_line(sections):
        return [f"no decision could be read from the text at line {line}"]
    if shown := _ANY_ID.search(source.text):
        line = source.text.count("\n", 0, shown.start()) + 1
        return [f"line {line} shows the id {shown[0]}, but no decision could be read; its text is searchable"]
    if any(each.tag == "decisions" or each.under(decisions.HEADING) or each.under(DISCRETION) for each in sections):
        return []
    others = [section for section in sections if section.tag != "domain" and not _GOAL.search(section.heading)]
    if sum(len(block.whole()) for section in others for block in section.blocks) > _LITTLE_CHARS:
        return ["it has no decisions section; its text is searchable, but gives no decisions"]
    return []
