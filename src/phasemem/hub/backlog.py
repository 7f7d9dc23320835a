"""The hub's background thread. It gives each project that had a request its turns, and always gives way to requests."""

import gc
import threading
import time
import traceback
from collections.abc import Callable

from phasemem import log
from phasemem.embedding.chroma import Chroma
from phasemem.errors import PhasememError, one_line
from phasemem.hub.chores import DOWNLOAD_S, Chores, Outcome
from phasemem.hub.desks import Desk
from phasemem.ipc.wire import Request

#: Requests come in bursts, such as a capture and then a recall.
_LULL_S = 0.05
_POLL_S = 0.01
#: A full collection holds up every thread, so it waits for a longer lull, or until this many views have been made.
_QUIET_S = 2
_MOST_FREEZES = 10
#: No chore takes longer than a download without giving way.
_STUCK_S = 2 * DOWNLOAD_S


class Backlog:
    def __init__(self, index: Chroma, has_requests: Callable[[], bool]) -> None:
        self._has_requests = has_requests
        #: Each project that waits for a turn, with its latest request.
        self._todo: dict[Desk, Request] = {}
        self._chores = Chores(index, self._give_way, lambda: bool(self._todo))
        self._wake = threading.Event()
        self._is_stopping = False
        #: The thread's last sign of life; None while it has nothing to do.
        self._stirred_at: float | None = None
        self._freezes = 0
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._chores.waiting

    @property
    def is_busy(self) -> bool:
        return bool(self._todo) or self._stirred_at is not None

    @property
    def is_stuck(self) -> bool:
        stirred_at = self._stirred_at
        return stirred_at is not None and time.monotonic() - stirred_at > _STUCK_S

    def add(self, desk: Desk, request: Request) -> None:
        self._todo[desk] = request
        self._wake.set()

    def stop(self) -> None:
        self._is_stopping = True

    def _run(self) -> None:
        while True:
            was_woken = self._wake.wait(_QUIET_S if self._freezes else None)
            if not was_woken:
                self._collect()
                continue
            self._wake.clear()
            while self._todo and not self._is_stopping:
                time.sleep(_LULL_S)
                self._give_way()
                self._take_turn()
            self._stirred_at = None
            self._chores.waiting = 0

    def _take_turn(self) -> None:
        desk = [*self._todo][0]  # noqa: RUF015 - a request may add to it at any moment
        request = self._todo.pop(desk)
        try:
            outcome = self._chores.take_turn(desk, request)
            if outcome is Outcome.UNFINISHED:
                self._todo.setdefault(desk, request)
            elif outcome is Outcome.DONE:
                self._freeze()
        except PhasememError as error:
            log.write("warning", "backlog", reason=one_line(error))
        except Exception:  # noqa: BLE001 - the boundary of background work
            log.write("error", "crash", command="hub backlog", traceback=traceback.format_exc())

    def _give_way(self) -> bool:
        """Wait until no request runs. False when the hub is leaving."""
        self._stirred_at = time.monotonic()
        while self._has_requests() and not self._is_stopping:
            time.sleep(_POLL_S)
        return not self._is_stopping

    def _freeze(self) -> None:
        """What is kept is not walked again, at a request's cost, by the collections that the request sets off."""
        gc.collect(1)
        gc.freeze()
        self._freezes += 1
        if self._freezes >= _MOST_FREEZES and self._give_way():
            self._collect()

    def _collect(self) -> None:
        """A view is full of cycles, so one that was frozen is freed only here."""
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._freezes = 0
