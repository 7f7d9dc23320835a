"""Ask an official MemPalace beside the palace. Its client is loaded only where one is set."""

import re
from collections.abc import Callable
from typing import NamedTuple

from phasemem import guard
from phasemem.deadline import Deadline
from phasemem.files import decode
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.text.likeness import terms

#: How long MemPalace may take to answer.
_DEADLINES_IN_A_COMMAND = 3
_SHARE_OF_A_HOOK = 0.85


class Found(NamedTuple):
    """Best first; each item's origin is `mempalace`."""

    hits: tuple[Item, ...] = ()
    timeline: tuple[Item, ...] = ()
    wake_up: tuple[Item, ...] = ()
    transport: str = ""
    fault: str | None = None


def start_consulting(space: Workspace, query: str, with_wake_up: bool) -> Callable[[], Found]:
    """Start asking the official MemPalace, if there is one. Calling the result waits for its answer."""
    if not space.settings.mempalace_palace:
        return Found
    from concurrent.futures import ThreadPoolExecutor

    from phasemem.memory.exchange.external import consult

    if space.deadline.endless:
        patience = Deadline(space.settings.deadline_s * _DEADLINES_IN_A_COMMAND)
    else:
        patience = space.deadline.share(_SHARE_OF_A_HOOK)
    pool = ThreadPoolExecutor(1)
    asking = pool.submit(consult, space, query, patience, with_wake_up)
    pool.shutdown(wait=False)
    return asking.result


def novel(view: Knowledge) -> Callable[[Item], bool]:
    """Tells what is neither a copy of something of ours, nor a decision that we know to be closed."""
    from phasemem.memory.exchange.mirror import OURS

    def squashed(text: str) -> str:
        return re.sub(r"[\W_]+", "", text.lower())

    drawers = view.survey.drawers.values()
    # Any copy of an artifact is a double, whoever filed it, and may be of an older version.
    names = {each.name.rpartition("/")[2] for each in drawers if each.kind not in ("note", "diary")}
    written = [each for each in view.shelves.values() if each.drawer.kind in ("note", "diary")]
    own = " ".join(squashed(decode(view.ledger.drawers.content(each.version.id))) for each in written)
    closed = [words for each in view.endings if len(words := terms(view.items[each].text)) > 1]

    def is_novel(item: Item) -> bool:
        base = item.detail["file"]
        words = frozenset().union(*(terms(item.text[at:]) for at in range(0, len(item.text), 500)))
        is_copy = base in names or base.startswith(f"{OURS}-") or squashed(item.text)[:150] in own
        is_dead = any(len(each & words) >= 0.8 * len(each) for each in closed)
        return not (is_copy or is_dead or guard.check(item.text) or guard.credential(item.citation))

    return is_novel
