"""Embeddings, kept by model and by the hash of the embedded text."""

from collections.abc import Iterable

from phasemem.ledger.database import Database


class Vectors:
    def __init__(self, database: Database, wing: int) -> None:
        self._db, self._wing = database, wing

    def since(self, model: str, serial: int = 0) -> list[tuple[int, str, bytes]]:
        """The serial, gist and float16 bytes of each vector stored after `serial`."""
        sql = "SELECT serial, gist, vector FROM vectors WHERE serial > ? AND +wing = ? AND model = ? ORDER BY serial"
        return self._db.rows(sql if serial else sql.replace("+wing", "wing"), serial, self._wing, model)

    def gists(self, model: str) -> set[str]:
        rows = self._db.rows("SELECT gist FROM vectors WHERE wing = ? AND model = ?", self._wing, model)
        return {row[0] for row in rows}

    def add(self, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
        self._db.run_many(
            "INSERT INTO vectors (wing, model, gist, vector) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(self._wing, model, gist, vector) for gist, vector in vectors],
        )

    def drop_unused(self) -> None:
        self._db.run(
            "DELETE FROM vectors WHERE wing = ? AND gist NOT IN (SELECT gist FROM items WHERE wing = ?)",
            *(self._wing, self._wing),
        )
