"""The phases that a checkout has or once had: what their drawers say of them, and how they were renumbered."""

from dataclasses import replace

from phasemem.kinds import DrawerKind, is_side_record
from phasemem.memory.capture.numbers.renumbering import Renumbering, Today
from phasemem.memory.capture.numbers.writing_time import note_speaker
from phasemem.memory.history.view.shelves import Shelved, Shelves
from phasemem.memory.history.view.timeline import Timeline
from phasemem.model import Phase
from phasemem.planning.order import in_order
from phasemem.planning.syntax import names


def described_in_order(shelves: Shelves) -> list[Phase]:
    """Each phase with its title, its date and whether it is finished."""
    phases = [*shelves.survey.phases, *_absent(shelves)]
    return in_order(_described(phase, shelves.by_phase[phase.key]) for phase in phases)


def _absent(shelves: Shelves) -> list[Phase]:
    """The phases that this checkout once had."""
    own = [*shelves.shelves.values(), *(pruned.shelved for pruned in shelves.retired.values())]
    with_artifacts = {shelved.drawer.phase for shelved in own if shelved.drawer.kind != DrawerKind.DIARY}
    with_diary = {shelved.drawer.phase for shelved in own if shelved.drawer.kind == DrawerKind.DIARY}
    # The diary is the whole wing's, so an entry may be about a phase that only another branch had.
    foreign = {shelved.drawer.phase for shelved in shelves.elsewhere.values()}
    present = {phase.key for phase in shelves.survey.phases}
    absent = (with_artifacts | (with_diary - foreign)) - present
    return [replace(phase, present=False) for phase in shelves.survey.remembered if phase.key in absent]


def _described(phase: Phase, shelves: list[Shelved]) -> Phase:
    contexts = _of_kind(shelves, DrawerKind.CONTEXT)
    titled = [*contexts, *_of_kind(shelves, DrawerKind.DEBUG)]
    title = next((shelved.outline.title for shelved in titled if shelved.outline.title), "")
    # Research may be older than its phase, and a review much later.
    dated = [shelved for shelved in shelves if not is_side_record(shelved.drawer.kind)]
    return replace(
        phase,
        title=title or names.title_of(phase.name),
        date=phase.date or _earliest_date(contexts) or _earliest_date(dated),
        finished=phase.finished or bool(_of_kind(shelves, DrawerKind.SUMMARY)),
    )


def _of_kind(shelves: list[Shelved], kind: DrawerKind) -> list[Shelved]:
    return [shelved for shelved in shelves if shelved.drawer.kind == kind]


def _earliest_date(shelves: list[Shelved]) -> str | None:
    return min((shelved.outline.date for shelved in shelves if shelved.outline.date), default=None)


def renumberings(shelves: Shelves, timeline: Timeline) -> dict[str, Renumbering]:
    """By id, for each drawer whose text is older than a renumbering: how to read its numbers."""
    if checkout := shelves.survey.checkout:
        today = Today(timeline.phases, checkout.planned)
        speaker_of_notes = note_speaker(checkout.project.workstream)
    else:
        today = Today(timeline.phases, lambda workstream: frozenset())
        speaker_of_notes = note_speaker("")
    when_written = shelves.ledger.provenance.numberings()
    by_drawer = {}
    for drawer_id, shelved in shelves.shelves.items():
        numberings = when_written.get((drawer_id, shelved.version.hash))
        if not numberings:
            continue
        speaker = timeline.phase(shelved.drawer.phase) or speaker_of_notes
        if renumbering := today.renumbering(speaker, numberings):
            by_drawer[drawer_id] = renumbering
    return by_drawer
