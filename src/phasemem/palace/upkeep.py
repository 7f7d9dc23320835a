"""The hub, and repair."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from phasemem.errors import PalaceDamaged, PhasememError, Refused, UsageError
from phasemem.ipc import wire
from phasemem.ledger.store import READ_ONLY
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.ranking import meaning
from phasemem.memory.upkeep import repair, salvage
from phasemem.memory.upkeep.repair import Repaired
from phasemem.memory.upkeep.salvage import Salvaged
from phasemem.palace.filing import Filing

if TYPE_CHECKING:
    from phasemem.ipc.hub_control import HubStatus


class Upkeep(Filing):
    def hub(self, action: Literal["start", "stop", "status"] = "status") -> "HubStatus":
        """Start, stop or look at this palace's hub. Stopping succeeds when none runs."""
        from phasemem.ipc import hub_control

        palace = self._opening.settings.palace or ""
        if action == "start":
            request = wire.Request("", None, self.project, self._opening.layers, wire.NEVER)
            return hub_control.start(palace, request.encode())
        if action == "stop":
            return hub_control.stop(palace)
        if action == "status":
            return hub_control.status(palace)
        raise UsageError("the action is start, stop or status")

    def repair(self) -> Repaired:
        """Rebuild every index from the ledger. A damaged ledger is kept, salvaged, and refilled from the artifacts."""
        if self._opening.settings.read_only:
            raise Refused(READ_ONLY)
        # Chroma's files are removed unopened, and the next hub refills them.
        was_running = self._drop_index()
        notes = meaning.discard_if_broken(self._opening.settings.model)
        salvage.sweep(self._opening.settings.palace or "")
        # An open connection would answer from the pages that it has read before.
        self.close()
        try:
            if self._opening.database.damage() or not salvage.is_whole(self._opening.database):
                raise PalaceDamaged
            done = repair.rebuild(self._writable())
            if notes:
                # The model was removed, and a sync fetches it again.
                done = replace(done, notes=(*notes, *self._sync().notes))
        except PalaceDamaged:
            done = self._salvage(notes)
        if was_running:
            self.hub("start")
        return done

    def _salvage(self, notes: list[str]) -> Repaired:
        self.close()
        try:
            saved = salvage.salvage(self._opening.blank(), self._opening.settings.palace or "")
        except OSError as error:
            raise PhasememError(
                f"the ledger is damaged, and could not be salvaged ({error.strerror}); check its disk and rights"
            ) from None
        self.close()
        refiled = 0
        sync_notes: tuple[str, ...] = ()
        if os.path.isdir(self.project.planning):
            synced = self._sync()
            refiled = synced.filed + synced.updated
            sync_notes = synced.notes
        wings = len(Wings(self._opening.database).all())
        return Repaired(wings, saved.versions, (*notes, *_account_of(saved, refiled), *sync_notes), saved.kept)


def _account_of(saved: Salvaged, refiled: int) -> Iterator[str]:
    yield f"the ledger was damaged; it is kept as {saved.kept}, which you can delete once you miss nothing"
    yield f"{saved.versions} stored texts were salvaged, and {refiled} artifacts filed again"
    if saved.lost or not saved.versions:
        count = f"at least {saved.lost}" if saved.lost else "the"
        yield f"{count} stored texts could not be salvaged; any that were notes are lost"
    if saved.adopted:
        yield f"{saved.adopted} texts had lost their drawers, and are now notes in the room salvaged"
    for wing in saved.unclaimed:
        yield f"the wing {wing} has lost its project; run phasemem init --wing {wing} there"
