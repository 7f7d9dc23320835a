"""A point in a project's life, named by a phase or a date, and what stood then."""

import datetime
import re
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.errors import NotFound, UsageError
from phasemem.memory.history.knowledge import Knowledge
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
        return not self.view.day_of(ending.link.new or item) if ending else self._is_reworded(item)

    def _is_reworded(self, item: Item) -> bool:
        return any(
            other.label == item.label if item.label else overlap(other.text, item.text) >= 0.6
            for other in self.view.written_of(item.phase_key)
            if (other.drawer, other.kind) == (item.drawer, item.kind)
        )

    def admits(self, item: Item, history: bool = False) -> bool:
        return self.has_begun(item) and (history or not self.has_ended(item))


def moment(project: Project, view: Knowledge, typed: str | None) -> Moment:
    if typed is None:
        return Moment(view)
    typed = typed.strip()
    if re.match(r"\d{4}[-/]\d|\d{8}", typed):
        return Moment(view, day=instant(typed)[:10])
    number = names.typed_id(typed)
    path = project.source_of(typed or ".")
    found = view.numbered(number) if number else [p for p in view.phases if typed == p.name or path == p.dir]
    live = [phase for phase in found if not phase.archived and phase.workstream == project.workstream]
    if len(found := live or found) > 1:
        raise NotFound(f"phase {typed} is ambiguous; name one by its path: {', '.join(p.dir for p in found[:12])}")
    if found:
        return Moment(view, view.position[found[0].key])
    if not names.is_number(number):
        raise UsageError(f"{typed[:40]} is neither a phase of this project nor a date such as 2026-03-01")
    return Moment(view, view.place_for(Phase("", "", number=number, workstream=project.workstream)) - 1)


def instant(typed: str) -> str:
    """A date (meaning its end) or a time, in UTC as the ledger writes it."""
    try:
        if len(typed) <= 10:
            return f"{datetime.date.fromisoformat(typed)}T23:59:59Z"
        time = datetime.datetime.fromisoformat(typed)
        return f"{time.astimezone(datetime.UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        raise UsageError(f"{typed[:40]} is not a date; write it as 2026-03-01 or 2026-03-01T12:00:00Z") from None
