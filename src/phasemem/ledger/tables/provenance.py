"""Where each version was filed, and how the phases were numbered when it was written."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable
from phasemem.model import Numbering, make_id

#: A drawer's id and the hash of one of its versions.
VersionKey = tuple[str, str]
#: By the line from which each one holds. Line 0 is always there.
Numberings = Mapping[int, Numbering]
#: The format that brought these tables. A palace that may only be read can be older.
_SINCE_FORMAT = 6


class Origin(NamedTuple):
    branch: str
    #: Digests of what its project was known by.
    marks: str
    #: Whether the checkout was a linked worktree.
    linked: int


class Provenance(WingTable):
    def origins(self) -> dict[VersionKey, Origin]:
        if self._db.format < _SINCE_FORMAT:
            return {}
        rows = self._db.rows("SELECT drawer, hash, branch, marks, linked FROM origins WHERE wing = ?", self._wing)
        return {(drawer, content_hash): Origin(*origin) for drawer, content_hash, *origin in rows}

    def add_origin(self, version: VersionKey, origin: Origin) -> None:
        sql = "INSERT INTO origins VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.run(sql, self._wing, *version, *origin)

    def numbered_versions(self) -> set[VersionKey]:
        rows = self._db.rows("SELECT drawer, hash FROM written_under WHERE wing = ? AND line = 0", self._wing)
        return {(drawer, content_hash) for drawer, content_hash in rows}

    def numberings(self) -> dict[VersionKey, Numberings]:
        if self._db.format < _SINCE_FORMAT:
            return {}
        with self._db.snapshot():
            stored = self._db.rows("SELECT id, phases FROM numberings WHERE wing = ?", self._wing)
            rows = self._db.rows("SELECT drawer, hash, line, numbering FROM written_under WHERE wing = ?", self._wing)
        # The id is a digest, so a numbering that has been damaged is known, and passed over.
        known = {digest: _decoded(phases) for digest, phases in stored if digest == make_id(phases)}
        found: dict[VersionKey, dict[int, Numbering]] = defaultdict(dict)
        for drawer, content_hash, line, numbering_id in rows:
            if numbering_id in known:
                found[drawer, content_hash][line] = known[numbering_id]
        return {version: lines for version, lines in found.items() if 0 in lines}

    def add_numberings(self, versions: Mapping[VersionKey, Numberings]) -> None:
        distinct = {numbering for lines in versions.values() for numbering in lines.values()}
        texts = {numbering: json.dumps(sorted(numbering)) for numbering in distinct}
        ids = {numbering: make_id(text) for numbering, text in texts.items()}
        self._db.run_many(
            "INSERT INTO numberings VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(self._wing, ids[numbering], text) for numbering, text in texts.items()],
        )
        self._db.run_many(
            "INSERT INTO written_under VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [
                (self._wing, *version, line, ids[numbering])
                for version, lines in versions.items()
                for line, numbering in lines.items()
            ],
        )
        self._changed()

    def erase(self, drawer: str) -> None:
        for table in ("origins", "written_under"):
            self._db.run(f"DELETE FROM {table} WHERE wing = ? AND drawer = ?", self._wing, drawer)


def _decoded(phases: str) -> Numbering:
    return frozenset((number, name) for number, name in json.loads(phases))
