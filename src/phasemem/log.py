"""The log: JSON lines, rotated, shared by every process. Logging never raises."""

import contextlib
import itertools
import json
import os
import time
from collections.abc import Iterator

from phasemem import guard, home
from phasemem.files import make_private_folder

MAX_BYTES = 2**20
OLD_FILES = 3
#: What the setting `log_level` takes, lowest first.
LEVELS = ("debug", "info", "warn", "error")
#: Without blocking, since a named pipe in the log's place would otherwise hold the process up.
_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0)


def path() -> str:
    return os.path.join(home.data_folder(), "logs", "phasemem.jsonl")


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def write(level: str, event: str, **fields: str | float | None) -> None:
    written = line(level, event, **fields)
    _rotate(len(written))
    append(path(), written)


def line(level: str, event: str, **fields: str | float | None) -> bytes:
    safe = {key: guard.printable(value) if isinstance(value, str) else value for key, value in fields.items()}
    return json.dumps({"ts": now(), "level": level, "event": event, **safe}).encode() + b"\n"


def append(file: str, written: bytes) -> None:
    with contextlib.suppress(OSError):
        make_private_folder(os.path.dirname(file))
        # One write to a file opened for appending: lines from several processes do not interleave.
        descriptor = os.open(file, _APPENDING, 0o600)
        try:
            os.write(descriptor, written)
        finally:
            os.close(descriptor)


def is_wanted(level: str, least: str) -> bool:
    return LEVELS.index(level) >= LEVELS.index(least)


def _files() -> list[str]:
    """Oldest first."""
    return [*(f"{path()}.{n}" for n in range(OLD_FILES, 0, -1)), path()]


def _rotate(incoming: int) -> None:
    with contextlib.suppress(OSError):
        if os.path.getsize(path()) + incoming > MAX_BYTES:
            for older, newer in itertools.pairwise(_files()):
                with contextlib.suppress(FileNotFoundError):
                    os.replace(newer, older)


def read(event: str) -> Iterator[dict[str, object]]:
    """The records of one event that are still kept, oldest first."""
    for name in filter(os.path.isfile, _files()):
        with contextlib.suppress(OSError), open(name, "rb") as file:
            for written in file:
                if record := _record_of(event, written):
                    yield record


def _record_of(event: str, written: bytes) -> dict[str, object] | None:
    if event.encode() not in written:
        return None  # Far cheaper than parsing every line.
    try:
        record = json.loads(written)
    except ValueError:
        return None
    return record if isinstance(record, dict) and record.get("event") == event else None
