"""An echo is a decision said again: by its phase's SUMMARY, or by a later CONTEXT that carries it forward."""

from collections.abc import Iterator

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.citations import Citations
from phasemem.memory.history.view import View
from phasemem.model import Item
from phasemem.text.likeness import overlap, terms

#: What an echo that has the original's label must share with it.
_LABELLED_OVERLAP = 0.3
_LABELLED_SHARED_WORDS = 2
#: And one that has no label: a share of its own words, and a count.
_UNLABELLED_SHARE = 0.75
_UNLABELLED_SHARED_WORDS = 3


def echoes(view: View, original: Item) -> Iterator[Item]:
    if original.artifact == DrawerKind.CONTEXT:
        yield from _in_its_own_phase(view, original)
    for item in view.derived(Citations).restatements(original):
        if _shared_words(item, original):
            yield item


def _in_its_own_phase(view: View, original: Item) -> Iterator[Item]:
    decisions = [item for item in view.written_of(original.phase_key) if item.kind == ItemKind.DECISION]
    siblings = [item for item in decisions if item.artifact == DrawerKind.CONTEXT and item.id != original.id]
    for item in decisions:
        if item.artifact != DrawerKind.CONTEXT and _is_echo(item, original, siblings):
            yield item


def _is_echo(item: Item, original: Item, siblings: list[Item]) -> bool:
    """`siblings` are the original's fellow decisions, which `item` may be repeating instead."""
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
    return all(shared > _shared_words(item, sibling) for sibling in siblings)


def _shared_words(one: Item, other: Item) -> int:
    return len(terms(one.text) & terms(other.text))
