"""Take the best hits: each thing once, in the words that decided it, and nothing that has ended."""

from dataclasses import replace

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.recall.search.query import Query
from phasemem.memory.recall.search.ranking import Hit
from phasemem.memory.recall.search.restating import Originals
from phasemem.memory.recall.search.scope import Scope
from phasemem.model import Item
from phasemem.text.repeats import Said


def choose(scope: Scope, query: Query, ranked: list[Hit], limit: int) -> tuple[list[Hit], int]:
    """The hits, and how many ended items would have been among them."""
    originals = Originals(scope, query, [hit.item for hit in ranked])
    said = Said()
    chosen: dict[tuple[str, str | None], Hit] = {}
    hidden = set()
    for score, match in ranked:
        if len(chosen) == limit:
            break
        for item in originals.in_place_of(match):
            if scope.has_ended(item):
                hidden.add(item.id)
            standing = _standing(scope, item)
            if standing is None:
                continue
            key = (standing.id, standing.elsewhere)
            if key in chosen:
                if standing.instead_of and not chosen[key].item.instead_of:
                    chosen[key] = Hit(chosen[key].score, standing)
            elif len(chosen) < limit and said.is_new(standing, within=_among(standing)):
                chosen[key] = Hit(score, standing)
    return list(chosen.values()), len(hidden)


def _standing(scope: Scope, item: Item) -> Item | None:
    """Itself, or else its successor."""
    if not scope.has_ended(item):
        return item
    view = scope.view
    successor = view.latest(item, lambda each: scope.moment.has_ended(view.now(each)))
    if successor is None or successor.id == item.id or not scope.is_of_kind(successor):
        return None
    return replace(view.now(successor), instead_of=item.id)


def _among(item: Item) -> str:
    """Among which hits a repeat is left out. Another branch's wording differs on purpose."""
    if item.kind == ItemKind.PASSAGE and item.artifact != DrawerKind.TRANSCRIPT:
        return f"passages {item.elsewhere}"
    # What was rejected names what was chosen instead, and is no repeat of that.
    return f"{item.phase_key or item.drawer} {item.elsewhere} {item.kind == ItemKind.REJECTED}"
