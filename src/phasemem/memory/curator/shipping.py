"""The curator: what is done for a phase when it ships. Each task survives the failure of the others."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from phasemem import log
from phasemem.errors import PhasememError, one_line
from phasemem.kinds import PhaseKind
from phasemem.memory.capture import erase
from phasemem.memory.capture.digest import LEARNED
from phasemem.memory.curator import diary, prune, tunnels
from phasemem.memory.history import facts, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Curated, Phase, Replacement

T = TypeVar("T")

#: Shipping never waits long for memory.
_MOST_REVIEWS = 8


class _Tasks:
    """Runs the curator's tasks, and keeps what they have to say."""

    def __init__(self, notes: list[str]) -> None:
        self.notes = list(notes)
        #: By the name of each task that failed, why it did.
        self.failed: dict[str, str] = {}

    def attempt(self, name: str, task: Callable[[], T]) -> T | None:
        try:
            return task()
        except Exception as error:  # noqa: BLE001 - the boundary of a task
            if not isinstance(error, PhasememError):
                log.write("error", "crash", task=name, traceback=traceback.format_exc())
            self.failed[name] = one_line(error)
            return None


def curate(space: Workspace, view: Knowledge, phase: Phase | None, notes: list[str]) -> Curated:
    """With no phase, as when all are archived, only the tasks that concern the whole wing are done."""
    tasks = _Tasks(notes)
    # First, so that the diary does not quote what is about to be retired.
    pruned = tasks.attempt("prune", lambda: _prune(space, view, tasks.notes))
    if pruned:
        view = Knowledge(space.ledger, view.survey)
    entry = tasks.attempt("diary", lambda: _diary(space, view, phase, tasks.notes))
    learnings = tasks.attempt("learnings", lambda: _learnings(view, phase))
    opened = None
    if phase and space.reads_other_wings:
        opened = tasks.attempt("tunnels", lambda: tunnels.propose(space, view, phase))
    candidates = tasks.attempt("candidates", lambda: _candidates(view, phase))
    unreviewed = tasks.attempt("reviews", lambda: _unreviewed(view, phase)) if space.settings.review_in_loop else ()
    return Curated(
        phase=phase.name if phase else None,
        diary=entry,
        learnings=learnings or 0,
        tunnels=opened or 0,
        pruned=pruned or 0,
        candidates=candidates or (),
        failed=tasks.failed,
        notes=tuple(tasks.notes),
        unreviewed=unreviewed or (),
    )


def _prune(space: Workspace, view: Knowledge, notes: list[str]) -> int:
    result = prune.prune(space, view, dry_run=False)
    notes += result.notes
    return result.pruned


def _diary(space: Workspace, view: Knowledge, phase: Phase | None, notes: list[str]) -> Capture | None:
    if not space.settings.diary_journal:
        notes.append("diary_journal is off")
        return None
    if not phase:
        return None
    if not view.items_of(phase):
        notes.append(f"nothing of {phase.short_name} is in the palace, so it has no diary entry")
        return None
    earlier_entry = view.survey.drawers.get(erase.curators_entry(phase.key))
    if earlier_entry and earlier_entry.tombstone is not None:
        notes.append(f"the diary entry of {phase.short_name} was forgotten, so it is not written again")
        return None
    return diary.record(space, view, phase)


def _learnings(view: Knowledge, phase: Phase | None) -> int:
    """LEARNINGS become facts as they are filed; this counts the phase's."""
    items = view.items_of(phase) if phase else view.items.values()
    learned = {item.id for item in items if item.detail.get("learned") in LEARNED}
    if not learned:
        return 0
    return sum(fact.item in learned for fact in facts.stored(Moment(view)))


def _candidates(view: Knowledge, phase: Phase | None) -> tuple[Replacement, ...]:
    """The reversals that the phase may have made, and on which nobody has ruled. With no phase, the whole wing's."""
    return tuple(why.replacement(view, link) for link in view.candidates_of(phase.key if phase else None))


def _unreviewed(view: Knowledge, phase: Phase | None) -> tuple[str, ...]:
    """The phase, and what was done outside any phase since the one before it began. The rest is backlog."""
    if phase is None:
        return ()
    here = view.position[phase.key]
    since = max((place for place in range(here) if view.phases[place].kind == PhaseKind.PHASE), default=0)
    asides = [other for other in view.phases[since:] if other.kind != PhaseKind.PHASE]
    pending = view.derived(Reviewed).pending([*asides, phase])
    return tuple(each.dir for each in pending[:_MOST_REVIEWS])
