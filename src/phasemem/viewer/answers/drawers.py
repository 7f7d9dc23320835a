"""The drawers in groups: those of no phase, and then each phase's, newest first."""

from collections import Counter
from typing import Any

from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.history.knowledge import Knowledge
from phasemem.text import quoting
from phasemem.viewer import cards
from phasemem.viewer.request import Request

_NOTE_NAME_CHARS = 80


def drawers(request: Request) -> object:
    view = request.view
    item_counts = Counter(row.item.drawer for row in view.rows)

    def group(label: str, title: str, phase_key: str) -> dict[str, Any]:
        shelved = view.by_phase.get(phase_key, ())
        listed = [_drawer(view, each.drawer, item_counts[each.drawer.id]) for each in shelved]
        return {"label": label, "title": title, "drawers": listed}

    groups = [group("Notes", title="", phase_key="")]
    groups += [
        group(phase.short_name.capitalize(), cards.title_of(phase), phase.key) for phase in reversed(view.phases)
    ]
    return [each for each in groups if each["drawers"]]


def _drawer(view: Knowledge, drawer: Drawer, item_count: int) -> dict[str, Any]:
    name = drawer.name
    # A note is a drawer and an item under one id, and its text says more than its name.
    if drawer.id in view.items:
        name = quoting.one_line(view.items[drawer.id].text)[:_NOTE_NAME_CHARS]
    versions = len(view.survey.versions[drawer.id])
    return {"id": drawer.id, "name": name, "room": drawer.room, "items": item_count, "versions": versions}
