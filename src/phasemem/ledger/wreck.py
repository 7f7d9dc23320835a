"""Reading what is left of a damaged SQLite ledger."""

import contextlib
import sqlite3
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from phasemem.errors import PalaceUnavailable
from phasemem.ledger.database import APPLICATION_ID, Database
from phasemem.ledger.store import FORMAT_VERSION, too_new

#: The tables that nothing else can rebuild, and the vectors, which take long to; each after those that it refers to.
#: Not `sent`: by it, a lost note would pass for a forgotten one, and its copies elsewhere would be erased too.
_KEPT = (
    "marks",
    "phases",
    "drawers",
    "forgotten_items",
    "verdicts",
    "prunings",
    "tunnels",
    "consents",
    "handoffs",
    "claims",
    "sessions",
    "runs",
    "vectors",
    "origins",
    "numberings",
    "written_under",
)
#: A table's key is stored again in its index, on other pages. For these, that is enough to stand in for a lost row.
_IN_INDEX = {
    "wings": "id, name, 0, 0",
    "marks": "mark, wing, 1",
    "forgotten_items": "wing, id",
    "versions": "id, wing, drawer, hash, 0, 0, ''",
}
#: How many unreadable rows in a run are stepped over one by one, before the steps start to double.
_PATIENCE = 2000
#: After this many doublings the steps have passed any row that there could be.
_MOST_DOUBLINGS = 32
#: With more tables than this on other pages, the ledger was upgraded from an older format, and is laid out otherwise.
_MOST_MOVED = 2

# The parts of an SQLite file's header.
_HEADER_BYTES = 100
_MAGIC = b"SQLite format 3\0"
_PAGE_COUNT = slice(28, 32)
_USER_VERSION = slice(60, 64)
_APPLICATION_ID = slice(68, 72)

_SCHEMA = "SELECT name, rootpage, sql FROM sqlite_master"
_TYPES: dict[str, type] = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}
_UNREADABLE = (sqlite3.Error, MemoryError, UnicodeError, OverflowError)


class _Column(NamedTuple):
    name: str
    type: type
    is_required: bool

    def takes(self, value: object) -> bool:
        if value is None:
            return not self.is_required
        return isinstance(value, self.type)


def check_is_ours(path: Path) -> None:
    """A damaged file of a newer format, or of another program, holds what a salvage would drop."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if len(header) < _HEADER_BYTES or not header.startswith(_MAGIC):
        return  # The header is among what was damaged, so it cannot say.
    if int.from_bytes(header[_APPLICATION_ID]) != APPLICATION_ID:
        raise PalaceUnavailable(f"{path} is not a phasemem ledger; set palace to another folder")
    version = int.from_bytes(header[_USER_VERSION])
    if version > FORMAT_VERSION:
        raise PalaceUnavailable(too_new(f"the palace in {path.parent}", version))


class Wreck:
    """`path` is a copy, which is changed. `sound` is the new ledger, by whose tables the rows are judged."""

    def __init__(self, path: Path, sound: Database) -> None:
        self._sound = sound
        self._connection = self._open(path)
        if not any(self.rows("wings")):
            # The header may be all that is wrong.
            self._graft(path, [0], _HEADER_BYTES)
        # With its schema goes the way to every table. A new ledger has the same one, on the same pages.
        if self._has_lost_schema():
            roots = {page - 1 for _, page, _ in sound.rows(_SCHEMA)}
            pages = [page for page in range(sound.value("PRAGMA page_count")) if page not in roots]
            self._graft(path, pages, sound.value("PRAGMA page_size"))

    def _has_lost_schema(self) -> bool:
        found = {}
        with contextlib.suppress(*_UNREADABLE):
            if self._connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
                return False
            for name, page, sql in self._connection.execute(_SCHEMA):
                found[name] = page, sql
        wanted = {name: (page, sql) for name, page, sql in self._sound.rows(_SCHEMA)}
        moved = sum(name in found and found[name][0] != page for name, (page, _) in wanted.items())
        return moved <= _MOST_MOVED and any(found.get(name) != entry for name, entry in wanted.items())

    def _graft(self, path: Path, pages: list[int], size: int) -> None:
        """Take these stretches of the file from the new ledger, which is still empty."""
        self._connection.close()
        image = bytearray(self._sound.image())
        image[_PAGE_COUNT] = bytes(4)  # No page count: go by the file's length.
        with path.open("r+b") as file:
            for page in pages:
                file.seek(page * size)
                file.write(image[page * size : (page + 1) * size])
        self._connection = self._open(path)

    @staticmethod
    def _open(path: Path) -> sqlite3.Connection:
        connection = sqlite3.connect(path)
        connection.text_factory = lambda text: text.decode("utf-8", "replace")
        with contextlib.suppress(*_UNREADABLE):
            # This makes SQLite put up with a file that is shorter than its header says, and with a broken schema.
            connection.execute("PRAGMA writable_schema = ON")
        return connection

    def close(self) -> None:
        self._connection.close()

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """Every row that can still be reached and has values of the right types."""
        columns = [
            _Column(name, _TYPES[declared], bool(not_null))
            for _, name, declared, not_null, *_ in self._sound.rows(f"PRAGMA table_info({table})")
        ]
        seen = set()
        for rowid, *values in chain(self._in_table(table), self._in_index(table)):
            # An older format lacks the last columns.
            cells = list(zip(columns, values, strict=False))
            if rowid not in seen and all(column.takes(value) for column, value in cells):
                seen.add(rowid)
                yield {column.name: value for column, value in cells}

    def _in_table(self, table: str) -> Iterator[Any]:
        """Asks for one row at a time, so that an unreadable page can be stepped over."""
        sql = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
        last = -1
        failures = 0
        while failures < _PATIENCE + _MOST_DOUBLINGS:
            try:
                row = self._connection.execute(sql, (last,)).fetchone()
            except _UNREADABLE as error:
                _raise_if_disk_failed(error)
                if "no such table" in str(error) or "not a database" in str(error):
                    return
                failures += 1
                last += 2 ** max(failures - _PATIENCE, 0)
                continue
            if row is None:
                return
            # A damaged page may give its rows out of order, and the walk must still move on.
            last = max(row[0], last + 1)
            failures = 0
            yield row

    def _in_index(self, table: str) -> Iterator[Any]:
        if table in _IN_INDEX:
            with contextlib.suppress(*_UNREADABLE):
                yield from self._connection.execute(
                    f"SELECT rowid, {_IN_INDEX[table]} FROM {table} INDEXED BY sqlite_autoindex_{table}_1"
                )

    def copy(self) -> None:
        """Into the sound ledger: all but the texts, and what is made from them."""
        sound = self._sound
        self._copy("wings")
        # Without its wing every other row would be turned away, and the wings could not be told apart.
        for wing in {row["wing"] for table in ("marks", "drawers", "versions") for row in self.rows(table)}:
            sound.run("INSERT OR IGNORE INTO wings (id, name) VALUES (?, ?)", wing, f"salvaged-{wing}")
        for table in _KEPT:
            self._copy(table)
        # A vector of the wrong length would fail every search; one that is merely lost is made again.
        usual = "SELECT length(vector) FROM vectors AS v WHERE v.model = ? GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
        for (model,) in sound.rows("SELECT DISTINCT model FROM vectors"):
            sound.run(f"DELETE FROM vectors WHERE model = ? AND length(vector) != ({usual})", model, model)

    def _copy(self, table: str) -> None:
        for row in self.rows(table):
            with contextlib.suppress(sqlite3.IntegrityError):
                sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
                self._sound.run(sql, *row.values())


def _raise_if_disk_failed(error: Exception) -> None:
    """A full or failing disk must not pass for rows that are lost."""
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
        raise OSError(0, str(error)) from error
