"""Recall: what each section of a brief has to offer, from the palace, GSD's own files and MemPalace."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest

from phasemem.checkout.project import Project
from phasemem.config.settings import Settings
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.exchange import external
from phasemem.memory.history import relations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.ranking import relevance
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall import gaps, native
from phasemem.memory.recall.composing import Draft, compose
from phasemem.memory.recall.reversals import Reversals
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Item, Phase, Recall, RelatedPhase
from phasemem.planning import native_recall
from phasemem.planning.layout import Layout
from phasemem.text import quoting
from phasemem.text.sections import RANKED, Section, section_of

_MOST_BUILT_ON = 3
_MOST_OF_A_KIND_FROM_MEMPALACE = 3
#: How many of the palace's entries go before GSD's own, where those trail.
_AHEAD_OF_NATIVE = 12
#: Among how many decisions the original of a line in STATE.md is sought.
_ORIGINALS_SOUGHT = 300
_MOST_CITED_MEASURED = 60
#: From one artifact, before the other artifacts have had their say.
_AT_FIRST_FROM_ONE = 2


@dataclass(frozen=True, slots=True)
class Beyond:
    """What a brief takes from outside its wing's items."""

    refused: list[Capture]
    #: What kept the palace from catching up. Any makes the recall degraded.
    faults: list[str]
    through_tunnels: list[Item]
    #: Waits for MemPalace's answer.
    mempalace: Callable[[], external.Found]


def recall(space: Workspace, view: Knowledge, question: Question, beyond: Beyond) -> Recall:
    question = _as_filed(view, question)
    offer = _Offer(space, view, question)
    candidates: dict[str, Iterable[Entry]] = {section.name: offer.ranked(section.name) for section in RANKED}
    candidates[Section.CHANGED] = offer.changed()
    candidates[Section.DEFERRED] = offer.deferred()
    candidates[Section.ELSEWHERE] = map(_from_another_project, beyond.through_tunnels)
    candidates[Section.BUILDS_ON] = offer.built_on()
    theirs = beyond.mempalace()
    candidates[Section.MEMPALACE] = _from_mempalace(view, theirs)

    faults = [*beyond.faults, *offer.ranking.notes, *filter(None, [theirs.fault])]
    draft = Draft(
        wing=view.ledger.wing.name,
        question=question,
        status="degraded" if faults else "ok",
        notes=[*faults, *offer.native.notes, *gaps.notes(view, offer.nearest_keys, beyond.refused)],
        candidates=candidates,
        total=offer.total,
        cited_chars=offer.cited_chars(),
        transport=theirs.transport,
        reason=offer.ranking.reason,
        unreviewed=offer.unreviewed() if space.settings.review_in_loop else lambda items: "",
    )
    phases = tuple(RelatedPhase(phase.dir, phase.title) for phase in offer.ranking.phases[: relevance.MOST_PHASES])
    return replace(compose(space.project, space.settings, draft), phases=phases)


def unavailable(
    project: Project, settings: Settings, layout: Layout, wing: str, question: Question, cause: str
) -> Recall:
    """The brief when there is no usable palace: the cause, and what GSD's own files have."""
    graph, unread = native_recall.from_graph(project, question.text)
    items = [*native_recall.from_state(project, layout, question.phase, question.text), *graph]
    draft = Draft(
        wing=wing,
        question=question,
        status="unavailable",
        notes=[f"memory is unavailable: {cause}", *unread],
        candidates={section.name: map(entry_for, native.in_section(items, section.name)) for section in RANKED},
        total=len(items),
    )
    return compose(project, settings, draft)


class _Offer:
    """The wing's candidates for each section."""

    def __init__(self, space: Workspace, view: Knowledge, question: Question) -> None:
        self._view = view
        self._phase = question.phase
        self._before = Before(view, question.phase)
        self._reversals = Reversals(view, self._before)
        self.ranking = relevance.rank(space, view, question, self._before)

        nearest_keys = self.ranking.nearest_keys
        self.nearest_keys = self._before.phase_keys if nearest_keys is None else nearest_keys

        closed = self._reversals.closed.keys() - self._reversals.unconfirmed
        self._cited = [item for item in self.ranking.cited if item.id not in closed]
        self._others = [item for item in self.ranking.items if item.id not in closed]
        self._by_section: dict[Section, list[Item]] = {section.name: [] for section in RANKED}
        for item in self._others:
            if section := section_of(item):
                self._by_section[section].append(item)

        in_sections = len(self._cited) + sum(map(len, self._by_section.values()))
        self.total = max(self.ranking.total - len(closed), in_sections)
        self.native = native.entries(space, view, question, self.total)
        decisions = [*self._cited, *self._by_section[Section.DECISIONS][:_ORIGINALS_SOUGHT]]
        self._leading = native.as_originals(self.native.leading, decisions)

    def ranked(self, section: Section) -> Iterator[Entry]:
        items = self._by_section[section]
        first = native.in_section(self._leading, section)
        if section == Section.DECISIONS:
            first = [*self._cited, *first]
        else:
            items = _varied(items)
        trailing = native.in_section(self.native.trailing, section)
        for item in chain(first, items[:_AHEAD_OF_NATIVE], trailing, items[_AHEAD_OF_NATIVE:]):
            if not self._reversals.repeats_a_closed_one(item):
                yield self._reversals.entry(item)

    def changed(self) -> Iterator[Entry]:
        ranked = (*self.ranking.cited, *self.ranking.items)
        return self._reversals.changed([item for item in ranked if item.kind in (ItemKind.DECISION, ItemKind.NOTE)])

    def deferred(self) -> Iterator[Entry]:
        if self._phase:
            ideas = self._view.derived(relations.Deferrals).to(self._phase)
            yield from map(entry_for, filter(self._before.holds, ideas))

    def built_on(self) -> Iterator[Entry]:
        """Each related phase with the most relevant thing that it delivered, or else with its goal."""
        deliveries = [item for item in self._others if item.kind == ItemKind.DELIVERY]
        goals = [item for item in self._others if item.kind == ItemKind.GOAL and item.artifact == DrawerKind.CONTEXT]
        for phase in self.ranking.phases[:_MOST_BUILT_ON]:
            if best := _of_phase(deliveries, phase) or _of_phase(goals, phase):
                # This section only points the way, so the shortest of the best few will do.
                entry = min((entry_for(item, length=90) for item in best[:4]), key=lambda entry: entry.size)
                yield replace(entry, text=f"{quoting.excerpt(phase.title, length=60)}: {entry.text}")

    def unreviewed(self) -> Callable[[Iterable[Item]], str]:
        """Tells which phases since those of some items nobody has reviewed."""
        known = self._before.phase_keys | {self._phase.key if self._phase else ""}
        pending = self._view.derived(Reviewed).pending(phase for phase in self._view.phases if phase.key in known)
        return partial(gaps.unreviewed, self._view, pending)

    def cited_chars(self) -> int:
        return sum(self._reversals.entry(item).size for item in self._cited[:_MOST_CITED_MEASURED])


def _of_phase(items: list[Item], phase: Phase) -> list[Item]:
    return [item for item in items if item.phase_key == phase.key]


def _as_filed(view: Knowledge, question: Question) -> Question:
    """With its phase as the palace knows it, and the phase numbers in its CONTEXT as they are today."""
    phase = view.at_folder(question.phase.dir) if question.phase else None
    if phase is None:
        return question
    drawers = (shelved.drawer for shelved in view.by_phase.get(phase.key, ()))
    context_id = next((drawer.id for drawer in drawers if drawer.kind == DrawerKind.CONTEXT), None)
    return replace(question, phase=phase, outline=view.numbers_in(context_id).outline(question.outline))


def _varied(items: list[Item]) -> list[Item]:
    """The same items, with each artifact's third and later ones last: one bad day should not fill a section."""
    seen: Counter[str | None] = Counter()
    early = []
    late = []
    for item in items:
        seen[item.drawer] += 1
        if seen[item.drawer] <= _AT_FIRST_FROM_ONE:
            early.append(item)
        else:
            late.append(item)
    return early + late


def _from_another_project(item: Item) -> Entry:
    return entry_for(replace(item, citation=f"project {item.wing}, {item.citation}"))


def _from_mempalace(view: Knowledge, theirs: external.Found) -> Iterator[Entry]:
    """Its hits, facts and newest drawers in turn."""
    kinds = (theirs.hits, theirs.timeline, theirs.wake_up)
    if not any(kinds):
        return
    is_novel = external.novel(view)
    best = (islice(filter(is_novel, items), _MOST_OF_A_KIND_FROM_MEMPALACE) for items in kinds)
    for one_of_each in zip_longest(*best):
        yield from map(entry_for, filter(None, one_of_each))
