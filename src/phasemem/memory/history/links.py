"""Settle which decisions each statement of change is about, and what has been ruled by hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from phasemem.ledger.tables.curation import Verdict
from phasemem.memory.history.aliases import Aliases
from phasemem.memory.history.citations import SURE, Citations
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Change, Excerpt, Item, Phase, Reference
from phasemem.planning.syntax.names import is_backlog
from phasemem.text.likeness import Kin, overlap, terms

Relation = Literal["supersedes", "amends", "candidate"]
#: How alike a decision must be to a change that names no target, and to one that names a phase or a requirement.
_ALIKE, _ALIKE_WHEN_POINTED = 0.3, 0.14
_NOWHERE = Phase("", "")


@dataclass(frozen=True, slots=True)
class Link:
    relation: Relation
    old: Item
    #: A decision; or the passage that says so, where no decision does; or None when nothing took its place.
    new: Item | None
    #: Where it is said, as a passage. None for a verdict.
    statement: Item | None
    learned_at: str


def place_of(item: Item) -> str:
    """What still names a decision once its wording has changed."""
    return f"{item.drawer}/{item.label}" if item.label else item.id


class Links:
    def __init__(self, view: View) -> None:
        self._view, self._citations = view, view.derived(Citations)
        self._lines: dict[str, dict[int, list[Item]]] = {}

    def stated(self) -> Iterator[Link]:
        """What artifacts say of a decision that they name. An id that could mean several is only a candidate."""
        said: set[tuple[str, str]] = set()
        for link in sorted(self._stated(), key=lambda link: not _is_from_context(link)):
            phase = link.statement.phase_key if link.statement else ""
            # A SUMMARY that repeats a reversal of its phase, or says it twice, does not make a second one.
            if _is_from_context(link) or (link.old.id, phase) not in said:
                yield link
            if phase and link.relation != "candidate" and (_is_from_context(link) or link.relation == "supersedes"):
                said.add((link.old.id, phase))

    def _stated(self) -> Iterator[Link]:
        for shelved, change in self._changes(named=True):
            speaker = self._view.phase(shelved.drawer.phase) or _NOWHERE
            statement, host = self._statement(shelved, change), self._host(shelved, change)
            olds = [(host, True)] if change.of_itself and host else self._targets(change, speaker, host)
            for old, is_sure in olds:
                new = self._successor(change, speaker, host, statement)
                if new and (new.id == old.id or self._is_before(new, old)):
                    continue
                relation: Relation = "supersedes" if change.extent == "whole" else "amends"
                # An idea in the backlog may never be taken up.
                is_idea = is_backlog(speaker) and not speaker.finished and old.phase_key != speaker.key
                if not is_sure or is_idea or change.extent == "vague":
                    relation = "candidate"
                if new or relation != "candidate":
                    yield Link(relation, old, new, statement, shelved.learned_at)

    def guessed(self) -> Iterator[Link]:
        """For each change that names no decision, the one earlier decision that it is most likely about."""
        for shelved, change in self._changes(named=False):
            speaker = self._view.phase(shelved.drawer.phase) or _NOWHERE
            host = self._host(shelved, change) or self._under_heading(shelved, change)
            if host is None or host.detail.get("carried") or host.artifact not in ("context", "note"):
                continue
            named = {p.key for n in change.phases if (p := self._view.meant(n, speaker)) and p.key != speaker.key}
            best: tuple[float, int] | None = None
            for words in (terms(change.quote), terms(host.text)):
                for likeness, at in self._kin.like(words, 1 if named or change.requirement else 2):
                    old = self._decisions[at]
                    is_pointed = old.phase_key in named or bool(change.requirement and change.requirement in old.text)
                    is_earlier = self._is_before(old, host) and (old.phase_key != host.phase_key or not old.phase_key)
                    if is_earlier and (is_pointed or not named) and old.text != host.text:
                        margin = likeness / (_ALIKE_WHEN_POINTED if is_pointed else _ALIKE)
                        best = max(best or (0, 0), (margin, at)) if margin >= 1 else best
            if best:
                yield Link(
                    "candidate", self._decisions[best[1]], host, self._statement(shelved, change), shelved.learned_at
                )

    def ruled(self) -> Iterator[tuple[Verdict, Item, Item]]:
        """The verdicts whose two decisions are still there."""
        verdicts = [each for each in self._view.ledger.curation.verdicts() if self._view.knew(each.at)]
        items = {row.item.id: row.item for row in self._view.written} if verdicts else {}
        for verdict in verdicts:
            old = self._ruled_on(verdict.old, verdict.old_place, items)
            new = self._ruled_on(verdict.new, verdict.new_place, items)
            if old and new:
                yield verdict, old, new

    def _ruled_on(self, name: str, place: str, items: dict[str, Item]) -> Item | None:
        if name not in items and not self._view.ledger.readings.drawer_of(name):
            # The ruling comes from a palace that knows the decision by another id.
            drawer, slash, label = place.partition("/")
            name = self._aliases.item(name) or name
            place = f"{self._aliases.drawer(drawer) or drawer}{slash}{label}"
        return items.get(name) or self._reworded(name, place)

    @cached_property
    def _aliases(self) -> Aliases:
        return Aliases(self._view.ledger, self._view.survey)

    def echoes(self, closed: Item) -> Iterator[Item]:
        """A decision as its phase's SUMMARY, or a later CONTEXT's carried-forward list, says it again."""
        for item in self._retold.get(closed.phase_key, ()) if closed.artifact == "context" else ():
            decisions = (each for each in self._view.written_of(closed.phase_key) if each.kind == "decision")
            siblings = (each for each in decisions if each.artifact == "context" and each.id != closed.id)
            if _is_echo(item, closed, siblings):
                yield item
        for item in self._citations.restatements(closed):
            if terms(item.text) & terms(closed.text):
                yield item

    def _reworded(self, name: str, place: str) -> Item | None:
        """What an edit made of a decision. A label alone is not enough: deleting one renumbers the rest."""
        view = self._view
        if (shelved := view.shelves.get(place.partition("/")[0])) is None:
            return None
        readings = {version.reading for version in view.own_versions(shelved.drawer.id)}
        was = next((each.excerpt for each in view.ledger.readings.items(readings) if each.id == name), None)
        if was is None:
            return None
        alike = [item for item in self._own(shelved) if item.kind == was.kind]
        renumbered = [item for item in alike if item.text.replace(item.label, was.label, 1) == was.text]
        edited = [item for item in alike if place_of(item) == place and overlap(item.text, was.text) >= 0.6]
        return next(iter(renumbered or edited), None)

    def _changes(self, named: bool) -> Iterator[tuple[Shelved, Change]]:
        for shelved in self._view.shelves.values():
            for change in shelved.outline.changes:
                if bool(change.old or change.of_itself) == named:
                    yield shelved, change

    def _statement(self, shelved: Shelved, change: Change) -> Item:
        found = Excerpt("passage", change.quote, change.line, change.line)
        return self._view.item(shelved, f"{shelved.drawer.id}:{change.line}", found)

    def _own(self, shelved: Shelved) -> list[Item]:
        return [item for item in self._view.written_of(shelved.drawer.phase) if item.drawer == shelved.drawer.id]

    def _at_line(self, shelved: Shelved, line: int) -> list[Item]:
        if (lines := self._lines.get(shelved.drawer.id)) is None:
            lines = self._lines[shelved.drawer.id] = {}
            for item in self._own(shelved):
                for number in range(item.line, item.end_line + 1):
                    lines.setdefault(number, []).append(item)
        return lines.get(line, [])

    def _host(self, shelved: Shelved, change: Change) -> Item | None:
        held = self._at_line(shelved, change.line)
        held = [item for item in reversed(held) if item.kind in ("decision", "note", "deferred")]
        # One line of front matter may hold a whole list.
        return max(held, key=lambda item: change.quote in item.text, default=None)

    def _under_heading(self, shelved: Shelved, change: Change) -> Item | None:
        below = (item for item in self._own(shelved) if item.kind == "decision" and 0 < item.line - change.line < 6)
        return next(below, None) if change.quote.startswith("#") else None

    def _targets(self, change: Change, speaker: Phase, host: Item | None) -> list[tuple[Item, bool]]:
        targets = []
        for reference in change.old:
            own = self._citations.defined(speaker, reference.label)
            # "The old D-05", or a D-05 that says it supersedes D-05, is some earlier phase's.
            is_foreign = bool(own and host and own.label == host.label and not change.new)
            is_foreign |= own is not None and change.called_old and bool(self._earlier(reference, speaker))
            found = self._citations.resolve(_firm(reference), speaker)
            if found and found[1] >= SURE and not (is_foreign and found[0] == own):
                targets.append(
                    (found[0], not (reference.bond == "loose" and self._is_contested(reference, speaker, found[0])))
                )
            elif not reference.phase or (found and reference.bond == "loose" and self._is_of(found[0], reference)):
                holders = self._earlier(reference, speaker)
                words = terms(change.quote) | terms(host.text if host else "")
                if found and reference.phase:
                    targets.append((found[0], False))
                elif len(holders) == 1:
                    targets.append((holders[0], True))
                elif holders:
                    likest = max(reversed(holders), key=lambda item: self._kin.likeness(words, terms(item.text)))
                    if self._kin.likeness(words, terms(likest.text)) >= _ALIKE_WHEN_POINTED:
                        targets.append((likest, False))
        return targets

    def _is_of(self, item: Item, reference: Reference) -> bool:
        return any(phase.key == item.phase_key for phase in self._view.numbered(reference.phase))

    def _is_contested(self, reference: Reference, speaker: Phase, found: Item) -> bool:
        """Whether the passage names another phase that has a decision of this id as well."""
        named = self._view.meant(reference.phase, speaker) if reference.phase else None
        other = named and self._citations.defined(named, reference.label)
        return bool(other and other != found)

    def _earlier(self, reference: Reference, speaker: Phase) -> list[Item]:
        here = self._view.position.get(speaker.key, len(self._view.phases))
        holders = self._citations.holders(reference.label)
        return [i for i in holders if self._view.position[i.phase_key] < here and not i.detail.get("carried")]

    def _successor(self, change: Change, speaker: Phase, host: Item | None, statement: Item) -> Item | None:
        for reference in change.new:
            holders = self._citations.holders(reference.label)
            if reference.phase and reference.bond == "tight":
                phase = self._view.meant(reference.phase, speaker, ahead=change.of_itself)
                found = phase and self._citations.defined(phase, reference.label)
            else:
                found = self._citations.defined(speaker, reference.label) or (holders[0] if len(holders) == 1 else None)
            if found and not (change.of_itself and found == host):
                return found
        for number in (*change.phases, *(reference.phase for reference in change.new)):
            # A whole phase is named, so its opening words stand for it.
            phase = self._view.meant(number, speaker, ahead=True) if number else None
            if phase and phase.key != speaker.key and (items := self._view.written_of(phase.key)):
                return min(items, key=lambda item: (item.artifact != "context", item.kind != "goal"))
        return None if change.of_itself else host if host and not change.new else statement

    def _is_before(self, one: Item, other: Item) -> bool:
        if not (one.phase_key or other.phase_key):
            shelves = self._view.shelves
            return shelves[one.drawer or ""].version.id < shelves[other.drawer or ""].version.id
        return self._view.place_of(one) < self._view.place_of(other)

    @cached_property
    def _decisions(self) -> list[Item]:
        return [
            item
            for item in (row.item for row in self._view.written)
            if (item.kind == "decision" and item.artifact == "context" and not item.detail.get("carried"))
            or (item.kind == "note" and item.room != "diary")
        ]

    @cached_property
    def _retold(self) -> dict[str, list[Item]]:
        """Each phase's decisions outside its CONTEXT."""
        retold: dict[str, list[Item]] = {}
        for item in (row.item for row in self._view.written):
            if item.kind == "decision" and item.artifact != "context":
                retold.setdefault(item.phase_key, []).append(item)
        return retold

    @cached_property
    def _kin(self) -> Kin:
        return Kin([item.text for item in self._decisions])


def _is_from_context(link: Link) -> bool:
    return bool(link.statement and link.statement.artifact == "context")


def _is_echo(item: Item, closed: Item, siblings: Iterable[Item]) -> bool:
    words = terms(item.text)
    shared = len(words & terms(closed.text))
    if item.label:
        # A SUMMARY may number its own decisions from D-01 as well.
        return item.label == closed.label and overlap(item.text, closed.text) >= 0.3 and shared >= min(2, len(words))
    is_alike = words == terms(closed.text) or shared >= max(3, 0.75 * len(words))
    return is_alike and all(shared > len(words & terms(other.text)) for other in siblings) and shared > 0


def _firm(reference: Reference) -> Reference:
    """A range cites loosely, but "supersedes D-01..D-04" means each of them."""
    if reference.bond != "range":
        return reference
    return Reference(reference.label, reference.phase, reference.line, "tight" if reference.phase else "loose")
