"""After a write: pass it on to the shared files and to MemPalace."""

from phasemem.deadline import Deadline
from phasemem.memory.capture.survey import Survey, survey
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace

#: How much of a hook's time MemPalace may take.
_MIRROR_SHARE = 0.85


def pass_on(space: Workspace, found: Survey | None = None) -> list[str]:
    """Returns what went wrong, which the caller must report. `found` is the request's survey, if it took one."""
    settings = space.settings
    # A hub mirrors in the background.
    must_mirror = settings.mempalace_palace and not space.warm.has_helper
    if settings.read_only or not (settings.share_in_git or must_mirror):
        return []
    from phasemem.memory.exchange import mirror, sharing

    # A copy, since a view that is kept goes by its survey's revision.
    found = found.refreshed(space) if found else survey(space)
    notes = sharing.reconcile(space, found)
    if must_mirror:
        patience = Deadline(settings.deadline_s) if space.deadline.endless else space.deadline.share(_MIRROR_SHARE)
        notes += mirror.deliver(space, Knowledge(space.ledger, found.refreshed(space)), patience).notes
    return notes
