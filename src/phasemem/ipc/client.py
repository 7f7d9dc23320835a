"""Get work done in another process: in the hub if one answers, else in a worker of the hook's own.

Either way, no crash or hang in the work can reach the host.
"""

import json
import sys

from phasemem import config
from phasemem.checkout.project import find_project
from phasemem.deadline import Deadline
from phasemem.errors import PhasememError
from phasemem.files import discard_output
from phasemem.ipc import hub_link
from phasemem.ipc.arguments import Arguments
from phasemem.ipc.wire import Reply, Request

#: The typed commands that a hub makes faster. None reads standard input, and each can safely be done twice.
FORWARDED = ("recall", "search", "capture", "check", "facts", "why", "wake-up")
_TOO_SLOW = "the deadline passed; run phasemem sync once, or raise deadline_s"


def send(request: Request, deadline: Deadline) -> Reply:
    if not config.uses_hub(request.layers):
        return _in_worker(request, deadline)
    try:
        return hub_link.ask(config.palace(request.layers), "/hook", request.encode(), deadline)
    except TimeoutError:
        raise PhasememError(_TOO_SLOW) from None
    except hub_link.NoHub:
        pass
    try:
        return _in_worker(request, deadline)
    finally:
        # Afterwards, so that it does not compete with this hook for the processor.
        if request.point != "session:end":
            start_hub(request)


def forward(arguments: list[str]) -> int | Request | None:
    """Have the hub run a typed command: its exit code; else the request to start a hub with, if one is wanted."""
    given = Arguments(arguments)
    if given.fault or not {"--", "-h", "--help"}.isdisjoint(arguments):
        return None
    try:
        project = find_project(given.options.get("--project"), given.options.get("--ws"))
        layers = config.collect(project, given.settings)
        if not config.uses_hub(layers):
            return None
        request = Request("", None, project, layers, 0, arguments)
        reply = hub_link.ask(config.palace(layers), "/command", request.encode(), Deadline())
    except (PhasememError, OSError):
        return None  # Running it here gives the usual message.
    except hub_link.NoHub:
        return request
    try:
        sys.stdout.write(reply["out"])
        sys.stdout.flush()
    except BrokenPipeError:
        return discard_output()
    sys.stderr.write(reply["err"])
    return int(reply["code"])


def start_hub(request: Request) -> None:
    import contextlib

    with contextlib.suppress(OSError, ValueError, PhasememError):
        hub_link.spawn(config.palace(request.layers), request.bare().encode())


def _in_worker(request: Request, deadline: Deadline) -> Reply:
    import contextlib
    import subprocess

    # -P: a project's own files must not shadow the modules that the worker imports.
    command = [sys.executable, "-P", "-m", "phasemem.worker"]
    if request.point == "session:end":
        # Claude Code gives this hook about a second, which is less than a worker takes to start.
        request.ends_at += config.deadline_s(request.layers)
        quiet = subprocess.DEVNULL
        left = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
        assert left.stdin
        with left.stdin:
            left.stdin.write(request.encode())
        left.returncode = 0  # It is meant to outlive this process, which need not warn of that.
        return {"status": "done", "reason": None}
    try:
        done = subprocess.run(command, input=request.encode(), capture_output=True, timeout=deadline.left_s)
    except subprocess.TimeoutExpired:
        raise PhasememError(_TOO_SLOW) from None
    with contextlib.suppress(ValueError, IndexError):
        reply = json.loads(done.stdout.splitlines()[-1])
        if isinstance(reply, dict) and {"status", "reason"} <= reply.keys():
            return reply

    from phasemem import guard

    said = guard.printable(done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2])[:200]
    raise PhasememError(f"phasemem failed ({said or f'exit code {done.returncode}'}); run phasemem doctor")
