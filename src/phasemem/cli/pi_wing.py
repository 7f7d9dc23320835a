"""A call of one of Pi's tools that names a wing: JSON in on standard input, the command's usual JSON out.

`--wing` would not do, because a flag is the user's own word, and this name is a model's. It counts for as much as a
name in a repository's settings: it may start a wing, or choose one that the project has joined.
"""

import json
import sys
from contextlib import closing
from dataclasses import replace
from typing import Any

from phasemem import config, guard
from phasemem.checkout.project import find_project
from phasemem.config import settings
from phasemem.deadline import Deadline
from phasemem.errors import NotFound, PhasememError, Refused, UsageError, one_line
from phasemem.kinds import Room
from phasemem.ledger import Ledger
from phasemem.ledger.store import READ_ONLY
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.capture import filing
from phasemem.memory.curator import diary
from phasemem.memory.history.knowledge import remembered
from phasemem.memory.history.moments import Moment
from phasemem.memory.recall import search
from phasemem.memory.wing import identity
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Workspace, no_progress
from phasemem.model import Capture, as_json

#: `action` and `wing`; and, as the action needs them, `text`, `agent`, `room` and `most`.
ToolCall = dict[str, Any]
_DEADLINE_S = 50


def answer(opening: Opening, call: ToolCall) -> dict[str, Any]:
    """`{"is_own": true}` leaves the call to the ordinary command, which catches up and shares."""
    home = opening.to_write()
    name = _checked_name(opening, call["wing"])
    if name.casefold() == home.ledger.wing.name.casefold():
        return {"is_own": True}
    if call["action"] in ("save", "write"):
        return _write(home, name, call)
    space = _to_read(home, name)
    is_joined = _is_ours(home, name)
    if call["action"] == "read" and is_joined:
        entries = diary.read(remembered(space.ledger), call["agent"], None, call["most"])
        return {"wing": space.ledger.wing.name, "entries": entries}
    if call["action"] == "search" and (is_joined or home.reads_other_wings):
        return _search(space, call, with_diary=is_joined)
    raise _not_ours(home, name)


def _checked_name(opening: Opening, name: str) -> str:
    if guard.credential(name):
        raise Refused("the wing's name holds a credential; choose another")
    asked = config.Layer("the call", {"wing": name}, trusted=False)
    return settings.load([asked, *opening.layers]).wing or opening.to_write().ledger.wing.name


def _is_ours(home: Workspace, name: str) -> bool:
    """Whether the project has joined that wing, or nobody has the name yet."""
    known = identity.identify(home.ledger.database, home.project, identity.Wish(name))
    return known.name.casefold() == name.casefold()


def _not_ours(home: Workspace, name: str) -> Refused:
    return Refused(
        f"the wing {name} is another project's; leave wing out to use {home.ledger.wing.name}. "
        "The user can allow searching it with cross_project_tunnels, or join it"
    )


def _to_read(home: Workspace, name: str) -> Workspace:
    database = home.ledger.database
    for wing in Wings(database).all():
        if wing.name.casefold() == name.casefold():
            return replace(home, ledger=Ledger(database, wing))
    raise NotFound(f"there is no wing {name}; leave wing out to use {home.ledger.wing.name}")


def _search(space: Workspace, call: ToolCall, with_diary: bool) -> dict[str, Any]:
    if not call["text"].strip():
        raise UsageError("give some words to search for")
    now = Moment(remembered(space.ledger))
    hits, notes, _ = search.search(space, now, call["text"], call["most"], False, None)
    items = [item for _, item in hits if not guard.credential(item.text)]
    if not with_diary:
        # As through a tunnel, a project's diary stays its own.
        items = [item for item in items if item.room != Room.DIARY]
    return {"wing": space.ledger.wing.name, "items": items, "notes": notes}


def _write(home: Workspace, name: str, call: ToolCall) -> dict[str, Any]:
    if home.settings.read_only:
        raise Refused(READ_ONLY)
    if not call["text"].strip():
        raise UsageError("there is no text to write")
    database = home.ledger.database
    # One transaction, so that a refused text leaves no empty wing behind.
    with database.transaction():
        if not _is_ours(home, name):
            raise _not_ours(home, name)
        wing = identity.settle(database, home.project, identity.Wish(name)).wing
        assert wing
        saved = _save(replace(home, ledger=Ledger(database, wing)), call)
        if saved.outcome == "refused":
            raise Refused(f"refused the text: {saved.reason}")
    return {"wing": wing.name, "id": saved.id, "room": saved.room, "outcome": saved.outcome}


def _save(space: Workspace, call: ToolCall) -> Capture:
    if call["action"] == "write":
        return filing.save_note(space, call["text"], Room.DIARY, diary.agent_name(call["agent"]))
    return filing.save_note(space, call["text"], call.get("room") or Room.NOTES)


def main() -> int:
    try:
        project = find_project(None, None)
        layers = config.collect(project, {})
        with closing(Opening(project, layers, Deadline(_DEADLINE_S), no_progress, Warm())) as opening:
            result = answer(opening, json.load(sys.stdin.buffer))
            print(json.dumps(as_json(result)))
    except PhasememError as error:
        print(f"phasemem: {guard.printable(one_line(error))}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
