"""Bring the palace up to the files before answering, so that nothing depends on a hook having fired."""

import contextlib
from dataclasses import dataclass

from phasemem import guard
from phasemem.errors import PalaceUnwritable
from phasemem.memory import capture, diary
from phasemem.memory.knowledge import Knowledge
from phasemem.memory.survey import survey
from phasemem.memory.workspace import Workspace
from phasemem.model import Capture


@dataclass(frozen=True, slots=True)
class Fresh:
    view: Knowledge
    refused: list[Capture]
    #: What kept the palace from catching up.
    faults: list[str]


def as_it_is(space: Workspace) -> Knowledge:
    return Knowledge(space.ledger, survey(space))


def caught_up(space: Workspace) -> Fresh:
    found, settings = survey(space), space.settings
    cause = (
        "read_only is on" if settings.read_only else "" if settings.capture_artifacts else "capture_artifacts is off"
    )
    refused = None
    if not cause:
        try:
            results = capture.catch_up(space, found, space.deadline.share(0.55))
            refused = [result for result in results if result.outcome == "refused"]
        except PalaceUnwritable as error:
            if not found.versions:
                raise
            cause = str(error)
    if refused is None:
        refused = capture.refusals(space, found, space.deadline.share(0.2))
    capture.hide_withdrawn(space, found)
    view = Knowledge(space.ledger, found)
    turned_down = {each.source for each in refused}
    waiting = sum(guard.printable(entry.artifact.source) not in turned_down for entry in found.unfiled())
    if not cause and not waiting:
        with contextlib.suppress(PalaceUnwritable):
            if diary.catch_up(space, view, space.deadline.share(0.15)):
                found.refresh(space)
                view = Knowledge(space.ledger, found)
    cause = cause or "time ran out; the next run goes on, and phasemem sync finishes it"
    return Fresh(
        view,
        refused,
        [f"{waiting} {'file is' if waiting == 1 else 'files are'} not filed yet: {cause}"] * bool(waiting),
    )
