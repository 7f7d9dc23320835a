"""The diary: one entry a shipped phase, kept by the curator, and whatever agents write themselves."""

import re
from dataclasses import replace

from phasemem.deadline import Deadline
from phasemem.errors import Refused, UsageError
from phasemem.files import decode
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture import erase, filing
from phasemem.memory.capture.erase import CURATOR
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.memory.history.moments import Moment
from phasemem.memory.ranking.packing import Entry, entry_for
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, DiaryEntry, Item, Phase, make_id
from phasemem.planning import native
from phasemem.planning.order import in_order
from phasemem.planning.syntax.names import id_of
from phasemem.text import quoting
from phasemem.text.render import Renderer
from phasemem.text.repeats import Said

ROOM = "diary"
_MOST_ENTRIES = 6


def agent_name(agent: str) -> str:
    if not re.fullmatch(r"\w[\w .@/:-]{0,63}", agent.strip()):
        raise UsageError("an agent's name is up to 64 letters, digits, spaces and . _ - @ / :")
    return agent.strip()


def _drawer(phase: Phase, agent: str) -> Drawer:
    return Drawer(make_id("diary", agent, phase.key), phase.key, agent, "diary", ROOM, None)


def write_for_phase(space: Workspace, phase: Phase, agent: str, text: str, at: str | None = None) -> Capture:
    """Set an agent's one entry for a phase, in place of any earlier one."""
    drawer = _drawer(phase, agent)
    try:
        ready = filing.prepare(space, drawer, text.encode("utf-8", "replace"))
        with space.ledger.transaction():
            held = [version.hash for version in space.ledger.drawers.versions(drawer.id)]
            if held == [ready.hash]:
                return Capture(drawer.id, None, ROOM, "unchanged")
            erase.remove(space, drawer)
            space.ledger.drawers.put_phase(phase)
            filing.store(space, drawer, ready, at)
    except Refused as refusal:
        return Capture(None, None, ROOM, "refused", str(refusal))
    return Capture(drawer.id, None, ROOM, "updated" if held else "filed")


def record(space: Workspace, view: Knowledge, phase: Phase) -> Capture:
    """Write the curator's entry for a phase from that phase's own items."""
    at = Moment(view, view.position[phase.key])
    items = [item for item in view.items_of(phase) if not at.has_ended(item)]
    reversed_here = [
        replace(entry := entry_for(link.old, 160), text=f"{entry.text}{_by(link)}")
        for link in view.links
        if link.relation != "candidate" and link.old.kind != "deferred"
        if (link.new or link.old).phase_key == phase.key
    ]

    def best(*kinds: str) -> list[Entry]:
        found = [item for item in items if item.kind in kinds]
        found.sort(key=_weight)
        said = Said()
        return [entry_for(item, 160) for item in found[:40] if said.is_new(item)][:_MOST_ENTRIES]

    text = Renderer(space.project, "diary.md.j2")(
        title=quoting.excerpt(f"{phase.short_name.replace('phase', 'Phase', 1)}: {phase.title}", 120),
        delivered=best("delivery"),
        decided=best("decision"),
        reversed=reversed_here[:_MOST_ENTRIES],
        went_wrong=best("problem", "surprise"),
        deferred=best("deferred"),
    )
    return write_for_phase(space, phase, CURATOR, text)


def _by(link: Link) -> str:
    verb = "amended" if link.relation == "amends" else "replaced"
    return f" ({verb} by {link.new.label or link.new.id})" if link.new else " (withdrawn)"


def _weight(item: Item) -> tuple[bool, ...]:
    detail = item.detail
    return (
        not detail.get("headline"),
        item.artifact != "context",
        bool(detail.get("carried")),
        not detail.get("issue"),
    )


def catch_up(space: Workspace, view: Knowledge, deadline: Deadline) -> list[Capture]:
    """Write the entries of shipped phases whose hook never fired."""
    if not space.settings.diary_journal:
        return []
    waiting = {entry.phase.key for entry in view.survey.unfiled() if entry.hash and not view.by_phase[entry.phase.key]}
    written = []
    for phase in reversed(view.phases):
        is_due = phase.kind == "phase" and phase.finished and phase.key not in waiting
        is_missing = is_due and erase.curators_entry(phase.key) not in view.survey.drawers
        if is_missing and not deadline.passed and _is_shipped(space, phase) and view.items_of(phase):
            written.append(record(space, view, phase))
    return written


def _is_shipped(space: Workspace, phase: Phase) -> bool:
    """Archived, or ticked off in ROADMAP.md: a milestone's phases stay live until the last one ships."""
    if phase.archived or not phase.present:
        return phase.archived
    planned = native.roadmap_entry(space.project, phase.workstream, id_of(phase))
    return bool(planned and planned.done)


def last_shipped(space: Workspace, phases: list[Phase]) -> Phase | None:
    """Of the workstream in hand. A live phase is later than any archived one."""
    ours = [phase for phase in phases if phase.finished and phase.workstream == space.project.workstream]
    ordered = sorted(in_order(ours), key=lambda phase: not phase.archived)
    return next((phase for phase in reversed(ordered) if _is_shipped(space, phase)), None)


def still_standing(view: Knowledge, text: str) -> str:
    """An entry without its lines on decisions that have since been replaced."""
    lines = [line for line in text.split("\n") if view.endings.keys().isdisjoint(re.findall(r", (\w{10})[,\]]", line))]
    kept = "\n".join(lines)
    return text if kept == text else re.sub(r"\n[\w ]+:(?:\n(?!- )|\Z)", "", kept)


def read(view: Knowledge, agent: str | None, phase: Phase | None, last: int) -> list[DiaryEntry]:
    """Newest first."""
    found = [
        each
        for each in view.shelves.values()
        if each.drawer.room == ROOM
        and agent in (None, each.drawer.name)
        and (not phase or each.drawer.phase == phase.key)
    ]
    found.sort(
        key=lambda each: (view.position.get(each.drawer.phase, len(view.phases)), each.version.id),
        reverse=True,
    )
    entries = []
    for each in found[:last]:
        about = view.phase(each.drawer.phase)
        dates = [other.outline.date for other in view.by_phase[each.drawer.phase] if other.outline.date]
        text = decode(view.ledger.drawers.content(each.version.id))
        date = max(dates, default=each.learned_at[:10])
        entries.append(DiaryEntry(each.drawer.id, each.drawer.name, about.name if about else None, date, text))
    return entries
