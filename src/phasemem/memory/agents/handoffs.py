"""Work that one agent passes to another: pending, then accepted, then completed; or cancelled, or expired."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from phasemem.errors import NotFound, Refused, UsageError
from phasemem.ledger import Ledger
from phasemem.ledger.tables.agents import StoredHandoff
from phasemem.memory.agents.registry import admitted, lifetime, stamp
from phasemem.model import make_id

#: How long a handoff waits to be accepted, unless its sender says otherwise.
HANDOFF_S = 3 * 86400.0
PRIORITIES = ("high", "normal", "low")
_MOST_CHARS = 6000


class State(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    #: Never stored: it is how a pending handoff is shown once its time is up.
    EXPIRED = "expired"


_OPEN = (State.PENDING, State.ACCEPTED)


@dataclass(frozen=True, slots=True)
class Handoff:
    id: str
    sender: str
    #: None while anyone may accept it.
    recipient: str | None
    state: str
    pushed_at: str
    expires_at: str
    summary: str
    paths: list[str]
    blockers: list[str]
    next_steps: list[str]
    priority: str


def _state_at(held: StoredHandoff, now: float) -> str:
    if held.state == State.PENDING and held.expires <= now:
        return State.EXPIRED.value
    return held.state


def _shown(held: StoredHandoff, now: float) -> Handoff:
    return Handoff(
        id=held.id,
        sender=held.sender,
        recipient=held.recipient,
        state=_state_at(held, now),
        pushed_at=stamp(held.pushed),
        expires_at=stamp(held.expires),
        **json.loads(held.body),
    )


def listed(ledger: Ledger, agent: str | None, everything: bool) -> list[Handoff]:
    """Most urgent first. With an agent, those that it sent or may take."""
    now = ledger.database.now()
    found = [_shown(held, now) for held in ledger.agents.handoffs()]
    if not everything:
        found = [handoff for handoff in found if handoff.state in _OPEN]
    if agent:
        found = [handoff for handoff in found if handoff.recipient in (None, agent) or handoff.sender == agent]
    return sorted(found, key=lambda handoff: PRIORITIES.index(handoff.priority))


def push(
    ledger: Ledger,
    sender: str,
    recipient: str | None,
    summary: str,
    lists: dict[str, Sequence[str]],
    priority: str,
    ttl_s: float,
) -> Handoff:
    """`lists` are the paths, blockers and next steps. Pushing the same thing again while it is open changes nothing."""
    if not summary.strip() or priority not in PRIORITIES:
        raise UsageError(f"a handoff needs a summary, and a priority of {', '.join(PRIORITIES)}")
    texts = [summary, *(text for entries in lists.values() for text in entries)]
    if sum(map(len, texts)) > _MOST_CHARS:
        raise Refused(f"a handoff is up to {_MOST_CHARS} characters; save the rest as a note")
    admitted(sender, recipient or "", *texts)
    as_lists = {name: list(entries) for name, entries in lists.items()}
    body = json.dumps({"summary": summary.strip(), **as_lists, "priority": priority})

    with ledger.transaction():
        now = ledger.database.now()
        earlier = ledger.agents.handoffs()
        for held in earlier:
            if _is_same(held, sender, recipient, body) and _state_at(held, now) in _OPEN:
                return _shown(held, now)
        handoff_id = make_id("handoff", sender, body, repr(now), str(len(earlier)))
        held = StoredHandoff(handoff_id, sender, recipient, State.PENDING.value, body, now, now + lifetime(ttl_s))
        ledger.agents.put_handoff(held)
    return _shown(held, now)


def _is_same(held: StoredHandoff, sender: str, recipient: str | None, body: str) -> bool:
    if held.sender != sender or held.body != body:
        return False
    # Accepting gives a recipient to one that was for anyone.
    return recipient == held.recipient or (recipient is None and held.state == State.ACCEPTED)


def move(ledger: Ledger, handoff_id: str, agent: str, state: State) -> Handoff:
    """Accept, complete or cancel a handoff. Doing so a second time changes nothing."""
    admitted(agent)
    with ledger.transaction():
        now = ledger.database.now()
        by_id = {held.id: held for held in ledger.agents.handoffs()}
        held = by_id.get(handoff_id.strip())
        if held is None:
            raise NotFound("there is no such handoff; phasemem handoff list shows them")
        was = _state_at(held, now)
        may_follow = (State.PENDING,) if state == State.ACCEPTED else _OPEN
        if was != state and was not in may_follow:
            raise Refused(f"handoff {held.id} is {was}, so it cannot be {state}")
        entitled = _entitled(held, agent, state)
        if agent not in entitled:
            raise Refused(f"handoff {held.id} is {was}, and can be {state} only by {' or '.join(entitled)}")
        held = held._replace(state=state.value)
        if state == State.ACCEPTED:
            held = held._replace(recipient=agent)
        ledger.agents.put_handoff(held)
    return _shown(held, now)


def _entitled(held: StoredHandoff, asker: str, state: State) -> list[str]:
    """The agents that may put the handoff into that state."""
    if state == State.ACCEPTED:
        return [held.recipient or asker]
    if state == State.COMPLETED and held.recipient:
        return [held.sender, held.recipient]
    return [held.sender]
