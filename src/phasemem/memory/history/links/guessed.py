"""Guess which decision is meant by a statement that names none, as in "Carts no longer use row locks"."""

from collections.abc import Iterator

from phasemem.kinds import DrawerKind, ItemKind, Room
from phasemem.memory.history.citations import is_carried
from phasemem.memory.history.links.link import Link, Relation
from phasemem.memory.history.links.statements import Statement, is_before, statements
from phasemem.memory.history.view import View
from phasemem.model import Item
from phasemem.text.likeness import Kin, terms

#: How alike a decision must be to a statement that gives no hint of it.
_LEAST_LIKENESS = 0.3
#: And to one that points at it, by its phase, its label or a requirement.
_LEAST_LIKENESS_WHEN_POINTED = 0.14
#: A statement in a heading belongs to the first decision within this many lines below it.
_HEADING_REACH_LINES = 5


class Decisions:
    """All that a statement may be about. Get it with `view.derived(Decisions)`."""

    def __init__(self, view: View) -> None:
        self.items = [row.item for row in view.written if _may_be_reversed(row.item)]
        #: Its indexes are those of `items`.
        self.kin = Kin([item.text for item in self.items])


def _may_be_reversed(item: Item) -> bool:
    if item.kind == ItemKind.NOTE:
        return item.room != Room.DIARY
    return item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT and not is_carried(item)


def guessed(view: View, phase_key: str | None) -> Iterator[Link]:
    """For each such statement, a candidate: the one earlier decision that it is most likely about."""
    for statement in statements(view, with_target=False, phase_key=phase_key):
        new = statement.host or _decision_under_heading(view, statement)
        if new is None or is_carried(new) or new.artifact not in (DrawerKind.CONTEXT, DrawerKind.NOTE):
            continue
        if matches := list(_matches(view, statement, new)):
            _, likeliest = max(matches)
            yield statement.link(Relation.CANDIDATE, view.derived(Decisions).items[likeliest], new)


def _decision_under_heading(view: View, statement: Statement) -> Item | None:
    change = statement.change
    if not change.quote.startswith("#"):
        return None
    for item in view.written_in(statement.shelved):
        if item.kind == ItemKind.DECISION and 0 < item.line - change.line <= _HEADING_REACH_LINES:
            return item
    return None


def _matches(view: View, statement: Statement, new: Item) -> Iterator[tuple[float, int]]:
    """For each earlier decision that is alike enough: how many times over it is, and its index."""
    decisions = view.derived(Decisions)
    requirement = statement.change.requirement
    named_phases = _named_phases(view, statement)
    least_shared_words = 1 if named_phases or requirement else 2
    for text in (statement.change.quote, new.text):
        for likeness, index in decisions.kin.like(terms(text), least_shared_words):
            old = decisions.items[index]
            if old.phase_key in named_phases or (requirement and requirement in old.text):
                margin = likeness / _LEAST_LIKENESS_WHEN_POINTED
            elif named_phases:
                continue
            else:
                margin = likeness / _LEAST_LIKENESS
            if margin >= 1 and _could_replace(view, new, old):
                yield margin, index


def _named_phases(view: View, statement: Statement) -> set[str]:
    """The keys of the other phases that a statement names."""
    phases = (view.meant(number, statement.speaker) for number in statement.change.phases)
    return {phase.key for phase in phases if phase and phase.key != statement.speaker.key}


def _could_replace(view: View, new: Item, old: Item) -> bool:
    if old.phase_key and old.phase_key == new.phase_key:
        return False
    return old.text != new.text and is_before(view, old, new)
