"""What the curator and the user have ruled: verdicts on decisions, prunings, tunnels and consents."""

from collections.abc import Iterable
from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable


class Verdict(NamedTuple):
    old: str
    new: str
    old_place: str
    new_place: str
    verdict: str
    at: str


class Pruning(NamedTuple):
    drawer: str
    #: The drawers that were pruned together have one number, and are brought back together.
    batch: int
    reason: str
    at: str
    #: 1 once the pruning has been undone.
    spared: int = 0


class StoredTunnel(NamedTuple):
    """Seen from one of its wings, whichever of the two proposed it."""

    item: str
    other_wing: int
    other_item: str
    at: str


class Curation(WingTable):
    def verdicts(self) -> list[Verdict]:
        sql = "SELECT old, new, old_place, new_place, verdict, at FROM verdicts WHERE wing = ? ORDER BY at, old, new"
        return list(map(Verdict._make, self._db.rows(sql, self._wing)))

    def rule(self, verdict: Verdict) -> None:
        self.unrule(verdict)
        self._db.run("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", self._wing, *verdict)

    def unrule(self, verdict: Verdict) -> None:
        sql = "DELETE FROM verdicts WHERE wing = ? AND old = ? AND new = ?"
        self._db.run(sql, self._wing, verdict.old, verdict.new)
        self._changed()

    def prunings(self) -> dict[str, Pruning]:
        rows = self._db.rows("SELECT drawer, batch, reason, at, spared FROM prunings WHERE wing = ?", self._wing)
        return {row[0]: Pruning._make(row) for row in rows}

    def put_prunings(self, prunings: Iterable[Pruning]) -> None:
        self._db.run_many(
            "INSERT INTO prunings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (wing, drawer) DO UPDATE SET"
            " batch = excluded.batch, reason = excluded.reason, at = excluded.at, spared = excluded.spared",
            [(self._wing, *pruning) for pruning in prunings],
        )
        self._changed()

    def drop_prunings(self, drawers: Iterable[str]) -> None:
        rows = [(self._wing, drawer) for drawer in drawers]
        self._db.run_many("DELETE FROM prunings WHERE wing = ? AND drawer = ?", rows)
        self._changed()

    def tunnels(self) -> list[StoredTunnel]:
        rows = self._db.rows(
            "SELECT item, other_wing, other_item, at FROM tunnels WHERE wing = ?"
            " UNION SELECT other_item, wing, item, at FROM tunnels WHERE other_wing = ? ORDER BY 4, 1, 2",
            self._wing,
            self._wing,
        )
        return list(map(StoredTunnel._make, rows))

    def add_tunnel(self, tunnel: StoredTunnel) -> None:
        self._db.run(
            "INSERT INTO tunnels VALUES (?, ?, ?, ?, ?) ON CONFLICT (wing, item, other_wing) DO UPDATE SET"
            " other_item = excluded.other_item, at = excluded.at",
            self._wing,
            *tunnel,
        )

    def has_consent(self, setting: str) -> bool:
        sql = "SELECT 1 FROM consents WHERE wing = ? AND setting = ?"
        return bool(self._db.value(sql, self._wing, self._on_this_machine(setting)))

    def consent(self, setting: str) -> None:
        sql = "INSERT INTO consents VALUES (?, ?) ON CONFLICT DO NOTHING"
        self._db.run(sql, self._wing, self._on_this_machine(setting))

    def _on_this_machine(self, setting: str) -> str:
        """In a palace that a team shares, a consent holds only on the machine where it was given."""
        return self._db.machine + setting
