"""What the hub does between requests: finish catching up, fetch the model, embed, and fill the index."""

import contextlib
import gc
import threading
import time
import traceback
from collections.abc import Callable

from phasemem import log
from phasemem.deadline import Deadline
from phasemem.embedding.chroma import Chroma
from phasemem.embedding.packages import PackageMissing
from phasemem.errors import ModelUnavailable, PhasememError, one_line
from phasemem.hub.desks import Desk
from phasemem.ipc.wire import Request
from phasemem.memory.exchange import mirror
from phasemem.memory.history.view import Row
from phasemem.memory.ranking import meaning, relevance
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Workspace
from phasemem.palace.served import ServedPalace

#: A request waits for at most one slice of catching up, and competes with one batch of embedding.
_SLICE_S, _BATCH = 0.5, 16
_DOWNLOAD_S, _DOWNLOAD_AGAIN_S = 600, 300
#: MemPalace is locked for others while it is written to, so that goes in turns.
_MIRROR_S, _MIRROR_AGAIN_S = 30, 60
#: Requests come in bursts, such as a capture and then a recall.
_LULL_S = 0.05
#: A full collection holds up every thread, so it waits for a longer lull, or until this many views have been made.
_QUIET_S, _MOST_FREEZES = 2, 10


class Backlog:
    def __init__(self, index: Chroma, has_requests: Callable[[], bool]) -> None:
        self._index, self._has_requests = index, has_requests
        self._todo: dict[Desk, Request] = {}
        self._wake, self._stopping = threading.Event(), False
        self._stirred_at: float | None = None
        self._download_after, self._freezes = 0.0, 0
        self.waiting, self._mirror_after = 0, 0.0
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._todo) or self._stirred_at is not None

    @property
    def is_stuck(self) -> bool:
        stirred_at = self._stirred_at
        return stirred_at is not None and time.monotonic() - stirred_at > 2 * _DOWNLOAD_S

    def add(self, desk: Desk, request: Request) -> None:
        self._todo[desk] = request
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True

    def _run(self) -> None:
        while True:
            if not self._wake.wait(_QUIET_S if self._freezes else None):
                self._collect()
                continue
            self._wake.clear()
            while self._todo and not self._stopping:
                time.sleep(_LULL_S)
                self._give_way()
                desk = [*self._todo][0]  # noqa: RUF015 - a request may add to it at any moment
                request = self._todo.pop(desk)
                try:
                    if not self._work(desk, request):
                        self._todo.setdefault(desk, request)
                except PhasememError as error:
                    log.write("warning", "backlog", reason=one_line(error))
                except Exception:  # noqa: BLE001 - the boundary of background work
                    log.write("error", "crash", command="hub backlog", traceback=traceback.format_exc())
            self._stirred_at, self.waiting = None, 0

    def _collect(self) -> None:
        """A view is full of cycles, so one that was frozen is freed only here."""
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._freezes = 0

    def _give_way(self) -> bool:
        """Wait until no request runs. False when the hub is leaving."""
        self._stirred_at = time.monotonic()
        while self._has_requests() and not self._stopping:
            time.sleep(0.01)
        return not self._stopping

    def _work(self, desk: Desk, request: Request) -> bool:
        """One turn for one project. True when nothing is left for it."""
        with desk.seat(Deadline()) as warm:
            opening = Opening(request.project, request.layers, Deadline(), lambda *_: None, warm)
            with contextlib.closing(opening):
                if not opening.exists:
                    return True
                space = opening.to_read()
                if not opening.has_wing:
                    return True
                fresh = freshness.caught_up(space, slice_s=_SLICE_S)
                if fresh.is_cut_short:
                    return False
                tended = (fresh.view, space.settings.model, self._index.drops)
                if warm.tended == tended:
                    return True
                relevance.prepare(fresh.view)
                rows, epoch = fresh.view.rows, space.ledger.cache.epoch
        # From here on with a connection and a memory of its own, so that requests need not wait.
        with contextlib.closing(Opening(request.project, request.layers, Deadline(), lambda *_: None, Warm())) as own:
            is_done = self._embed(own.to_read(), rows, epoch)
            is_mirrored = self._mirror(own.to_read()) if is_done is not False else None
        if is_mirrored is False:
            return False
        if is_done:
            warm.tended = tended if is_mirrored else None
            self._rehearse(desk, request)
            # What is kept is not walked again, at a request's cost, by the collections that it sets off.
            gc.collect(1)
            gc.freeze()
            self._freezes += 1
            if self._freezes >= _MOST_FREEZES and self._give_way():
                self._collect()
        return is_done is not False

    def _mirror(self, space: Workspace) -> bool | None:
        """Whether an official MemPalace has all; None when there is no use in trying again now."""
        if not space.settings.mempalace_palace:
            return True
        if time.monotonic() < self._mirror_after or not self._give_way():
            return None
        done = mirror.deliver(space, freshness.as_it_is(space), Deadline(_MIRROR_S))
        if done.waiting and not done.delivered:
            self._mirror_after = time.monotonic() + _MIRROR_AGAIN_S
            log.write("warning", "backlog", reason="; ".join(done.notes))
            return None
        return not done.waiting

    def _rehearse(self, desk: Desk, request: Request) -> None:
        """Recall for the phase in hand and drop the result, so that the real recall finds all that it needs ready."""
        self._give_way()
        with (
            desk.seat(Deadline()) as warm,
            contextlib.suppress(PhasememError),
            ServedPalace.for_caller(request.project, request.layers, warm) as palace,
        ):
            if palace.opening.exists:  # A recall would bring back a palace that has just been deleted.
                palace.recall(request.phase, write=False)

    def _embed(self, space: Workspace, rows: list[Row], epoch: int) -> bool | None:
        """Whether all is embedded and indexed; None when there is no use in trying again now."""
        may_download = time.monotonic() > self._download_after
        try:
            embedder = meaning.open_embedder(space.settings.model, _DOWNLOAD_S if may_download else 0)
            if embedder is None:
                return True
            embedder.embed(["warm"])
        except PackageMissing:
            return True
        except ModelUnavailable as error:
            if may_download:
                self._download_after = time.monotonic() + _DOWNLOAD_AGAIN_S
                log.write("warning", "backlog", reason=one_line(error))
            return None
        space.warm.lend(space.ledger)
        if space.ledger.cache.epoch != epoch:
            return False
        vectors = meaning.Meaning(space, embedder)
        todo = [] if space.settings.read_only else vectors.missing(rows[::-1])
        for at in range(0, len(todo), _BATCH):
            self.waiting = len(todo) - at
            while vectors.take_in() and self._give_way():
                time.sleep(3)  # Another process, such as `sync`, is at the same work.
            # In another epoch, some of these rows may have been erased, and must not get a vector again.
            if not self._give_way() or (self._todo and at >= 20 * _BATCH) or space.ledger.state()[0] != epoch:
                return False
            vectors.embed(todo[at : at + _BATCH], Deadline(), threads=1)
        for left in () if space.ledger.database.searches_vectors else self._index.follow(vectors.shelf):
            self.waiting = left
            if not self._give_way():
                return False
        return True
