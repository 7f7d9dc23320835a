"""A list of what was put off, such as `deferred-items.md`, BACKLOG or WINDOWS: each entry that is still open."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import closure
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section

#: A heading that says where or when the entries under it were found, or how urgent they are.
_GROUP = regex(
    r"\W*(?:(?:from|during|(?:discovered|found|logged|deferred) (?:in|during|from|by)|d[oa] (?:plano|fase))\b"
    r"|(?:plan|phase|wave|fase|plano) \d[\d.-]*(?: \(.*)?$|[\d.]+-[\d-]+(?: \(.*|(?: \w+){0,2})$|code.review"
    r"|(?:(?:open|deferred|pending|other|future|out.of.scope|high|medium|low|priority|items?|ideas|issues|backlog"
    r"|bugs|features|tech(?:nical)? debt|discoveries|later|p\d|v[\d.]+)\b\W{0,3}){1,4}$)",
    re.I,
)
#: Such a heading is a group's when bullets follow it at once, unless they are the fields of one entry.
_VAGUE = regex(r"(?:\w+(?: \S+){0,2}|\W*pre-?existing(?: [\w-]+){0,2} (?:failures|issues|errors))(?: \(.*)?$", re.I)
_FIELD = regex(r"(?:files?|tests?|issue|finding|failure|error|what|where|description|location)$")
#: A heading that only goes on with the entry before it.
_PART = regex(
    r"\W*(?:details?|verification|evidence|recommend\w*|suggested \w+|(?:root )?cause|symptoms?|impact|options|notes?"
    r"|why|next steps?|resolution|disposition|references|summary|context|problem|solution|scope|acceptance)"
    r"(?:\W*$| [—–(-]| (?:of|follow|action|fix|deferred|not|this|it)\b)",
    re.I,
)
_NUMBER = regex(r"^\d{1,3}[.)] ")
_ID = regex(r"\W*(?:[A-Z]{1,10}-\d|\d{1,3}[.)] )")
#: A field that is about the finding of the thing, and not about the thing.
_BOOKKEEPING = regex(
    r"[*_]*(?:(?:found|discovered|surfaced|logged|observed) (?:during|in|by|at)|discovered|descoberto em|date|source"
    r"|status|owner|plan|verified pre-existing)[*_]*[:：]",
    re.I,
)
_TICKED = regex(r"\s*(?:[-*+]|\d+[.)]) +\[[xX]\]")
_BANNER_CHARS = 30
_BODY_CHARS = 700
_MOST_FILES = 12


@dataclass(slots=True)
class _Topic:
    section: Section
    #: The sections that only go on with it.
    parts: list[Section] = field(default_factory=list)
    has_entries_below: bool = False


def read(source: Source) -> Cuttings:
    if _is_all_closed(source):
        return Cuttings()
    ticked = {number for number, line in enumerate(source.body.split("\n"), 1) if _TICKED.match(line)}
    excerpts: list[Excerpt] = []
    for topic in _topics(source.document.sections):
        section = topic.section
        if any(map(closure.in_name, section.headings)):
            continue
        if _is_group(section):
            excerpts += _listed(section, ticked)
        elif not topic.has_entries_below:
            excerpts += _headed(section, topic.parts)
    return Cuttings(excerpts)


def _is_all_closed(source: Source) -> bool:
    opening = source.document.sections[0].blocks[:1]
    return any(block.kind == "paragraph" and closure.in_body(block.text[:_BANNER_CHARS]) for block in opening)


def _topics(sections: list[Section]) -> list[_Topic]:
    topics = [_Topic(sections[0])]
    for section in sections[1:]:
        last = topics[-1]
        is_below = len(section.headings) > len(last.section.headings)
        if _PART.match(section.heading) or (is_below and _ID.match(last.section.heading)):
            last.parts.append(section)
        else:
            last.has_entries_below = is_below
            topics.append(_Topic(section))
    return topics


def _is_group(section: Section) -> bool:
    if not section.headings or _GROUP.match(section.heading):
        return True
    if not section.blocks or _ID.match(section.heading):
        return False
    first = section.blocks[0]
    if first.kind == "row":
        return bool(entries.cell(first, "status|description|item"))
    label = prose.opens_with_field(first.text)
    is_field = _BOOKKEEPING.match(first.text) or _PART.match(label) or _FIELD.match(label)
    return first.kind == "item" and not is_field and bool(_VAGUE.match(section.heading))


def _headed(section: Section, parts: list[Section]) -> Iterator[Excerpt]:
    blocks = [block for each in (section, *parts) for block in each.blocks]
    if closure.in_body(entries.text_of(blocks)) or any(closure.in_name(each.heading) for each in parts):
        return
    title = entries.title(_NUMBER.sub("", section.heading))
    body = entries.text_of(block for block in blocks if not _BOOKKEEPING.match(block.text))
    if not body or not entries.is_empty(body):
        yield from _entry(title, body, prose.section_block(section, blocks))


def _listed(section: Section, ticked: set[int]) -> Iterator[Excerpt]:
    blocks = [block for block in section.blocks if block.kind != "paragraph"]
    is_one_entry = not blocks or (blocks[0].kind == "item" and _BOOKKEEPING.match(blocks[0].text))
    if is_one_entry:
        # Under the file's title, prose only says what the file is for.
        told = [block for block in section.blocks if not _BOOKKEEPING.match(block.text)]
        if section.headings and told and not closure.in_body(entries.text_of(section.blocks)):
            yield from _bullet(prose.joined(told[0], told[1:]))
        return
    for _, block in prose.statements(section):
        if block.kind == "row":
            yield from _row(block)
        elif block.line not in ticked and (block.kind == "item" or block.children):
            yield from _bullet(block)


def _bullet(block: Block) -> Iterator[Excerpt]:
    text = block.whole()
    title, rest = entries.named(text)
    if not (entries.is_struck(text) or closure.in_name(title) or closure.at_start(rest) or closure.in_body(text)):
        yield from _entry(title, rest, block)


def _row(row: Block) -> Iterator[Excerpt]:
    described = entries.cell(row, "description|item|issue|title|what|finding|idea|descri", r"(?!#|id$|phase|date).")
    if closure.in_status(entries.cell(row, "status|state|estado|状态")) or closure.in_name(described):
        return
    title, rest = entries.named(described)
    reason = entries.cell(row, "reason|why|notes?|detail")
    yield from _entry(title, entries.lines(("", rest), ("", reason)), row)


def _entry(title: str, body: str, place: Block) -> Iterator[Excerpt]:
    if entries.is_empty(title):
        return
    text = entries.lines(("", title), ("", entries.shortened(body, _BODY_CHARS)))
    files = prose.file_paths(place.whole())[:_MOST_FILES]
    yield prose.excerpt(ItemKind.DEFERRED, Block("item", text, place.line, place.end_line), title=title, files=files)
