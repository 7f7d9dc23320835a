"""One run of `phasemem hook`: its command line, and the JSON that a host sends with an event."""

import _thread
import json
import os
import time

from phasemem.deadline import Deadline
from phasemem.ipc.arguments import Arguments
from phasemem.ipc.tool_link import as_point

#: GSD passes the first two to every command step, and the third is what a hook does anyway.
_IGNORED_FLAGS = ("--raw", "--auto", "--if-enabled")
#: A longer word is not repeated in a message, since it may be anything, even a credential.
_LONGEST_FLAG_CHARS = 29
#: The parts of a host's JSON that we use.
_EVENT_KEYS = ("session_id", "cwd", "prompt", "messages", "transcript_path")
_MOST_VALUE_CHARS = 20_000
_INPUT_S = 1.0
_READ_BYTES = 2**16
_MOST_READS = 256


class Call(Arguments):
    """The command line, and what is learned on the way. A `fault` matters only once memory turns out to be on."""

    def __init__(self, arguments: list[str]) -> None:
        self._started = time.monotonic()
        kept = [each for each in arguments if each != "--json" and each not in _IGNORED_FLAGS]
        super().__init__(kept, "--phase", "--host")
        self.as_json = "--json" in arguments
        self.phase = self.options.get("--phase")
        self.point = ""
        #: The project's root, once it has been found.
        self.root = ""
        #: False when its name is not valid, so that there is no telling which phase a file would be for.
        self.knows_workstream = True
        #: What the answer holds whatever its status.
        self.also: dict[str, object] = {}
        self.deadline = Deadline()
        #: Taken by the thread that answers, so that there is never a second answer.
        self.answering = _thread.allocate_lock()
        for word in self.others:
            if word.startswith("-") or self.point:
                self.note_fault(f"{_shown(word)} is not an argument of hook; see phasemem hook --help")
            else:
                self.point = as_point(word)

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started

    def note_fault(self, fault: str) -> None:
        """Keep a fault unless there already is one."""
        self.fault = self.fault or fault


def _shown(word: str) -> str:
    flag = word.partition("=")[0]
    if flag.startswith("-") and len(flag) <= _LONGEST_FLAG_CHARS:
        return flag
    return "a stray word"


def read_event() -> dict[str, object]:
    """The host's JSON on standard input. That may be broken or never close, so a thread reads it for a moment."""
    parts: list[bytes] = []
    reading = _thread.allocate_lock()
    reading.acquire()
    _thread.start_new_thread(_read_into, (parts, reading))
    reading.acquire(timeout=_INPUT_S)
    return _parsed(parts)


def _read_into(parts: list[bytes], reading: "_thread.LockType") -> None:
    try:
        while len(parts) < _MOST_READS:
            part = os.read(0, _READ_BYTES)
            if not part:
                break
            parts.append(part)
            is_whole = part.rstrip().endswith(b"}") and _parsed(parts)
            if is_whole:
                break
    except OSError:
        pass
    reading.release()


def _parsed(parts: list[bytes]) -> dict[str, object]:
    try:
        sent = json.loads(b"".join(parts))
    except (ValueError, RecursionError):
        return {}
    if not isinstance(sent, dict):
        return {}
    event: dict[str, object] = {}
    for key in _EVENT_KEYS:
        value = sent.get(key)
        if isinstance(value, str):
            event[key] = value[:_MOST_VALUE_CHARS]
        elif isinstance(value, int):
            event[key] = value
    return event
