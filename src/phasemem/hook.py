"""`phasemem hook`: one event in, one answer out, and exit 0 in time whatever happens.

Until it is known that memory is on, nothing slow is imported and nothing is written.
"""

import _thread
import json
import os
import sys
import time

from phasemem import config
from phasemem.deadline import Deadline
from phasemem.errors import UsageError, one_line
from phasemem.project import Project, find_project, project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.wire import Reply

_VALUE_FLAGS = ("--phase", "--project", "--ws", "--set", *config.SETTING_FLAGS)
#: GSD passes these to every command step.
_IGNORED_FLAGS = ("--raw", "--auto")
#: What starting and ending the interpreter may take of the deadline.
_OVERHEAD_S = 0.1


class _Call:
    """The command line, read leniently: a bad flag matters only once memory turns out to be on."""

    def __init__(self, arguments: list[str]) -> None:
        self.started = time.monotonic()
        self.as_json = "--json" in arguments
        self.point, self.fault, self.root = "", "", ""
        self.options: dict[str, str] = {}
        self.settings: dict[str, object] = {}
        self.answering = _thread.allocate_lock()
        rest = [each for each in reversed(arguments) if each not in ("--json", *_IGNORED_FLAGS)]
        while rest:
            word = rest.pop()
            flag, equals, value = word.partition("=")
            if flag not in _VALUE_FLAGS:
                if word.startswith("-") or self.point:
                    self.fault = self.fault or f"{flag[:40]} is not an argument of hook; see phasemem hook --help"
                else:
                    self.point = word.strip().lower().replace("-", ":").replace("_", ":")
            elif equals or (rest and not rest[-1].startswith("--")):
                self._take(flag, value if equals else rest.pop())
            else:
                self.fault = f"{flag} needs a value"

    def _take(self, flag: str, value: str) -> None:
        if flag == "--set":
            try:
                self.settings.update([config.assignment(value)])
            except UsageError as error:
                self.fault = str(error)
        elif flag in config.SETTING_FLAGS:
            self.settings[config.SETTING_FLAGS[flag]] = value
        else:
            self.options[flag] = value


def main(arguments: list[str]) -> int:
    call = _Call(arguments)
    try:
        reply = _respond(call)
    except BaseException as error:  # noqa: BLE001 - even an interrupt must not fail the phase
        reply = {"status": "skipped", "reason": one_line(error)}
    _finish(call, reply)
    return 0


def _respond(call: _Call) -> "Reply":
    try:
        project = find_project(call.options.get("--project"), call.options.get("--ws"))
    except UsageError as error:
        # A bad workstream's name in a project that has memory off is none of our business.
        call.fault = str(error)
        project = Project(project_root(call.options.get("--project")))
    call.root = project.root
    layers = config.collect(project, call.settings)
    if not config.is_on(layers):
        return {"status": "disabled", "reason": "memory is off; phasemem init switches it on"}
    seconds = config.deadline_s(layers)
    deadline = Deadline(seconds - min(_OVERHEAD_S, seconds / 2) - (time.monotonic() - call.started))
    _thread.start_new_thread(_watch, (call, deadline))

    from phasemem import client, wire

    if call.fault:
        raise UsageError(call.fault)
    if call.point not in wire.POINTS:
        raise UsageError(f"name one of the points {', '.join(wire.POINTS)}")
    # The worker aims to answer well before it would be stopped, and stopping it leaves time for the stub.
    patience = Deadline(max(deadline.left_s * 0.6, deadline.left_s - 0.5))
    ends_at = time.time() + max(patience.left_s * 0.8, patience.left_s - 0.7)
    request = wire.Request(call.point, call.options.get("--phase"), project, layers, ends_at)
    try:
        reply = client.send(request, patience)
    except Exception as error:  # noqa: BLE001 - whatever the cause, the planner gets a file that names it
        reply = wire.skipped(one_line(error))
    if call.point == "plan:pre" and reply["status"] == "skipped" and "path" not in reply:
        try:
            from phasemem import stub

            reply["path"] = stub.write(request, reply["reason"])
        except Exception:  # noqa: BLE001 - the first cause is the one to report
            reply["path"] = None
    return reply


def _watch(call: _Call, deadline: Deadline) -> None:
    """The last line of defence, for when this process itself is stuck, as on a dead network drive."""
    time.sleep(deadline.left_s)
    _thread.start_new_thread(_finish, (call, {"status": "skipped", "reason": "the deadline passed"}))
    time.sleep(_OVERHEAD_S / 2)
    os._exit(0)


def _finish(call: _Call, reply: "Reply") -> None:
    if not call.answering.acquire(blocking=False):
        time.sleep(_OVERHEAD_S)
        return
    try:
        if reply["status"] != "disabled":
            _note(call, reply)
        if call.as_json:
            sys.stdout.write(json.dumps({"point": call.point, **reply}, ensure_ascii=False) + "\n")
        elif reply.get("text"):
            sys.stdout.write(reply["text"])
        sys.stdout.flush()
    except BaseException:  # noqa: BLE001 - a closed stream would otherwise change the exit code
        os._exit(0)


def _note(call: _Call, reply: "Reply") -> None:
    from phasemem import guard, log

    is_skip = reply["status"] == "skipped"
    call.point, reply["reason"] = (
        guard.printable(call.point[:40]),
        reply["reason"] and guard.printable(reply["reason"]),
    )
    log.write(
        "warning" if is_skip else "info",
        "skip" if is_skip else "hook",
        project=call.root.encode("utf-8", "backslashreplace").decode(),
        point=call.point,
        phase=reply.get("phase") or call.options.get("--phase"),
        reason=reply["reason"],
        seconds=round(time.monotonic() - call.started, 3),
    )
    if is_skip and sys.stderr:
        print(f"phasemem: {call.point or 'hook'} skipped: {reply['reason']}", file=sys.stderr, flush=True)
