"""The public API: every operation of the command line, for one project."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from phasemem import doctor, guard
from phasemem.doctor import Check
from phasemem.errors import PalaceUnavailable, UsageError
from phasemem.memory import (
    freshness,
    repair,
    status,
)
from phasemem.memory.repair import Repaired
from phasemem.memory.status import Status
from phasemem.palace.curating import Curating
from phasemem.palace.importing import Importing
from phasemem.palace.installing import Installing
from phasemem.palace.recalling import Recalling
from phasemem.palace.teamwork import Teamwork
from phasemem.wire import Request

if TYPE_CHECKING:
    from phasemem.hub_control import HubStatus


class Palace(Recalling, Installing, Importing, Curating, Teamwork):
    """One project's memory. Keyword arguments are settings, and rank as flags do.

    >>> with Palace("path/to/project", recall_budget=4000) as palace:
    ...     print(palace.recall(phase="12").text)
    """

    def status(self) -> Status:
        """What is and is not in the palace. Writes nothing, and reports an unusable palace as `problem`."""
        try:
            space = self._opening.to_read()
            found = status.status(space, freshness.as_it_is(space), self._opening.notes)
            return replace(found, settings=self._opening.origins)
        except PalaceUnavailable as error:
            space = self._opening.blank()
            found = status.status(space, freshness.as_it_is(space), [])
            return replace(found, palace=guard.printable(found.palace), problem=str(error))

    def doctor(self) -> list[Check]:
        """Check each thing that memory depends on."""
        return doctor.examine(self._opening, self.status())

    def hub(self, action: Literal["start", "stop", "status"] = "status") -> "HubStatus":
        """Start, stop or look at this palace's hub. Stopping succeeds when none runs."""
        from phasemem import hub_control

        palace = self.settings.palace or ""
        if action == "start":
            return hub_control.start(palace, Request("", None, self.project, self._opening.layers, 0).encode())
        if action not in ("stop", "status"):
            raise UsageError("the action is start, stop or status")
        return hub_control.stop(palace) if action == "stop" else hub_control.status(palace)

    def repair(self) -> Repaired:
        """Rebuild every index from the ledger. Chroma's files are removed unopened, and the next hub refills them."""
        space = self._writable()
        was_running = self._drop_index()
        done = repair.rebuild(space)
        if was_running:
            self.hub("start")
        return done
