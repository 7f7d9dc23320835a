"""What the reader made of each text: its outline, items, passages and facts."""

import contextlib
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from phasemem.errors import PalaceDamaged
from phasemem.ledger.store import KeywordIndex, Store
from phasemem.ledger.tables.table import WingTable
from phasemem.model import Change, Excerpt, Outline, Reference


class StoredItem(NamedTuple):
    serial: int
    reading: int
    id: str
    gist: str
    excerpt: Excerpt


class Passage(NamedTuple):
    line: int
    end_line: int
    start: int
    stop: int


class Triple(NamedTuple):
    item: str | None
    subject: str
    predicate: str
    object: str
    line: int


@dataclass(frozen=True, slots=True)
class Digest:
    """All that is stored of one text. `words` are what the keyword index gets."""

    reader: int
    outline: Outline
    #: Each item's id, gist, words and excerpt.
    items: Sequence[tuple[str, str, str, Excerpt]]
    passages: Sequence[tuple[Passage, str]]
    #: None when facts are not being kept.
    facts: Sequence[Triple] | None


class Readings(WingTable):
    def __init__(self, database: Store, wing: int, keywords: KeywordIndex) -> None:
        super().__init__(database, wing)
        self._keywords = keywords

    def find(self, drawer: str, text_hash: str) -> int | None:
        found: int | None = self._db.value(
            "SELECT id FROM readings WHERE wing = ? AND drawer = ? AND text_hash = ?",
            self._wing,
            drawer,
            text_hash,
        )
        return found

    def add(self, drawer: str, text_hash: str, digest: Digest, at: str) -> int:
        sql = "INSERT INTO readings (wing, drawer, text_hash, reader, has_facts, outline, learned_at) VALUES "
        [reading] = self._db.insert(f"{sql} (?, ?, ?, 0, 0, '', ?)", "id", [(self._wing, drawer, text_hash, at)])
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

    def outlines(self, readings: Collection[int]) -> dict[int, tuple[Outline, str, bool]]:
        """Each reading's outline, when it was learned, and whether its facts were kept."""
        rows = self._db.among("SELECT id, outline, learned_at, has_facts FROM readings WHERE id IN ({})", readings)
        with _decoding():
            return {reading: (_outline(outline), at, bool(kept)) for reading, outline, at, kept in rows}

    def items(self, readings: Collection[int]) -> Iterator[StoredItem]:
        sql = (
            "SELECT serial, reading, id, gist, kind, text, line, end_line, label, heading, detail"
            " FROM items WHERE reading IN ({}) ORDER BY serial"
        )
        rows = self._db.among(sql, readings)
        with _decoding():
            for serial, reading, name, gist, kind, text, line, end, label, heading, detail in rows:
                excerpt = Excerpt(kind, text, line, end, label, heading, json.loads(detail) if detail else {})
                yield StoredItem(serial, reading, name, gist, excerpt)

    def passages(self, serials: Collection[int]) -> dict[int, tuple[int, Passage]]:
        rows = self._db.among(
            "SELECT serial, reading, line, end_line, start, stop FROM passages WHERE serial IN ({})", serials
        )
        return {serial: (reading, Passage(*rest)) for serial, reading, *rest in rows}

    def passage_owners(self, readings: Collection[int]) -> list[tuple[int, int]]:
        """Each passage's serial, with its reading."""
        return list(
            self._db.among("SELECT serial, reading FROM passages WHERE reading IN ({}) ORDER BY serial", readings)
        )

    def facts(self, readings: Collection[int]) -> Iterator[tuple[int, Triple]]:
        sql = "SELECT reading, item, subject, predicate, object, line FROM facts WHERE reading IN ({})"
        return ((row[0], Triple._make(row[1:])) for row in self._db.among(sql, readings))

    def _fill(self, reading: int, digest: Digest) -> None:
        self._db.run(
            "UPDATE readings SET reader = ?, has_facts = ?, outline = ? WHERE id = ?",
            *(digest.reader, int(digest.facts is not None), json.dumps(digest.outline, default=_fields), reading),
        )
        serials = self._db.insert(
            "INSERT INTO items (wing, reading, id, gist, kind, label, heading, text, line, end_line, detail)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "serial",
            [(self._wing, reading, name, gist, *_columns(found)) for name, gist, _, found in digest.items],
        )
        self._keywords.add("items", list(zip(serials, (words for _, _, words, _ in digest.items), strict=True)))
        sql = "INSERT INTO passages (reading, line, end_line, start, stop) VALUES (?, ?, ?, ?, ?)"
        serials = self._db.insert(sql, "serial", [(reading, *passage) for passage, _ in digest.passages])
        self._keywords.add("passages", list(zip(serials, (words for _, words in digest.passages), strict=True)))
        self._db.run_many("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", [(reading, *f) for f in digest.facts or ()])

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


def _columns(found: Excerpt) -> tuple[object, ...]:
    detail = json.dumps(dict(found.detail)) if found.detail else ""
    return found.kind, found.label, found.heading, found.text, found.line, found.end_line, detail


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__slots__}


def _outline(stored: str) -> Outline:
    values = json.loads(stored)
    values["references"] = [Reference(**reference) for reference in values["references"]]
    values["changes"] = [_change(change) for change in values.get("changes", ())]
    return Outline(**_frozen(values))


def _change(values: dict[str, Any]) -> Change:
    ends = {end: [Reference(**reference) for reference in values[end]] for end in ("old", "new")}
    return Change(**_frozen(values | ends))


def _frozen(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
