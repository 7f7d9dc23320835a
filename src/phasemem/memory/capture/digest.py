"""From a drawer's text to all that the ledger keeps of it: items, passages, keywords and facts."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

from phasemem import model
from phasemem.ledger.tables.drawers import Drawer
from phasemem.ledger.tables.readings import Digest, Passage, Triple
from phasemem.model import Excerpt, Outline, Reading
from phasemem.planning import reader
from phasemem.text import quoting, words

PASSAGE_CHARS = 800
#: The predicate for each group of a LEARNINGS file.
LEARNED = {"decision": "decided", "lesson": "learned", "pattern": "established", "surprise": "surprised_by"}
_GIST_CHARS = 480
_ONLY_MARKUP = re.compile(r"\s*+(?:</\w+>|-{3,})?\s*")
_BLOCK_START = re.compile(r"#|<\w|[-*] |\d+\. |$")


def digest(drawer: Drawer, text: str, with_facts: bool, forgotten: Collection[str]) -> Digest:
    reading = _read(drawer, text)
    named = [(item_id(drawer, found), found) for found in reading.excerpts]
    kept = [(name, found) for name, found in named if name not in forgotten]
    items = [
        (name, gist_hash(gist(found)), words.for_index(f"{found.heading}\n{found.text}"), found) for name, found in kept
    ]
    stretches = () if drawer.kind == "graph" else _passages(text, reading)
    passages = [(each, words.for_index(text[each.start : each.stop])) for each in stretches]
    facts = [fact for name, found in kept for fact in _facts(drawer, name, found)] if with_facts else None
    # A forgotten decision's words must not live on in the outline, nor go on closing another.
    lost = [found for name, found in named if name in forgotten]
    changes = [c for c in reading.outline.changes if not any(f.line <= c.line <= f.end_line for f in lost)]
    return Digest(reader.READER_VERSION, replace(reading.outline, changes=tuple(changes)), items, passages, facts)


def _read(drawer: Drawer, text: str) -> Reading:
    if drawer.kind == "diary":
        # It only repeats the phase's own items, so it adds none.
        return Reading(Outline())
    if drawer.kind == "note":
        return reader.read_note(text)
    if drawer.kind == "graph":
        edges = enumerate(map(json.loads, text.rstrip("\n").split("\n")), 1)
        return Reading(Outline(), tuple(Excerpt("fact", edge.pop("text"), n, n, detail=edge) for n, edge in edges))
    return reader.read(drawer.kind, text)


def item_id(drawer: Drawer, found: Excerpt) -> str:
    """A note is its own item. Any other item keeps its id for as long as its words stay the same."""
    return drawer.id if drawer.kind == "note" else model.make_id(drawer.id, found.kind, " ".join(found.text.split()))


def gist(found: Excerpt | model.Item) -> str:
    """The text that is embedded for an item: its subject and its opening, without markup or bookkeeping."""
    text = quoting.trouble(found.detail, 200) if found.detail.get("issue") else found.text
    if found.kind == "decision" and found.heading:
        text = f"{found.heading[:80]}: {text.replace(found.label, '', 1)}"
    return " ".join(re.sub(r"[*`~#|]+", " ", text[: _GIST_CHARS * 2]).split())[:_GIST_CHARS]


def gist_hash(text: str) -> str:
    return model.digest(text)[:20]


def _facts(drawer: Drawer, name: str, found: Excerpt) -> Iterator[Triple]:
    predicate = {"decision": "decided", "delivery": "delivered"}.get(found.kind)
    predicate = LEARNED.get(found.detail.get("learned", ""), predicate)
    if found.kind == "note" and drawer.room == "decisions":
        predicate = "decided"
    for field, reason in found.detail.get("reasons", ()):
        yield Triple(
            name, f"item:{name}", "because" if field == "Rationale" else "rejected", f"text:{reason}", found.line
        )
    if found.kind == "fact":
        edge = found.detail
        yield Triple(name, f"entity:{edge['subject']}", edge["predicate"], f"entity:{edge['object']}", found.line)
    elif predicate:
        yield Triple(name, f"phase:{drawer.phase}", predicate, f"item:{name}", found.line)
    elif found.kind == "problem":
        yield Triple(name, f"item:{name}", "fixed_by", f"text:{found.detail['fix']}", found.line)


def _passages(text: str, reading: Reading) -> Iterator[Passage]:
    """The text outside every item, in stretches that start at a block where they can."""
    lines = text.split("\n")
    covered = _covered(lines, reading)
    first = start = at = 0
    for number, line in enumerate([*lines, ""], 1):
        size = at - start
        is_break = number in covered or number > len(lines)
        if first and (
            is_break or size + len(line) > PASSAGE_CHARS or (size > PASSAGE_CHARS * 0.7 and _BLOCK_START.match(line))
        ):
            yield from _pieces(text, Passage(first, number - 1, start, at - 1))
            first = 0
        if not first and not is_break and not _ONLY_MARKUP.fullmatch(line):
            first, start = number, at
        at += len(line) + 1


def _pieces(text: str, passage: Passage) -> Iterator[Passage]:
    """A passage, unless it is only markup; in several pieces when it is one very long line."""
    start, stop = passage.start, passage.stop
    while start < stop:
        end = stop
        if stop - start > PASSAGE_CHARS:
            space = text.rfind(" ", start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
            end = space if space > 0 else start + PASSAGE_CHARS
        if re.search(r"(?m)^(?!#|</?\w+>$|[\w-]+:$)\W*+\w", text[start:end]):
            yield passage._replace(start=start, stop=end)
        start = end


def _covered(lines: list[str], reading: Reading) -> set[int]:
    """The lines that an item quotes. A code example inside an item's range is not among them."""
    covered: set[int] = set()
    # Once for each line: one line of front matter may hold a whole list of items.
    squashed = lru_cache(lambda number: _squashed(lines[number - 1]))
    for found in reading.excerpts:
        quoted = _squashed(found.text)
        span = range(found.line, min(found.end_line, len(lines)) + 1)
        is_whole = len(quoted) >= 0.8 * sum(len(squashed(n)) for n in span)
        covered.update(span if is_whole else (n for n in span if squashed(n)[-30:] in quoted[:20000]))
    return covered


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
