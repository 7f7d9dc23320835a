"""What was put off and is still open."""

from collections.abc import Iterable

from phasemem import guard
from phasemem.kinds import ItemKind
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.relations import is_no_promise
from phasemem.model import Item
from phasemem.text.labels import wording


def newest_first(view: Knowledge) -> list[Item]:
    ideas = [item for item in view.items.values() if item.kind == ItemKind.DEFERRED]
    return still_open(reversed(ideas))


def still_open(ideas: Iterable[Item]) -> list[Item]:
    """In their order. An idea that was put off again in the same words is given once."""
    by_wording: dict[str, Item] = {}
    for idea in ideas:
        if not (idea.valid_to or is_no_promise(idea) or guard.credential(idea.text)):
            by_wording.setdefault(wording(idea.text), idea)
    return list(by_wording.values())
