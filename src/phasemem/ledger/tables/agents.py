"""Who is working, what they have claimed, and what they have handed on."""

from typing import NamedTuple

from phasemem.ledger.tables.table import WingTable


class StoredSession(NamedTuple):
    agent: str
    host: str
    branch: str
    since: float
    expires: float


class StoredClaim(NamedTuple):
    path: str
    agent: str
    expires: float


class StoredHandoff(NamedTuple):
    id: str
    sender: str
    recipient: str | None
    state: str
    #: The work, as JSON.
    body: str
    pushed: float
    expires: float


class Agents(WingTable):
    def sweep(self, now: float) -> None:
        """Remove the sessions and claims that have expired."""
        for table in ("sessions", "claims"):
            self._db.run(f"DELETE FROM {table} WHERE wing = ? AND expires <= ?", self._wing, now)

    def sessions(self, now: float) -> list[StoredSession]:
        sql = "SELECT agent, host, branch, since, expires FROM sessions WHERE wing = ? AND expires > ? ORDER BY agent"
        return list(map(StoredSession._make, self._db.rows(sql, self._wing, now)))

    def in_all_wings(self, now: float) -> int:
        """How many agents are at work in the whole palace."""
        return int(self._db.value("SELECT count(*) FROM sessions WHERE expires > ?", now))

    def put_session(self, session: StoredSession) -> None:
        self._db.run(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (wing, agent) DO UPDATE SET"
            " host = excluded.host, branch = excluded.branch, expires = excluded.expires",
            self._wing,
            *session,
        )

    def drop_session(self, agent: str) -> None:
        for table in ("sessions", "claims"):
            self._db.run(f"DELETE FROM {table} WHERE wing = ? AND agent = ?", self._wing, agent)

    def claims(self, now: float) -> list[StoredClaim]:
        sql = "SELECT path, agent, expires FROM claims WHERE wing = ? AND expires > ? ORDER BY path"
        return list(map(StoredClaim._make, self._db.rows(sql, self._wing, now)))

    def put_claim(self, claim: StoredClaim) -> None:
        self.drop_claim(claim.path)
        self._db.run("INSERT INTO claims VALUES (?, ?, ?, ?)", self._wing, *claim)

    def drop_claim(self, path: str) -> None:
        self._db.run("DELETE FROM claims WHERE wing = ? AND path = ?", self._wing, path)

    def handoffs(self) -> list[StoredHandoff]:
        sql = f"SELECT {', '.join(StoredHandoff._fields)} FROM handoffs WHERE wing = ? ORDER BY pushed, id"
        return list(map(StoredHandoff._make, self._db.rows(sql, self._wing)))

    def put_handoff(self, handoff: StoredHandoff) -> None:
        self.drop_handoff(handoff.id)
        self._db.run("INSERT INTO handoffs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self._wing, *handoff)

    def drop_handoff(self, name: str) -> None:
        self._db.run("DELETE FROM handoffs WHERE wing = ? AND id = ?", self._wing, name)
