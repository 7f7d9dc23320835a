"""Work that one agent passes to another: pending, then accepted, then completed; or cancelled, or expired."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from phasemem.errors import NotFound, Refused, UsageError
from phasemem.ledger import Ledger
from phasemem.ledger.tables.agents import StoredHandoff
from phasemem.memory.agents.registry import admitted, lifetime, stamp
from phasemem.model import make_id

HANDOFF_S = 3 * 86400.0
PRIORITIES = ("high", "normal", "low")
_MOST_CHARS = 6000
_OPEN = ("pending", "accepted")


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


def _shown(held: StoredHandoff, now: float) -> Handoff:
    state = "expired" if held.state == "pending" and held.expires <= now else held.state
    return Handoff(
        held.id, held.sender, held.recipient, state, stamp(held.pushed), stamp(held.expires), **json.loads(held.body)
    )


def listed(ledger: Ledger, agent: str | None, everything: bool) -> list[Handoff]:
    """Most urgent first. With an agent, those that it sent or may take."""
    now = ledger.database.now()
    found = [_shown(held, now) for held in ledger.agents.handoffs()]
    found = [each for each in found if everything or each.state in _OPEN]
    found = [each for each in found if not agent or each.recipient in (None, agent) or each.sender == agent]
    return sorted(found, key=lambda each: PRIORITIES.index(each.priority))


def push(
    ledger: Ledger,
    sender: str,
    recipient: str | None,
    summary: str,
    lists: dict[str, Sequence[str]],
    priority: str,
    ttl_s: float,
) -> Handoff:
    """Pushing the same thing again while it is open changes nothing."""
    if not summary.strip() or priority not in PRIORITIES:
        raise UsageError(f"a handoff needs a summary, and a priority of {', '.join(PRIORITIES)}")
    body = json.dumps(
        {"summary": summary.strip(), **{name: list(each) for name, each in lists.items()}, "priority": priority}
    )
    texts = [summary, *(text for each in lists.values() for text in each)]
    if sum(map(len, texts)) > _MOST_CHARS:
        raise Refused(f"a handoff is up to {_MOST_CHARS} characters; save the rest as a note")
    admitted(sender, recipient or "", *texts)
    with ledger.transaction():
        now, earlier = ledger.database.now(), ledger.agents.handoffs()
        for held in earlier:
            # Accepting gives a recipient to one that was for anyone.
            is_for_same = recipient == held.recipient or (recipient is None and held.state == "accepted")
            is_same = is_for_same and (held.sender, held.body) == (sender, body)
            if is_same and _shown(held, now).state in _OPEN:
                return _shown(held, now)
        name = make_id("handoff", sender, body, repr(now), str(len(earlier)))
        held = StoredHandoff(name, sender, recipient, "pending", body, now, now + lifetime(ttl_s))
        ledger.agents.put_handoff(held)
    return _shown(held, now)


def move(ledger: Ledger, name: str, agent: str, state: str) -> Handoff:
    """To `accepted`, `completed` or `cancelled`."""
    admitted(agent)
    with ledger.transaction():
        now = ledger.database.now()
        if (held := next((each for each in ledger.agents.handoffs() if each.id == name.strip()), None)) is None:
            raise NotFound("there is no such handoff; phasemem handoff list shows them")
        allowed = {
            "accepted": (held.recipient or agent,),
            "completed": (held.sender, held.recipient),
            "cancelled": (held.sender,),
        }
        was = _shown(held, now).state
        if was != state and was not in (("pending",) if state == "accepted" else _OPEN):
            raise Refused(f"handoff {held.id} is {was}, so it cannot be {state}")
        if agent not in allowed[state]:
            whose = " or ".join(filter(None, allowed[state]))
            raise Refused(f"handoff {held.id} is {was}, and can be {state} only by {whose}")
        held = held._replace(state=state, recipient=agent if state == "accepted" else held.recipient)
        ledger.agents.put_handoff(held)
    return _shown(held, now)
