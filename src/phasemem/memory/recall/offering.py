"""What a wing has to offer to each section of a brief, the worthiest first."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.ledger.cache import Slot
from phasemem.memory.history import relations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.foreseen import Foreseen
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.recurrence import TROUBLE_KINDS, Recurrence, fullest
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.ranking import reasons, relevance
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.relevance import Weighed
from phasemem.memory.ranking.sifting import Kept, Sieve
from phasemem.memory.ranking.subject import Subject
from phasemem.memory.recall import gaps, native
from phasemem.memory.recall.entries import cited_briefly, tightly_quoted
from phasemem.memory.recall.reversals import Reversals
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase
from phasemem.text import quoting
from phasemem.text.likeness import overlap, terms
from phasemem.text.sections import RANKED, Section, section_of

_MOST_BUILT_ON = 3
_MOST_ADDRESSED_FIRST = 3
#: Among how many decisions the original of a line in STATE.md is sought.
_ORIGINALS_SOUGHT = 300
#: From one artifact, before the other artifacts have had their say.
_AT_FIRST_FROM_ONE = 2
_MOST_PHASES_NAMED = 4
_WORDS_OF_ONE_IDEA = 4
_SHARE_OF_ONE_IDEA = 0.55
#: The last brief's. The next one, even after an edit, mostly has the same trouble before it.
_RECURRENCE = Slot[Recurrence | None](lambda: None)


class Worth:
    """Of the entries that a rule chooses. A ranked entry's is seldom above 5."""

    CHANGED = 40
    #: An idea or a pitfall that names the phase.
    ADDRESSED = 30
    CITED = 20
    #: Any more ideas that do.
    ALSO_ADDRESSED = 2
    FROM_OUTSIDE = 10
    #: Of GSD's own files, as `memory_mode` has them lead or trail.
    LEADING = 9
    TRAILING = 0.1


class Offer:
    def __init__(self, space: Workspace, view: Knowledge, question: Question) -> None:
        self._view = view
        self._question = question
        self._before = Before(view, question.phase)
        self._reversals = Reversals(view, self._before)
        self.ranking = ranking = relevance.rank(space, view, question, self._before)
        self.nearest_keys = self._before.phase_keys if ranking.nearest_keys is None else ranking.nearest_keys
        self._subject = Subject(question, ranking.matches.rarities if isinstance(ranking, Weighed) else {})
        self._sieve = Sieve(ranking, question, self._subject) if isinstance(ranking, Weighed) else None

        closed = self._reversals.closed.keys() - self._reversals.unconfirmed
        self._cited = [item for item in ranking.cited if item.id not in closed]
        self._others = [item for item in ranking.items if item.id not in closed]
        self._by_section: dict[Section, list[Item]] = {section.name: [] for section in RANKED}
        for item in self._others:
            if section := section_of(item):
                self._by_section[section].append(item)

        in_sections = len(self._cited) + sum(map(len, self._by_section.values()))
        self.total = max(ranking.total - len(closed), in_sections)
        self.native = native.entries(space, view, question, self.total)
        decisions = [*self._cited, *self._by_section[Section.DECISIONS][:_ORIGINALS_SOUGHT]]
        self._leading = native.as_originals(self.native.leading, decisions)

    def by_section(self) -> dict[str, Iterable[Entry]]:
        return {
            Section.DECISIONS: self._decisions(),
            Section.PATTERNS: self._ranked(Section.PATTERNS),
            Section.SURPRISES: self._surprises(),
            Section.REJECTED: self._ranked(Section.REJECTED),
            Section.CHANGED: self._changed(),
            Section.DEFERRED: self._deferred(),
            Section.PUT_OFF: self._ranked(Section.PUT_OFF),
            Section.BUILDS_ON: self._built_on(),
        }

    @property
    def built_on(self) -> list[Phase]:
        return list(self.ranking.phases[:_MOST_BUILT_ON])

    def reason(self, item: Item) -> str:
        return reasons.reason(self.ranking, self._question, self._subject, item)

    def unreviewed(self) -> Callable[[Iterable[Item]], str]:
        """Tells which phases since those of some items nobody has reviewed."""
        phase = self._question.phase
        known = self._before.phase_keys | {phase.key if phase else ""}
        pending = self._view.derived(Reviewed).pending(each for each in self._view.phases if each.key in known)
        return partial(gaps.unreviewed, self._view, pending)

    def _entry(self, kept: Kept, reason: str = "") -> Entry:
        entry = self._reversals.entry(tightly_quoted(kept.item, self._subject.bearing))
        return replace(entry, worth=kept.worth, reason=reason)

    def _decisions(self) -> Iterator[Entry]:
        yield from (self._entry(Kept(Worth.CITED, item)) for item in self._cited)
        yield from self._ranked(Section.DECISIONS)

    def _ranked(self, section: Section) -> Iterator[Entry]:
        leading = [Kept(Worth.LEADING, item) for item in native.in_section(self._leading, section)]
        trailing = [Kept(Worth.TRAILING, item) for item in native.in_section(self.native.trailing, section)]
        for kept in (*leading, *heapq.merge(self._kept(section), trailing, key=lambda kept: -kept.worth)):
            if not self._reversals.repeats_a_closed_one(kept.item):
                yield self._entry(kept)

    def _kept(self, section: Section) -> list[Kept]:
        items = self._by_section[section]
        if self._sieve is None:
            return []
        if section == Section.DECISIONS:
            return self._sieve.kept_decisions(items)
        if section == Section.PUT_OFF:
            return self._sieve.kept(filter(self._is_for_any_phase, items))
        return _varied([Kept(worth, fullest(self._view, item)) for worth, item in self._sieve.kept(items)])

    def _is_for_any_phase(self, idea: Item) -> bool:
        """An idea that was put off to a phase is that phase's; or was, if that phase is over."""
        if relations.is_no_promise(idea):
            return False
        view = self._view
        speaker = view.phase(idea.phase_key)
        numbers = relations.deferred_to(view, idea)
        if not (speaker and numbers and self._question.phase):
            return True
        phases = [view.meant(number, speaker, ahead=True) for number in numbers]
        return not all(phase and phase.finished and phase.key in self._before.phase_keys for phase in phases)

    def _surprises(self) -> Iterator[Entry]:
        """The pitfalls that name this phase; then trouble, with its later and earlier times folded into one entry."""
        yield from self._foreseen()
        told: set[str] = set()
        for entry in self._ranked(Section.SURPRISES):
            trouble = entry.item
            if trouble.kind not in TROUBLE_KINDS or trouble.origin != "palace":
                yield entry
            elif trouble.id not in told:
                told.update(record.id for record in self._recurrence.records_of(trouble))
                yield self._with_count(entry, self._recurrence.times(trouble))

    @cached_property
    def _recurrence(self) -> Recurrence:
        troubles = [item for item in self._by_section[Section.SURPRISES] if item.kind in TROUBLE_KINDS]
        troubles.sort(key=lambda item: (self._view.place_of(item), item.id))
        cache = self._view.ledger.cache
        last = cache[_RECURRENCE]
        if last is None or last.troubles != troubles:
            last = cache[_RECURRENCE] = Recurrence(troubles)
        return last

    def _with_count(self, entry: Entry, times: list[Item]) -> Entry:
        if len(times) < 2:
            return entry
        phases = filter(None, (self._view.phase(item.phase_key) for item in times[-_MOST_PHASES_NAMED:]))
        names = ", ".join(phase.short_name.removeprefix("phase ") for phase in phases)
        lately = "lately " if len(times) > _MOST_PHASES_NAMED else ""
        count = f"(Met {len(times)} times, {lately}in {quoting.inert(quoting.one_line(names))})"
        fuller = entry.fuller
        return replace(entry, text=f"{count} {entry.text}", fuller=fuller and (lambda: f"{count} {fuller()}"))

    def _foreseen(self) -> Iterator[Entry]:
        phase = self._question.phase
        if phase is None:
            return
        ranks = {item.id: rank for rank, item in enumerate(self._by_section[Section.SURPRISES])}
        pitfalls = filter(self._before.holds, self._view.derived(Foreseen).for_phase(phase))
        for pitfall in sorted(pitfalls, key=lambda item: ranks.get(item.id, len(ranks)))[:_MOST_ADDRESSED_FIRST]:
            yield self._entry(Kept(Worth.ADDRESSED, pitfall), f"{pitfall.source} addresses it to {phase.short_name}")

    def _changed(self) -> Iterator[Entry]:
        ranked = (*self.ranking.cited, *self.ranking.items)
        decisions = [item for item in ranked if item.kind in (ItemKind.DECISION, ItemKind.NOTE)]
        return (replace(entry, worth=Worth.CHANGED) for entry in self._reversals.changed(decisions))

    def _deferred(self) -> Iterator[Entry]:
        """Phase after phase may put one idea off, each in its own words."""
        phase = self._question.phase
        if phase is None:
            return
        told: list[Item] = []
        for idea in filter(self._before.holds, self._view.derived(relations.Deferrals).to(phase)):
            if not any(_is_same_idea(idea, other) for other in told):
                worth = Worth.ADDRESSED if len(told) < _MOST_ADDRESSED_FIRST else Worth.ALSO_ADDRESSED
                told.append(idea)
                yield self._entry(Kept(worth, idea), f"it names {phase.short_name}")

    def _built_on(self) -> Iterator[Entry]:
        """Each related phase with the most relevant thing that it delivered, or else with its goal."""
        deliveries = [item for item in self._others if item.kind == ItemKind.DELIVERY]
        goals = [item for item in self._others if item.kind == ItemKind.GOAL and item.artifact == DrawerKind.CONTEXT]
        for phase in self.built_on:
            outcomes = _of_phase(deliveries, phase) or _of_phase(goals, phase)
            for worth, item in self._sieve.kept(outcomes[:4])[:1] if self._sieve else ():
                entry = cited_briefly(item, length=90)
                yield replace(entry, text=f"{quoting.excerpt(phase.title, length=60)}: {entry.text}", worth=worth)


def _is_same_idea(one: Item, other: Item) -> bool:
    shared = terms(one.text) & terms(other.text)
    return len(shared) >= _WORDS_OF_ONE_IDEA and overlap(one.text, other.text) >= _SHARE_OF_ONE_IDEA


def _of_phase(items: list[Item], phase: Phase) -> list[Item]:
    return [item for item in items if item.phase_key == phase.key]


def _varied(kept: list[Kept]) -> list[Kept]:
    """The same, with each artifact's third and later ones last: one bad day should not fill a section."""
    seen: Counter[str | None] = Counter()
    early = []
    late = []
    for each in kept:
        seen[each.item.drawer] += 1
        if seen[each.item.drawer] <= _AT_FIRST_FROM_ONE:
            early.append(each)
        else:
            late.append(Kept(0, each.item))
    return early + late
