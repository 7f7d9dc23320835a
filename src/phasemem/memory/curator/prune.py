"""Retire the drawers of files that were deleted on purpose. Nothing is erased, and every pruning can be undone."""

from collections.abc import Iterator

from phasemem import log
from phasemem.checkout.repository import GitFailed
from phasemem.ledger.tables.curation import Pruning
from phasemem.memory.history.view import Shelved, View
from phasemem.memory.wing.checkout import tops
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Pruned, Retired

#: Up to this many may go at once, however small the wing.
_ALWAYS_FEW = 3


def prune(space: Workspace, view: View, dry_run: bool, force: bool = False) -> Pruned:
    """`force` goes on where most files are missing, and takes back earlier undoings."""
    kept = tuple(p.dir for p in view.phases if p.kind == "phase" and (p.finished or p.archived) and not p.present)
    if not view.survey.entries:
        return Pruned(0, 0, dry_run, (), kept, ("this checkout has no planning artifact, so nothing was pruned",))
    earlier = space.ledger.curation.prunings()
    # A file that has come back is like any other again, or cleaning its folder away would retire it unasked.
    if not dry_run and (back := earlier.keys() & {entry.drawer for entry in view.survey.entries}):
        with space.ledger.transaction():
            space.ledger.curation.drop_prunings(back)
    missing = [(each, reason) for each, reason in _missing(view) if force or each.drawer.id not in earlier]
    try:
        deleted = _deleted_here(view, [each for each, _ in missing]) if missing else set()
    except GitFailed as error:
        return Pruned(0, 0, dry_run, (), kept, (f"nothing was pruned: {error}",))
    going = tuple(Retired(each.drawer.id, each.source, why) for each, why in missing if each.drawer.id in deleted)
    if not force and len(going) > max(_ALWAYS_FEW, len(view.survey.entries)):
        note = (
            f"{len(going)} files, most of this project's, are gone at once, so none was pruned; prune --force does it"
        )
        return Pruned(0, 0, dry_run, (), kept, (note,))
    if going and not dry_run:
        batch, now = max((each.batch for each in earlier.values()), default=0) + 1, log.now()
        with space.ledger.transaction():
            space.ledger.curation.put_prunings(Pruning(each.id, batch, each.reason, now) for each in going)
    return Pruned(len(going), 0, dry_run, going, kept, ())


def undo(space: Workspace, view: View, dry_run: bool) -> Pruned:
    """Bring back what the last pruning retired. No later one takes it again, short of `force`."""
    prunings = [each for each in space.ledger.curation.prunings().values() if not each.spared]
    last = max((each.batch for each in prunings), default=0)
    batch = [each for each in prunings if each.batch == last]
    if batch and not dry_run:
        with space.ledger.transaction():
            space.ledger.curation.put_prunings(each._replace(spared=1) for each in batch)
    drawers = view.survey.drawers
    back = tuple(
        Retired(each.drawer, drawers[each.drawer].source, each.reason) for each in batch if each.drawer in drawers
    )
    return Pruned(0, len(back), dry_run, back, (), () if back else ("there is no pruning to undo",))


def _missing(view: View) -> Iterator[tuple[Shelved, str]]:
    present = {entry.drawer for entry in view.survey.entries}
    inhabited = {entry.phase.key for entry in view.survey.entries}
    unreadable = tuple(source for source, _ in view.survey.layout.barred)
    for shelved in view.shelves.values():
        phase = view.phase(shelved.drawer.phase)
        if not (phase and shelved.source) or shelved.drawer.id in present or shelved.source.startswith(unreadable):
            continue
        if phase.key in inhabited:
            yield shelved, "it was deleted from its phase"
        elif phase.kind in ("phase", "quick") and not (phase.finished or phase.archived):
            yield shelved, "its phase was removed unfinished"
        elif phase.kind == "file":
            yield shelved, "the file was deleted"


def _deleted_here(view: View, missing: list[Shelved]) -> set[str]:
    """A file that only another project had, or that a sparse checkout leaves out, was not deleted."""
    belonging, checkout = view.belonging, view.survey.checkout
    if not (belonging and checkout and checkout.repository.exists):
        return {each.drawer.id for each in missing} & view.survey.departed
    if fault := belonging.git_fault():
        raise GitFailed(f"git could not say which files other branches have ({fault})")
    left_out = checkout.commits().tracked(tops([each.source for each in missing]))
    return {
        each.drawer.id
        for each in missing
        if not left_out.get(each.source or "")
        if each.drawer.id in view.survey.departed or belonging.was_committed(each.drawer)
    }
