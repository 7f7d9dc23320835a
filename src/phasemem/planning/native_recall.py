"""Choose what GSD's own records have to say to a phase. Needs no palace, so it also serves when there is none."""

import re
from collections.abc import Callable, Sequence

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.model import Item, Phase
from phasemem.planning import native
from phasemem.planning.directory import Directory
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names
from phasemem.text.stems import stems_of

MOST_GRAPH_FACTS = 4
_COMMON = frozenset(
    "the and for with from that this not are phase phases use uses all when into only each per via new was has".split()
)


def phase_text(project: Project, layout: Layout, phase: Phase) -> tuple[str, str]:
    """What a phase is about: the text of its CONTEXT, and what ROADMAP.md says of it."""
    artifacts = next((folder.artifacts for folder in layout.folders if folder.phase.dir == phase.dir), ())
    wanted = "plan" if phase.kind == "quick" and not any(a.kind == "context" for a in artifacts) else "context"
    context = "\n".join(project.text(project.absolute(a.source)) for a in artifacts if a.kind == wanted)
    is_planned = phase.kind == "phase" and not phase.archived
    planned = native.roadmap_entry(project, phase.workstream, names.id_of(phase)) if is_planned else None
    return context, planned.text if planned else ""


def from_state(project: Project, layout: Layout, phase: Phase | None, query: str, picky: bool = False) -> list[Item]:
    """STATE.md's entries from before `phase`, best first. When `picky`, only those mostly in the query's words."""
    if phase and phase.archived:
        return []
    workstream = phase.workstream if phase else project.workstream
    peers = [p for p in layout.phases if p.workstream == workstream and not p.archived]
    items = native.state_items(project, workstream, [*peers, phase] if phase else peers)
    if phase and phase.kind == "phase":
        items = _from_before(items, phase, peers)
    if picky:
        wanted = _words(query)
        items = [item for item in items if len(wanted & _words(item.text)) >= 0.6 * len(_words(item.text))]
    shared = _shared_words(items, query, lambda item: item.text)
    ranked = sorted(range(len(items)), key=lambda at: (-shared[at], -at))
    return [items[at] for at in ranked if shared[at] or (phase and len(items) <= 5)]


def _from_before(items: list[Item], phase: Phase, peers: list[Phase]) -> list[Item]:
    directory = Directory(peers)
    finished = [peer for peer in peers if peer.finished and not names.is_backlog(peer)]
    # An entry that names no phase could have been written at any time up to now.
    is_past = phase.finished
    if phase.number:
        is_past = any(names.rank_of(peer) >= names.rank_of(phase) for peer in finished)

    def is_earlier(tag: str) -> bool:
        if names.is_number(tag) and names.is_number(phase.number):
            return names.number_key(tag) < names.number_key(phase.number)
        # A custom id has no place by number, so a finished phase is taken for an earlier one.
        named = [peer for peer in directory.named(tag) if peer.dir != phase.dir]
        if phase.number and all(peer.number for peer in named):
            return any(names.rank_of(peer) < names.rank_of(phase) for peer in named)
        return any(peer.finished for peer in named)

    return [item for item in items if (is_earlier(item.phase) if item.phase else not is_past)]


def from_graph(project: Project, query: str) -> tuple[list[Item], list[str]]:
    """The native graph's edges whose ends `query` speaks of, best first; and a note if it is unreadable."""
    try:
        items = native.graph_items(project)
    except PhasememError as error:
        return [], [str(error)]
    shared = _shared_words(items, query, lambda item: f"{item.detail['subject']} {item.detail['object']}")
    ranked = sorted(range(len(items)), key=lambda at: (-shared[at], items[at].detail["confidence"] != "extracted"))
    relevant = [items[at] for at in ranked[:50] if shared[at] and not guard.credential(items[at].text)]
    return relevant[:MOST_GRAPH_FACTS], []


def _shared_words(items: Sequence[Item], query: str, text_of: Callable[[Item], str]) -> list[float]:
    wanted = _words(query)
    _words(" ".join(map(text_of, items)))  # Stemming them all at once is faster.
    return [len(wanted & (words := _words(text_of(item)))) / (len(words) + 3) ** 0.5 for item in items]


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    words = set(re.findall(r"[^\W\d_]{3,}", spaced)) - _COMMON
    return {*stems_of(words).values(), *re.findall("(?=([\u3040-\u9fff\uac00-\ud7a3]{2}))", spaced)}
