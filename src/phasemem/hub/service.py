"""Answer hooks and commands from warm state, each with its caller's project and settings."""

import contextlib
import gc
import io
import threading
import time
import traceback
from collections.abc import Iterator
from functools import partial
from typing import Any

from phasemem import cli, config, guard, log
from phasemem.deadline import Deadline
from phasemem.embedding.chroma import Chroma
from phasemem.errors import PhasememError
from phasemem.hook import record
from phasemem.hub import relay
from phasemem.hub.backlog import Backlog
from phasemem.hub.desks import Desk, Desks
from phasemem.hub.tool_call import ToolCall
from phasemem.ipc import hub_control, hub_link
from phasemem.ipc.command_table import STARTING
from phasemem.ipc.wire import NEVER, Reply, Request, skipped
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.workspace import no_progress
from phasemem.worker import points, tools
from phasemem.worker.told import Listeners

#: How long past its caller's deadline a request may run before the hub counts as stuck.
_GRACE_S = 10
#: A typed command has no deadline; this is for telling it from a hang.
_LONGEST_COMMAND_S = 600
#: Long enough for a host that ends one conversation only to start the next.
_AFTER_LAST_AGENT_S = 5.0
#: How long a request waits for its project's warm state before it starts cold: a hook for this part of its time,
#: and a typed command for these seconds.
_HOOK_SEAT_SHARE = 0.3
_COMMAND_SEAT_S = 5
#: A tool hook waits this long, which covers a batch of reads in a new worktree, and then says nothing.
_TOOL_SEAT_S = 0.5
#: What a hub that is leaving gives to requests in flight, and then to Chroma.
_LAST_REQUESTS_S = 2
_CLOSE_INDEX_S = 1.5
_POLL_S = 0.02


class Service:
    def __init__(self, folder: str) -> None:
        self._index = Chroma(hub_control.index_folder(folder))
        self._desks = Desks(self._index)
        self._folder = folder
        self._listeners = Listeners()
        #: The requests in flight, each with the time at which it counts as hung.
        self._running: dict[object, float] = {}
        self._requests = 0
        self._idle_s = config.DEFAULT_HUB_IDLE_S
        self._answered_at = time.monotonic()
        self._backlog = Backlog(self._index, lambda: bool(self._running))
        # What was imported lives for good; walking it at each collection would only delay a request.
        gc.freeze()

    def answer(self, route: str, request: Request) -> dict[str, Any]:
        desk = self._desks.of(request.project)
        self._follow_idle_time(request)
        try:
            if route == "/warm":
                return {}
            with self._counted(request):
                if route == "/hook":
                    return self._hook(desk, request)
                return self._command(desk, request)
        finally:
            self._answered_at = time.monotonic()
            if route != "/command" or request.arguments[0] in STARTING:
                self._backlog.add(desk, request.bare())

    def answer_tool(self, call: ToolCall) -> dict[str, Any]:
        """Never raises. Its caller asks each hub in turn, so the answer is empty if the project is another's."""
        try:
            project, layers = call.project_and_layers()
            if hub_link.folder(config.palace(layers)) != self._folder:
                return {}
            if obstacle := call.obstacle(project, layers):
                return call.printed({"status": "disabled", "reason": obstacle})
            # With no deadline: a cold project may take long after its caller has left, and that is no hang.
            return call.printed(self._tool(call, Request(call.point, None, project, layers, NEVER)))
        except PhasememError as error:
            return call.printed(skipped(guard.printable(str(error))))
        except Exception as error:  # noqa: BLE001 - the boundary of a hook
            # Without the error's message, which may quote the command's output.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.write("error", "crash", point=call.point, traceback=frames + type(error).__name__)
            return call.printed(skipped(type(error).__name__))

    def _tool(self, call: ToolCall, request: Request) -> Reply:
        desk = self._desks.of(request.project)
        self._follow_idle_time(request)
        self._answered_at = time.monotonic()
        with self._counted(request), desk.warm_seat(Deadline(_TOOL_SEAT_S)) as warm:
            if warm is None:
                return skipped("the hub is busy with this project")
            told = self._listeners.of(call.session, call.agent)
            deadline = Deadline(call.ends_at - time.time())
            return tools.answer(request, call.use, told, warm, deadline, lambda: self._backlog.add(desk, request))

    def _follow_idle_time(self, request: Request) -> None:
        with contextlib.suppress(PhasememError):
            self._idle_s = config.seconds(request.layers, "hub_idle_s", config.DEFAULT_HUB_IDLE_S)

    @contextlib.contextmanager
    def _counted(self, request: Request) -> Iterator[None]:
        ticket = object()
        self._requests += 1
        ends_at = request.ends_at or time.time() + _LONGEST_COMMAND_S
        self._running[ticket] = ends_at + _GRACE_S
        try:
            yield
        finally:
            del self._running[ticket]

    def _hook(self, desk: Desk, request: Request) -> dict[str, Any]:
        started = time.monotonic()
        deadline = Deadline(request.ends_at - time.time())
        if deadline.passed:
            return skipped("the deadline passed before the hub could start")
        with desk.seat(deadline.share(_HOOK_SEAT_SHARE)) as warm:
            reply = points.answer(request, warm)
        if reply.get("agents") == 0:
            self._idle_s = min(self._idle_s, _AFTER_LAST_AGENT_S)
        if reply["status"] == "done":
            # Logging it here spares the hook from loading the guard and the log.
            record.note(request.project.root, request.point, request.phase, reply, time.monotonic() - started)
            reply["noted"] = True
            if reply["reason"]:
                reply["reason"] = guard.printable(reply["reason"])
        return reply

    def _command(self, desk: Desk, request: Request) -> dict[str, Any]:
        out = relay.Output(request.is_at_terminal)
        err = io.StringIO()
        with desk.seat(Deadline(_COMMAND_SEAT_S)) as warm:
            opener = partial(Opening, request.project, request.layers, Deadline(), no_progress, warm)
            try:
                code = cli.main(request.arguments, out, err, opener, partial(relay.input_of, request))
            except relay.InputWanted:
                return {"wants_input": True}
        return {"code": code, "out": out.sent(), "err": err.getvalue()}

    def figures(self) -> dict[str, Any]:
        return {
            "requests": self._requests,
            "projects": len(self._desks),
            "backlog": self._backlog.waiting,
            "busy": self._backlog.is_busy,
            "indexed": self._index.size,
        }

    def reason_to_leave(self) -> str | None:
        if any(due < time.time() for due in list(self._running.values())):
            return "a request hung"
        if self._backlog.is_stuck:
            return "background work hung"
        if self._running or self._backlog.is_busy:
            return None
        return "idle" if time.monotonic() - self._answered_at > self._idle_s else None

    def close(self) -> None:
        """Give requests in flight a moment. One that is cut off is done again by its caller."""
        self._backlog.stop()
        patience = Deadline(_LAST_REQUESTS_S)
        while self._running and not patience.passed:
            time.sleep(_POLL_S)
        closing = threading.Thread(target=self._index.close, daemon=True)
        closing.start()
        closing.join(_CLOSE_INDEX_S)
