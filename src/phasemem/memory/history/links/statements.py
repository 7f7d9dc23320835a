"""The passages in which artifacts say that something earlier no longer holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.kinds import ItemKind
from phasemem.memory.history.links.link import Link, Relation
from phasemem.memory.history.view import NO_PHASE, Shelved, View
from phasemem.model import Change, Item, Phase

_HOST_KINDS = (ItemKind.DECISION, ItemKind.NOTE, ItemKind.DEFERRED)


@dataclass(frozen=True, slots=True)
class Statement:
    change: Change
    shelved: Shelved
    #: The phase whose artifact says it.
    speaker: Phase
    #: Its words, as an item that can be cited.
    passage: Item
    #: The item that its words are a part of, if any.
    host: Item | None

    def link(self, relation: Relation, old: Item, new: Item | None) -> Link:
        return Link(relation, old, new, statement=self.passage, learned_at=self.shelved.learned_at)


def statements(view: View, *, with_target: bool, phase_key: str | None = None) -> Iterator[Statement]:
    """Those that say which decision they are about, or else those that do not: of one phase, or of all."""
    for shelved in view.shelves.values() if phase_key is None else view.by_phase.get(phase_key, ()):
        changes = [change for change in shelved.outline.changes if _has_target(change) == with_target]
        if not changes:
            continue
        speaker = view.phase(shelved.drawer.phase) or NO_PHASE
        hosts = _hosts_by_line(view.written_in(shelved))
        for change in changes:
            passage = view.passage(shelved, change.quote, change.line, change.line)
            yield Statement(change, shelved, speaker, passage, host=_host(change, hosts[change.line]))


def _has_target(change: Change) -> bool:
    return bool(change.old or change.of_itself)


def _hosts_by_line(items: list[Item]) -> dict[int, list[Item]]:
    hosts = defaultdict(list)
    for item in items:
        if item.kind in _HOST_KINDS:
            for line in range(item.line, item.end_line + 1):
                hosts[line].append(item)
    return hosts


def _host(change: Change, on_its_line: list[Item]) -> Item | None:
    # One line of front matter may hold a whole list.
    return max(reversed(on_its_line), key=lambda item: change.quote in item.text, default=None)


def is_before(view: View, one: Item, other: Item) -> bool:
    """By the order of their phases; for two notes, by the order in which they were saved."""
    if one.phase_key or other.phase_key:
        return view.place_of(one) < view.place_of(other)
    return view.shelf_of(one).version.id < view.shelf_of(other).version.id
