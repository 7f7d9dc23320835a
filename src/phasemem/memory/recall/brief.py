"""Recall: a brief from the palace, GSD's own files, other projects and MemPalace."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from phasemem.checkout.project import Project
from phasemem.config.values import Values
from phasemem.kinds import DrawerKind
from phasemem.memory.code.marking import Marker
from phasemem.memory.exchange import consulting
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import relevance
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall import gaps, native
from phasemem.memory.recall.composing import Draft, compose
from phasemem.memory.recall.entries import cited_briefly
from phasemem.memory.recall.offering import Offer, Worth
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Item, Recall, RelatedPhase
from phasemem.planning import native_recall
from phasemem.planning.layout import Layout
from phasemem.text.sections import RANKED, Section

_MOST_OF_A_KIND_FROM_MEMPALACE = 3


@dataclass(frozen=True, slots=True)
class Beyond:
    """What a brief takes from outside its wing's items."""

    refused: list[Capture]
    #: What kept the palace from catching up. Any makes the recall degraded.
    faults: list[str]
    through_tunnels: list[Item]
    #: Waits for MemPalace's answer.
    mempalace: Callable[[], consulting.Found]


def recall(space: Workspace, view: Knowledge, question: Question, beyond: Beyond) -> Recall:
    marker = Marker(space, view)
    marker.look_ahead()
    question = _as_filed(view, question)
    offer = Offer(space, view, question)
    candidates: dict[str, Iterable[Entry]] = offer.by_section()
    candidates[Section.ELSEWHERE] = map(_from_another_project, beyond.through_tunnels)
    theirs = beyond.mempalace()
    candidates[Section.MEMPALACE] = _from_mempalace(view, theirs)
    outside_commits = marker.commits_outside(question.phase, question.text, offer.built_on) if question.phase else []

    faults = [*beyond.faults, *offer.ranking.notes, *filter(None, [theirs.fault])]
    draft = Draft(
        wing=view.ledger.wing.name,
        question=question,
        status="degraded" if faults else "ok",
        notes=[*faults, *offer.native.notes, *gaps.notes(view, offer.nearest_keys, beyond.refused)],
        candidates=candidates,
        total=offer.total,
        transport=theirs.transport,
        reason=offer.reason,
        unreviewed=offer.unreviewed() if space.settings.review_in_loop else lambda items: "",
        marker=marker,
        outside_commits=outside_commits,
    )
    phases = tuple(RelatedPhase(phase.dir, phase.title) for phase in offer.ranking.phases[: relevance.MOST_PHASES])
    return replace(compose(space.project, space.settings, draft), phases=phases)


def unavailable(
    project: Project, settings: Values, layout: Layout, wing: str, question: Question, cause: str
) -> Recall:
    """The brief when there is no usable palace: the cause, and what GSD's own files have."""
    graph, unread = native_recall.from_graph(project, question.text)
    items = [*native_recall.from_state(project, layout, question.phase, question.text), *graph]
    draft = Draft(
        wing=wing,
        question=question,
        status="unavailable",
        notes=[f"memory is unavailable: {cause}", *unread],
        candidates={section.name: map(cited_briefly, native.in_section(items, section.name)) for section in RANKED},
        total=len(items),
    )
    return compose(project, settings, draft)


def _as_filed(view: Knowledge, question: Question) -> Question:
    """With its phase as the palace knows it, and the phase numbers in its CONTEXT as they are today."""
    phase = view.at_folder(question.phase.dir) if question.phase else None
    if phase is None:
        return question
    drawers = (shelved.drawer for shelved in view.by_phase.get(phase.key, ()))
    context_id = next((drawer.id for drawer in drawers if drawer.kind == DrawerKind.CONTEXT), None)
    return replace(question, phase=phase, outline=view.numbers_in(context_id).outline(question.outline))


def _from_another_project(item: Item) -> Entry:
    entry = cited_briefly(replace(item, citation=f"project {item.wing}, {item.citation}"))
    return replace(entry, worth=Worth.FROM_OUTSIDE, reason=f"it came through the tunnel to {item.wing}, and matches")


def _from_mempalace(view: Knowledge, theirs: consulting.Found) -> Iterator[Entry]:
    """Its hits, facts and newest drawers in turn."""
    kinds = (theirs.hits, theirs.timeline, theirs.wake_up)
    if not any(kinds):
        return
    is_novel = consulting.novel(view)
    best = (islice(filter(is_novel, items), _MOST_OF_A_KIND_FROM_MEMPALACE) for items in kinds)
    for one_of_each in zip_longest(*best):
        for item in filter(None, one_of_each):
            yield replace(entry_for(item), worth=Worth.FROM_OUTSIDE, reason="MemPalace found it")
