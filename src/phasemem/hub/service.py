"""Answer hooks and commands from warm state, each with its caller's project and settings."""

import contextlib
import gc
import io
import threading
import time
from collections.abc import Iterator
from typing import Any

from phasemem import cli, config, guard
from phasemem.deadline import Deadline
from phasemem.embedding.chroma import Chroma
from phasemem.errors import PhasememError
from phasemem.hook import record
from phasemem.hub.backlog import Backlog
from phasemem.hub.desks import Desk, Desks
from phasemem.ipc import hub_control
from phasemem.ipc.wire import Request, skipped
from phasemem.palace.served import ServedPalace
from phasemem.worker import points

#: How long past its caller's deadline a request may run before the hub counts as stuck.
_GRACE_S = 10
#: A typed command has no deadline; this is for telling it from a hang.
_LONGEST_COMMAND_S = 600
#: Long enough for a host that ends one conversation only to start the next.
_AFTER_LAST_AGENT_S = 5.0


class Service:
    def __init__(self, palace: str) -> None:
        self._index = Chroma(hub_control.index_folder(palace))
        self._desks = Desks(self._index)
        self._due: dict[object, float] = {}
        self._requests, self._idle_s, self._last = 0, config.DEFAULT_HUB_IDLE_S, time.monotonic()
        self._backlog = Backlog(self._index, lambda: bool(self._due))
        # What was imported lives for good; walking it at each collection would only delay a request.
        gc.freeze()

    def answer(self, route: str, request: Request) -> dict[str, Any]:
        desk = self._desks.of(request.project)
        with contextlib.suppress(PhasememError):
            self._idle_s = config.seconds(request.layers, "hub_idle_s", config.DEFAULT_HUB_IDLE_S)
        try:
            if route == "/warm":
                return {}
            with self._counted(request):
                return self._hook(desk, request) if route == "/hook" else self._command(desk, request)
        finally:
            self._last = time.monotonic()
            self._backlog.add(desk, request)

    @contextlib.contextmanager
    def _counted(self, request: Request) -> Iterator[None]:
        ticket = object()
        self._requests += 1
        self._due[ticket] = (request.ends_at or time.time() + _LONGEST_COMMAND_S) + _GRACE_S
        try:
            yield
        finally:
            del self._due[ticket]

    def _hook(self, desk: Desk, request: Request) -> dict[str, Any]:
        started = time.monotonic()
        deadline = Deadline(request.ends_at - time.time())
        if deadline.passed:
            return skipped("the deadline passed before the hub could start")
        with desk.seat(deadline.share(0.3)) as warm:
            reply = points.answer(request, warm)
        if reply.get("agents") == 0:
            self._idle_s = min(self._idle_s, _AFTER_LAST_AGENT_S)
        if reply["status"] == "done":
            record.note(request.project.root, request.point, request.phase, reply, time.monotonic() - started)
            reply |= {"noted": True, "reason": reply["reason"] and guard.printable(reply["reason"])}
        return reply

    def _command(self, desk: Desk, request: Request) -> dict[str, Any]:
        out, err = io.StringIO(), io.StringIO()
        with desk.seat(Deadline(5)) as warm:
            code = cli.main(
                request.arguments, out, err, lambda: ServedPalace.for_caller(request.project, request.layers, warm)
            )
        return {"code": code, "out": out.getvalue(), "err": err.getvalue()}

    def figures(self) -> dict[str, Any]:
        return {
            "requests": self._requests,
            "projects": len(self._desks),
            "backlog": self._backlog.waiting,
            "busy": self._backlog.is_busy,
            "indexed": self._index.size,
        }

    def reason_to_leave(self) -> str | None:
        if any(due < time.time() for due in list(self._due.values())):
            return "a request hung"
        if self._backlog.is_stuck:
            return "background work hung"
        is_idle = not self._due and not self._backlog.is_busy and time.monotonic() - self._last > self._idle_s
        return "idle" if is_idle else None

    def close(self) -> None:
        """Give requests in flight a moment. One that is cut off is done again by its caller."""
        self._backlog.stop()
        patience = Deadline(2)
        while self._due and not patience.passed:
            time.sleep(0.02)
        closing = threading.Thread(target=self._index.close, daemon=True)
        closing.start()
        closing.join(1.5)
