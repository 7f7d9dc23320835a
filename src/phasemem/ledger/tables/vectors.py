"""Embeddings, kept by model and by the hash of the embedded text."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from phasemem.ledger.store import Store
from phasemem.ledger.tables.table import WingTable

_OF_MODEL = "FROM vectors WHERE wing = ? AND model = ?"
_BEYOND_ANY_SERIAL = 2**62


class StoredVector(NamedTuple):
    serial: int
    gist: str
    vector: bytes


class Vectors(WingTable):
    def of(self, model: str, epoch: int) -> "Shelf":
        return Shelf(self._db, self._wing, model, epoch)

    def drop_unused(self) -> None:
        self._db.run(
            "DELETE FROM vectors WHERE wing = ? AND gist NOT IN (SELECT gist FROM items WHERE wing = ?)",
            self._wing,
            self._wing,
        )


class Shelf:
    """One model's vectors, as float16 bytes."""

    def __init__(self, database: Store, wing: int, model: str, epoch: int) -> None:
        self._db = database
        self._key = (wing, model)
        self.name = f"wing{wing}-{model}"
        self.epoch = epoch

    def count(self, up_to: int | None = None) -> int:
        """How many vectors there are, or how many with a serial up to `up_to`."""
        last = _BEYOND_ANY_SERIAL if up_to is None else up_to
        return int(self._db.value(f"SELECT count(*) {_OF_MODEL} AND serial <= ?", *self._key, last))

    def gists_after(self, serial: int) -> list[tuple[int, str]]:
        """Each later vector's serial and gist. Plain pairs, since every cold start reads all of a wing's."""
        return self._db.rows(f"SELECT serial, gist {_OF_MODEL} AND serial > ? ORDER BY serial", *self._key, serial)

    def after(self, serial: int, limit: int) -> list[StoredVector]:
        sql = f"SELECT serial, gist, {self._db.vector_out} {_OF_MODEL} AND serial > ? ORDER BY serial LIMIT ?"
        rows = self._db.rows(sql, *self._key, serial, limit)
        return [StoredVector(later, gist, self._db.loaded_vector(vector)) for later, gist, vector in rows]

    def get(self, gists: Collection[str]) -> Iterator[tuple[str, bytes]]:
        rows = self._db.among(f"SELECT gist, {self._db.vector_out} {_OF_MODEL} AND gist IN ({{}})", gists, *self._key)
        return ((gist, self._db.loaded_vector(vector)) for gist, vector in rows)

    def nearest(self, vector: bytes, most: int) -> list[str] | None:
        """Exact, among one wing's vectors. None where the database cannot search them."""
        if not self._db.searches_vectors:
            return None
        sql = f"SELECT gist {_OF_MODEL} ORDER BY vector <#> {self._db.vector_in}, gist LIMIT ?"
        return [row[0] for row in self._db.rows(sql, *self._key, self._db.stored_vector(vector), most)]

    def add(self, vectors: Iterable[tuple[str, bytes]]) -> None:
        self._db.run_many(
            f"INSERT INTO vectors (wing, model, gist, vector) VALUES (?, ?, ?, {self._db.vector_in})"
            " ON CONFLICT DO NOTHING",
            [(*self._key, gist, self._db.stored_vector(vector)) for gist, vector in vectors],
        )
