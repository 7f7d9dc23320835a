"""What has gone from a wing to each of its followers."""

from typing import NamedTuple

from phasemem.ledger.store import Store


class Mark(NamedTuple):
    state: str
    handle: str


class Sent:
    def __init__(self, database: Store, wing: int) -> None:
        self._db, self._wing = database, wing

    def to(self, target: str) -> dict[str, Mark]:
        rows = self._db.rows("SELECT key, state, handle FROM sent WHERE wing = ? AND target = ?", self._wing, target)
        return {key: Mark(*rest) for key, *rest in rows}

    def put(self, target: str, key: str, mark: Mark | None) -> None:
        with self._db.transaction(self._wing):
            self._db.run("DELETE FROM sent WHERE wing = ? AND target = ? AND key = ?", self._wing, target, key)
            if mark:
                self._db.run("INSERT INTO sent VALUES (?, ?, ?, ?, ?)", self._wing, target, key, *mark)
