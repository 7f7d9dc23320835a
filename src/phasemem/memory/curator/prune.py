"""Retire the drawers of files that were deleted on purpose. Nothing is erased, and every pruning can be undone."""

from collections.abc import Iterator
from typing import NamedTuple

from phasemem import log
from phasemem.checkout.repository import GitFailed
from phasemem.kinds import PhaseKind
from phasemem.ledger.tables.curation import Pruning
from phasemem.memory.history.view import Shelved, View
from phasemem.memory.wing.checkout import tops
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Phase, Pruned, Retired

#: Up to this many may go at once, however small the wing.
_ALWAYS_FEW = 3


class _Missing(NamedTuple):
    shelved: Shelved
    reason: str


def prune(space: Workspace, view: View, dry_run: bool, force: bool = False) -> Pruned:
    """`force` goes on where most files are missing, and takes back earlier undoings."""
    ledger = space.ledger
    # A phase that is over stays in memory when its folder is cleaned away.
    kept = tuple(
        phase.dir for phase in view.phases if phase.kind == PhaseKind.PHASE and _is_over(phase) and not phase.present
    )

    def nothing_pruned(note: str) -> Pruned:
        return Pruned(0, 0, dry_run, (), kept, (note,))

    entries = view.survey.entries
    if not entries:
        return nothing_pruned("this checkout has no planning artifact, so nothing was pruned")

    earlier = ledger.curation.prunings()
    # A file that has come back is like any other again, or cleaning its folder away would retire it unasked.
    come_back = earlier.keys() & {entry.drawer for entry in entries}
    if come_back and not dry_run:
        with ledger.transaction():
            ledger.curation.drop_prunings(come_back)

    missing = [each for each in _missing(view) if force or each.shelved.drawer.id not in earlier]
    try:
        deleted = _deleted_here(view, [each.shelved for each in missing])
    except GitFailed as error:
        return nothing_pruned(f"nothing was pruned: {error}")
    going = tuple(
        Retired(shelved.drawer.id, shelved.source, reason)
        for shelved, reason in missing
        if shelved.drawer.id in deleted
    )
    if not force and len(going) > max(_ALWAYS_FEW, len(entries)):
        return nothing_pruned(
            f"{len(going)} files, most of this project's, are gone at once, so none was pruned; prune --force does it"
        )

    if going and not dry_run:
        batch = max((pruning.batch for pruning in earlier.values()), default=0) + 1
        now = log.now()
        with ledger.transaction():
            ledger.curation.put_prunings(Pruning(retired.id, batch, retired.reason, now) for retired in going)
    return Pruned(len(going), 0, dry_run, going, kept, ())


def undo(space: Workspace, view: View, dry_run: bool) -> Pruned:
    """Bring back what the last pruning retired. No later one takes it again, short of `force`."""
    in_force = [pruning for pruning in space.ledger.curation.prunings().values() if not pruning.spared]
    last = max((pruning.batch for pruning in in_force), default=0)
    batch = [pruning for pruning in in_force if pruning.batch == last]
    if batch and not dry_run:
        with space.ledger.transaction():
            space.ledger.curation.put_prunings(pruning._replace(spared=1) for pruning in batch)
    drawers = view.survey.drawers
    restored = tuple(
        Retired(pruning.drawer, drawers[pruning.drawer].source, pruning.reason)
        for pruning in batch
        if pruning.drawer in drawers
    )
    notes = () if restored else ("there is no pruning to undo",)
    return Pruned(0, len(restored), dry_run, restored, (), notes)


def _is_over(phase: Phase) -> bool:
    return phase.finished or phase.archived


def _missing(view: View) -> Iterator[_Missing]:
    """The drawers whose files this checkout lacks, where that could mean that they were deleted on purpose."""
    present = {entry.drawer for entry in view.survey.entries}
    phases_with_files = {entry.phase.key for entry in view.survey.entries}
    unreadable = tuple(barred.source for barred in view.survey.layout.barred)
    for shelved in view.shelves.values():
        phase = view.phase(shelved.drawer.phase)
        if not phase or not shelved.source:
            continue
        if shelved.drawer.id in present or shelved.source.startswith(unreadable):
            continue
        if phase.key in phases_with_files:
            yield _Missing(shelved, "it was deleted from its phase")
        elif phase.kind in (PhaseKind.PHASE, PhaseKind.QUICK) and not _is_over(phase):
            yield _Missing(shelved, "its phase was removed unfinished")
        elif phase.kind == PhaseKind.FILE:
            yield _Missing(shelved, "the file was deleted")


def _deleted_here(view: View, missing: list[Shelved]) -> set[str]:
    """The ids of those that were deleted. One that only another project had, or a sparse checkout omits, was not."""
    if not missing:
        return set()
    belonging = view.belonging
    checkout = view.survey.checkout
    if not (belonging and checkout and checkout.repository.exists):
        return {shelved.drawer.id for shelved in missing} & view.survey.departed
    if fault := belonging.git_fault():
        raise GitFailed(f"git could not say which files other branches have ({fault})")
    left_out = checkout.commits().tracked(tops([shelved.source for shelved in missing]))
    deleted = set()
    for shelved in missing:
        if left_out.get(shelved.source or ""):
            continue
        if shelved.drawer.id in view.survey.departed or belonging.was_committed(shelved.drawer):
            deleted.add(shelved.drawer.id)
    return deleted
