"""Reading what is left of a damaged SQLite ledger."""

import contextlib
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phasemem.ledger.database import FILE_NAME, Database

#: The tables that nothing else can rebuild, and the vectors, which take long to; each after those that it refers to.
_KEPT = (
    *("wings", "marks", "phases", "drawers", "forgotten_items", "verdicts", "prunings", "tunnels", "consents"),
    *("handoffs", "claims", "sessions", "sent", "runs", "vectors"),
)
#: How many unreadable rows in a run are stepped over one by one, before the steps start to double.
_PATIENCE = 2000
_HEADER_BYTES = 100


class Wreck:
    """Works on a copy, so that the damaged file stays exactly as it was found."""

    def __init__(self, palace: Path, scratch: Path) -> None:
        path = scratch / "wreck.sqlite3"
        for ending in ("", "-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(palace / f"{FILE_NAME}{ending}", f"{path}{ending}")
        self._connection = self._open(path)
        if not any(self.rows("wings")):
            self._connection.close()
            self._mend_header(path, scratch)
            self._connection = self._open(path)

    @staticmethod
    def _open(path: Path) -> sqlite3.Connection:
        connection = sqlite3.connect(path)
        connection.text_factory = lambda text: text.decode("utf-8", "replace")
        with contextlib.suppress(sqlite3.Error):
            # This makes SQLite put up with a file that is shorter than its header says, and with a broken schema.
            connection.execute("PRAGMA writable_schema = ON")
        return connection

    @staticmethod
    def _mend_header(path: Path, scratch: Path) -> None:
        Database(str(scratch / "sound"), False, lambda: 0).close()
        header = bytearray((scratch / "sound" / FILE_NAME).read_bytes()[:_HEADER_BYTES])
        header[28:32] = bytes(4)  # No page count: go by the file's length.
        with path.open("r+b") as file:
            file.write(header)

    def close(self) -> None:
        self._connection.close()

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """Every row that can still be reached, around those that cannot."""
        last, failures = -1, 0
        while failures < _PATIENCE + 32:
            try:
                cursor = self._connection.execute(
                    f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1", (last,)
                )
                if (row := cursor.fetchone()) is None:
                    return
            except (sqlite3.Error, MemoryError, UnicodeError) as error:
                if "no such table" in str(error) or "not a database" in str(error):
                    return
                failures += 1
                last += 2 ** max(failures - _PATIENCE, 0)
                continue
            last, failures = max(row[0], last + 1), 0
            yield dict(zip((column[0] for column in cursor.description[1:]), row[1:], strict=True))

    def copy_into(self, sound: Database) -> None:
        for table in _KEPT:
            columns = {name: kind for _, name, kind, *_ in sound.rows(f"PRAGMA table_info({table})")}
            for row in self.rows(table):
                if all(
                    value is None or isinstance(value, _TYPES.get(columns.get(n, ""), ())) for n, value in row.items()
                ):
                    with contextlib.suppress(sqlite3.IntegrityError):
                        sound.run(
                            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
                            *row.values(),
                        )
        # A vector of the wrong length would fail every search; one that is merely lost is made again.
        usual = "SELECT length(vector) FROM vectors AS v WHERE v.model = ? GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
        for (model,) in sound.rows("SELECT DISTINCT model FROM vectors"):
            sound.run(f"DELETE FROM vectors WHERE model = ? AND length(vector) != ({usual})", model, model)


_TYPES: dict[str, type] = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}
