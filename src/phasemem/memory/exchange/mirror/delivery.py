"""Work out which parcels are due, and deliver or withdraw them until time runs out."""

import contextlib
import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from phasemem import config, home
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.files import make_private_folder
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.exchange.mirror.graph import FactCourier
from phasemem.memory.exchange.mirror.parcels import Courier, Parcel, kind_of
from phasemem.memory.exchange.mirror.texts import TextCourier
from phasemem.memory.exchange.mirror.tunnels import TunnelCourier
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace.client import MemPalace, Rejected, name, understood
from phasemem.model import make_id

#: A call is not begun with less time than this, since being cut off means killing MemPalace as it writes.
_LEAST_CALL_S = 1.5
_MOST_LOCK_WAIT_S = 600
_MOST_NOTES = 3
#: The state of a parcel that MemPalace may or may not have.
_UNSURE = ""


@dataclass(frozen=True, slots=True)
class Mirrored:
    delivered: int = 0
    waiting: int = 0
    notes: tuple[str, ...] = ()


class _Errand(NamedTuple):
    key: str
    #: What was sent, when the errand is to withdraw it. None when the errand is to deliver.
    leftover: Mark | None = None


def connect(space: Workspace, deadline: Deadline, read_only: bool, palace: str | None = None) -> MemPalace:
    settings = space.settings
    palace = palace or settings.mempalace_palace or ""
    return MemPalace(palace, settings.mempalace_python, settings.mempalace_venv, deadline, read_only)


def waiting(space: Workspace, view: Knowledge) -> int:
    """How many changes MemPalace has not had yet."""
    client = connect(space, Deadline(), read_only=True)
    return len(_Mirror(space, view, client).errands())


def deliver(space: Workspace, view: Knowledge, deadline: Deadline) -> Mirrored:
    """Never raises for MemPalace's sake: what is not delivered now waits."""
    from filelock import FileLock, Timeout

    if not space.settings.mempalace_palace or space.settings.read_only:
        return Mirrored()
    with contextlib.closing(connect(space, deadline, read_only=False)) as client:
        mirror = _Mirror(space, view, client)
        due = len(mirror.errands())
        if not due:
            return Mirrored()
        folder = os.path.join(home.data_folder(), "mirrors")
        make_private_folder(folder)
        lock_path = os.path.join(folder, f"{make_id(mirror.target)}.lock")
        try:
            with FileLock(lock_path, timeout=min(deadline.left_s / 2, _MOST_LOCK_WAIT_S)):
                return mirror.run()
        except Timeout:
            return Mirrored(waiting=due, notes=("another process is mirroring into MemPalace",))


class _Mirror:
    def __init__(self, space: Workspace, view: Knowledge, client: MemPalace) -> None:
        self._space = space
        self._view = view
        self._client = client
        self._sent = space.ledger.sent
        #: This MemPalace's name in the ledger's table of what was sent where.
        self.target = f"mempalace:{space.ledger.database.machine}{os.path.realpath(client.palace)}"

        wing = name(space.ledger.wing.name)
        texts = TextCourier(space.ledger, client, wing)
        facts = FactCourier(client, wing)
        tunnels = TunnelCourier(space, client, wing)
        # Facts go first: they need no embedding, and an ending matters more than any new text.
        self._couriers: tuple[Courier, ...] = (facts, texts, tunnels)
        self._by_kind: dict[str, Courier] = {"fact": facts, "drawer": texts, "diary": texts, "tunnel": tunnels}

    @cached_property
    def _wanted(self) -> dict[str, Parcel]:
        return self._parcels_of(self._view)

    def _parcels_of(self, view: Knowledge) -> dict[str, Parcel]:
        return {parcel.key: parcel for courier in self._couriers for parcel in courier.parcels(view)}

    def errands(self) -> list[_Errand]:
        """New things come before the removal of old ones, so that an edit never leaves a gap."""
        sent = self._sent.to(self.target)
        states = {}
        if config.is_mempalace(self._client.palace):
            states = {key: mark.state for key, mark in sent.items()}
        deliveries = [_Errand(key) for key, parcel in self._wanted.items() if states.get(key) != parcel.state]

        leftovers = sent.keys() - self._wanted.keys()
        if leftovers and self._view.elsewhere:
            # What another branch has sent is not this checkout's to withdraw.
            every_branch = Knowledge(self._space.ledger, replace(self._view.survey, checkout=None))
            leftovers -= self._parcels_of(every_branch).keys()
        return deliveries + [_Errand(key, sent[key]) for key in sorted(leftovers)]

    def run(self) -> Mirrored:
        errands = self.errands()
        if not config.is_mempalace(self._client.palace):
            # It was thrown away. The first delivery makes a new one, which must not pass for the old.
            self._mark_all_unsure()
        notes = []
        done = 0
        try:
            for tried, errand in enumerate(errands, 1):
                if self._client.deadline.left_s < _LEAST_CALL_S:
                    break
                try:
                    self._carry_out(errand)
                    done += 1
                except Rejected as error:
                    notes.append(f"MemPalace turned down a {kind_of(errand.key)}: {error}")
                self._space.progress("Mirroring", tried, len(errands))
        except MemPalaceUnavailable as error:
            notes.append(f"MemPalace is unavailable: {error}; {len(errands) - done} changes wait for it")
        distinct_notes = tuple(dict.fromkeys(notes))
        return Mirrored(done, len(errands) - done, distinct_notes[-_MOST_NOTES:])

    def _mark_all_unsure(self) -> None:
        with self._space.ledger.transaction():
            for key, mark in self._sent.to(self.target).items():
                self._sent.put(self.target, key, Mark(_UNSURE, mark.handle))

    @understood()
    def _carry_out(self, errand: _Errand) -> None:
        if errand.leftover:
            self._withdraw(errand.key, errand.leftover.handle)
        else:
            self._deliver(self._wanted[errand.key])

    def _deliver(self, parcel: Parcel) -> None:
        handle = json.dumps(parcel.handle)
        self._sent.put(self.target, parcel.key, Mark(_UNSURE, handle))
        parcel.deliver()
        self._sent.put(self.target, parcel.key, Mark(parcel.state, handle))

    def _withdraw(self, key: str, handle: str) -> None:
        # Noted first, or a kill just after would leave it marked as there, should it be wanted again.
        self._sent.put(self.target, key, Mark(_UNSURE, handle))
        kind = kind_of(key)
        self._by_kind[kind].withdraw(kind, json.loads(handle))
        self._sent.put(self.target, key, None)
