"""From a drawer's text to all that the ledger keeps of it: items, passages, keywords and facts."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from phasemem import model
from phasemem.files import decode
from phasemem.kinds import BY_NAME, CURATOR, DrawerKind, ItemKind, Room
from phasemem.ledger.tables.drawers import Drawer
from phasemem.ledger.tables.readings import Digest, DigestedItem, DigestedPassage, Passage, Triple
from phasemem.memory.capture.former_ids import FORMERLY, former_excerpts, with_former_ids, with_id_of_earlier_reading
from phasemem.model import Excerpt, Outline, Reading
from phasemem.patterns import regex
from phasemem.planning import reader
from phasemem.planning.extraction.gathered import GATHERED_FROM, draws_on, is_borrowed
from phasemem.planning.layout.walk import quick_task_name
from phasemem.text import quoting, words

#: The predicate for each group of a LEARNINGS file.
LEARNED = {"decision": "decided", "lesson": "learned", "pattern": "established", "surprise": "surprised_by"}
_PREDICATES: dict[str, str] = {ItemKind.DECISION: "decided", ItemKind.DELIVERY: "delivered"}

GIST_CHARS = 480
_GIST_HEADING_CHARS = 80
#: Of each of a problem's title, issue and fix.
_GIST_TROUBLE_CHARS = 200
_GIST_HASH_CHARS = 20
_GIST_MARKUP = regex(r"[*`~#|]+")

#: A graph is all items, and a rulings file only quotes what other files say.
_NEVER_SEARCHED = (DrawerKind.GRAPH, DrawerKind.RULINGS)
_SEARCHED_DETAIL = ("symptom", "cause")
PASSAGE_CHARS = 800
#: From this length on, a passage ends where the next block starts.
_LONG_ENOUGH_CHARS = PASSAGE_CHARS * 0.7
#: A blank line, a closing tag such as `</decisions>`, or a rule.
_ONLY_MARKUP = regex(r"\s*+(?:</\w+>|-{3,})?\s*")
#: A heading, a tag, a list's item, or a blank line.
_BLOCK_START = regex(r"#|<\w|[-*] |\d+\. |$")
#: A line with a word in it, which is no heading, no lone tag such as `<tasks>`, and no bare key such as `key-files:`.
_LINE_OF_PROSE = regex(r"(?m)^(?!#|</?\w+>$|[\w-]+:$)\W*+\w")

#: An item that holds this share of its lines' letters quotes them all, but for those that have more words than it.
_WHOLE_SHARE = 0.8
_WORD = regex(r"[^\W_]{3,}")
#: Such as a field's name.
_MOST_WORDS_LEFT_OUT = 3
#: Any other quotes the lines whose endings are in its opening.
_LINE_ENDING_CHARS = 30
_ITEM_OPENING_CHARS = 20_000


def digest(drawer: Drawer, content: bytes, with_facts: bool, forgotten: Collection[str]) -> Digest:
    """The items whose ids are in `forgotten`, or once were, are left out; and so are those that repeat their words."""
    text = decode(content)
    reading = _read(drawer, text)
    items = []
    facts: list[Triple] = []
    excerpts = _by_id(drawer, content, text, reading)
    erased = {key: excerpt for key, excerpt in excerpts.items() if _is_among(forgotten, key, excerpt)}
    for excerpt_id, excerpt in excerpts.items():
        if excerpt_id in erased or any(draws_on(excerpt, other) for other in erased.values()):
            continue
        keywords = words.for_index(_searched_text(excerpt))
        items.append(DigestedItem(excerpt_id, gist_hash(gist(excerpt)), keywords, excerpt))
        if with_facts:
            facts += _facts(drawer, excerpt_id, excerpt)

    passages = []
    if drawer.kind not in _NEVER_SEARCHED:
        for passage in _passages(text, reading, erased.values()):
            passages.append(DigestedPassage(passage, words.for_index(text[passage.start : passage.stop])))

    return Digest(
        reader=reader.READER_VERSION,
        outline=_without_changes_in(erased.values(), reading.outline),
        items=items,
        passages=passages,
        facts=facts if with_facts else None,
    )


def _is_among(ids: Collection[str], excerpt_id: str, excerpt: Excerpt) -> bool:
    return any(each in ids for each in (excerpt_id, *excerpt.detail.get(FORMERLY, ())))


def _searched_text(excerpt: Excerpt) -> str:
    """With what only its detail says, such as the error message in a symptom."""
    stated = [excerpt.detail.get(key, "") for key in _SEARCHED_DETAIL]
    return "\n".join([excerpt.heading, excerpt.text, *(each for each in stated if each not in excerpt.text)])


def _by_id(drawer: Drawer, content: bytes, text: str, reading: Reading) -> dict[str, Excerpt]:
    id_of = partial(item_id, drawer)
    excerpts = {id_of(excerpt): with_id_of_earlier_reading(excerpt, id_of) for excerpt in reading.excerpts}
    if drawer.kind not in BY_NAME or not excerpts:
        return excerpts
    formers = {id_of(former): former for former in former_excerpts(drawer.kind, content, text, reading)}
    gone = {former_id: former for former_id, former in formers.items() if former_id not in excerpts}
    for excerpt_id in excerpts.keys() - formers.keys():
        excerpts[excerpt_id] = with_former_ids(excerpts[excerpt_id], gone)
    return excerpts


def item_id(drawer: Drawer, excerpt: Excerpt) -> str:
    """A note is its own item. Any other item keeps its id for as long as its words stay the same."""
    if drawer.kind == DrawerKind.NOTE:
        return drawer.id
    return model.make_id(drawer.id, excerpt.kind, " ".join(excerpt.text.split()))


def gist(item: Excerpt | model.Item) -> str:
    """The text that is embedded for an item: its subject and its opening, without markup or bookkeeping."""
    text = item.text
    if item.detail.get("issue"):
        text = quoting.trouble(item.detail, _GIST_TROUBLE_CHARS)
    if item.kind == ItemKind.DECISION and item.heading:
        without_label = text.replace(item.label, "", 1)
        text = f"{item.heading[:_GIST_HEADING_CHARS]}: {without_label}"
    plain = _GIST_MARKUP.sub(" ", text[: GIST_CHARS * 2])
    return " ".join(plain.split())[:GIST_CHARS]


def gist_hash(text: str) -> str:
    return model.digest(text)[:_GIST_HASH_CHARS]


def _read(drawer: Drawer, text: str) -> Reading:
    if drawer.kind == DrawerKind.DIARY:
        # The curator's entry only repeats the phase's own items. Any other is a reflection.
        return Reading(Outline(), () if drawer.name == CURATOR else reader.read_note(text).excerpts)
    if drawer.kind == DrawerKind.NOTE:
        return reader.read_note(text)
    if drawer.kind == DrawerKind.GRAPH:
        return Reading(Outline(), tuple(_edges(text)))
    folder = (drawer.source or "").removesuffix(f"/{drawer.name}")
    return reader.read(drawer.kind, text, quick_task_name(folder))


def _edges(json_lines: str) -> Iterator[Excerpt]:
    for number, line in enumerate(json_lines.rstrip("\n").split("\n"), 1):
        edge = json.loads(line)
        text = edge.pop("text")
        yield Excerpt(ItemKind.FACT, text, line=number, end_line=number, detail=edge)


def _without_changes_in(erased: Collection[Excerpt], outline: Outline) -> Outline:
    """A forgotten decision's words must not live on in the outline, nor go on closing another."""

    def is_erased(line: int) -> bool:
        return any(excerpt.line <= line <= excerpt.end_line for excerpt in erased)

    return replace(outline, changes=tuple(change for change in outline.changes if not is_erased(change.line)))


def _facts(drawer: Drawer, excerpt_id: str, excerpt: Excerpt) -> Iterator[Triple]:
    def fact(subject: str, predicate: str, target: str) -> Triple:
        return Triple(item=excerpt_id, subject=subject, predicate=predicate, object=target, line=excerpt.line)

    node = f"item:{excerpt_id}"
    detail = excerpt.detail
    for field, reason in detail.get("reasons", ()):
        yield fact(node, "because" if field == "Rationale" else "rejected", f"text:{reason}")
    if excerpt.kind == ItemKind.FACT:
        yield fact(f"entity:{detail['subject']}", detail["predicate"], f"entity:{detail['object']}")
    elif predicate := _predicate(drawer, excerpt):
        yield fact(f"phase:{drawer.phase}", predicate, node)
    elif excerpt.kind == ItemKind.PROBLEM:
        yield fact(node, "fixed_by", f"text:{detail['fix']}")


def _predicate(drawer: Drawer, excerpt: Excerpt) -> str | None:
    """What its phase did with an item."""
    if excerpt.kind == ItemKind.NOTE and drawer.room == Room.DECISIONS:
        return "decided"
    return LEARNED.get(excerpt.detail.get("learned", "")) or _PREDICATES.get(excerpt.kind)


def _passages(text: str, reading: Reading, erased: Collection[Excerpt]) -> Iterator[Passage]:
    """The text outside every item, in stretches that start at a block where they can."""
    lines = text.split("\n")
    quoted_lines = _quoted_lines(lines, reading)
    for excerpt in erased:
        for first, last in excerpt.detail.get(GATHERED_FROM, ()):
            quoted_lines.update(range(first, last + 1))
    # Where the open stretch begins. Line 0 means that none is open.
    first_line = 0
    start = 0
    offset = 0
    for number, line in enumerate(lines, 1):
        is_quoted = number in quoted_lines
        if first_line and (is_quoted or _is_full(offset - start, line)):
            yield from _pieces(text, Passage(line=first_line, end_line=number - 1, start=start, stop=offset - 1))
            first_line = 0
        if not first_line and not is_quoted and not _ONLY_MARKUP.fullmatch(line):
            first_line = number
            start = offset
        offset += len(line) + 1
    if first_line:
        yield from _pieces(text, Passage(line=first_line, end_line=len(lines), start=start, stop=len(text)))


def _is_full(chars: int, next_line: str) -> bool:
    if chars + len(next_line) > PASSAGE_CHARS:
        return True
    return chars > _LONG_ENOUGH_CHARS and _BLOCK_START.match(next_line) is not None


def _pieces(text: str, passage: Passage) -> Iterator[Passage]:
    """A passage, unless it is only markup; in several pieces when it is one very long line."""
    start = passage.start
    while start < passage.stop:
        stop = _end_of_piece(text, start, passage.stop)
        if _LINE_OF_PROSE.search(text[start:stop]):
            yield passage._replace(start=start, stop=stop)
        start = stop


def _end_of_piece(text: str, start: int, stop: int) -> int:
    limit = start + PASSAGE_CHARS
    if stop <= limit:
        return stop
    last_space = text.rfind(" ", start + PASSAGE_CHARS // 2, limit)
    return last_space if last_space > 0 else limit


def _quoted_lines(lines: list[str], reading: Reading) -> set[int]:
    """The numbers of the lines that an item quotes. A code example inside an item's range is not among them."""

    # Once for each line: one line of front matter may hold a whole list of items.
    @lru_cache
    def letters_of(number: int) -> str:
        return _squashed(lines[number - 1])

    @lru_cache
    def words_of(number: int) -> set[str]:
        return set(_WORD.findall(lines[number - 1]))

    quoted: set[int] = set()
    for excerpt in reading.excerpts:
        if is_borrowed(excerpt):
            # It takes a sentence here and there, and the rest of those lines must stay searchable.
            continue
        letters = _squashed(excerpt.text)
        span = range(excerpt.line, min(excerpt.end_line, len(lines)) + 1)
        letters_in_span = sum(len(letters_of(number)) for number in span)
        if len(letters) >= _WHOLE_SHARE * letters_in_span:
            held = set(_WORD.findall(excerpt.text))
            quoted.update(number for number in span if len(words_of(number) - held) <= _MOST_WORDS_LEFT_OUT)
        else:
            opening = letters[:_ITEM_OPENING_CHARS]
            quoted.update(number for number in span if letters_of(number)[-_LINE_ENDING_CHARS:] in opening)
    return quoted


def _squashed(text: str) -> str:
    """Its letters and digits alone."""
    return re.sub(r"[\W_]+", "", text)
