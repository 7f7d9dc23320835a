"""For each phase and hook: whether it ran, was skipped, or never fired and was made up for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from phasemem.checkout.project import Project
from phasemem.kinds import DrawerKind, PhaseKind, filed_at
from phasemem.ledger.tables.runs import Run
from phasemem.memory.history.view import View
from phasemem.memory.upkeep import status
from phasemem.model import Phase
from phasemem.planning.syntax.names import typed_id

_ALL_RUNS = 100_000


@dataclass(frozen=True, slots=True)
class Cell:
    state: Literal["ran", "skipped", "caught up", "none"]
    at: str | None
    reason: str | None


@dataclass(frozen=True, slots=True)
class Stray:
    """A skip that has no cell: its phase has no folder, it names no phase, or its hook is none of a phase's."""

    point: str
    #: As it was typed.
    phase: str | None
    reason: str | None
    #: When it last happened, and how often it has.
    at: str
    times: int


class Coverage:
    def __init__(self, project: Project, view: View, points: Sequence[str]) -> None:
        self._view = view
        self._points = points
        self._phases = [phase for phase in view.phases if phase.kind == PhaseKind.PHASE]
        self._keys = {name: phase.key for phase in self._phases for name in (phase.name, phase.dir)}
        # A skip that the ledger could not take is only in the log, and there names its phase as it was typed.
        self._skips = status.skips(project, _ALL_RUNS)

    def rows(self) -> Iterator[tuple[Phase, list[Cell]]]:
        """Newest phase first."""
        stored = self._view.ledger.runs.latest(_ALL_RUNS)
        # Both come newest first. Within one second the order is kept, and the ledger has the last word.
        runs = sorted([*reversed(self._skips), *reversed(stored)], key=lambda run: run.at)
        last = {(self._phase_key_of(run), run.point): run for run in runs}
        for phase in reversed(self._phases):
            yield phase, [_cell(self._view, phase, point, last.get((phase.key, point))) for point in self._points]

    def strays(self) -> list[Stray]:
        """Newest first."""
        alike = defaultdict(list)
        for run in self._skips:
            if run.point not in self._points or self._phase_key_of(run) is None:
                alike[run.point, run.phase, run.reason].append(run)
        return [Stray(*what, at=runs[0].at, times=len(runs)) for what, runs in alike.items()]

    def _phase_key_of(self, run: Run) -> str | None:
        named = run.phase or ""
        if named in self._keys:
            return self._keys[named]
        numbered = [phase for phase in self._view.numbered(typed_id(named)) if phase.kind == PhaseKind.PHASE]
        return numbered[-1].key if numbered else None


def _signs_of_work(point: str) -> set[DrawerKind]:
    """The kinds of drawer that show a hook's work to be done."""
    if point == "ship:post":
        # It files no artifact: the curator writes the diary.
        return {DrawerKind.DIARY}
    # LEARNINGS can be written at any later time, so it says nothing of when a phase was verified.
    return set(filed_at(point)) - {DrawerKind.LEARNINGS}


def _cell(view: View, phase: Phase, point: str, run: Run | None) -> Cell:
    signs = _signs_of_work(point)
    filing_times = [shelved.learned_at for shelved in view.by_phase.get(phase.key, ()) if shelved.drawer.kind in signs]
    if run and run.status == "done":
        return Cell("ran", run.at, run.reason)
    if run:
        made_up_for = "; its files have been filed" if filing_times else ""
        return Cell("skipped", run.at, f"{run.reason}{made_up_for}")
    if filing_times:
        return Cell("caught up", max(filing_times), "the hook never fired, and a later command did its work")
    if signs:
        return Cell("none", None, "no run is on record, and there was nothing to file")
    return Cell("none", None, "no run is on record")
