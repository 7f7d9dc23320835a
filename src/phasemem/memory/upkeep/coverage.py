"""For each phase and hook: whether it ran, was skipped, or never fired and was made up for."""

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


def of_hooks(project: Project, view: View, points: Sequence[str]) -> Iterator[tuple[Phase, list[Cell]]]:
    """Newest phase first."""
    phases = [phase for phase in view.phases if phase.kind == PhaseKind.PHASE]
    last_runs = _last_runs(project, view, phases)
    for phase in reversed(phases):
        yield phase, [_cell(view, phase, point, last_runs.get((phase.key, point))) for point in points]


def _last_runs(project: Project, view: View, phases: list[Phase]) -> dict[tuple[str, str], Run]:
    """By the phase's key and the hook point."""
    # A skip that the ledger could not take is only in the log, and there names its phase as it was typed.
    logged = status.skips(project, _ALL_RUNS)
    stored = view.ledger.runs.latest(_ALL_RUNS)
    # Both come newest first. Within one second the order is kept, and the ledger has the last word.
    runs = sorted([*reversed(logged), *reversed(stored)], key=lambda run: run.at)

    keys = {name: phase.key for phase in phases for name in (phase.name, phase.dir)}
    last = {}
    for run in runs:
        named = run.phase or ""
        if key := keys.get(named):
            last[key, run.point] = run
        elif numbered := view.numbered(typed_id(named)):
            last[numbered[-1].key, run.point] = run
    return last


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
