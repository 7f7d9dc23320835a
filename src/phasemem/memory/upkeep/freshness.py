"""Bring the palace up to the files before answering, so that nothing depends on a hook having fired."""

import contextlib
import time
from dataclasses import dataclass
from typing import NamedTuple

from phasemem.config.values import Values
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnwritable
from phasemem.ledger.cache import Slot
from phasemem.memory.capture import admission, filing, screening
from phasemem.memory.capture.survey import Survey, loose_files, survey
from phasemem.memory.curator import diary
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture
from phasemem.planning.layout import Layout, is_racy

#: How much of the time that is left each step may take. The rest is for the answer.
_FILING_SHARE = 0.55
_REFUSALS_SHARE = 0.2
_DIARY_SHARE = 0.15
_MOST_SHARING_FAULTS = 3


@dataclass(frozen=True, slots=True)
class Fresh:
    view: Knowledge
    #: What became of each file; where nothing may be written, only the refusals.
    results: list[Capture]
    #: What kept the palace from catching up.
    faults: list[str]
    #: Time ran out after some of the work was done, so another turn will get further.
    is_cut_short: bool = False

    @property
    def refused(self) -> list[Capture]:
        return [result for result in self.results if result.outcome == "refused"]


class _Last(NamedTuple):
    fresh: Fresh
    settings: Values


_LAST = Slot[_Last | None](lambda: None)


def as_it_is(space: Workspace) -> Knowledge:
    """Without catching up."""
    kept = _kept(space, space.warm.scans.scan(space.project))
    # Catching up hides the earlier versions of a file that is refused.
    return kept.view if kept and not kept.refused else Knowledge(space.ledger, survey(space))


def _kept(space: Workspace, scanned: Layout) -> Fresh | None:
    revision = space.warm.lend(space.ledger)
    last = space.ledger.cache[_LAST]
    if last and _still_holds(last, space, scanned, revision):
        last.fresh.view.ledger = space.ledger
        return last.fresh
    return None


def caught_up(space: Workspace, scanned: Layout | None = None, slice_s: float | None = None) -> Fresh:
    """The last answer again, if neither the files nor the wing have changed. `slice_s` limits each step."""
    scanned = scanned or space.warm.scans.scan(space.project)
    if kept := _kept(space, scanned):
        return kept
    space.ledger.cache[_LAST] = None
    began_ns = time.time_ns()
    if not space.settings.read_only:
        screening.record(space.ledger)
    fresh = _CatchUp(space, survey(space, scanned=scanned), slice_s).run(_why_not_to_file(space.settings))
    is_complete = not (fresh.faults or fresh.is_cut_short or space.deadline.passed)
    if is_complete and _is_settled(fresh.view.survey, began_ns):
        space.ledger.cache[_LAST] = _Last(fresh, space.settings)
    return fresh


def synced(space: Workspace) -> Fresh:
    """As `caught_up`, when the user has asked for it: whatever `capture_artifacts` says, and failing aloud."""
    screening.record(space.ledger)
    return _CatchUp(space, survey(space), slice_s=None, must_write=True).run()


def to_look_into(space: Workspace) -> Knowledge:
    """Without catching up, and with all that may be shown when it is asked for by name."""
    kept = _kept(space, space.warm.scans.scan(space.project))
    if kept and not kept.refused and not kept.view.survey.withheld:
        return kept.view
    found = survey(space).with_withheld(space)
    admission.hide_outdated(space, found, only_opted_out=True)
    return Knowledge(space.ledger, found)


def _why_not_to_file(settings: Values) -> str:
    if settings.read_only:
        return "read_only is on"
    return "" if settings.capture_artifacts else "capture_artifacts is off"


def _still_holds(last: _Last, space: Workspace, scanned: Layout, revision: int) -> bool:
    found = last.fresh.view.survey
    if found.revision != revision or last.settings != space.settings:
        return False
    if found.layout is not scanned and found.layout != scanned:
        return False
    if found.checkout and found.checkout.has_moved_on():
        return False
    return found.loose == loose_files(space, found)


def _is_settled(found: Survey, began_ns: int) -> bool:
    """Whether no file could have changed again since it was read, and kept its stamp."""
    stamps = [artifact.stamp for folder in found.loose for artifact in folder.artifacts]
    times_ns = (began_ns, time.time_ns())
    return found.layout.is_settled and not any(is_racy(stamp, at_ns) for stamp in stamps for at_ns in times_ns)


class _CatchUp:
    def __init__(self, space: Workspace, found: Survey, slice_s: float | None, must_write: bool = False) -> None:
        self._space = space
        self._found = found
        self._slice_s = slice_s
        self._must_write = must_write
        self._is_late = False

    def run(self, obstacle: str = "") -> Fresh:
        """`obstacle` says why nothing may be filed."""
        space = self._space
        found = self._found
        revision_at_start = found.revision
        results = []
        if not obstacle:
            try:
                results = self._file()
            except PalaceUnwritable as error:
                if self._must_write or not found.versions:
                    raise
                obstacle = str(error)
        if obstacle:
            results = admission.refusals(space, found, space.deadline.share(_REFUSALS_SHARE))

        # Shared entries first, so that the curator does not write again what a teammate's already has.
        faults = self._share()
        view = self._view()
        waiting = admission.waiting_sources(found, [result for result in results if result.outcome == "refused"])
        if waiting:
            faults.insert(0, _not_filed_yet(len(waiting), obstacle))
        elif not obstacle and self._write_diary(view):
            faults = self._share()
            view = self._view()
        is_cut_short = self._is_late and space.ledger.state().revision != revision_at_start
        return Fresh(view, results, faults, is_cut_short)

    def _patience(self, share: float) -> Deadline:
        return Deadline(self._slice_s) if self._slice_s else self._space.deadline.share(share)

    def _unless_unwritable(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext() if self._must_write else contextlib.suppress(PalaceUnwritable)

    def _file(self) -> list[Capture]:
        patience = self._patience(_FILING_SHARE)
        results = filing.catch_up(self._space, self._found, patience)
        self._is_late |= patience.passed
        return results

    def _share(self) -> list[str]:
        if not self._space.settings.share_in_git:
            return []
        from phasemem.memory.exchange import sharing

        faults = []
        with self._unless_unwritable():
            faults = sharing.reconcile(self._space, self._found)
        self._found.refresh(self._space)
        return faults if self._must_write else faults[:_MOST_SHARING_FAULTS]

    def _view(self) -> Knowledge:
        admission.hide_outdated(self._space, self._found)
        return Knowledge(self._space.ledger, self._found)

    def _write_diary(self, view: Knowledge) -> bool:
        patience = self._patience(_DIARY_SHARE)
        with self._unless_unwritable():
            if diary.catch_up(self._space, view, patience):
                self._is_late |= patience.passed
                self._found.refresh(self._space)
                return True
        return False


def _not_filed_yet(count: int, obstacle: str) -> str:
    files = "1 file is" if count == 1 else f"{count} files are"
    cause = obstacle or "time ran out; the next run goes on, and phasemem sync finishes it"
    return f"{files} not filed yet: {cause}"
