"""What has become of the code that some items name. git may take seconds to say, so no list waits for it."""

import contextlib

from phasemem.errors import NotFound, UsageError
from phasemem.memory.history import lookup
from phasemem.viewer.request import Request

_MOST_IDS = 50


def marks(request: Request) -> object:
    ids = request.asked.get("ids", "").split()
    if len(ids) > _MOST_IDS:
        raise UsageError(f"ask about {_MOST_IDS} items at most")
    items = {}
    for item_id in ids:
        # A list may be older than the palace.
        with contextlib.suppress(NotFound):
            items[item_id] = lookup.find_item(request.palace.project, request.view, item_id)
    marked = request.marker.items(list(items.values()))
    return {
        "code": {item_id: item.code for item_id, item in zip(items, marked, strict=True)},
        "is_whole": not request.marker.notes,
    }
