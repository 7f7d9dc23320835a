"""Phases, drawers, their verbatim versions, and what each checkout was seen to hold."""

from collections.abc import Iterable
from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable
from phasemem.model import Phase


class Drawer(NamedTuple):
    id: str
    #: Its phase's key; empty for a note.
    phase: str
    name: str
    kind: str
    room: str
    source: str | None
    #: Set once it has been forgotten. The row stays, so that its file is not filed again.
    tombstone: str | None = None


class StoredVersion(NamedTuple):
    id: int
    drawer: str
    hash: str
    reading: int
    size: int
    captured_at: str


class Sighting(NamedTuple):
    """What a file of a checkout held when it had this stamp."""

    source: str
    stamp: str
    drawer: str
    hash: str


_DRAWERS = "SELECT id, phase, name, kind, room, source, tombstone FROM drawers WHERE wing = ?"
_VERSIONS = "SELECT id, drawer, hash, reading, size, captured_at FROM versions WHERE wing = ?"


class Drawers(WingTable):
    def phases(self) -> list[Phase]:
        rows = self._db.rows(
            "SELECT name, dir, kind, number, workstream, archived, key FROM phases WHERE wing = ? ORDER BY key",
            self._wing,
        )
        return [
            Phase(name, folder, kind, number, workstream, bool(archived), key=key)
            for name, folder, kind, number, workstream, archived, key in rows
        ]

    def put_phase(self, phase: Phase) -> None:
        sql = "SELECT name, number, workstream, dir, archived FROM phases WHERE wing = ? AND key = ?"
        held = [tuple(row) for row in self._db.rows(sql, self._wing, phase.key)]
        changeable = (phase.name, phase.number, phase.workstream, phase.dir, int(phase.archived))
        if held == [changeable]:
            return
        self._changed()
        # An older branch still has an archived phase in its live place; that does not undo the archiving.
        self._db.run(
            "INSERT INTO phases VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (wing, key) DO UPDATE SET"
            " name = excluded.name, number = excluded.number, workstream = excluded.workstream, dir = excluded.dir,"
            " archived = excluded.archived WHERE excluded.archived >= phases.archived OR excluded.dir = phases.dir",
            self._wing,
            phase.key,
            phase.kind,
            *changeable,
        )

    def all(self) -> dict[str, Drawer]:
        return {row[0]: Drawer._make(row) for row in self._db.rows(f"{_DRAWERS} ORDER BY id", self._wing)}

    def get(self, drawer: str) -> Drawer | None:
        rows = self._db.rows(f"{_DRAWERS} AND id = ?", self._wing, drawer)
        return Drawer._make(rows[0]) if rows else None

    def put(self, drawer: Drawer) -> None:
        self._db.run(
            "INSERT INTO drawers VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (wing, id) DO UPDATE SET"
            " name = excluded.name, room = excluded.room, source = excluded.source, tombstone = excluded.tombstone",
            self._wing,
            *drawer,
        )
        self._changed()

    def reclass(self, drawer: Drawer) -> None:
        """Give a stored drawer the phase and the kind of `drawer`."""
        sql = "UPDATE drawers SET phase = ?, kind = ? WHERE wing = ? AND id = ?"
        self._db.run(sql, drawer.phase, drawer.kind, self._wing, drawer.id)
        self._changed()

    def remove(self, drawer: str) -> None:
        self._db.run("DELETE FROM drawers WHERE wing = ? AND id = ?", self._wing, drawer)
        self._changed()

    def versions(self, drawer: str) -> list[StoredVersion]:
        """Oldest first."""
        rows = self._db.rows(f"{_VERSIONS} AND drawer = ? ORDER BY captured_at, id", self._wing, drawer)
        return list(map(StoredVersion._make, rows))

    def all_versions(self) -> dict[str, list[StoredVersion]]:
        """By drawer, oldest first."""
        rows = self._db.rows(f"{_VERSIONS} ORDER BY captured_at, id", self._wing)
        versions: dict[str, list[StoredVersion]] = {}
        for version in map(StoredVersion._make, rows):
            versions.setdefault(version.drawer, []).append(version)
        return versions

    def add_version(self, drawer: str, content_hash: str, content: bytes, reading: int, at: str) -> None:
        sql = "INSERT INTO versions (wing, drawer, hash, reading, size, captured_at) VALUES (?, ?, ?, ?, ?, ?)"
        [version] = self._db.insert(sql, "id", [(self._wing, drawer, content_hash, reading, len(content), at)])
        self._db.run("INSERT INTO contents VALUES (?, ?)", version, content)
        self._changed()

    def backdate(self, version: StoredVersion, at: str) -> None:
        """Note that another palace had this version earlier."""
        self._db.run("UPDATE readings SET learned_at = ? WHERE learned_at > ? AND id = ?", at, at, version.reading)
        self._db.run("UPDATE versions SET captured_at = ? WHERE captured_at > ? AND id = ?", at, at, version.id)
        self._rewritten()

    def content(self, version: int) -> bytes:
        return bytes(self._db.value("SELECT content FROM contents WHERE version = ?", version) or b"")

    def erase_versions(self, drawer: str) -> None:
        self._db.run("DELETE FROM versions WHERE wing = ? AND drawer = ?", self._wing, drawer)
        self._changed()

    def erase_version(self, drawer: str, content_hash: str) -> None:
        sql = "DELETE FROM versions WHERE wing = ? AND drawer = ? AND hash = ?"
        self._db.run(sql, self._wing, drawer, content_hash)
        self._changed()

    def sightings(self, checkout: str) -> dict[str, Sighting]:
        """By source."""
        sql = "SELECT source, stamp, drawer, hash FROM sightings WHERE wing = ? AND checkout = ?"
        rows = self._db.rows(sql, self._wing, checkout)
        return {row[0]: Sighting._make(row) for row in rows}

    def other_sightings(self, checkout: str) -> list[tuple[str, Sighting]]:
        """What every other checkout was seen to hold, each with that checkout."""
        sql = "SELECT checkout, source, stamp, drawer, hash FROM sightings WHERE wing = ? AND checkout != ?"
        return [(row[0], Sighting._make(row[1:])) for row in self._db.rows(sql, self._wing, checkout)]

    def sight(self, checkout: str, sighting: Sighting) -> None:
        self._db.run(
            "INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (wing, checkout, source) DO UPDATE SET"
            " stamp = excluded.stamp, drawer = excluded.drawer, hash = excluded.hash",
            self._wing,
            checkout,
            *sighting,
        )

    def unsight(self, checkout: str, sources: Iterable[str]) -> None:
        self._db.run_many(
            "DELETE FROM sightings WHERE wing = ? AND checkout = ? AND source = ?",
            [(self._wing, checkout, source) for source in sources],
        )
