"""`phasemem hook`: one event in, one answer out, and exit 0 in time whatever happens.

Until it is known that memory is on, nothing slow is imported and nothing is written.
"""

import _thread
import json
import os
import sys
import time

from phasemem import config
from phasemem.checkout.project import Project, find_project, project_root
from phasemem.deadline import Deadline
from phasemem.errors import SettingsError, UsageError, one_line
from phasemem.hosts.worktree import with_main_switch
from phasemem.ipc.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.ipc.wire import Reply

#: GSD passes the first two to every command step, and the third is what a hook does anyway.
_IGNORED_FLAGS = ("--raw", "--auto", "--if-enabled")
#: What starting and ending the interpreter may take of the deadline.
_OVERHEAD_S = 0.2
_INPUT_S = 1.0
_EVENT_KEYS = ("session_id", "cwd", "prompt", "messages", "transcript_path")


class _Call(Arguments):
    """The command line. A bad flag matters only once memory turns out to be on."""

    def __init__(self, arguments: list[str]) -> None:
        self.started = time.monotonic()
        super().__init__([each for each in arguments if each not in ("--json", *_IGNORED_FLAGS)], "--phase", "--host")
        self.as_json = "--json" in arguments
        self.point, self.root = "", ""
        #: What the answer holds whatever its status.
        self.also: dict[str, object] = {}
        self.deadline = Deadline()
        self.answering = _thread.allocate_lock()
        for word in self.others:
            if word.startswith("-") or self.point:
                flag = word.partition("=")[0]
                named = flag if flag.startswith("-") and len(flag) < 30 else "a stray word"
                self.fault = self.fault or f"{named} is not an argument of hook; see phasemem hook --help"
            else:
                self.point = word.strip().lower().replace("-", ":").replace("_", ":")


def main(arguments: list[str]) -> int:
    call = _Call(arguments)
    try:
        reply = _respond(call)
    except BaseException as error:  # noqa: BLE001 - even an interrupt must not fail the phase
        reply = {"status": "skipped", "reason": one_line(error)}
    _finish(call, reply)
    return 0


def _respond(call: _Call) -> "Reply":
    # Reading the settings can hang too, so the default deadline holds until they name another.
    _guard(call, config.DEFAULT_DEADLINE_S)
    is_placed = True
    event = _event() if call.point.startswith("session:") else {}
    if isinstance(cwd := event.get("cwd"), str) and os.path.isdir(cwd):
        call.options.setdefault("--project", cwd)
    try:
        project = find_project(call.options.get("--project"), call.options.get("--ws"))
    except UsageError as error:
        # A bad workstream's name in a project that has memory off is none of our business.
        call.fault, is_placed = str(error), False
        project = Project(project_root(call.options.get("--project")))
    call.root = project.root
    layers = with_main_switch(project, config.collect(project, call.settings))
    if call.point == "session:start":
        call.also = {"tools": config.offers_tools(layers)}
    try:
        if not config.is_on(layers):
            return {"status": "disabled", "reason": "memory is off; phasemem init switches it on"}
    except SettingsError as error:
        call.fault = str(error)
    from phasemem.ipc import client, wire

    try:
        _guard(call, min(config.deadline_s(layers), wire.EVENTS.get(call.point, float("inf"))))
        if call.point == "session:prompt" and not config.switch(layers, "recall_each_turn"):
            return {"status": "done", "reason": None, "noted": True}
    except SettingsError as error:
        call.fault = call.fault or str(error)
    host = call.options.get("--host", "claude")
    if host not in ("claude", "pi"):
        call.fault = "--host is claude or pi"
    if call.point not in wire.POINTS and call.point not in wire.EVENTS:
        # Whatever stood in its place is not repeated: it may be anything, even a credential.
        call.point = ""
        raise UsageError(call.fault or f"name one of the points {', '.join(wire.POINTS)}")
    # The worker aims to answer well before it would be stopped, and stopping it leaves time for the stub.
    patience = Deadline(max(call.deadline.left_s * 0.6, call.deadline.left_s - 1))
    ends_at = time.time() + max(patience.left_s * 0.8, patience.left_s - 0.7)
    about = [host, json.dumps(event)] if call.point in wire.EVENTS else []
    request = wire.Request(call.point, call.options.get("--phase"), project, layers, ends_at, about)
    if call.point == "plan:pre":
        _thread.start_new_thread(_load_stub, (patience.left_s / 2,))
    try:
        reply = wire.skipped(call.fault) if call.fault else client.send(request, patience)
    except Exception as error:  # noqa: BLE001 - whatever the cause, the planner gets a file that names it
        reply = wire.skipped(one_line(error))
    if call.point == "plan:pre" and is_placed and reply["status"] == "skipped" and "path" not in reply:
        try:
            from phasemem.hook import stub

            reply["path"] = stub.write(request, reply["reason"])
        except Exception:  # noqa: BLE001 - the first cause is the one to report
            reply["path"] = None
    return reply


def _load_stub(after_s: float) -> None:
    """Once the worker looks late. On a busy machine, loading the stub takes longer than is left when it is cut off."""
    time.sleep(after_s)
    try:
        __import__("phasemem.hook.stub")
    except Exception:  # noqa: BLE001 - it fails again where it is needed
        return


def _event() -> dict[str, object]:
    """The parts that we use of the host's JSON on standard input, which may be broken, or never close."""
    parts: list[bytes] = []
    arrived = _thread.allocate_lock()
    arrived.acquire()

    def read() -> None:
        try:
            while len(parts) < 256 and (part := os.read(0, 65536)):
                parts.append(part)
                if part.rstrip().endswith(b"}") and _parsed(parts):
                    break
        except OSError:
            pass
        arrived.release()

    _thread.start_new_thread(read, ())
    arrived.acquire(timeout=_INPUT_S)
    return _parsed(parts)


def _parsed(parts: list[bytes]) -> dict[str, object]:
    try:
        event = json.loads(b"".join(parts))
        return {
            key: value[:20_000] if isinstance(value, str) else value
            for key in _EVENT_KEYS
            if isinstance(value := event.get(key), str | int)
        }
    except (ValueError, AttributeError, RecursionError):
        return {}


def _guard(call: _Call, seconds: float) -> None:
    """End the process `seconds` after it started, in place of any earlier limit."""
    call.deadline = Deadline(seconds - min(_OVERHEAD_S, seconds / 2) - (time.monotonic() - call.started))
    _thread.start_new_thread(_watch, (call, call.deadline))


def _watch(call: _Call, deadline: Deadline) -> None:
    """The last line of defence, for when this process itself is stuck, as on a dead network drive."""
    time.sleep(deadline.left_s)
    if call.deadline is deadline:
        _thread.start_new_thread(_finish, (call, {"status": "skipped", "reason": "the deadline passed"}))
        time.sleep(_OVERHEAD_S / 2)
        os._exit(0)


def _finish(call: _Call, reply: "Reply") -> None:
    if not call.answering.acquire(blocking=False):
        time.sleep(_OVERHEAD_S)
        return
    try:
        if reply["status"] != "disabled" and not reply.pop("noted", False):
            _note(call, reply)
        if call.as_json:
            sys.stdout.write(json.dumps({"point": call.point, **call.also, **reply}, ensure_ascii=False) + "\n")
        elif reply.get("text"):
            sys.stdout.write(reply["text"])
        sys.stdout.flush()
    except BaseException:  # noqa: BLE001 - a closed stream would otherwise change the exit code
        os._exit(0)


def _note(call: _Call, reply: "Reply") -> None:
    from phasemem import guard
    from phasemem.hook import record

    reply["reason"] = reply["reason"] and guard.printable(reply["reason"])
    record.note(call.root, call.point, call.options.get("--phase"), reply, time.monotonic() - call.started)
    if reply["status"] == "skipped" and sys.stderr:
        print(
            f"phasemem: {guard.printable(call.point[:40]) or 'hook'} skipped: {reply['reason']}",
            file=sys.stderr,
            flush=True,
        )
