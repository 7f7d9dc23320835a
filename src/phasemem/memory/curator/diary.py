"""The diary: one entry a shipped phase, kept by the curator, and whatever agents write themselves."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from phasemem.deadline import Deadline
from phasemem.errors import Refused, UsageError
from phasemem.files import decode
from phasemem.kinds import CURATOR, DrawerKind, ItemKind, PhaseKind, Room, is_side_record
from phasemem.ledger.tables.drawers import Drawer
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.capture import admission, erase, storing
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Shelved
from phasemem.memory.history.view.shelves import day_part
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, DiaryEntry, Item, Phase, make_id
from phasemem.planning.order import in_order
from phasemem.planning.roadmap import Roadmap
from phasemem.planning.syntax.names import id_of
from phasemem.text import quoting
from phasemem.text.render import Renderer
from phasemem.text.repeats import Said

#: Under this name the ledger notes, for each phase, what its entry was made from.
_MADE_FROM = "diary"
#: Under each heading of the curator's entry.
_MOST_LINES = 6
_MOST_WEIGHED = 40
_LINE_CHARS = 160


def agent_name(agent: str) -> str:
    if not re.fullmatch(r"\w[\w .@/:-]{0,63}", agent.strip()):
        raise UsageError("an agent's name is up to 64 letters, digits, spaces and . _ - @ / :")
    return agent.strip()


def write_for_phase(space: Workspace, phase: Phase, agent: str, text: str, at: str | None = None) -> Capture:
    """Set an agent's one entry for a phase, in place of any earlier one."""
    drawer = Drawer(
        id=make_id(DrawerKind.DIARY, agent, phase.key),
        phase=phase.key,
        name=agent,
        kind=DrawerKind.DIARY,
        room=Room.DIARY,
        source=None,
    )
    try:
        ready = storing.prepare(space, drawer, text.encode("utf-8", "replace"))
    except Refused as refusal:
        return admission.refused_drawer(drawer, refusal)
    with space.ledger.transaction():
        earlier = [version.hash for version in space.ledger.drawers.versions(drawer.id)]
        if earlier == [ready.hash]:
            return Capture(drawer.id, None, drawer.room, "unchanged")
        erase.remove(space, drawer)
        space.ledger.drawers.put_phase(phase)
        storing.store(space, drawer, ready, at)
    return Capture(drawer.id, None, drawer.room, "updated" if earlier else "filed")


def record(space: Workspace, view: Knowledge, phase: Phase) -> Capture:
    """Write the curator's entry for a phase from that phase's own items."""
    at_its_end = Moment(view, view.position[phase.key])
    items = [item for item in view.items_of(phase) if not at_its_end.has_ended(item)]
    reversals = view.derived(_reversals_by_phase).get(phase.key, [])
    written = write_for_phase(space, phase, CURATOR, _composed(space, phase, items, reversals))
    mark = Mark(_sources_digest(view, phase), handle="")
    if space.ledger.sent.to(_MADE_FROM).get(phase.key) != mark:
        space.ledger.sent.put(_MADE_FROM, phase.key, mark)
    return written


def as_of_today(space: Workspace, view: Knowledge, entry: Shelved) -> str | None:
    """The curator's entry from its phase's present words, without what has been replaced. None for any other."""
    phase = view.phase(entry.drawer.phase)
    if phase is None or entry.drawer.name != CURATOR or not _sources(view, phase):
        return None
    standing = [item for item in view.items_of(phase) if not item.valid_to]
    reversals = view.derived(_reversals_by_phase).get(phase.key, [])
    return _composed(space, phase, standing, [link for link in reversals if link.old.id not in view.endings])


def _sources(view: Knowledge, phase: Phase) -> list[Item]:
    """What the curator's entry is made from."""
    return [item for item in view.written_of(phase.key) if item.room != Room.DIARY]


def _reversals_by_phase(view: Knowledge) -> dict[str, list[Link]]:
    reversals = defaultdict(list)
    for link in view.links:
        if not link.is_candidate and link.old.kind != ItemKind.DEFERRED:
            reversals[(link.new or link.old).phase_key].append(link)
    return reversals


def _sources_digest(view: Knowledge, phase: Phase) -> str:
    """It changes when the words that an entry is made from do."""
    reversals = view.derived(_reversals_by_phase).get(phase.key, [])
    pairs = (part for link in reversals for part in (link.relation, *link.pair))
    return make_id(phase.title, *(item.id for item in _sources(view, phase)), *pairs)


def _composed(space: Workspace, phase: Phase, items: list[Item], reversals: list[Link]) -> str:
    def best(*kinds: ItemKind) -> list[Entry]:
        of_kinds = sorted((item for item in items if item.kind in kinds), key=_precedence)
        distinct = filter(Said().is_new, of_kinds[:_MOST_WEIGHED])
        return [entry_for(item, _LINE_CHARS) for item in islice(distinct, _MOST_LINES)]

    name = phase.short_name.replace("phase", "Phase", 1)
    return Renderer(space.project, "diary.md.j2")(
        title=quoting.excerpt(f"{name}: {phase.title}", length=120),
        delivered=best(ItemKind.DELIVERY),
        decided=best(ItemKind.DECISION),
        reversed=list(map(_reversal_line, reversals[:_MOST_LINES])),
        went_wrong=best(ItemKind.PROBLEM, ItemKind.SURPRISE),
        deferred=best(ItemKind.DEFERRED),
    )


def _reversal_line(link: Link) -> Entry:
    entry = entry_for(link.old, _LINE_CHARS)
    if link.new is None:
        return replace(entry, text=f"{entry.text} (withdrawn)")
    verb = "replaced" if link.closes else "amended"
    return replace(entry, text=f"{entry.text} ({verb} by {link.new.label or link.new.id})")


def _precedence(item: Item) -> tuple[bool, ...]:
    detail = item.detail
    return (
        not detail.get("headline"),
        item.artifact != DrawerKind.CONTEXT,
        bool(detail.get("carried")),
        not detail.get("issue"),
    )


def catch_up(space: Workspace, view: Knowledge, deadline: Deadline) -> list[Capture]:
    """Write the entries of shipped phases whose hook never fired, and again those whose sources were corrected."""
    if not space.settings.diary_journal:
        return []
    written = []
    is_shipped = _shipping(space)
    for phase in _lacking_an_entry(view):
        if not deadline.passed and is_shipped(phase) and _sources(view, phase):
            written.append(record(space, view, phase))
    for phase in _with_an_outdated_entry(space, view):
        if not deadline.passed:
            written.append(record(space, view, phase))
    return [result for result in written if result.outcome in ("filed", "updated")]


def _with_an_outdated_entry(space: Workspace, view: Knowledge) -> Iterator[Phase]:
    marks = space.ledger.sent.to(_MADE_FROM)
    for phase in reversed(view.phases):
        if erase.curators_entry(phase.key) not in view.shelves or not _sources(view, phase):
            continue
        if phase.key not in marks or marks[phase.key].state != _sources_digest(view, phase):
            yield phase


def _lacking_an_entry(view: Knowledge) -> Iterator[Phase]:
    """Finished phases, newest first."""
    unfiled = {entry.phase.key for entry in view.survey.unfiled() if entry.hash and not view.by_phase[entry.phase.key]}
    for phase in reversed(view.phases):
        is_due = phase.kind == PhaseKind.PHASE and phase.finished and phase.key not in unfiled
        if is_due and erase.curators_entry(phase.key) not in view.survey.drawers:
            yield phase


def _shipping(space: Workspace) -> Callable[[Phase], bool]:
    """Archived, or ticked off in ROADMAP.md: a milestone's phases stay live until the last one ships."""
    roadmap_of = cache(partial(Roadmap, space.project))

    def is_shipped(phase: Phase) -> bool:
        if phase.archived or not phase.present:
            return phase.archived
        planned = roadmap_of(phase.workstream).entry(id_of(phase))
        return bool(planned and planned.done)

    return is_shipped


def last_shipped(space: Workspace, phases: list[Phase]) -> Phase | None:
    """Of the workstream in hand. A live phase is later than any archived one."""
    ours = [phase for phase in phases if phase.finished and phase.workstream == space.project.workstream]
    ordered = sorted(in_order(ours), key=lambda phase: not phase.archived)
    return next(filter(_shipping(space), reversed(ordered)), None)


def read(view: Knowledge, agent: str | None, phase: Phase | None, last: int) -> list[DiaryEntry]:
    """Newest first."""
    shelves = [shelved for shelved in newest_first(view) if agent in (None, shelved.drawer.name)]
    if phase:
        shelves = [shelved for shelved in shelves if shelved.drawer.phase == phase.key]
    return [entry_in(view, shelved) for shelved in shelves[:last]]


def newest_first(view: Knowledge) -> list[Shelved]:
    shelves = [shelved for shelved in view.shelves.values() if shelved.drawer.room == Room.DIARY]
    return sorted(shelves, key=lambda each: (view.place_or_end(each.drawer.phase), each.version.id), reverse=True)


def entry_in(view: Knowledge, shelved: Shelved) -> DiaryEntry:
    drawer = shelved.drawer
    phase = view.phase(drawer.phase)
    artifacts = [other for other in view.by_phase[drawer.phase] if not is_side_record(other.drawer.kind)]
    dates = [other.outline.date for other in artifacts if other.outline.date]
    return DiaryEntry(
        id=drawer.id,
        agent=drawer.name,
        phase=phase.name if phase else None,
        date=max(dates, default=day_part(shelved.learned_at)),
        text=decode(view.ledger.drawers.content(shelved.version.id)),
    )
