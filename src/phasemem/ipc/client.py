"""Get work done in another process: in the hub if one answers, else in a worker of the hook's own.

Either way, no crash or hang in the work can reach the host.
"""

import json
import sys

from phasemem import config
from phasemem.checkout.project import MAX_FILE_BYTES, find_project
from phasemem.deadline import Deadline
from phasemem.errors import PhasememError
from phasemem.files import discard_output
from phasemem.ipc import hub_link, wire
from phasemem.ipc.arguments import Arguments
from phasemem.ipc.wire import Reply, Request

_TOO_SLOW = "the deadline passed; run phasemem sync once, or raise deadline_s"
#: With -P, a project's own files cannot shadow the modules that the worker imports.
_WORKER_ARGUMENTS = ("-P", "-m", "phasemem.worker")
#: Only the full parser can deal with a command line that holds one of these.
_NEVER_FORWARDED = frozenset({"--", "-h", "--help"})
#: More input than this may not fit a request once it is JSON, and takes longer to deal with than a start does.
_MOST_FORWARDED_BYTES = 2**19
#: Enough to tell that a text is too long in any encoding: four bytes a character, a byte order mark, and one more.
_MOST_INPUT_BYTES = 4 * MAX_FILE_BYTES + 8
_LAST_WORDS_CHARS = 200


class Forwarded:
    """What came of offering a typed command to the hub."""

    __slots__ = ("exit_code", "input", "unanswered")

    def __init__(self) -> None:
        #: None unless the hub ran the command.
        self.exit_code: int | None = None
        #: The request to start a hub with, when one is wanted and none took it.
        self.unanswered: Request | None = None
        #: Standard input, if it has been read on the way.
        self.input: bytes | None = None


def send(request: Request, deadline: Deadline) -> Reply:
    """Have a hook's work done."""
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
        # The hub starts afterwards, so that it does not compete with this hook for the processor.
        if request.point != "session:end":
            start_hub(request)


def forward(arguments: list[str]) -> Forwarded:
    """Have the hub run a typed command, if it is one that a hub makes faster, and print what it said."""
    from phasemem.ipc.command_table import FORWARDED, STARTING  # A hook has no need of them.

    forwarded = Forwarded()
    flags = (word.partition("=")[0] for word in arguments)
    if not arguments or arguments[0] not in FORWARDED or not _NEVER_FORWARDED.isdisjoint(flags):
        return forwarded
    given = Arguments(arguments, "--apply")
    # A file of verdicts may be one that only this process can open, such as `<(…)`.
    if given.fault or given.options.get("--apply", "-") != "-":
        return forwarded
    try:
        project = find_project(given.options.get("--project"), given.options.get("--ws"))
        layers = config.collect(project, given.settings)
        if not config.uses_hub(layers):
            return forwarded
        request = Request("", None, project, layers, wire.NEVER, arguments)
        request.is_at_terminal = bool(sys.stdout and sys.stdout.isatty())
        reply = _ask(request)
        if reply.get("wants_input"):
            forwarded.input = standard_input()
            if len(forwarded.input) > _MOST_FORWARDED_BYTES:
                return forwarded
            request.input = wire.as_text(forwarded.input)
            reply = _ask(request)
    except (PhasememError, OSError):
        return forwarded  # Running it here gives the usual message.
    except hub_link.NoHub:
        forwarded.unanswered = request if arguments[0] in STARTING else None
        return forwarded
    forwarded.exit_code = _relay(reply)
    return forwarded


def _ask(request: Request) -> Reply:
    return hub_link.ask(config.palace(request.layers), "/command", request.encode(), Deadline())


def standard_input() -> bytes:
    return sys.stdin.buffer.read(_MOST_INPUT_BYTES) if sys.stdin else b""


def _relay(reply: Reply) -> int:
    try:
        sys.stdout.buffer.write(wire.from_text(reply["out"]))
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
    import subprocess

    command = [sys.executable, *_WORKER_ARGUMENTS]
    if request.point == "session:end":
        # Claude Code gives this hook about a second, which is less than a worker takes to start.
        request.ends_at += config.deadline_s(request.layers)
        _leave_running(command, request.encode())
        return wire.done()
    try:
        finished = subprocess.run(command, input=request.encode(), capture_output=True, timeout=deadline.left_s)
    except subprocess.TimeoutExpired:
        raise PhasememError(_TOO_SLOW) from None
    reply = _reply_in(finished.stdout)
    if reply is None:
        cause = _last_words(finished.stderr) or f"exit code {finished.returncode}"
        raise PhasememError(f"phasemem failed ({cause}); run phasemem doctor")
    return reply


def _leave_running(command: list[str], given: bytes) -> None:
    import subprocess

    quiet = subprocess.DEVNULL
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    assert worker.stdin
    with worker.stdin:
        worker.stdin.write(given)
    worker.returncode = 0  # It is meant to outlive this process, which need not warn of that.


def _reply_in(output: bytes) -> Reply | None:
    """The reply is a worker's last line, since a library may have printed something before it."""
    try:
        reply = json.loads(output.splitlines()[-1])
    except (ValueError, IndexError):
        return None
    if isinstance(reply, dict) and "status" in reply and "reason" in reply:
        return reply
    return None


def _last_words(errors: bytes) -> str:
    from phasemem import guard

    last_line = errors.decode("utf-8", "replace").strip().rpartition("\n")[2]
    return guard.printable(last_line)[:_LAST_WORDS_CHARS]
