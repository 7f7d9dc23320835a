"""Settle what an id in a text means, against the phases that exist."""

from collections import defaultdict
from collections.abc import Iterable

from phasemem.model import Phase
from phasemem.planning.syntax.names import Key, ids_of, number_key, readings_of, split_code


class Directory:
    """Phases by each of their ids, in the order given."""

    def __init__(self, phases: Iterable[Phase]) -> None:
        self._phases: dict[Key, list[Phase]] = defaultdict(list)
        #: The milestones that have a phase with an id such as `2-01`.
        self._milestones: set[Key] = set()
        self._codes: set[str] = set()
        for phase in phases:
            if phase.kind == "phase":
                self._add(phase)

    def _add(self, phase: Phase) -> None:
        self._codes.add(split_code(phase.name)[0])
        for each in ids_of(phase):
            self._phases[number_key(each)].append(phase)
            readings = readings_of(each)
            if len(readings) > 1:
                self._milestones.add(number_key(readings[-1]))

    def exactly(self, phase_id: str) -> list[Phase]:
        return self._phases.get(number_key(phase_id), [])

    def named(self, mention: str) -> list[Phase]:
        """The phases that a text may mean by `mention`."""
        return self.exactly(self.settled(mention))

    def settled(self, mention: str) -> str:
        """The id that `mention` stands for, even if that phase has no folder yet."""
        code, number = split_code(mention)
        # With any other code it is no phase: "Phase SC-1" is a success criterion.
        *dashed, plain = readings_of(number if code in self._codes else mention)
        for reading in dashed:
            if self.exactly(reading):
                return reading
        if not (dashed and self._milestones):
            return plain
        # Phases are numbered by milestone here, but may not have been from the start.
        is_plan = self.exactly(plain) and number_key(plain) not in self._milestones
        return plain if is_plan else dashed[-1]
