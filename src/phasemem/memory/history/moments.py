"""A point in a project's life, named by a phase or a date, and what stood then."""

import datetime
import re
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.errors import NotFound, UsageError
from phasemem.kinds import PhaseKind
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.finding import LEAST_OVERLAP_AFTER_EDIT
from phasemem.model import Item, Phase
from phasemem.planning.syntax import names
from phasemem.text.likeness import overlap


@dataclass(frozen=True, slots=True)
class Moment:
    """Intervals are half-open: at a changeover the new decision stands and the old one does not."""

    view: Knowledge
    #: A place in the order of phases, or else a `day`; with neither, now.
    place: int | None = None
    day: str | None = None

    @property
    def is_now(self) -> bool:
        return self.place is None and self.day is None

    def has_begun(self, item: Item) -> bool:
        if self.place is not None:
            return self.view.place_of(item) <= self.place
        return self.day is None or self.view.day_of(item) <= self.day

    def has_ended(self, item: Item) -> bool:
        if item.valid_to is None:
            return False
        ending = self.view.endings.get(item.id)
        if self.place is not None:
            # An edit corrects the record: the words that it took out belong to no phase any more.
            return ending is None or ending.place <= self.place
        if self.day is None or item.valid_to <= self.day:
            return True
        # An undated successor has begun on every day, and so has a new wording, which keeps its file's date.
        if ending:
            return not self.view.day_of(ending.link.new or item)
        return self._is_reworded(item)

    def _is_reworded(self, item: Item) -> bool:
        of_phase = self.view.written_of(item.phase_key)
        siblings = [other for other in of_phase if (other.drawer, other.kind) == (item.drawer, item.kind)]
        if item.label:
            return any(other.label == item.label for other in siblings)
        return any(overlap(other.text, item.text) >= LEAST_OVERLAP_AFTER_EDIT for other in siblings)

    def admits(self, item: Item, history: bool = False) -> bool:
        return self.has_begun(item) and (history or not self.has_ended(item))


def moment(project: Project, view: Knowledge, typed: str | None) -> Moment:
    if typed is None:
        return Moment(view)
    typed = typed.strip()
    if re.match(r"\d{4}[-/]\d|\d{8}", typed):
        return Moment(view, day=instant(typed)[:10])
    number = names.typed_id(typed)
    found = _phases_called(project, view, typed, number)
    if len(found) > 1:
        choices = ", ".join(phase.dir for phase in found[:12])
        raise NotFound(f"phase {typed} is ambiguous; name one by its path: {choices}")
    if found:
        return Moment(view, view.position[found[0].key])
    if not names.is_number(number):
        raise UsageError(f"{typed[:40]} is neither a phase of this project nor a date such as 2026-03-01")
    return Moment(view, _place_without_folder(view, Phase("", "", number=number, workstream=project.workstream)) - 1)


def _place_without_folder(view: Knowledge, missing: Phase) -> int:
    """It may be yet to come, or its folder may have been removed: then archived phases follow it too."""
    place = view.place_for(missing)
    for phase in reversed(view.phases[:place]):
        is_a_peer = phase.kind == PhaseKind.PHASE and phase.workstream == missing.workstream
        if is_a_peer and phase.number and not names.is_backlog(phase):
            if names.rank_of(phase) < names.rank_of(missing):
                break
            place = view.position[phase.key]
    return place


def _phases_called(project: Project, view: Knowledge, typed: str, number: str) -> list[Phase]:
    """The live ones of the workstream in hand, if there are any."""
    if number:
        phases = view.numbered(number)
    else:
        path = project.source_of(typed or ".")
        phases = [phase for phase in view.phases if typed == phase.name or path == phase.dir]
    return [phase for phase in phases if not phase.archived and phase.workstream == project.workstream] or phases


def instant(typed: str) -> str:
    """A date (meaning its end) or a time, in UTC as the ledger writes it."""
    try:
        if len(typed) <= 10:
            return f"{datetime.date.fromisoformat(typed)}T23:59:59Z"
        time = datetime.datetime.fromisoformat(typed)
        if time.tzinfo:
            time = time.astimezone(datetime.UTC)
        return f"{time:%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        raise UsageError(f"{typed[:40]} is not a date; write it as 2026-03-01 or 2026-03-01T12:00:00Z") from None
