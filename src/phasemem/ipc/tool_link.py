"""The hooks that follow a tool's use: pass the host's event to a running hub, and print what that says.

They fire on every read, so this is the lightest path of all. It does not even find the project or read the settings:
the hub does both. With no hub, or a slow one, nothing is said.
"""

import _thread
import os
import sys
import time

from phasemem.deadline import Deadline
from phasemem.ipc import hub_link, quick_json

READ = "tool:read"
ERROR = "tool:error"
TOOL_POINTS = (READ, ERROR)
#: The hook ends after this, whatever it is waiting for.
LONGEST_S = 1.0
#: What an answer that is ready may need to get back.
_RETURN_S = 0.1
#: The variables that can choose the project or a setting.
_VARIABLE_PREFIXES = ("PHASEMEM_", "_PHASEMEM_PI", "MEMPAL", "GSD_PROJECT", "GSD_WORKSTREAM")
_READ_BYTES = 2**20
_MOST_EVENT_BYTES = 2**24
#: Of a longer text, the start and the end are kept: a command says what failed at one or the other.
_MOST_TEXT_CHARS = 20_000


def point_in(arguments: list[str]) -> str:
    """The tool hook that a command line of `hook` names; empty if it names another."""
    return next((word for word in map(as_point, arguments) if word in TOOL_POINTS), "")


def as_point(word: str) -> str:
    """Any hook's point as it is spelled here, however it was typed."""
    return word.strip().lower().replace("-", ":").replace("_", ":")


def main(point: str, arguments: list[str]) -> int:
    """Ends the process: the thread that asks may be stuck on its input, on a file or on the hub."""
    answers: list[str] = []
    asking = _thread.allocate_lock()
    asking.acquire()
    try:
        _thread.start_new_thread(_ask_into, (answers, asking, point, arguments))
        asking.acquire(timeout=LONGEST_S)
        if answers:
            sys.stdout.write(answers[0])
        elif "--json" in arguments:
            print(quick_json.dumps({"point": point, "status": "skipped", "reason": "no hub answered in time"}))
        sys.stdout.flush()
    finally:
        os._exit(0)


def _ask_into(answers: list[str], asking: "_thread.LockType", point: str, arguments: list[str]) -> None:
    try:
        answers.append(_ask(point, arguments))
    except Exception:  # noqa: BLE001 - the boundary of a hook
        pass
    finally:
        asking.release()


def _ask(point: str, arguments: list[str]) -> str:
    deadline = Deadline(LONGEST_S)
    ends_at = time.time() + LONGEST_S - _RETURN_S
    # Read even with no hub, so that the host never writes to a closed pipe.
    event = _fields(_read_event())
    variables = {name: value for name, value in os.environ.items() if _is_ours(name)}
    body = quick_json.dumps([point, arguments, os.getcwd(), variables, event, repr(ends_at)]).encode()
    for hub in hub_link.registrations():
        try:
            reply = hub_link.call(hub, "/tool", body, deadline)
        except hub_link.NoHub:
            continue
        if "out" in reply:
            return str(reply["out"])
    raise hub_link.NoHub


def _is_ours(variable: str) -> bool:
    return variable == "CI" or variable.upper().startswith(_VARIABLE_PREFIXES)


def _read_event() -> dict[str, object]:
    """The host's JSON. A host may leave the stream open after it."""
    content = bytearray()
    while len(content) < _MOST_EVENT_BYTES:
        part = os.read(0, _READ_BYTES)
        content += part
        if part.rstrip().endswith(b"}") or not part:
            try:
                return dict(quick_json.loads(bytes(content)))
            except ValueError:
                if not part:
                    raise
    raise ValueError("the event is too large")


def _fields(event: dict[str, object]) -> dict[str, str]:
    """The parts that the hub needs. A file's content is not among them."""
    wanted = {key: event.get(key) for key in ("session_id", "agent_id", "cwd")}
    tool_input = event.get("tool_input")
    if isinstance(tool_input, dict):
        wanted["file_path"] = tool_input.get("file_path")
    # A command that the user stopped did not fail.
    if not event.get("is_interrupt"):
        wanted["error"] = event.get("error")
    return {key: _shortened(value) for key, value in wanted.items() if isinstance(value, str)}


def _shortened(text: str) -> str:
    if len(text) <= _MOST_TEXT_CHARS:
        return text
    half = _MOST_TEXT_CHARS // 2
    return f"{text[:half]}\n{text[-half:]}"
