"""Phases in their order. A *place* is a position in that order."""

import posixpath
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from phasemem.kinds import PhaseKind
from phasemem.memory.capture.numbers.renumbering import REMOVED
from phasemem.model import Item, Phase
from phasemem.planning.directory import Directory
from phasemem.planning.syntax import names

#: Stands in for the phase of a text that has none, such as a note or a topic. It comes after all others.
NO_PHASE = Phase(name="", dir="")
_AFTER_EVERY_DAY = "9999"


class Timeline:
    def __init__(self, phases: list[Phase]) -> None:
        self.phases = phases
        #: Each phase's place, by its key.
        self.position = {phase.key: place for place, phase in enumerate(phases)}

    def phase(self, key: str) -> Phase | None:
        if key not in self.position:
            return None
        return self.phases[self.position[key]]

    def at_folder(self, folder: str) -> Phase | None:
        return next((phase for phase in self.phases if phase.dir == folder and phase.present), None)

    def place_or_end(self, key: str) -> int:
        """The place of the phase with that key; one past the last when there is no such phase."""
        return self.position.get(key, len(self.phases))

    def place_for(self, phase: Phase) -> int:
        """A phase's place; for one that has no folder yet, the place that it will take."""
        if phase.key in self.position:
            return self.position[phase.key]
        for place, other in enumerate(self.phases):
            if _will_follow(other, phase):
                return place
        return len(self.phases)

    def place_of(self, item: Item) -> int:
        """Its phase's place. A note comes after every phase that had begun by its day."""
        if item.phase_key in self.position:
            return self.position[item.phase_key]
        return bisect_right(self._days, item.valid_from or _AFTER_EVERY_DAY)

    def day_of(self, item: Item) -> str:
        """Its date; for an undated item, the last date before it; empty when there is none."""
        if item.valid_from:
            return item.valid_from
        if item.phase_key in self.position:
            return self._days[self.position[item.phase_key]]
        return ""

    @cached_property
    def _days(self) -> list[str]:
        """For each place, the latest date of any phase up to it."""
        return list(accumulate((phase.date or "" for phase in self.phases), max))

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.phases)

    def numbered(self, number: str) -> list[Phase]:
        """Every phase of that number. There may be one in each milestone and workstream."""
        if number == REMOVED:
            return []
        return self.directory.named(number)

    def meant(self, number: str, speaker: Phase, ahead: bool = False) -> Phase | None:
        """The phase that `speaker` means by a number: the nearest behind it (or ahead), in its own workstream first."""
        here = self.place_or_end(speaker.key)
        phases = self.numbered(number)
        if speaker.present:
            phases = _without_displaced(phases)
        if ahead:
            phases = [phase for phase in phases if self.position[phase.key] >= here]
        else:
            phases = [phase for phase in phases if self.position[phase.key] <= here]

        def remoteness(phase: Phase) -> tuple[bool, int]:
            return phase.workstream != speaker.workstream, abs(self.position[phase.key] - here)

        return min(phases, key=remoteness, default=None)


def _will_follow(other: Phase, planned: Phase) -> bool:
    if other.kind != PhaseKind.PHASE or other.archived or other.workstream != planned.workstream:
        return False
    if other.finished and names.is_backlog(other):
        return False
    return names.rank_of(other) > names.rank_of(planned)


def _without_displaced(namesakes: list[Phase]) -> list[Phase]:
    """A phase that was removed has handed its number on, if its milestone has another of that number."""
    if len(namesakes) < 2:
        return namesakes
    milestones = {posixpath.dirname(phase.dir) for phase in namesakes if phase.present}
    return [phase for phase in namesakes if phase.present or posixpath.dirname(phase.dir) not in milestones]
