"""The FTS5 index. Each wing has its own tables, so that no other wing slows or sways its searches."""

from collections.abc import Iterable, Sequence

from phasemem.ledger.tables.table import WingTable
from phasemem.text.stems import TOKENIZER, index_terms

CORPORA = ("items", "passages")


class Keywords(WingTable):
    def _table(self, corpus: str) -> str:
        return f"words_{self._wing}_{corpus}"

    def create(self) -> None:
        for table in map(self._table, CORPORA):
            self._db.run(f"CREATE VIRTUAL TABLE {table} USING fts5(words, tokenize = '{TOKENIZER}', columnsize = 0)")
            self._db.run(f"CREATE VIRTUAL TABLE {table}_terms USING fts5vocab({table}, instance)")

    def add(self, corpus: str, rows: Sequence[tuple[int, str]]) -> None:
        self._db.run_many(f"INSERT INTO {self._table(corpus)} (rowid, words) VALUES (?, ?)", rows)

    def remove(self, corpus: str, serials: Iterable[int]) -> None:
        self._db.run_many(f"DELETE FROM {self._table(corpus)} WHERE rowid = ?", [(serial,) for serial in serials])

    def purge(self) -> None:
        """Rewrite the index: until then, FTS5 keeps the words of removed rows."""
        for table in map(self._table, CORPORA):
            self._db.run(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")

    def after(self, corpus: str, serial: int, limit: int) -> list[tuple[int, list[str]]]:
        sql = f"SELECT rowid, words FROM {self._table(corpus)} WHERE rowid > ? ORDER BY rowid LIMIT ?"
        rows = self._db.rows(sql, serial, limit)
        serials = [serial for serial, _ in rows]
        terms = index_terms([words for _, words in rows])
        return list(zip(serials, terms, strict=True))

    def recreate(self) -> None:
        """Empty tables in place of the old ones, whose content is not read."""
        for table in map(self._table, CORPORA):
            self._db.run(f"DROP TABLE IF EXISTS {table}_terms")
            # FTS5 will not drop a table that it cannot open, so its entry and its own tables go one by one.
            self._db.run("PRAGMA writable_schema = ON")
            self._db.run("DELETE FROM sqlite_master WHERE name = ?", table)
            self._db.run("PRAGMA writable_schema = RESET")
            for part in ("data", "idx", "content", "config"):
                self._db.run(f"DROP TABLE IF EXISTS {table}_{part}")
        self.create()

    def occurrences(self, corpus: str, terms: Sequence[str]) -> dict[str, str]:
        sql = f"SELECT group_concat(doc) FROM {self._table(corpus)}_terms WHERE term = ?"
        return {term: self._db.value(sql, term) or "" for term in terms}
