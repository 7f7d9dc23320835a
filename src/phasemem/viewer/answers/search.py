"""Search: the first hits, whether there are more, and the ended ones in whose place some are given."""

from phasemem.memory.history import lookup
from phasemem.memory.history.moments import moment
from phasemem.model import Item
from phasemem.viewer import cards, past
from phasemem.viewer.request import Request


def search(request: Request) -> object:
    asked = request.asked
    hits = request.palace.search(
        asked.get("q", ""),
        limit=request.limit + 1,
        kind=asked.get("kind"),
        room=asked.get("room"),
        as_of=asked.get("as_of"),
        history="history" in asked,
        code=False,
    )
    project = request.palace.project
    view = request.view
    then = moment(project, view, asked.get("as_of"))

    def shown(item: Item) -> Item:
        if not then.is_now:
            item = past.as_it_was(view, item, then)
        return cards.shortened(item)

    items = hits.items[: request.limit]
    ended_ids = [item.instead_of for item in hits.items if item.instead_of]
    return {
        "items": list(map(shown, items)),
        "more": len(hits.items) > len(items),
        "hidden": hits.hidden,
        "ended": {ended_id: shown(lookup.find_item(project, view, ended_id)) for ended_id in ended_ids},
        # A successor's card says in whose place it stands.
        "notes": [note for note in request.own_notes(hits.notes) if not note.startswith(tuple(ended_ids))],
    }
