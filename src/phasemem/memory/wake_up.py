"""The wake-up: what a new conversation should know of a project, bounded and the same every time."""

import contextlib

from phasemem import quoting
from phasemem.errors import NotFound
from phasemem.memory import brief, diary
from phasemem.memory.brief import Entry, Sections, entry_for
from phasemem.memory.earlier import Before
from phasemem.memory.knowledge import Knowledge
from phasemem.memory.reversals import Reversals
from phasemem.memory.workspace import Workspace
from phasemem.model import Item, WakeUp
from phasemem.planning.choose import choose_phase
from phasemem.render import Renderer

MOST_CHARS = 4000
_TURNS = (("notes", 0.3), ("diary", 0.2), ("surprises", 0.2), ("decisions", 1.0), ("notes", 1.0))


def wake_up(space: Workspace, view: Knowledge) -> WakeUp:
    newest = [row.item for row in view.rows if not row.item.valid_to]
    newest.sort(key=lambda item: (-view.position.get(item.phase_key, len(view.phases)), item.artifact != "context"))
    notes = sorted(
        (i for i in newest if i.kind == "note" and i.room != diary.ROOM),
        key=lambda i: -view.shelves[i.id].version.id,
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

    def render(sections: Sections) -> str:
        return renderer(wing=view.ledger.wing.name, phases=phases, in_hand=in_hand, **sections)

    budget = min(MOST_CHARS, space.settings.recall_budget)
    sections, text = brief.fill(candidates, _TURNS, budget, render)
    items = tuple(entry.item for entries in sections.values() for entry in entries)
    return WakeUp(view.ledger.wing.name, text[:budget], items)


def _diary(view: Knowledge) -> list[Entry]:
    entries = []
    for written in diary.read(view, None, None, 2):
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
