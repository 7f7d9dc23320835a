"""Bring the palace up to the files before answering, so that nothing depends on a hook having fired."""

import contextlib
import time
from dataclasses import dataclass

from phasemem import guard
from phasemem.config.settings import Settings
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnwritable
from phasemem.ledger.cache import Slot
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import Survey, loose_files, survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange import sharing
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture
from phasemem.planning.layout import Layout, is_racy


@dataclass(frozen=True, slots=True)
class Fresh:
    view: Knowledge
    refused: list[Capture]
    #: What kept the palace from catching up.
    faults: list[str]
    #: Time ran out after some of the work was done, so another turn will get further.
    is_cut_short: bool = False


#: The last catch-up, with the settings that it ran under.
_LAST = Slot[tuple[Fresh, Settings] | None](lambda: None)


def as_it_is(space: Workspace) -> Knowledge:
    return Knowledge(space.ledger, survey(space))


def caught_up(space: Workspace, scanned: Layout | None = None, slice_s: float | None = None) -> Fresh:
    """The last answer again, if neither the files nor the wing have changed. `slice_s` limits the filing."""
    scanned = scanned or space.warm.scans.scan(space.project)
    revision = space.warm.lend(space.ledger)
    if last := space.ledger.cache[_LAST]:
        fresh = last[0]
        found = fresh.view.survey
        is_same = (found.revision, last[1]) == (revision, space.settings)
        is_same = is_same and (found.layout is scanned or found.layout == scanned)
        is_same = is_same and not (found.checkout and found.checkout.has_moved_on())
        if is_same and found.loose == loose_files(space, found.remembered, found.drawers):
            fresh.view.ledger = space.ledger
            return fresh
        space.ledger.cache[_LAST] = None
    began_ns = time.time_ns()
    fresh = _catch_up(space, scanned, slice_s)
    stamps = [each.stamp for folder in fresh.view.survey.loose for each in folder.artifacts]
    is_settled = scanned.is_settled and not any(is_racy(s, at) for s in stamps for at in (began_ns, time.time_ns()))
    if is_settled and not (fresh.faults or fresh.is_cut_short or space.deadline.passed):
        space.ledger.cache[_LAST] = fresh, space.settings
    return fresh


def _share(space: Workspace, found: Survey) -> list[str]:
    if not space.settings.share_in_git:
        return []
    faults = []
    with contextlib.suppress(PalaceUnwritable):
        faults = sharing.reconcile(space, found)
    space.warm.lend(space.ledger)
    found.refresh(space)
    return faults


def _catch_up(space: Workspace, scanned: Layout, slice_s: float | None) -> Fresh:
    found, settings = survey(space, scanned=scanned), space.settings
    began_at, is_late = found.revision, False
    cause = (
        "read_only is on" if settings.read_only else "" if settings.capture_artifacts else "capture_artifacts is off"
    )
    refused = None
    if not cause:
        try:
            patience = Deadline(slice_s) if slice_s else space.deadline.share(0.55)
            results = filing.catch_up(space, found, patience)
            is_late = patience.passed
            refused = [result for result in results if result.outcome == "refused"]
        except PalaceUnwritable as error:
            if not found.versions:
                raise
            cause = str(error)
    if refused is None:
        refused = filing.refusals(space, found, space.deadline.share(0.2))
    unshared = _share(space, found)
    filing.hide_withdrawn(space, found)
    view = Knowledge(space.ledger, found)
    turned_down = {each.source for each in refused}
    waiting = sum(guard.printable(entry.artifact.source) not in turned_down for entry in found.unfiled())
    if not cause and not waiting:
        with contextlib.suppress(PalaceUnwritable):
            writing = Deadline(slice_s) if slice_s else space.deadline.share(0.15)
            if diary.catch_up(space, view, writing):
                is_late |= writing.passed
                unshared = _share(space, found)
                found.refresh(space)
                view = Knowledge(space.ledger, found)
    cause = cause or "time ran out; the next run goes on, and phasemem sync finishes it"
    return Fresh(
        view,
        refused,
        [f"{waiting} {'file is' if waiting == 1 else 'files are'} not filed yet: {cause}"] * bool(waiting)
        + unshared[:3],
        is_late and space.ledger.state()[1] != began_at,
    )
