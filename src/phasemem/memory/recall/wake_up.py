"""The wake-up: what a new conversation should know of a project, bounded and the same every time."""

import contextlib

from phasemem.errors import NotFound
from phasemem.memory.agents import handoffs, registry
from phasemem.memory.curator import diary
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry, Sections, entry_for
from phasemem.memory.recall.reversals import Reversals
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, WakeUp
from phasemem.planning.choose import choose_phase
from phasemem.text import quoting
from phasemem.text.render import Renderer

MOST_CHARS = 4000
_MOST_HANDOFFS, _MOST_CLAIMS = 3, 8
_MOST_ENTRIES = 2
_TURNS = (("notes", 0.3), ("diary", 0.2), ("surprises", 0.2), ("decisions", 1.0), ("notes", 1.0))


def wake_up(space: Workspace, view: Knowledge, agent: str | None = None) -> WakeUp:
    newest = [row.item for row in view.rows if not row.item.valid_to]
    # The host has read the instruction files itself.
    newest = [item for item in newest if item.artifact != "instructions"]
    first = tuple(room.strip().lower() for room in space.settings.rooms)
    newest.sort(key=lambda item: (-view.position.get(item.phase_key, len(view.phases)), item.artifact != "context"))
    notes = sorted(
        (i for i in newest if i.kind == "note" and i.room != diary.ROOM),
        key=lambda i: (not i.room.startswith(first), -view.shelves[i.id].version.id),
    )
    in_hand = ""
    with contextlib.suppress(NotFound):
        chosen = choose_phase(space.project, view.survey.layout, None)
        phase = view.at_folder(chosen.dir) or chosen
        in_hand = quoting.excerpt(f"{phase.short_name}, {phase.title}", 100)
    before = Before(view, None)
    candidates = {
        "notes": map(entry_for, notes),
        "decisions": (Reversals(view, before).entry(item) for item in newest if item.kind == "decision"),
        "surprises": (entry_for(item) for item in newest if item.kind in ("problem", "surprise")),
        "diary": _diary(view),
    }
    renderer = Renderer(space.project, "wake-up.md.j2")
    phases = sum(phase.kind == "phase" for phase in view.phases)

    others = _other_agents(space, agent)

    def render(sections: Sections) -> str:
        return renderer(wing=view.ledger.wing.name, phases=phases, in_hand=in_hand, **others, **sections)

    budget = min(MOST_CHARS, space.settings.recall_budget)
    sections, text = packing.fill(candidates, _TURNS, budget, render)
    items = tuple(entry.item for entries in sections.values() for entry in entries)
    return WakeUp(view.ledger.wing.name, text[:budget], items)


def _other_agents(space: Workspace, agent: str | None) -> dict[str, object]:
    """Without their times of expiry, which would make each wake-up differ from the last."""
    pending = [
        each
        for each in handoffs.listed(space.ledger, None, everything=False)
        if each.state == "pending" and (each.sender != agent or agent is None)
    ]
    claims = [each for each in registry.working(space.ledger).claims if each.agent != agent]
    return {
        "agent": quoting.excerpt(agent or "", 64),
        "handoffs": [
            f"{quoting.excerpt(each.summary, 120)} [{each.id}, from {each.sender} to {each.recipient or 'anyone'}]"
            for each in pending[:_MOST_HANDOFFS]
        ],
        "claims": [f"{quoting.excerpt(each.path, 50)}: {each.agent}" for each in claims[:_MOST_CLAIMS]],
        "more": max(len(pending) - _MOST_HANDOFFS, 0) + max(len(claims) - _MOST_CLAIMS, 0),
    }


def _diary(view: Knowledge) -> list[Entry]:
    entries = []
    # An entry on another branch's phase is the wing's too, but tells of work that this checkout does not have.
    foreign = {each.drawer.phase for each in view.elsewhere.values()} - view.position.keys()
    latest = diary.read(view, None, None, _MOST_ENTRIES + sum(len(view.by_phase[key]) for key in foreign))
    for written in [each for each in latest if view.shelves[each.id].drawer.phase not in foreign][:_MOST_ENTRIES]:
        shelved = view.shelves[written.id]
        citation = view.cite(shelved, written.id)
        item = Item(
            written.id,
            "note",
            diary.still_standing(view, written.text),
            None,
            1,
            written.phase,
            written.date,
            room=diary.ROOM,
            citation=citation,
        )
        entries.append(entry_for(item, 250))
    return entries
