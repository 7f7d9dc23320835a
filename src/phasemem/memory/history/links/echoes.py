"""An echo is a decision said again: by its phase's SUMMARY, or by a later CONTEXT that carries it forward."""

from collections import defaultdict
from collections.abc import Iterator

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.citations import Citations, is_carried
from phasemem.memory.history.view import View
from phasemem.model import Item
from phasemem.text.labels import wording
from phasemem.text.likeness import overlap, terms

#: What an echo that has the original's label must share with it.
_LABELLED_OVERLAP = 0.3
_LABELLED_SHARED_WORDS = 2
#: And one that has no label: a share of its own words, and a count.
_UNLABELLED_SHARE = 0.75
_UNLABELLED_SHARED_WORDS = 3
#: Two phases may each say "No new dependencies" of their own work. With this many words, they say one thing.
_LEAST_WORDS_OF_A_TWIN = 4
_ECHOING_KINDS = (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.DEFERRED)


def echoes(view: View, original: Item, changed_by: Item | None = None) -> Iterator[Item]:
    """The same words after `changed_by` are a decision made anew, and so no echo."""
    yield from _in_its_own_phase(view, original)
    for item in view.derived(Citations).restatements(original):
        if _shared_words(item, original):
            yield item
    until = view.place_of(changed_by) if changed_by else len(view.phases)
    for twin in _twins(view, original):
        if twin.id != original.id and view.place_of(twin) < until:
            yield twin


def original_of(view: View, item: Item) -> Item:
    """What `item` is an echo of; or itself."""
    if is_carried(item):
        original = view.derived(Citations).original_of(item)
        if original and _shared_words(item, original):
            return original
    if item.kind == ItemKind.DECISION and item.artifact != DrawerKind.CONTEXT:
        decided = _decided_in_context(view, item.phase_key)
        for original in decided:
            if _is_echo(item, original, decided):
                return original_of(view, original)
    twins = _twins(view, item)
    return min(twins, key=lambda twin: (view.place_of(twin), twin.artifact != DrawerKind.CONTEXT), default=item)


def _twins(view: View, item: Item) -> list[Item]:
    """All that have an item's very words."""
    if len(terms(item.text)) < _LEAST_WORDS_OF_A_TWIN:
        return []
    return view.derived(_by_wording).get((item.kind, wording(item.text)), [])


def _by_wording(view: View) -> dict[tuple[str, str], list[Item]]:
    items = defaultdict(list)
    for row in view.written:
        if row.item.kind in _ECHOING_KINDS:
            items[row.item.kind, wording(row.item.text)].append(row.item)
    return items


def _decided_in_context(view: View, phase_key: str) -> list[Item]:
    items = view.written_of(phase_key)
    return [item for item in items if item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT]


def _in_its_own_phase(view: View, original: Item) -> Iterator[Item]:
    if original.kind != ItemKind.DECISION or not original.phase_key:
        return
    decided = _decided_in_context(view, original.phase_key)
    for item in view.written_of(original.phase_key):
        is_reported = item.kind == ItemKind.DECISION and item.artifact != DrawerKind.CONTEXT
        if is_reported and item.id != original.id and _is_echo(item, original, decided):
            yield item


def _is_echo(item: Item, original: Item, decided: list[Item]) -> bool:
    """`decided` are the decisions of the phase's CONTEXT, another of which `item` may be repeating instead."""
    words = terms(item.text)
    shared = _shared_words(item, original)
    if item.label:
        # The label is not enough: a SUMMARY may number its own decisions from D-01 as well.
        if item.label != original.label or shared < min(_LABELLED_SHARED_WORDS, len(words)):
            return False
        return overlap(item.text, original.text) >= _LABELLED_OVERLAP
    if not shared:
        return False
    needed = max(_UNLABELLED_SHARED_WORDS, _UNLABELLED_SHARE * len(words))
    if shared < needed and words != terms(original.text):
        return False
    return all(shared > _shared_words(item, other) for other in decided if other.id != original.id)


def _shared_words(one: Item, other: Item) -> int:
    return len(terms(one.text) & terms(other.text))
