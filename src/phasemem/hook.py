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
from phasemem.errors import SettingsError, UsageError, one_line
from phasemem.project import Project, find_project, project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.wire import Reply

_VALUE_FLAGS = ("--phase", "--project", "--ws", "--set", *config.SETTING_FLAGS)
#: GSD passes these to every command step.
_IGNORED_FLAGS = ("--raw", "--auto")
#: What starting and ending the interpreter may take of the deadline.
_OVERHEAD_S = 0.2


class _Call:
    """The command line, read leniently: a bad flag matters only once memory turns out to be on."""

    def __init__(self, arguments: list[str]) -> None:
        self.started = time.monotonic()
        self.as_json = "--json" in arguments
        self.point, self.fault, self.root = "", "", ""
        self.options: dict[str, str] = {}
        self.settings: dict[str, object] = {}
        self.deadline = Deadline()
        self.answering = _thread.allocate_lock()
        rest = [each for each in reversed(arguments) if each not in ("--json", *_IGNORED_FLAGS)]
        while rest:
            word = rest.pop()
            flag, equals, value = word.partition("=")
            if flag not in _VALUE_FLAGS:
                if word.startswith("-") or self.point:
                    named = flag if flag.startswith("-") and len(flag) < 30 else "a stray word"
                    self.fault = self.fault or f"{named} is not an argument of hook; see phasemem hook --help"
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
    # Reading the settings can hang too, so the default deadline holds until they name another.
    _guard(call, config.DEFAULT_DEADLINE_S)
    is_placed = True
    try:
        project = find_project(call.options.get("--project"), call.options.get("--ws"))
    except UsageError as error:
        # A bad workstream's name in a project that has memory off is none of our business.
        call.fault, is_placed = str(error), False
        project = Project(project_root(call.options.get("--project")))
    call.root = project.root
    layers = config.collect(project, call.settings)
    try:
        if not config.is_on(layers):
            return {"status": "disabled", "reason": "memory is off; phasemem init switches it on"}
    except SettingsError as error:
        call.fault = str(error)
    try:
        _guard(call, config.deadline_s(layers))
    except SettingsError as error:
        call.fault = call.fault or str(error)

    from phasemem import client, wire

    if call.point not in wire.POINTS:
        # Whatever stood in its place is not repeated: it may be anything, even a credential.
        call.point = ""
        raise UsageError(call.fault or f"name one of the points {', '.join(wire.POINTS)}")
    # The worker aims to answer well before it would be stopped, and stopping it leaves time for the stub.
    patience = Deadline(max(call.deadline.left_s * 0.6, call.deadline.left_s - 1))
    ends_at = time.time() + max(patience.left_s * 0.8, patience.left_s - 0.7)
    request = wire.Request(call.point, call.options.get("--phase"), project, layers, ends_at)
    try:
        reply = wire.skipped(call.fault) if call.fault else client.send(request, patience)
    except Exception as error:  # noqa: BLE001 - whatever the cause, the planner gets a file that names it
        reply = wire.skipped(one_line(error))
    if call.point == "plan:pre" and is_placed and reply["status"] == "skipped" and "path" not in reply:
        try:
            from phasemem import stub

            reply["path"] = stub.write(request, reply["reason"])
        except Exception:  # noqa: BLE001 - the first cause is the one to report
            reply["path"] = None
    return reply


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
