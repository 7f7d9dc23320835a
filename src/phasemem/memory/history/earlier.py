"""What was known when a phase began, and what its own decisions have reversed since."""

from functools import cached_property

from phasemem.kinds import PhaseKind
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import Row
from phasemem.model import Item, Phase


class Before:
    """With no phase, as for a topic, everything came before."""

    def __init__(self, view: Knowledge, phase: Phase | None) -> None:
        self._view = view
        self._phase = phase
        self._is_in_hand = not (phase and (phase.finished or phase.archived))
        here = view.place_for(phase) if phase else len(view.phases)
        self.phase_keys: set[str] = set()
        for place, other in enumerate(view.phases):
            if other.kind == PhaseKind.FILE or (phase and other.key == phase.key):
                continue
            # Work in hand may also draw on every quick task and debug note.
            if place < here or (self._is_in_hand and other.kind != PhaseKind.PHASE):
                self.phase_keys.add(other.key)

    def holds(self, item: Item) -> bool:
        """Whether an item came before. One that belongs to no phase goes by its date."""
        if item.phase_key in self.phase_keys:
            return True
        source = self._view.phase(item.phase_key)
        if source and source.kind != PhaseKind.FILE:
            return False
        if self._is_in_hand:
            return True
        return bool(self._phase and self._phase.date and (item.valid_from or "") < self._phase.date)

    def is_own(self, item: Item) -> bool:
        return bool(self._phase and self._phase.key and item.phase_key == self._phase.key)

    def knows(self, item: Item | None) -> bool:
        return item is None or self.holds(item) or self.is_own(item)

    def has_ended(self, item: Item) -> bool:
        """What only a later phase reversed still stood for this one."""
        ending = self._view.endings.get(item.id)
        return ending is not None and self.knows(ending.link.new)

    @cached_property
    def rows(self) -> list[Row]:
        return [row for row in self._view.rows if self.holds(row.item)]
