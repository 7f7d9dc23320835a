"""What the reader made of each text: its outline, items, passages and facts."""

import contextlib
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from phasemem.errors import PalaceDamaged
from phasemem.ledger.store import KeywordIndex, Store
from phasemem.ledger.tables.table import WingTable
from phasemem.model import Change, Excerpt, Outline, Quoted, Reference, RulingLine


class StoredItem(NamedTuple):
    serial: int
    reading: int
    id: str
    gist: str
    excerpt: Excerpt


class StoredOutline(NamedTuple):
    outline: Outline
    learned_at: str
    #: Whether facts were being kept when the text was read.
    has_facts: bool


class Passage(NamedTuple):
    """A stretch of a text, by its lines and by its offsets."""

    line: int
    end_line: int
    start: int
    stop: int


class StoredPassage(NamedTuple):
    reading: int
    passage: Passage


class Triple(NamedTuple):
    """A fact, with the id of the item that states it, if one does."""

    item: str | None
    subject: str
    predicate: str
    object: str
    line: int


class DigestedItem(NamedTuple):
    id: str
    #: The hash of the text that is embedded for it.
    gist: str
    #: What the keyword index gets.
    words: str
    excerpt: Excerpt


class DigestedPassage(NamedTuple):
    passage: Passage
    #: What the keyword index gets.
    words: str


@dataclass(frozen=True, slots=True)
class Digest:
    """All that is stored of one text."""

    #: The version of the reader that made it.
    reader: int
    outline: Outline
    items: Sequence[DigestedItem]
    passages: Sequence[DigestedPassage]
    #: None when facts are not being kept.
    facts: Sequence[Triple] | None


class Readings(WingTable):
    def __init__(self, database: Store, wing: int, keywords: KeywordIndex) -> None:
        super().__init__(database, wing)
        self._keywords = keywords

    def find(self, drawer: str, text_hash: str) -> int | None:
        sql = "SELECT id FROM readings WHERE wing = ? AND drawer = ? AND text_hash = ?"
        found: int | None = self._db.value(sql, self._wing, drawer, text_hash)
        return found

    def add(self, drawer: str, text_hash: str, digest: Digest, at: str) -> int:
        [reading] = self._db.insert(
            "INSERT INTO readings (wing, drawer, text_hash, reader, has_facts, outline, learned_at)"
            " VALUES (?, ?, ?, 0, 0, '', ?)",
            "id",
            [(self._wing, drawer, text_hash, at)],
        )
        self._fill(reading, digest)
        return reading

    def replace(self, reading: int, digest: Digest) -> None:
        if self._db.value("SELECT id FROM readings WHERE id = ?", reading):
            self._empty(reading)
            self._fill(reading, digest)
        self._rewritten()

    def stale(self, reader: int, with_facts: bool) -> list[int]:
        """The readings that an older reader made, or that lack the facts which are now wanted."""
        sql = "SELECT id FROM readings WHERE wing = ? AND (reader < ? OR has_facts < ?) ORDER BY id DESC"
        return [row[0] for row in self._db.rows(sql, self._wing, reader, int(with_facts))]

    def outdate(self, drawer: str) -> None:
        """Make a drawer's readings stale."""
        self._db.run("UPDATE readings SET reader = 0 WHERE wing = ? AND drawer = ?", self._wing, drawer)

    def erase(self, drawer: str) -> None:
        sql = "FROM readings WHERE wing = ? AND drawer = ?"
        for (reading,) in self._db.rows(f"SELECT id {sql}", self._wing, drawer):
            self._empty(reading)
        self._db.run(f"DELETE {sql}", self._wing, drawer)

    def forget_item(self, item: str) -> None:
        self._db.run("INSERT INTO forgotten_items VALUES (?, ?) ON CONFLICT DO NOTHING", self._wing, item)

    def drawer_of(self, item: str) -> str | None:
        sql = "SELECT drawer FROM readings WHERE id IN (SELECT reading FROM items WHERE wing = ? AND id = ?)"
        found: str | None = self._db.value(sql, self._wing, item)
        return found

    def drawer_of_former(self, item: str) -> str | None:
        """The drawer of an item that once had this id. It reads every item's detail."""
        sql = "SELECT drawer FROM readings WHERE id IN (SELECT reading FROM items WHERE wing = ? AND detail LIKE ?)"
        found: str | None = self._db.value(sql, self._wing, f'%"formerly": [%"{item}"%')
        return found

    def forgotten_items(self) -> set[str]:
        return {row[0] for row in self._db.rows("SELECT id FROM forgotten_items WHERE wing = ?", self._wing)}

    def outlines(self, readings: Collection[int]) -> dict[int, StoredOutline]:
        rows = self._db.among("SELECT id, outline, learned_at, has_facts FROM readings WHERE id IN ({})", readings)
        with _decoding():
            return {
                reading: StoredOutline(_outline(outline), learned_at, bool(has_facts))
                for reading, outline, learned_at, has_facts in rows
            }

    def items(self, readings: Collection[int]) -> Iterator[StoredItem]:
        sql = (
            "SELECT serial, reading, id, gist, kind, text, line, end_line, label, heading, detail"
            " FROM items WHERE reading IN ({}) ORDER BY serial"
        )
        rows = self._db.among(sql, readings)
        with _decoding():
            for serial, reading, item_id, gist, kind, text, line, end_line, label, heading, detail in rows:
                excerpt = Excerpt(kind, text, line, end_line, label, heading, json.loads(detail) if detail else {})
                yield StoredItem(serial, reading, item_id, gist, excerpt)

    def passages(self, serials: Collection[int]) -> dict[int, StoredPassage]:
        sql = "SELECT serial, reading, line, end_line, start, stop FROM passages WHERE serial IN ({})"
        rows = self._db.among(sql, serials)
        return {serial: StoredPassage(reading, Passage(*place)) for serial, reading, *place in rows}

    def passage_owners(self, readings: Collection[int]) -> list[tuple[int, int]]:
        """Each passage's serial, with its reading. Plain pairs, since a search turns all of a wing's into an array."""
        sql = "SELECT serial, reading FROM passages WHERE reading IN ({}) ORDER BY serial"
        return list(self._db.among(sql, readings))

    def facts(self, readings: Collection[int]) -> Iterator[tuple[int, Triple]]:
        """Each fact, after its reading."""
        sql = "SELECT reading, item, subject, predicate, object, line FROM facts WHERE reading IN ({})"
        return ((row[0], Triple._make(row[1:])) for row in self._db.among(sql, readings))

    def _fill(self, reading: int, digest: Digest) -> None:
        has_facts = digest.facts is not None
        outline = json.dumps(digest.outline, default=_fields)
        sql = "UPDATE readings SET reader = ?, has_facts = ?, outline = ? WHERE id = ?"
        self._db.run(sql, digest.reader, int(has_facts), outline, reading)
        self._add_items(reading, digest.items)
        self._add_passages(reading, digest.passages)
        facts = [(reading, *triple) for triple in digest.facts or ()]
        self._db.run_many("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", facts)

    def _add_items(self, reading: int, items: Sequence[DigestedItem]) -> None:
        serials = self._db.insert(
            "INSERT INTO items (wing, reading, id, gist, kind, label, heading, text, line, end_line, detail)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "serial",
            [(self._wing, reading, item.id, item.gist, *_columns(item.excerpt)) for item in items],
        )
        self._keywords.add("items", [(serial, item.words) for serial, item in zip(serials, items, strict=True)])

    def _add_passages(self, reading: int, passages: Sequence[DigestedPassage]) -> None:
        sql = "INSERT INTO passages (reading, line, end_line, start, stop) VALUES (?, ?, ?, ?, ?)"
        serials = self._db.insert(sql, "serial", [(reading, *each.passage) for each in passages])
        self._keywords.add("passages", [(serial, each.words) for serial, each in zip(serials, passages, strict=True)])

    def _empty(self, reading: int) -> None:
        for table in ("items", "passages"):
            serials = self._db.rows(f"SELECT serial FROM {table} WHERE reading = ?", reading)
            self._keywords.remove(table, [row[0] for row in serials])
            self._db.run(f"DELETE FROM {table} WHERE reading = ?", reading)
        self._db.run("DELETE FROM facts WHERE reading = ?", reading)


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    """The database does not notice a changed byte inside a value."""
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise PalaceDamaged("the palace is damaged (a stored value cannot be read); run phasemem repair") from error


def _columns(excerpt: Excerpt) -> tuple[object, ...]:
    detail = json.dumps(dict(excerpt.detail)) if excerpt.detail else ""
    return excerpt.kind, excerpt.label, excerpt.heading, excerpt.text, excerpt.line, excerpt.end_line, detail


def _fields(value: Any) -> dict[str, Any]:
    """How an outline, and each dataclass inside it, is written as JSON."""
    return {name: getattr(value, name) for name in value.__slots__}


def _outline(stored: str) -> Outline:
    values = json.loads(stored)
    values["references"] = [Reference(**reference) for reference in values["references"]]
    values["changes"] = [_change(change) for change in values.get("changes", ())]
    values["rulings"] = [_ruling(ruling) for ruling in values.get("rulings", ())]
    return Outline(**_with_tuples(values))


def _ruling(values: dict[str, Any]) -> RulingLine:
    values |= {end: Quoted(**values[end]) for end in ("old", "new") if values[end]}
    return RulingLine(**values)


def _change(values: dict[str, Any]) -> Change:
    ends = {end: [Reference(**reference) for reference in values[end]] for end in ("old", "new")}
    return Change(**_with_tuples(values | ends))


def _with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
