"""The view for a tool hook. Finding the wing and catching up each start git, which takes longer than such a hook."""

from dataclasses import dataclass, replace

from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Standing:
    space: Workspace
    view: Knowledge


_KEPT = Slot[Standing | None](lambda: None)


def kept(opening: Opening) -> Standing | None:
    """What `renewed` last gave, unless the settings, the wing or a planning file has changed since."""
    last = opening.warm.peek(_KEPT)
    if last is None or last.space.settings != opening.settings or not opening.exists:
        return None
    ledger = Ledger(opening.database, last.space.ledger.wing)
    revision = opening.warm.lend(ledger)
    found = last.view.survey
    if ledger.cache[_KEPT] is not last or revision != found.revision:
        return None
    layout = opening.warm.scans.scan(opening.project)
    if not layout.is_settled or (layout is not found.layout and layout != found.layout):
        return None
    last.view.ledger = ledger
    return Standing(replace(last.space, project=opening.project, ledger=ledger, deadline=opening.deadline), last.view)


def renewed(opening: Opening) -> Standing | None:
    """Catch up as far as time allows. None where the palace does not know the project."""
    space = opening.to_read()
    if not opening.has_wing:
        return None
    fresh = freshness.caught_up(space)
    standing = Standing(space, fresh.view)
    is_hurried = fresh.is_cut_short or space.deadline.passed
    space.ledger.cache[_KEPT] = None if is_hurried else standing
    return standing
