"""Agents that work side by side: who is here, and who holds which paths.

Each check and its write are one ledger transaction, so they hold across processes with no hub.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from phasemem import guard
from phasemem.errors import Refused, UsageError
from phasemem.ledger import Ledger
from phasemem.ledger.tables.agents import StoredClaim, StoredSession

#: How long a session and a claim last without being renewed, unless the agent says otherwise.
SESSION_S = 900.0
CLAIM_S = 600.0
_LONGEST_S = 30 * 86400


@dataclass(frozen=True, slots=True)
class Session:
    agent: str
    host: str
    branch: str
    since: str
    expires_at: str


@dataclass(frozen=True, slots=True)
class Claim:
    path: str
    agent: str
    expires_at: str


@dataclass(frozen=True, slots=True)
class Working:
    sessions: tuple[Session, ...]
    claims: tuple[Claim, ...]


@dataclass(frozen=True, slots=True)
class Claimed:
    granted: bool
    claims: tuple[Claim, ...]
    #: Other agents' claims that stood in the way. With any, nothing was claimed or released.
    conflicts: tuple[Claim, ...]

    @property
    def refusal(self) -> str:
        return "; ".join(f"{each.path} is held by {each.agent} until {each.expires_at}" for each in self.conflicts)


def stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def lifetime(seconds: float) -> float:
    """Returns `seconds`, once they are known to be a lifetime that is allowed."""
    if not 0 < seconds <= _LONGEST_S:
        raise UsageError("a lifetime is a number of seconds above 0, up to 30 days")
    return seconds


def admitted(*texts: str) -> None:
    """Raises `Refused` unless the guard lets every one of them be stored."""
    for text in texts:
        if refusal := guard.check(text):
            raise Refused(f"nothing was stored: {refusal.reason}")


def _shown(claims: Sequence[StoredClaim]) -> tuple[Claim, ...]:
    return tuple(Claim(each.path, each.agent, stamp(each.expires)) for each in claims)


def working(ledger: Ledger) -> Working:
    now = ledger.database.now()
    sessions = (
        Session(held.agent, held.host, held.branch, stamp(held.since), stamp(held.expires))
        for held in ledger.agents.sessions(now)
    )
    return Working(tuple(sessions), _shown(ledger.agents.claims(now)))


def register(ledger: Ledger, agent: str, host: str, branch: str, ttl_s: float) -> None:
    """Registering again renews the session, so this is also the heartbeat."""
    admitted(agent, host)
    with ledger.transaction():
        now = ledger.database.now()
        ledger.agents.sweep(now)
        ledger.agents.put_session(StoredSession(agent, host, guard.printable(branch), now, now + lifetime(ttl_s)))


def leave(ledger: Ledger, agent: str) -> None:
    with ledger.transaction():
        ledger.agents.drop_session(agent)


def _overlaps(one: str, other: str) -> bool:
    """A folder covers all that is in it. Letter case is ignored, as it is on some agents' disks."""
    if "." in (one, other):
        return True  # The project's root.
    one = f"{one.casefold()}/"
    other = f"{other.casefold()}/"
    return one.startswith(other) or other.startswith(one)


def claim(ledger: Ledger, agent: str, paths: Sequence[str], ttl_s: float) -> Claimed:
    """All of `paths` or none. Claiming one's own again renews it."""
    admitted(agent, *paths)
    with ledger.transaction():
        now = ledger.database.now()
        wanted = [StoredClaim(path, agent, now + lifetime(ttl_s)) for path in dict.fromkeys(paths)]
        of_others = [held for held in ledger.agents.claims(now) if held.agent != agent]
        conflicts = [held for held in of_others if any(_overlaps(held.path, path) for path in paths)]
        if conflicts:
            return Claimed(granted=False, claims=(), conflicts=_shown(conflicts))
        ledger.agents.sweep(now)
        for each in wanted:
            ledger.agents.put_claim(each)
    return Claimed(granted=True, claims=_shown(wanted), conflicts=())


def release(ledger: Ledger, agent: str, paths: Sequence[str]) -> Claimed:
    """With no `paths`, all of the agent's."""
    with ledger.transaction():
        held = ledger.agents.claims(ledger.database.now())
        if paths:
            folded = {path.casefold() for path in paths}
            named = [each for each in held if each.path.casefold() in folded]
        else:
            named = [each for each in held if each.agent == agent]
        conflicts = [each for each in named if each.agent != agent]
        if conflicts:
            return Claimed(granted=False, claims=(), conflicts=_shown(conflicts))
        for each in named:
            ledger.agents.drop_claim(each.path)
    return Claimed(granted=True, claims=_shown(named), conflicts=())
