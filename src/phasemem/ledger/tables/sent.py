"""What has gone from a wing to each of its followers."""

from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable


class Mark(NamedTuple):
    #: What the follower has of the thing, in the follower's own terms.
    state: str
    #: What the follower needs in order to replace or withdraw it.
    handle: str


class Sent(WingTable):
    def to(self, target: str) -> dict[str, Mark]:
        rows = self._db.rows("SELECT key, state, handle FROM sent WHERE wing = ? AND target = ?", self._wing, target)
        return {key: Mark(*rest) for key, *rest in rows}

    def put(self, target: str, key: str, mark: Mark | None) -> None:
        """None removes the key's mark."""
        with self._db.transaction(self._wing):
            self._db.run("DELETE FROM sent WHERE wing = ? AND target = ? AND key = ?", self._wing, target, key)
            if mark:
                self._db.run("INSERT INTO sent VALUES (?, ?, ?, ?, ?)", self._wing, target, key, *mark)
