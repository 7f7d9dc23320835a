"""SUMMARY and LEARNINGS: what a finished piece of work decided, established and delivered."""

import re
from collections.abc import Iterator

from phasemem.model import Excerpt
from phasemem.planning.readers.problems import summary_problems
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.lenient_yaml import Value
from phasemem.planning.syntax.markdown import Block, Document, Section

_FRONT_KEYS = {
    "decision": ("key-decisions", "decisions", "decisions-made"),
    "pattern": ("patterns-established", "patterns", "key-patterns"),
    "delivery": ("provides",),
}
_HEADINGS = {
    "decision": re.compile(
        r"^\W*(?:\w+ ){0,2}(?:decisions|decisões|decisiones|décisions|entscheidungen)\b|决策|决定", re.I
    ),
    "pattern": re.compile(r"^\W*(?:key |new )?(?:patterns|padrões)(?: established| used| introduced)?\W*$", re.I),
    "deferred": re.compile(r"^\W*deferred(?: issues| items| ideas| work)?\W*$", re.I),
}
_BUILT = re.compile(r"^\W*(?:accomplishments|what (?:was built|was done|shipped|changed)|o que foi construído)", re.I)
_LEARNED = {"decision": "decision", "pattern": "pattern", "lesson": "surprise", "surprise": "surprise"}
_MAIN_FIELDS = (
    "decision",
    "choice",
    "what",
    "title",
    "summary",
    "description",
    "text",
    "pattern",
    "name",
    "chosen",
)


def read_summary(front: Value, document: Document) -> list[Excerpt]:
    excerpts = [*_one_liner(front, document)]
    for kind, keys in _FRONT_KEYS.items():
        excerpts += [found for entry in front.find(*keys) for found in _from_front(kind, entry)]
    for kind, heading in _HEADINGS.items():
        for section in document.sections:
            if section.under(heading):
                excerpts += _from_section(kind, section, own_title=not heading.search(section.heading))
    if not front.find("provides"):
        for section in document.sections:
            if _BUILT.search(section.heading):
                excerpts += _from_section("delivery", section, own_title=False)
    return [*excerpts, *summary_problems(document)]


def _one_liner(front: Value, document: Document) -> Iterator[Excerpt]:
    """The sentence under the title, which says what the work came to."""
    if stated := front.find("one-liner"):
        yield from _from_front("delivery", stated[0], headline=True)
        return
    for section in document.sections[:3]:
        if not section.headings or re.match(r"\W*(?:one.liner|summary)\W*$", section.heading, re.I):
            for block in section.blocks[:1]:
                is_label = prose.opens_with_field(block.text) not in ("", "one-liner", "one liner", "summary")
                if block.kind == "paragraph" and not is_label and not prose.is_blank(block.text):
                    yield prose.excerpt("delivery", block, headline=True)
                    return


def _from_front(kind: str, entry: Value, headline: bool = False) -> Iterator[Excerpt]:
    label, text = entry.get("id"), entry.words()
    if entry.entries or (entry.fields and not any(key in entry.fields for key in _MAIN_FIELDS) and not label):
        inner = entry.entries or [each for value in entry.fields.values() for each in value.entries]
        if inner:
            yield from (found for each in inner for found in _from_front(kind, each))
            return
    if main := next((key for key in _MAIN_FIELDS if entry.get(key)), None):
        others = [f"{key}: {value.words()}" for key, value in entry.fields.items() if key not in (main, "id")]
        text = "\n".join([f"{label}: {entry.get(main)}" if label else entry.get(main), *others])
    if _is_statement(kind, text):
        block = Block("item", text, entry.line, entry.end_line)
        yield prose.excerpt(kind, block, "", prose.defined_label(text) if kind == "decision" else "", headline=headline)


def _is_statement(kind: str, text: str) -> bool:
    if kind == "decision":
        is_bookkeeping = prose.opens_with_field(text).startswith(("commit", "files modified"))
        return not (prose.says_undecided(text) or prose.is_placeholder(text) or is_bookkeeping)
    # A lone word, such as `tdd` or `UI-01`, is a tag.
    return not prose.is_blank(text) and (" " in text or len(text) > 15 or not text.isascii())


def _from_section(kind: str, section: Section, own_title: bool) -> Iterator[Excerpt]:
    found = [("", prose.section_block(section))] if own_title and section.blocks else prose.statements(section)
    for heading, block in found:
        if _is_statement(kind, block.whole()):
            label = prose.defined_label(block.text) if kind == "decision" else ""
            yield prose.excerpt(kind, block, "" if heading == prose.plain(section.heading) else heading, label)


def read_learnings(document: Document) -> Iterator[Excerpt]:
    for section in document.sections:
        group = section.headings[0].lower() if section.headings else ""
        learned = next((word for word in _LEARNED if word in group), None)
        if learned is None:
            continue
        if len(section.headings) > 1:
            blocks = [prose.section_block(section)]
        else:
            blocks = [block for _, block in prose.statements(section)]
        for block in blocks:
            if not prose.is_blank(block.whole()):
                source = prose.fields_of(block.whole()).get("source", "")
                yield prose.excerpt(_LEARNED[learned], block, section.headings[0], learned=learned, source=source)
