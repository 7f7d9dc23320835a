"""For each phase and hook: whether it ran, was skipped, or never fired and was made up for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from phasemem.checkout.project import Project
from phasemem.ledger.tables.runs import Run
from phasemem.memory.history.view import View
from phasemem.memory.upkeep import status
from phasemem.model import Phase
from phasemem.planning.syntax.names import typed_id

_ALL_RUNS = 100_000
#: The kinds of drawer that show a hook's work to be done.
_LEAVES = {
    "discuss:post": ("context",),
    "plan:post": ("plan",),
    "execute:wave:post": ("summary",),
    "verify:post": ("summary", "uat", "verification"),
    "ship:post": ("diary",),
}


@dataclass(frozen=True, slots=True)
class Cell:
    state: Literal["ran", "skipped", "caught up", "none"]
    at: str | None
    reason: str | None


def of_hooks(project: Project, view: View, points: Sequence[str]) -> Iterator[tuple[Phase, list[Cell]]]:
    """Newest phase first."""
    phases = [phase for phase in view.phases if phase.kind == "phase"]
    keys = {name: phase.key for phase in phases for name in (phase.name, phase.dir)}
    last: dict[tuple[str | None, str], Run] = {}
    # A skip that the ledger could not take is only in the log, and there names its phase as it was typed.
    for run in sorted(
        (*status.skips(project, _ALL_RUNS)[::-1], *view.ledger.runs.latest(_ALL_RUNS)[::-1]), key=lambda r: r.at
    ):
        numbered = view.numbered(typed_id(run.phase or ""))
        last[keys.get(run.phase or "") or (numbered[-1].key if numbered else None), run.point] = run
    for phase in reversed(phases):
        yield phase, [_cell(view, phase, point, last.get((phase.key, point))) for point in points]


def _cell(view: View, phase: Phase, point: str, run: Run | None) -> Cell:
    filed = [each.learned_at for each in view.by_phase.get(phase.key, ()) if each.drawer.kind in _LEAVES.get(point, ())]
    if run and run.status == "done":
        return Cell("ran", run.at, run.reason)
    if run:
        return Cell("skipped", run.at, f"{run.reason}{'; its files have been filed' if filed else ''}")
    if filed:
        return Cell("caught up", max(filed), "the hook never fired, and a later command did its work")
    return Cell("none", None, "no run is on record" + ", and there was nothing to file" * (point in _LEAVES))
