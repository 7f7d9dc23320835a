"""Choose what GSD's own records have to say to a phase. Needs no palace, so it also serves when there is none."""

from collections.abc import Sequence

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.model import Item, Phase
from phasemem.patterns import regex
from phasemem.planning import native
from phasemem.planning.directory import Directory
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names
from phasemem.text.stems import stems_of

MOST_GRAPH_FACTS = 4
#: How many of the graph's best edges are looked at for those few, since the guard may turn some away.
_GRAPH_CANDIDATES = 50
#: With no more entries than this in STATE.md, a phase gets them all, relevant or not.
_FEW_ENTRIES = 5
#: When being picky, this share of an entry's words must be in the query.
_PICKY_SHARE = 0.6
#: Added to a text's count of words, so that a very short text does not win on one shared word.
_LENGTH_PADDING = 3
_CAMEL_CASE_JOINT = regex(r"(?<=[a-z])(?=[A-Z])")
_WORD = regex(r"[^\W\d_]{3,}")
#: Chinese, Japanese and Korean are compared by overlapping pairs of characters.
_CJK_PAIR = regex("(?=([\u3040-\u9fff\uac00-\ud7a3]{2}))")
_COMMON = frozenset(
    "the and for with from that this not are phase phases use uses all when into only each per via new was has".split()
)


def phase_text(project: Project, layout: Layout, phase: Phase) -> tuple[str, str]:
    """What a phase is about: the text of its CONTEXT, and what ROADMAP.md says of it."""
    artifacts = next((folder.artifacts for folder in layout.folders if folder.phase.dir == phase.dir), ())
    wanted = DrawerKind.CONTEXT
    if phase.kind == PhaseKind.QUICK and not any(artifact.kind == wanted for artifact in artifacts):
        # Most quick tasks have no CONTEXT, and their plan says what they are about.
        wanted = DrawerKind.PLAN
    sources = [artifact.source for artifact in artifacts if artifact.kind == wanted]
    context = "\n".join(project.text(project.absolute(source)) for source in sources)

    if phase.kind != PhaseKind.PHASE or phase.archived:
        return context, ""
    planned = native.roadmap_entry(project, phase.workstream, names.id_of(phase))
    return context, planned.text if planned else ""


def from_state(project: Project, layout: Layout, phase: Phase | None, query: str, picky: bool = False) -> list[Item]:
    """STATE.md's entries from before `phase`, best first. When `picky`, only those mostly in the query's words."""
    if phase and phase.archived:
        return []
    workstream = phase.workstream if phase else project.workstream
    peers = [peer for peer in layout.phases if peer.workstream == workstream and not peer.archived]
    items = native.state_items(project, workstream, [*peers, phase] if phase else peers)
    if not items:
        return []
    if phase and phase.kind == PhaseKind.PHASE:
        items = _from_before(items, phase, peers)
    if picky:
        asked = _words(query)
        items = [item for item in items if _is_mostly_in(asked, item.text)]

    scores = _scores([item.text for item in items], query)
    # Of two that score the same, the one that was written later comes first.
    ranked = sorted(range(len(items)), key=lambda index: (scores[index], index), reverse=True)
    takes_all = phase is not None and len(items) <= _FEW_ENTRIES
    return [items[index] for index in ranked if scores[index] or takes_all]


def _is_mostly_in(asked: set[str], text: str) -> bool:
    words = _words(text)
    return len(asked & words) >= _PICKY_SHARE * len(words)


def _from_before(items: list[Item], phase: Phase, peers: list[Phase]) -> list[Item]:
    directory = Directory(peers)
    finished = [peer for peer in peers if peer.finished and not names.is_backlog(peer)]
    # An entry that names no phase could have been written at any time up to now, so a past phase gets none of those.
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
    scores = _scores([f"{item.detail['subject']} {item.detail['object']}" for item in items], query)

    def merit(index: int) -> tuple[float, bool]:
        return scores[index], items[index].detail["confidence"] == "extracted"

    ranked = sorted(range(len(items)), key=merit, reverse=True)
    relevant = [items[index] for index in ranked[:_GRAPH_CANDIDATES] if scores[index]]
    allowed = [item for item in relevant if not guard.credential(item.text)]
    return allowed[:MOST_GRAPH_FACTS], []


def _scores(texts: Sequence[str], query: str) -> list[float]:
    """How many words each text shares with the query, for its length."""
    if not texts:
        return []
    asked = _words(query)
    _words(" ".join(texts))  # Stems are remembered, and stemming them all at once is faster.
    return [len(asked & words) / (len(words) + _LENGTH_PADDING) ** 0.5 for words in map(_words, texts)]


def _words(text: str) -> set[str]:
    spaced = _CAMEL_CASE_JOINT.sub(" ", text).lower()
    words = set(_WORD.findall(spaced)) - _COMMON
    return {*stems_of(words).values(), *_CJK_PAIR.findall(spaced)}
