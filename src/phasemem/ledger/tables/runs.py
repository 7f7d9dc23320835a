"""The record of hook runs."""

from dataclasses import astuple, dataclass

from phasemem.ledger.tables.table import WingTable


@dataclass(frozen=True, slots=True)
class Run:
    at: str
    point: str
    phase: str | None
    status: str
    reason: str | None


class Runs(WingTable):
    def add(self, run: Run) -> None:
        sql = "INSERT INTO runs (wing, at, point, phase, status, reason) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.run(sql, self._wing, *astuple(run))

    def latest(self, limit: int) -> list[Run]:
        """Newest first."""
        sql = "SELECT at, point, phase, status, reason FROM runs WHERE wing = ? ORDER BY serial DESC LIMIT ?"
        return [Run(*row) for row in self._db.rows(sql, self._wing, limit)]
