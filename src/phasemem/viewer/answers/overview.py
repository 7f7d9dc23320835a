"""What every view needs: the wing, its phases, and how far the palace is behind the files."""

from collections import Counter

from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.memory.capture import admission
from phasemem.viewer import cards
from phasemem.viewer.request import Request


def overview(request: Request) -> object:
    view = request.view
    unfiled = admission.waiting_sources(view.survey, request.fresh.refused)
    faults = request.fresh.faults
    return {
        "wing": view.ledger.wing.name,
        "drawers": sum(each.drawer.kind != DrawerKind.DIARY for each in view.shelves.values()),
        "phases": [cards.of_phase(view, phase) for phase in view.phases if phase.kind == PhaseKind.PHASE],
        "rooms": view.rooms,
        "kinds": Counter(row.item.kind for row in view.rows),
        "read_only": request.read_only,
        "unfiled": len(unfiled),
        # The first fault counts those files too, and blames a `read_only` that is only the page's own.
        "notes": faults[1:] if unfiled else faults,
    }
