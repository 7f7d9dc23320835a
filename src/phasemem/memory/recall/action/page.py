"""Lay out what was found for someone who is about to act."""

from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import chain, islice
from typing import NamedTuple

from phasemem import guard
from phasemem.memory.code.marking import Marker
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry, Sections, Turn
from phasemem.memory.recall.action.record import is_a_trap
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Recall
from phasemem.text import quoting
from phasemem.text.render import Renderer
from phasemem.text.repeats import Said

TROUBLE = "trouble"
BINDING = "binding"
_TITLE_CHARS = 80
_SHORT_ENTRY_CHARS = 120


class _Room(NamedTuple):
    chars: int
    #: What trouble may take before what binds has had its turn.
    share_of_trouble: float


class Occasion(Enum):
    PLAN = _Room(4000, 0.76)
    FILE = _Room(1500, 0.55)
    ERROR = _Room(2500, 1)
    CHANGE = _Room(4000, 0.5)


def as_recall(
    space: Workspace,
    view: Knowledge,
    occasion: Occasion,
    title: str,
    found: Mapping[str, Iterable[Entry]],
    faults: list[str],
) -> Recall:
    """`faults` are what kept the palace from catching up."""
    renderer = Renderer(space.project, "action.md.j2")
    heading = quoting.excerpt(guard.printable(title), _TITLE_CHARS)
    room = occasion.value
    marker = Marker(space, view)
    most = room.chars // _SHORT_ENTRY_CHARS
    marked = {name: marker.entries(list(islice(entries, most))) for name, entries in found.items()}

    def render(chosen: Sections) -> str:
        troubles = chosen.get(TROUBLE, [])
        traps = [entry for entry in troubles if occasion is Occasion.PLAN and is_a_trap(entry.item)]
        others = [entry for entry in troubles if entry not in traps]
        left_out = _left_out(marked, chosen) if occasion in (Occasion.FILE, Occasion.CHANGE) else 0
        return renderer(title=heading, trouble=others, traps=traps, binding=chosen.get(BINDING, []), left_out=left_out)

    turns = [Turn(TROUBLE, room.share_of_trouble), Turn(BINDING, 1), Turn(TROUBLE, 1)]
    chosen, text = packing.fill(marked, turns, room.chars, render)
    entries = [*chosen.get(TROUBLE, ()), *chosen.get(BINDING, ())]
    items = {item.id: item for entry in entries for item in (entry.item, *entry.also)}
    return Recall(
        status="degraded" if faults else "ok",
        path=None,
        text=text if entries else "",
        items=tuple(items.values()),
        phases=(),
        wing=space.ledger.wing.name,
        left_out=_left_out(marked, chosen),
        notes=(*faults, *marker.notes, *filter(None, [renderer.fault])),
        reasons={entry.item.id: entry.reason for entry in entries},
    )


def _left_out(offered: Sections, chosen: Sections) -> int:
    """How many had no room. One that repeats another is not missed."""
    said = Said()
    for entry in chain.from_iterable(chosen.values()):
        said.add(entry.item)
    return sum(said.is_new(entry.item) for entry in chain.from_iterable(offered.values()))
