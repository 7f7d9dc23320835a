"""Recall: the brief for a phase or a topic, from the palace and from GSD's native memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Literal

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.config.settings import Settings
from phasemem.memory.exchange import external
from phasemem.memory.history import relations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import packing, relevance
from phasemem.memory.ranking.packing import Entry, Sections, entry_for
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall.reversals import Reversals
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Item, Outline, Phase, Recall, RelatedPhase
from phasemem.planning import native_recall
from phasemem.planning.layout import Layout
from phasemem.text import quoting
from phasemem.text.render import Renderer
from phasemem.text.repeats import Said

MOST_PHASES = 5
#: Of each kind of native entry, beside a palace that has something to say.
_MOST_NATIVE = 3
_USUAL_ENTRY_CHARS = 200
#: Decisions choose first, so that what is said both as a decision and as a pattern stays a decision.
_TURNS = (
    *(("changed", 0.15), ("decisions", 0.55), ("deferred", 0.06), ("elsewhere", 0.1), ("mempalace", 0.12)),
    *(("patterns", 0.10), ("surprises", 0.13), ("builds_on", 0.07)),
    *(
        ("decisions", 1.0),
        ("changed", 1.0),
        ("deferred", 1.0),
        ("surprises", 1.0),
        ("patterns", 1.0),
        ("builds_on", 1.0),
    ),
)
#: The most of a brief that goes to the decisions that its phase cites, ahead of the other sections' shares.
_CITED_SHARE = 0.8
_SECTIONS = {"pattern": "patterns", "problem": "surprises", "surprise": "surprises"}
_NOTE_SECTIONS = {
    "patterns": "patterns",
    "learnings": "patterns",
    "problems": "surprises",
    "surprises": "surprises",
}


def recall(
    space: Workspace,
    view: Knowledge,
    question: Question,
    refused: list[Capture],
    faults: list[str],
    abroad: list[Item],
    consulting: Callable[[], external.Found],
) -> Recall:
    """`faults` say what kept the palace from catching up, and degrade the recall. `abroad` came through tunnels."""
    if question.phase and (known := view.at_folder(question.phase.dir)):
        question = replace(question, phase=known, outline=_in_todays_numbers(view, known, question.outline))
    before = Before(view, question.phase)
    reversals, everything = Reversals(view, before), relevance.rank(space, view, question, before)
    dead = Said()
    closed = {name for name in view.endings if before.has_ended(view.items[name]) and dead.add(view.items[name])}
    ranked = replace(
        everything,
        cited=[item for item in everything.cited if item.id not in closed],
        items=[item for item in everything.items if item.id not in closed],
    )
    by_section: dict[str, list[Item]] = {"decisions": [], "patterns": [], "surprises": []}
    for item in ranked.items:
        if section := _section(item):
            by_section[section].append(item)
    for name in ("patterns", "surprises"):
        by_section[name] = _varied(by_section[name])
    total = max(ranked.total - len(closed), len(ranked.cited) + sum(map(len, by_section.values())))
    leading, trailing, unread = _native(space, view, question, total)
    leading = _cited_from_palace(leading, [*ranked.cited, *by_section["decisions"][:300]])

    def is_alive(item: Item) -> bool:
        """STATE.md and SUMMARYs go on repeating a decision in their own words after it has been replaced."""
        original = dead.earlier(item) if closed and item.artifact != "context" and item.kind != "note" else None
        return original is None or (item.origin == "palace" and item.phase_key != original.phase_key)

    candidates: dict[str, Iterable[Entry]] = {}
    for name, items in by_section.items():
        first = ranked.cited if name == "decisions" else ()
        offered = chain(first, _of(leading, name), items[:12], _of(trailing, name), items[12:])
        candidates[name] = map(reversals.entry, filter(is_alive, offered))
    decisions = [item for item in (*everything.cited, *everything.items) if item.kind in ("decision", "note")]
    candidates["changed"] = reversals.changed(decisions)
    ideas = view.derived(relations.Deferrals).to(question.phase) if question.phase else ()
    candidates["deferred"] = map(entry_for, filter(before.holds, ideas))
    candidates["elsewhere"] = (entry_for(replace(i, citation=f"project {i.wing}, {i.citation}")) for i in abroad)
    candidates["builds_on"] = _builds_on(ranked.phases[:3], ranked.items)
    theirs = consulting()
    others = [*theirs.hits, *theirs.timeline, *theirs.wake_up]
    is_novel = external.novel(view) if others else bool
    kinds = (islice(filter(is_novel, each), 3) for each in (theirs.hits, theirs.timeline, theirs.wake_up))
    candidates["mempalace"] = map(entry_for, filter(None, chain.from_iterable(zip_longest(*kinds))))
    faults = [*faults, *ranked.notes, *filter(None, [theirs.fault])]
    notes = [*faults, *unread, *_refused_before(view, question.phase, refused)]
    status: Literal["ok", "degraded"] = "degraded" if faults else "ok"
    wing, cited = view.ledger.wing.name, sum(reversals.entry(item).size for item in ranked.cited[:60])
    result = _compose(
        space.project, space.settings, wing, question, status, notes, candidates, total, cited, theirs.transport
    )
    phases = tuple(RelatedPhase(p.dir, p.title) for p in ranked.phases[:MOST_PHASES])
    return replace(
        result, phases=phases, reasons={item.id: why for item in result.items if (why := ranked.reason(item))}
    )


def unavailable(
    project: Project, settings: Settings, layout: Layout, wing: str, question: Question, cause: str
) -> Recall:
    """The brief when there is no usable palace: the cause, and what native memory has."""
    graph, unread = native_recall.from_graph(project, question.text)
    items = [*native_recall.from_state(project, layout, question.phase, question.text), *graph]
    candidates = {name: map(entry_for, _of(items, name)) for name in ("decisions", "patterns", "surprises")}
    notes = [f"memory is unavailable: {cause}", *unread]
    return _compose(project, settings, wing, question, "unavailable", notes, candidates, len(items))


def _in_todays_numbers(view: Knowledge, phase: Phase, outline: Outline) -> Outline:
    contexts = (each.drawer.id for each in view.by_phase.get(phase.key, ()) if each.drawer.kind == "context")
    return view.numbers_in(next(contexts, None)).outline(outline)


def _varied(items: list[Item]) -> list[Item]:
    """The same items, with each artifact's third and later ones last: one bad day should not fill a section."""
    seen: Counter[str | None] = Counter()
    turns = []
    for item in items:
        seen[item.drawer] += 1
        turns.append(seen[item.drawer] > 2)
    return [item for late in (False, True) for item, turn in zip(items, turns, strict=True) if turn == late]


def _section(item: Item) -> str | None:
    if item.kind == "note":
        return _NOTE_SECTIONS.get(item.room, "decisions")
    return "decisions" if item.kind in ("decision", "fact") else _SECTIONS.get(item.kind)


def _of(items: list[Item], section: str) -> list[Item]:
    return [item for item in items if _section(item) == section]


def _native(
    space: Workspace, view: Knowledge, question: Question, total: int
) -> tuple[list[Item], list[Item], list[str]]:
    """Native entries that go before the palace's and after its best, as the memory mode has it."""
    mode, has_palace = space.settings.memory_mode, bool(total)
    if mode == "replace" and has_palace:
        return [], [], []
    # STATE.md keeps stale entries for months. Where entries compete for room, they must earn theirs.
    is_crowded = total * _USUAL_ENTRY_CHARS > space.settings.recall_budget
    state = native_recall.from_state(space.project, view.survey.layout, question.phase, question.text, is_crowded)
    if has_palace:
        state = [item for name in ("decisions", "surprises") for item in _of(state, name)[:_MOST_NATIVE]]
    if mode == "kg_backend" and has_palace and space.settings.mirror_kg:
        return [], state, []
    graph, unread = native_recall.from_graph(space.project, question.text)
    return ([*state, *graph], [], unread) if mode == "augment" else ([], [*state, *graph], unread)


def _cited_from_palace(native: list[Item], remembered: list[Item]) -> list[Item]:
    """STATE.md mostly repeats artifacts. Where it does, the artifact's words and citation take its place."""
    said = Said()
    for item in native:
        said.is_new(item)
    originals = {copy.id: item for item in reversed(remembered if native else []) if (copy := said.earlier(item))}
    return [originals.get(item.id, item) for item in native]


def _builds_on(phases: list[Phase], items: list[Item]) -> Iterator[Entry]:
    """Each related phase with the most relevant thing that it delivered, or else with its goal."""
    items = [item for item in items if item.kind in ("delivery", "goal")]
    for phase in phases:
        own = [item for item in items if item.phase_key == phase.key]
        delivered = [item for item in own if item.kind == "delivery"]
        goals = [item for item in own if item.kind == "goal" and item.artifact == "context"]
        if best := delivered or goals:
            # This section only points the way, so the shortest of the best few will do.
            entry = min((entry_for(item, 90) for item in best[:4]), key=lambda each: each.size)
            yield replace(entry, text=f"{quoting.excerpt(phase.title, 60)}: {entry.text}")


def _refused_before(view: Knowledge, phase: Phase | None, refused: list[Capture]) -> list[str]:
    here = view.position.get(phase.key, len(view.phases)) if phase else len(view.phases)
    later = tuple(f"{each.dir}/" for each in view.phases[here:] if each.kind == "phase")
    names = [each.source or "" for each in refused if not (each.source or "").startswith(later)]
    if not names:
        return []
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return [f"refused, so not recalled: {', '.join(names[-3:])}{more} (phasemem status says why)"]


def _compose(
    project: Project,
    settings: Settings,
    wing: str,
    question: Question,
    status: Literal["ok", "degraded", "unavailable"],
    notes: list[str],
    candidates: Mapping[str, Iterable[Entry]],
    total: int,
    cited_chars: int = 0,
    via: str = "",
) -> Recall:
    renderer, budget = Renderer(project, "recall.md.j2"), settings.recall_budget
    title = f"{question.phase.short_name}, {question.title}" if question.phase else question.title
    title = quoting.excerpt(guard.printable(title), 80)[: budget // 8]

    def left_out(chosen: Sections) -> int:
        return max(0, total - sum(len(chosen[name]) for name in ("decisions", "patterns", "surprises")))

    def render(chosen: Sections) -> str:
        sections: Sections = {
            "changed": [],
            "deferred": [],
            "builds_on": [],
            "elsewhere": [],
            "mempalace": [],
            **chosen,
        }
        length = max(budget // 4, (budget - 420) // 2) // max(len(notes), 1)
        shown = [quoting.inert(quoting.one_line(guard.printable(note))[:length]) for note in notes]
        about = {
            "title": title,
            "wing": wing,
            "mode": settings.memory_mode,
            "transport": f"local + MemPalace {via}" if via else "local",
        }
        return renderer(**about, **sections, status=status, notes=shown, left_out=left_out(chosen))

    render({name: [] for name in candidates})
    notes = [*notes, *filter(None, [renderer.fault])]
    share = min(cited_chars / max(budget - 400, 1), _CITED_SHARE)
    turns = [(name, max(part, share) if name == "decisions" else part) for name, part in _TURNS]
    chosen, text = packing.fill(candidates, turns, budget, render)
    quoted = (item for entries in chosen.values() for entry in entries for item in (entry.item, *entry.also))
    items = {(item.wing, item.id): item for item in quoted}
    name = question.phase.name if question.phase else None
    return Recall(status, None, text[:budget], tuple(items.values()), (), wing, left_out(chosen), tuple(notes), name)
