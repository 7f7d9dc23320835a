"""What the ledger needs of a database. SQL is written once, with `?` for values, in what both dialects share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))
FORMAT_VERSION = len(MIGRATIONS)
#: Later formats only add tables, so a palace of this one can be read as it is.
OLDEST_READABLE_FORMAT = 5
READ_ONLY = "the palace is read-only; turn read_only off to write to it"
#: How many values go into one `IN (...)`, since a database takes only so many in a statement.
_BATCH = 500


class KeywordIndex(Protocol):
    """One wing's stemmed words, for the corpora `items` and `passages`."""

    def create(self) -> None: ...

    def recreate(self) -> None:
        """Put empty tables in place of the old ones, which may be damaged."""

    def add(self, corpus: str, rows: Sequence[tuple[int, str]]) -> None:
        """Each row is a serial and its words."""

    def remove(self, corpus: str, serials: Iterable[int]) -> None: ...

    def purge(self) -> None:
        """Drop what is left of the words of removed rows."""

    def after(self, corpus: str, serial: int, limit: int) -> list[tuple[int, list[str]]]:
        """The serial and the terms of each row that was added after `serial`."""

    def occurrences(self, corpus: str, terms: Sequence[str]) -> dict[str, str]:
        """For each term, the serials of the rows that hold it, once for each time, separated by commas."""


class Store(ABC):
    """A palace's database: SQLite for one machine, or PostgreSQL for a team."""

    read_only: bool
    #: The format that it has, which is an older one only when it may not be written to.
    format = FORMAT_VERSION
    #: Put before a path, where several machines share the store and a path alone names nothing.
    machine = ""
    #: Whether it finds the nearest vectors itself, so that no other index is needed.
    searches_vectors = False
    #: How a vector's column is read and its value written, in SQL.
    vector_out = "vector"
    vector_in = "?"

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def rows(self, sql: str, *values: object) -> list[Any]: ...

    @abstractmethod
    def run(self, sql: str, *values: object) -> None: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def insert(self, sql: str, key: str, rows: Sequence[Sequence[object]]) -> list[int]:
        """Insert rows, and return the number that each was given in the column `key`."""

    @abstractmethod
    def transaction(self, wing: int = 0) -> AbstractContextManager[None]:
        """A write, alone among those to `wing` (0: to the list of wings). Inside another write, it is part of that."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """Several reads that see one state, whatever other processes write meanwhile."""

    @abstractmethod
    def keywords(self, wing: int) -> KeywordIndex: ...

    @abstractmethod
    def now(self) -> float:
        """Seconds since 1970, by the one clock that all of the store's users share."""

    @abstractmethod
    def scrub(self) -> str | None:
        """Drop deleted text from the store's files; else say why some is left."""

    @abstractmethod
    def damage(self) -> str | None:
        """What the database's own check finds wrong with it, if anything."""

    def stored_vector(self, vector: bytes) -> object:
        """A vector of float16 bytes as the value that `vector_in` takes."""
        return vector

    def loaded_vector(self, value: bytes) -> bytes:
        """What `vector_out` gave, as float16 bytes."""
        return value

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None when there is no row."""
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def among(self, sql: str, keys: Collection[Any], *first: object) -> Iterator[Any]:
        """The rows of a query that has `IN ({})` for `keys`, however many they are. `first` fill the `?` before it."""
        ordered = sorted(keys)
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            placeholders = ",".join("?" * len(batch))
            yield from self.rows(sql.format(placeholders), *first, *batch)


def too_new(where: str, version: int) -> str:
    return f"{where} has the newer format {version}, and this phasemem reads up to {FORMAT_VERSION}; upgrade phasemem"
