"""The public API: every operation of the command line, for one project."""

from dataclasses import replace

from phasemem import doctor, guard, setup
from phasemem.doctor import Check
from phasemem.errors import PalaceUnavailable
from phasemem.memory import (
    freshness,
    status,
)
from phasemem.memory.status import Status
from phasemem.palace.curating import Curating
from phasemem.palace.filing import Filing
from phasemem.palace.recalling import Recalling
from phasemem.setup import Initialised


class Palace(Recalling, Filing, Curating):
    """One project's memory. Keyword arguments are settings, and rank as flags do.

    >>> with Palace("path/to/project", recall_budget=4000) as palace:
    ...     print(palace.recall(phase="12").text)
    """

    def status(self) -> Status:
        """What is and is not in the palace. Writes nothing, and reports an unusable palace as `problem`."""
        try:
            space = self._opening.to_read()
            return status.status(space, freshness.as_it_is(space), self._opening.notes)
        except PalaceUnavailable as error:
            space = self._opening.blank()
            found = status.status(space, freshness.as_it_is(space), [])
            return replace(found, palace=guard.printable(found.palace), problem=str(error))

    def init(self) -> Initialised:
        """Switch hooks on for this project, join the wing that its settings name, and sync."""
        changed = setup.switch_on(self._opening)
        return Initialised(self._opening.to_write().ledger.wing.name, changed, self.sync())

    def doctor(self) -> list[Check]:
        """Check each thing that memory depends on."""
        return doctor.examine(self._opening, self.status())
