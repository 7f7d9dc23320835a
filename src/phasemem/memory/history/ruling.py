"""Rule by hand that one decision replaces another, or does not."""

from phasemem import log
from phasemem.errors import NotFound, Refused, UsageError
from phasemem.ledger.tables.curation import Verdict
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.ruled import Ruling, address_of, ruled
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item


def rule(space: Workspace, view: Knowledge, old: Item, new: Item, ruling: Ruling | None) -> None:
    """Record a verdict on a pair. None takes the last word back: a verdict, or else an artifact's statement."""
    _check(view, old, new, ruling)
    pair = Pair(old.id, new.id)
    earlier = [each.verdict for each in ruled(view) if each.pair == pair]
    if not earlier:
        stated = [link for link in view.links if link.pair == pair]
        if any(link.relation.value == ruling for link in stated):
            return
        if ruling is None:
            if all(link.is_candidate for link in stated):
                raise NotFound(f"nothing says that {new.id} replaces {old.id}, so there is nothing to undo")
            ruling = Ruling.DISMISSED
    if [verdict.verdict for verdict in earlier] == [ruling]:
        return
    with space.ledger.transaction():
        for verdict in earlier:
            space.ledger.curation.unrule(verdict)
        if ruling:
            verdict = Verdict(old.id, new.id, address_of(old), address_of(new), ruling.value, log.now())
            space.ledger.curation.rule(verdict)


def _check(view: Knowledge, old: Item, new: Item, ruling: Ruling | None) -> None:
    if old.id == new.id:
        raise UsageError("a decision cannot replace itself; give the old one, then the new one")
    for item in (old, new):
        if item.elsewhere:
            raise UsageError(f"{item.id} is only on the branch {item.elsewhere}; rule on it there, or merge that first")
        if item.id not in view.items:
            raise UsageError(f"{item.id} is not an item that its file still holds; give a decision's or a note's id")
    if ruling == Ruling.SUPERSEDES and view.chains.would_circle(old.id, new.id):
        raise Refused(f"{old.id} has itself replaced {new.id}; undo that first with supersede --undo")
    is_backwards = any(link.pair == Pair(new.id, old.id) for link in view.candidates)
    if is_backwards and ruling in (Ruling.SUPERSEDES, Ruling.AMENDS):
        raise Refused(f"{new.id} is the older of the two; give it first, or dismiss that pair first")
