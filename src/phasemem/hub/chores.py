"""What the hub does for a project between requests: finish catching up, fetch the model, embed, index and mirror."""

import contextlib
import time
from collections.abc import Callable
from enum import Enum, auto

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
from phasemem.memory.wing.workspace import Workspace, no_progress
from phasemem.palace.served import ServedPalace

#: A request waits for at most one slice of catching up, and competes with one batch of embedding.
_SLICE_S = 0.5
_BATCH = 16
#: How many items are embedded in one turn while another turn waits.
_ITEMS_A_TURN = 20 * _BATCH
#: How long to stand back while another process, such as `sync`, is embedding the same items.
_STAND_BACK_S = 3
DOWNLOAD_S = 600
_DOWNLOAD_AGAIN_S = 300
#: MemPalace is locked for others while it is written to, so that goes in turns.
_MIRROR_S = 30
_MIRROR_AGAIN_S = 60


class Outcome(Enum):
    DONE = auto()
    #: It needs another turn.
    UNFINISHED = auto()
    #: There was nothing to do, or there is no use in trying again before the next request.
    DROPPED = auto()


class Chores:
    def __init__(self, index: Chroma, give_way: Callable[[], bool], has_turns_waiting: Callable[[], bool]) -> None:
        """`give_way` waits until no request runs, and is False when the hub is leaving."""
        self._index = index
        self._give_way = give_way
        self._has_turns_waiting = has_turns_waiting
        #: After a failure, the times before which there is no new try.
        self._download_after = 0.0
        self._mirror_after = 0.0
        #: How many items wait to be embedded or indexed.
        self.waiting = 0

    def take_turn(self, desk: Desk, request: Request) -> Outcome:
        with desk.seat(Deadline()) as warm, _opened(request, warm) as opening:
            if not opening.exists:
                return Outcome.DROPPED
            space = opening.to_read()
            if not opening.has_wing:
                return Outcome.DROPPED
            fresh = freshness.caught_up(space, slice_s=_SLICE_S)
            if fresh.is_cut_short:
                return Outcome.UNFINISHED
            tended = (fresh.view, space.settings.model, self._index.drops)
            if warm.tended == tended:
                return Outcome.DROPPED
            relevance.prepare(fresh.view)
            rows = fresh.view.rows
            epoch = space.ledger.cache.epoch
        # From here on it has a connection and a memory of its own, so that requests need not wait.
        with _opened(request, Warm()) as own:
            embedded = self._embed(own.to_read(), rows, epoch)
            if embedded is Outcome.UNFINISHED:
                return Outcome.UNFINISHED
            mirrored = self._mirror(own.to_read())
        if mirrored is Outcome.UNFINISHED:
            return Outcome.UNFINISHED
        if embedded is Outcome.DONE:
            warm.tended = tended if mirrored is Outcome.DONE else None
            self._rehearse(desk, request)
        return embedded

    def _embed(self, space: Workspace, rows: list[Row], epoch: int) -> Outcome:
        """Give the rows their vectors, and index them. `epoch` is the wing's when the rows were read."""
        may_download = time.monotonic() > self._download_after
        try:
            embedder = meaning.open_embedder(space.settings.model, DOWNLOAD_S if may_download else 0)
            if embedder is None:
                return Outcome.DONE
            embedder.embed(["warm"])
        except PackageMissing:
            return Outcome.DONE
        except ModelUnavailable as error:
            if may_download:
                self._download_after = time.monotonic() + _DOWNLOAD_AGAIN_S
                log.write("warning", "backlog", reason=one_line(error))
            return Outcome.DROPPED
        space.warm.lend(space.ledger)
        if space.ledger.cache.epoch != epoch:
            return Outcome.UNFINISHED
        vectors = meaning.Meaning(space, embedder)
        if not space.settings.read_only and self._embed_missing(space, vectors, rows, epoch) is Outcome.UNFINISHED:
            return Outcome.UNFINISHED
        if space.ledger.database.searches_vectors:
            return Outcome.DONE
        return self._fill_index(vectors)

    def _embed_missing(self, space: Workspace, vectors: meaning.Meaning, rows: list[Row], epoch: int) -> Outcome:
        newest_first = vectors.missing(rows[::-1])
        for at in range(0, len(newest_first), _BATCH):
            self.waiting = len(newest_first) - at
            while vectors.take_in() and self._give_way():
                time.sleep(_STAND_BACK_S)
            if not self._give_way():
                return Outcome.UNFINISHED
            if at >= _ITEMS_A_TURN and self._has_turns_waiting():
                return Outcome.UNFINISHED
            # In another epoch, some of these rows may have been erased, and must not get a vector again.
            if space.ledger.state().epoch != epoch:
                return Outcome.UNFINISHED
            vectors.embed(newest_first[at : at + _BATCH], Deadline(), threads=1)
        return Outcome.DONE

    def _fill_index(self, vectors: meaning.Meaning) -> Outcome:
        for left in self._index.follow(vectors.shelf):
            self.waiting = left
            if not self._give_way():
                return Outcome.UNFINISHED
        return Outcome.DONE

    def _mirror(self, space: Workspace) -> Outcome:
        """Send an official MemPalace what it lacks."""
        if not space.settings.mempalace_palace:
            return Outcome.DONE
        if time.monotonic() < self._mirror_after or not self._give_way():
            return Outcome.DROPPED
        delivery = mirror.deliver(space, freshness.as_it_is(space), Deadline(_MIRROR_S))
        if not delivery.waiting:
            return Outcome.DONE
        if delivery.delivered:
            return Outcome.UNFINISHED
        self._mirror_after = time.monotonic() + _MIRROR_AGAIN_S
        log.write("warning", "backlog", reason="; ".join(delivery.notes))
        return Outcome.DROPPED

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


def _opened(request: Request, warm: Warm) -> contextlib.closing[Opening]:
    return contextlib.closing(Opening(request.project, request.layers, Deadline(), no_progress, warm))
