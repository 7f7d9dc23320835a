"""The curator: what is done for a phase when it ships. Each task survives the failure of the others."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from phasemem import log
from phasemem.errors import PhasememError, one_line
from phasemem.memory.capture import erase
from phasemem.memory.capture.digest import LEARNED
from phasemem.memory.curator import diary, prune, tunnels
from phasemem.memory.history import facts, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Curated, Phase

T = TypeVar("T")


def curate(space: Workspace, view: Knowledge, phase: Phase | None, notes: list[str]) -> Curated:
    """With no phase, as when all are archived, only the tasks that concern the whole wing are done."""
    failed: dict[str, str] = {}
    notes = list(notes)

    def attempt(name: str, task: Callable[[], T]) -> T | None:
        try:
            return task()
        except Exception as error:  # noqa: BLE001 - the boundary of a task
            if not isinstance(error, PhasememError):
                log.write("error", "crash", task=name, traceback=traceback.format_exc())
            failed[name] = one_line(error)
            return None

    # First, so that the diary does not quote what is about to be retired.
    pruned = attempt("prune", lambda: prune.prune(space, view, dry_run=False))
    notes += pruned.notes if pruned else ()
    if pruned and pruned.pruned:
        view = Knowledge(space.ledger, view.survey)
    entry = attempt("diary", lambda: _diary(space, view, phase, notes))
    learnings = attempt("learnings", lambda: _learnings(view, phase))
    opened = None
    if phase and space.reads_other_wings:
        opened = attempt("tunnels", lambda: tunnels.propose(space, view, phase))
    candidates = attempt("candidates", lambda: [why.replacement(view, link) for link in view.candidates])
    return Curated(
        phase=phase.name if phase else None,
        diary=entry,
        learnings=learnings or 0,
        tunnels=opened or 0,
        pruned=pruned.pruned if pruned else 0,
        candidates=tuple(
            each for each in candidates or () if not phase or (each.new and each.new.phase_key == phase.key)
        ),
        failed=failed,
        notes=tuple(notes),
    )


def _diary(space: Workspace, view: Knowledge, phase: Phase | None, notes: list[str]) -> Capture | None:
    if not space.settings.diary_journal:
        notes.append("diary_journal is off")
    elif phase and not view.items_of(phase):
        notes.append(f"nothing of {phase.short_name} is in the palace, so it has no diary entry")
    elif phase and (entry := view.survey.drawers.get(erase.curators_entry(phase.key))) and entry.tombstone is not None:
        notes.append(f"the diary entry of {phase.short_name} was forgotten, so it is not written again")
    elif phase:
        return diary.record(space, view, phase)
    return None


def _learnings(view: Knowledge, phase: Phase | None) -> int:
    """LEARNINGS become facts as they are filed; this counts the phase's."""
    items = view.items_of(phase) if phase else view.items.values()
    learned = {item.id for item in items if item.detail.get("learned") in LEARNED}
    return sum(fact.item in learned for fact in facts.stored(Moment(view))) if learned else 0
