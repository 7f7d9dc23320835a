"""What waits for a review, and about what reviewing it would cost."""

from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.reviewed import Reviewed, may_be_changed
from phasemem.model import Backlog, RelatedPhase

_CHARS_A_TOKEN = 4
#: A sheet's instructions, and a usual answer.
_FRAME_CHARS = 3000


def backlog(view: Knowledge, budget: int) -> Backlog:
    """The cost errs high: it takes each sheet to hold all that came before it, up to the budget."""
    pending = view.derived(Reviewed).pending()
    pending_keys = {phase.key for phase in pending}
    chars = 0
    so_far = 0
    for phase in view.phases if pending else ():
        if so_far < budget:
            so_far += sum(len(item.text) for item in view.written_of(phase.key) if may_be_changed(item))
        if phase.key in pending_keys:
            chars += min(so_far, budget) + _FRAME_CHARS
    return Backlog(tuple(RelatedPhase(phase.dir, phase.title) for phase in pending), chars // _CHARS_A_TOKEN)
