"""The public API: every operation of the command line, for one project."""

from dataclasses import replace

from phasemem import doctor, guard
from phasemem.doctor import Check
from phasemem.errors import PalaceUnavailable
from phasemem.memory.curator import prune
from phasemem.memory.upkeep import freshness, status
from phasemem.memory.upkeep.status import Status
from phasemem.palace.curating import Curating
from phasemem.palace.importing import Importing
from phasemem.palace.installing import Installing
from phasemem.palace.recalling import Recalling
from phasemem.palace.reviewing import Reviewing
from phasemem.palace.teamwork import Teamwork
from phasemem.palace.upkeep import Upkeep


class Palace(Recalling, Installing, Importing, Curating, Reviewing, Teamwork, Upkeep):
    """One project's memory. Keyword arguments are settings, and rank as flags do.

    >>> with Palace("path/to/project", recall_budget=4000) as palace:
    ...     print(palace.recall(phase="12").text)
    """

    def status(self) -> Status:
        """What is and is not in the palace. Writes nothing, and reports an unusable palace as `problem`."""
        try:
            space = self._opening.to_read()
            view = freshness.as_it_is(space)
            found = status.status(space, view, self._opening.notes)
            deleted = [each.source for each in prune.prune(space, view, dry_run=True).entries]
            return replace(found, settings=self._opening.origins, deleted=deleted)
        except PalaceUnavailable as error:
            space = self._opening.blank()
            found = status.status(space, freshness.as_it_is(space), [])
            return replace(found, palace=guard.printable(found.palace), problem=str(error))

    def doctor(self) -> list[Check]:
        """Check each thing that memory depends on."""
        return doctor.examine(self._opening, self.status())
