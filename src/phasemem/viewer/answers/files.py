"""The files that phases worked on, and one file's story."""

import os
from collections import defaultdict
from dataclasses import replace

from phasemem import guard
from phasemem.errors import NotFound
from phasemem.memory.code.tree import is_planning
from phasemem.model import FileEvent
from phasemem.viewer import cards
from phasemem.viewer.request import Request


def files(request: Request) -> object:
    """Those that the most phases and tasks list come first."""
    phase_keys = defaultdict(set)
    for shelved in request.view.shelves.values():
        for path in shelved.outline.files:
            if not (is_planning(path) or os.path.isabs(path) or path.startswith(("../", "~")) or path.endswith("/")):
                phase_keys[path].add(shelved.drawer.phase)
    matching = sorted(filter(request.has_the_words, phase_keys), key=lambda path: (-len(phase_keys[path]), path))
    return {
        "total": len(phase_keys),
        "matching": len(matching),
        "entries": [{"path": path, "phases": len(phase_keys[path])} for path in matching[: request.limit]],
    }


def story(request: Request) -> object:
    typed = request.asked.get("path", "").strip()
    # The page's paths start at the project's root, wherever the command was typed.
    from_root = request.palace.project.absolute(typed)
    told = request.marker.story(from_root if os.path.isfile(from_root) else typed)
    if told is None:
        raise NotFound(f"neither git nor any phase knows a file {guard.printable(typed)[:200]}; check the path")
    return replace(told, events=tuple(map(_shortened, told.events)))


def _shortened(event: FileEvent) -> FileEvent:
    if event.item is None:
        return event
    item = cards.shortened(event.item)
    return replace(event, item=item, text=item.text)
