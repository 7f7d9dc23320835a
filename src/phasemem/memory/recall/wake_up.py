"""The wake-up: what a new conversation should know of a project, bounded and the same every time."""

from collections.abc import Iterator

from phasemem import guard
from phasemem.errors import NotFound
from phasemem.kinds import DrawerKind, ItemKind, PhaseKind, Room
from phasemem.memory.agents import handoffs, registry
from phasemem.memory.agents.handoffs import Handoff
from phasemem.memory.agents.registry import Claim
from phasemem.memory.curator import diary
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry, Sections, Turn, entry_for
from phasemem.memory.recall.reversals import Reversals
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, WakeUp
from phasemem.planning.choose import choose_phase
from phasemem.text import quoting
from phasemem.text.render import Renderer

MOST_CHARS = 4000
_MOST_HANDOFFS = 3
_MOST_CLAIMS = 8
_MOST_DIARY_ENTRIES = 2
_TURNS = (Turn("notes", 0.3), Turn("diary", 0.2), Turn("surprises", 0.2), Turn("decisions", 1), Turn("notes", 1))


def wake_up(space: Workspace, view: Knowledge, agent: str | None = None) -> WakeUp:
    newest = _newest_first(view)
    reversals = Reversals(view, Before(view, None))
    candidates = {
        "notes": map(entry_for, _notes(space, view, newest)),
        "decisions": (reversals.entry(entry_for(item)) for item in newest if item.kind == ItemKind.DECISION),
        "surprises": (entry_for(item) for item in newest if item.kind in (ItemKind.PROBLEM, ItemKind.SURPRISE)),
        "diary": _diary(space, view),
    }
    renderer = Renderer(space.project, "wake-up.md.j2")
    about = {
        "wing": view.ledger.wing.name,
        "phases": sum(phase.kind == PhaseKind.PHASE for phase in view.phases),
        "in_hand": _phase_in_hand(space, view),
        **_other_agents(space, agent),
    }

    def render(sections: Sections) -> str:
        return renderer(**about, **sections)

    budget = min(MOST_CHARS, space.settings.recall_budget)
    sections, text = packing.fill(candidates, _TURNS, budget, render)
    items = tuple(entry.item for entries in sections.values() for entry in entries)
    return WakeUp(view.ledger.wing.name, text[:budget], items)


def _newest_first(view: Knowledge) -> list[Item]:
    """The standing items, but for instruction files, which the host has read itself."""
    items = [item for item in view.items.values() if not item.valid_to and item.artifact != DrawerKind.INSTRUCTIONS]
    return sorted(items, key=lambda item: (-view.place_or_end(item.phase_key), item.artifact != DrawerKind.CONTEXT))


def _notes(space: Workspace, view: Knowledge, items: list[Item]) -> list[Item]:
    """Those of the rooms that the settings name come first, and then the newest."""
    favoured_rooms = tuple(room.strip().lower() for room in space.settings.rooms)
    notes = [item for item in items if item.kind == ItemKind.NOTE and item.room != Room.DIARY]
    return sorted(notes, key=lambda note: (not note.room.startswith(favoured_rooms), -view.shelf_of(note).version.id))


def _phase_in_hand(space: Workspace, view: Knowledge) -> str:
    try:
        chosen = choose_phase(space.project, view.survey.layout, None)
    except NotFound:
        return ""
    phase = view.at_folder(chosen.dir) or chosen
    return quoting.excerpt(f"{phase.short_name}, {phase.title}", length=100)


def _other_agents(space: Workspace, agent: str | None) -> dict[str, object]:
    """Without their times of expiry, which would make each wake-up differ from the last."""
    still_open = handoffs.listed(space.ledger, None, everything=False)
    pending = [handoff for handoff in still_open if handoff.state == "pending" and handoff.sender != agent]
    claims = [claim for claim in registry.working(space.ledger).claims if claim.agent != agent]
    return {
        "agent": quoting.excerpt(agent or "", length=64),
        "handoffs": list(map(_handoff_line, pending[:_MOST_HANDOFFS])),
        "claims": list(map(_claim_line, claims[:_MOST_CLAIMS])),
        "more": len(pending[_MOST_HANDOFFS:]) + len(claims[_MOST_CLAIMS:]),
    }


def _claim_line(claim: Claim) -> str:
    return f"{quoting.excerpt(claim.path, length=50)}: {quoting.inert(claim.agent)}"


def _handoff_line(handoff: Handoff) -> str:
    summary = quoting.excerpt(guard.printable(handoff.summary), length=120)
    between = quoting.inert(f"from {handoff.sender} to {handoff.recipient or 'anyone'}")
    return f"{summary} [{handoff.id}, {between}]"


def _diary(space: Workspace, view: Knowledge) -> Iterator[Entry]:
    # An entry on another branch's phase is the wing's too, but tells of work that this checkout does not have.
    foreign_phases = {shelved.drawer.phase for shelved in view.elsewhere.values()} - view.position.keys()
    shelves = [shelved for shelved in diary.newest_first(view) if shelved.drawer.phase not in foreign_phases]
    for shelved in shelves[:_MOST_DIARY_ENTRIES]:
        written = diary.entry_in(view, shelved)
        item = Item(
            id=written.id,
            kind=ItemKind.NOTE.value,
            text=diary.as_of_today(space, view, shelved) or written.text,
            source=None,
            line=1,
            phase=written.phase,
            valid_from=written.date,
            room=Room.DIARY.value,
            citation=view.cite(shelved, written.id),
        )
        yield entry_for(item, length=250)
