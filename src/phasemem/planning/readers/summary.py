"""SUMMARY: what a finished piece of work decided, established and delivered, and what went wrong."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import problems, task_faults
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.lenient_yaml import Value

_FRONT_KEYS = {
    ItemKind.DECISION: ("key-decisions", "decisions", "decisions-made"),
    ItemKind.PATTERN: ("patterns-established", "patterns", "key-patterns"),
    ItemKind.DELIVERY: ("provides",),
}
_HEADINGS = {
    ItemKind.DECISION: regex(
        r"^\W*(?:\w+ ){0,2}(?:decisions|decisões|decisiones|décisions|entscheidungen)\b|决策|决定", re.I
    ),
    ItemKind.PATTERN: regex(r"^\W*(?:key |new )?(?:patterns|padrões)(?: established| used| introduced)?\W*$", re.I),
    ItemKind.DEFERRED: regex(r"^\W*deferred(?: issues| items| ideas| work)?\W*$", re.I),
}
_BUILT = regex(
    r"^\W*(?:accomplishments|what (?:was built|was done|shipped|changed)|o que (?:foi construído|mudou)"
    r"|(?:delivered|implemented|work completed|changes made)\W*$)",
    re.I,
)
_ONE_LINER_HEADING = regex(r"\W*(?:one.liner|summary)\W*$", re.I)
#: In an entry that is a map, the first of these holds what it says.
_MAIN_FIELDS = "decision choice what title summary description text pattern name chosen".split()
#: A lone word up to this length, such as `tdd` or `UI-01`, is a tag.
_TAG_CHARS = 15


def read(source: Source) -> Cuttings:
    sections = source.document.sections
    excerpts = list(_one_liner(source))
    for kind in _FRONT_KEYS:
        excerpts += in_front_matter(kind, source.front)
    for kind, heading in _HEADINGS.items():
        for section in sections:
            if section.under(heading):
                excerpts += _in_section(kind, section, is_one_entry=not heading.search(section.heading))
    if not source.front.find("provides"):
        for section in sections:
            if _BUILT.search(section.heading):
                excerpts += _in_section(ItemKind.DELIVERY, section, is_one_entry=False)
    excerpts += problems.in_document(source.document)
    if source.quick_task:
        excerpts += task_faults.in_summary(source)
    return Cuttings(excerpts)


def in_front_matter(kind: ItemKind, front: Value) -> Iterator[Excerpt]:
    for entry in front.find(*_FRONT_KEYS[kind]):
        yield from _in_entry(kind, entry)


def _one_liner(source: Source) -> Iterator[Excerpt]:
    """The sentence under the title, which says what the work came to."""
    if stated := source.front.find("one-liner"):
        yield from _in_entry(ItemKind.DELIVERY, stated[0], headline=True)
        return
    for section in source.document.sections[:3]:
        if not section.blocks or (section.headings and not _ONE_LINER_HEADING.match(section.heading)):
            continue
        block = section.blocks[0]
        is_other_field = prose.opens_with_field(block.text) not in ("", "one-liner", "one liner", "summary")
        if block.kind == "paragraph" and not is_other_field and not prose.is_blank(block.text):
            yield prose.excerpt(ItemKind.DELIVERY, block, headline=True)
            return


def _in_entry(kind: ItemKind, entry: Value, headline: bool = False) -> Iterator[Excerpt]:
    if nested := _nested_entries(entry):
        for inner in nested:
            yield from _in_entry(kind, inner)
        return
    text = _words_of(entry)
    if _is_statement(kind, text):
        block = Block("item", text, entry.line, entry.end_line)
        yield prose.excerpt(kind, block, label=_label(kind, text), headline=headline)


def _nested_entries(entry: Value) -> list[Value]:
    """For a list, or for a map that only groups lists."""
    if entry.entries:
        return entry.entries
    if entry.get("id") or any(key in entry.fields for key in _MAIN_FIELDS):
        return []
    return [inner for value in entry.fields.values() for inner in value.entries]


def _words_of(entry: Value) -> str:
    main = next((key for key in _MAIN_FIELDS if entry.get(key)), None)
    if main is None:
        return entry.words()
    opening = ": ".join(filter(None, (entry.get("id"), entry.get(main))))
    others = [f"{key}: {value.words()}" for key, value in entry.fields.items() if key not in (main, "id")]
    return "\n".join([opening, *others])


def _in_section(kind: ItemKind, section: Section, is_one_entry: bool) -> Iterator[Excerpt]:
    statements = list(prose.statements(section))
    if is_one_entry and section.blocks:
        statements = [("", prose.section_block(section))]
    for heading, block in statements:
        if _is_statement(kind, block.whole()):
            caption = "" if heading == prose.plain(section.heading) else heading
            yield prose.excerpt(kind, block, caption, _label(kind, block.text))


def _label(kind: ItemKind, text: str) -> str:
    return prose.defined_label(text) if kind == ItemKind.DECISION else ""


def _is_statement(kind: ItemKind, text: str) -> bool:
    if kind == ItemKind.DECISION:
        is_bookkeeping = prose.opens_with_field(text).startswith(("commit", "files modified"))
        return not (prose.says_undecided(text) or prose.is_placeholder(text) or is_bookkeeping)
    is_tag = " " not in text and len(text) <= _TAG_CHARS and text.isascii()
    return not (prose.is_blank(text) or is_tag)
