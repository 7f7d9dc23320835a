"""Write a file for each thing that has changed in the ledger."""

import contextlib
import datetime
import os
from dataclasses import replace

from phasemem.memory.capture.survey import Survey
from phasemem.memory.exchange.sharing import folder, holdings
from phasemem.memory.exchange.sharing.things import Kind, gone, latest, timestamp
from phasemem.memory.wing.workspace import Workspace


def write_out(space: Workspace, found: Survey, path: str, files: folder.Files) -> None:
    """`path` is the shared folder, and `files` is what it holds, to which the new ones are added."""
    ours = holdings.read(space.ledger, found)
    withheld = {each.id for each in found.withheld}
    for key in sorted({*ours.things, *ours.marks}):
        thing = ours.things.get(key) or gone(key)
        if thing.text and thing.drawer in withheld:
            continue
        mark = ours.marks.get(key)
        if mark:
            if mark.state == thing.state:
                continue
            at = _now_but_after(mark.handle)
        elif files.get(key):
            continue  # A file about it has yet to be taken in.
        else:
            at = thing.at or timestamp(datetime.datetime.now(datetime.UTC))
        written = folder.write(path, replace(thing, at=at))
        files[key].append(written)
        holdings.mark_as_shared(space.ledger, written)
    _delete_forgotten_texts(files)


def _now_but_after(earlier: str) -> str:
    """Now; or just after `earlier`, where that came from a clock that is ahead."""
    just_after = datetime.datetime.fromisoformat(earlier) + datetime.timedelta(microseconds=1)
    return timestamp(max(just_after, datetime.datetime.now(datetime.UTC)))


def _delete_forgotten_texts(files: folder.Files) -> None:
    """Forgetting erases the text here too, even where a merge brings it. git's history is the user's to rewrite."""
    for things in files.values():
        if latest(things).kind != Kind.GONE:
            continue
        for thing in things:
            if thing.text:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(thing.path)
