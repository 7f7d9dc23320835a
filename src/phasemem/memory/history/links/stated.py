"""The links that artifacts state by naming a decision, as in "Supersedes Phase 3 D-01"."""

from collections.abc import Iterator
from typing import NamedTuple

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.citations import Citations, is_carried, names_its_phase
from phasemem.memory.history.links.link import Link, Relation
from phasemem.memory.history.links.statements import Statement, is_before, statements
from phasemem.memory.history.view import View
from phasemem.model import Item, Reference
from phasemem.planning.syntax.names import is_backlog
from phasemem.text.likeness import terms


class _Target(NamedTuple):
    decision: Item
    #: False when the statement could mean another decision too.
    is_sure: bool


def stated(view: View) -> Iterator[Link]:
    """What CONTEXTs state comes first. An id that could mean several decisions gives only a candidate."""
    from_contexts: list[tuple[str, Link]] = []
    from_others: list[tuple[str, Link]] = []
    for statement in statements(view, with_target=True):
        drawer = statement.shelved.drawer
        links = [(drawer.phase, link) for link in _Reader(view, statement).links()]
        if drawer.kind == DrawerKind.CONTEXT:
            from_contexts += links
        else:
            from_others += links

    # A SUMMARY that repeats a reversal of its phase, or says it twice, does not make a second one.
    changed_by_phase: set[tuple[str, str]] = set()
    for phase_key, link in from_contexts:
        yield link
        if phase_key and not link.is_candidate:
            changed_by_phase.add((phase_key, link.old.id))
    for phase_key, link in from_others:
        if (phase_key, link.old.id) not in changed_by_phase:
            yield link
        if phase_key and link.closes:
            changed_by_phase.add((phase_key, link.old.id))


class _Reader:
    """Works out which decisions one statement takes back, and what it puts in their place."""

    def __init__(self, view: View, statement: Statement) -> None:
        self._view = view
        self._citations = view.derived(Citations)
        self._statement = statement
        self._change = statement.change
        self._speaker = statement.speaker
        self._host = statement.host

    def links(self) -> Iterator[Link]:
        new = self._successor()
        for target in self._targets():
            old = target.decision
            if new and (new.id == old.id or is_before(self._view, new, old)):
                continue
            relation = self._relation(target)
            if new or relation != Relation.CANDIDATE:
                yield self._statement.link(relation, old, new)

    def _relation(self, target: _Target) -> Relation:
        speaker = self._speaker
        # An idea in the backlog may never be taken up.
        is_only_an_idea = is_backlog(speaker) and not speaker.finished and target.decision.phase_key != speaker.key
        if not target.is_sure or is_only_an_idea or self._change.extent == "vague":
            return Relation.CANDIDATE
        if self._change.extent == "whole":
            return Relation.SUPERSEDES
        return Relation.AMENDS

    def _targets(self) -> list[_Target]:
        if self._change.of_itself and self._host:
            return [_Target(self._host, is_sure=True)]
        targets = []
        for reference in self._change.old:
            meant = self._possibly_meant(reference)
            targets += [_Target(decision, is_sure=len(meant) == 1) for decision in self._likeliest(meant)]
        return targets

    def _possibly_meant(self, reference: Reference) -> list[Item]:
        """Every decision that an id could stand for."""
        resolution = self._citations.resolve(reference, self._speaker)
        is_named_in_full = reference.bond == "tight" or names_its_phase(reference.label)
        if is_named_in_full:
            return [resolution.decision] if resolution and resolution.decision != self._host else []
        meant = self._earlier_decisions(reference)
        own = self._citations.defined(self._speaker, reference.label)
        # A D-05 that supersedes D-05, or "the old D-05", speaks of an earlier phase's.
        is_the_speaker = own and self._host and own.label == self._host.label
        if own and not is_the_speaker and not is_carried(own) and not (self._change.called_old and meant):
            meant.append(own)
        return meant

    def _likeliest(self, decisions: list[Item]) -> list[Item]:
        """Of several, the speaker's own and the earlier one that is most like the statement."""
        if len(decisions) < 2:
            return decisions
        own = [decision for decision in decisions if decision.phase_key == self._speaker.key]
        words = terms(self._change.quote) | terms(self._host.text if self._host else "")
        named = {self._view.meant(each.phase, self._speaker) for each in self._change.old if each.phase}

        def likeness(decision: Item) -> tuple[bool, int]:
            return self._view.phase(decision.phase_key) in named, len(words & terms(decision.text))

        likest = max((decision for decision in reversed(decisions) if decision not in own), key=likeness)
        return [*own, likest] if any(likeness(likest)) else own

    def _earlier_decisions(self, reference: Reference) -> list[Item]:
        return [item for item in self._citations.earlier(reference.label, self._speaker) if not is_carried(item)]

    def _successor(self) -> Item | None:
        """What takes the old decision's place. None when it is only struck out."""
        if named := self._named_decision() or self._opening_of_named_phase():
            return named
        if self._change.of_itself:
            return None
        if self._host and not self._change.new:
            return self._host
        return self._statement.passage

    def _named_decision(self) -> Item | None:
        for reference in self._change.new:
            decision = self._new_decision(reference)
            is_the_old_one = self._change.of_itself and decision == self._host
            if decision and not is_the_old_one:
                return decision
        return None

    def _new_decision(self, reference: Reference) -> Item | None:
        if reference.phase and reference.bond == "tight":
            phase = self._view.meant(reference.phase, self._speaker, ahead=self._change.of_itself)
            if phase is None:
                return None
            return self._citations.defined(phase, reference.label)
        if own := self._citations.defined(self._speaker, reference.label):
            return own
        anywhere = self._citations.labelled(reference.label)
        if len(anywhere) == 1:
            return anywhere[0]
        return None

    def _opening_of_named_phase(self) -> Item | None:
        """Where a whole phase is named, its opening words stand for it."""
        numbers = [*self._change.phases, *(reference.phase for reference in self._change.new)]
        for number in filter(None, numbers):
            phase = self._view.meant(number, self._speaker, ahead=True)
            if phase is None or phase.key == self._speaker.key:
                continue
            if items := self._view.written_of(phase.key):
                return min(items, key=lambda item: (item.artifact != DrawerKind.CONTEXT, item.kind != ItemKind.GOAL))
        return None
