"""What was known when a phase began, and what its own decisions have reversed since."""

from functools import cached_property

from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import Row
from phasemem.model import Item, Phase


class Before:
    """With no phase, as for a topic, everything came before."""

    def __init__(self, view: Knowledge, phase: Phase | None) -> None:
        self._view, self._phase = view, phase
        self._is_open = not (phase and (phase.finished or phase.archived))
        here = view.place_for(phase) if phase else len(view.phases)
        # Work in hand may also draw on every quick task and note.
        self.phase_keys = {
            each.key
            for at, each in enumerate(view.phases)
            if each.kind != "file" and not (phase and each.key == phase.key)
            if at < here or (self._is_open and each.kind != "phase")
        }

    def holds(self, item: Item) -> bool:
        if item.phase_key in self.phase_keys:
            return True
        source = self._view.phase(item.phase_key)
        if source is None or source.kind == "file":
            date = self._phase.date if self._phase else None
            return self._is_open or bool(date and (item.valid_from or "") < date)
        return False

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
