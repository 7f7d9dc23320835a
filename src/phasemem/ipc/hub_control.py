"""Start, stop and look at a palace's hub, and remove one that hangs. A `folder` is one install's hub's."""

import contextlib
import os
import shutil
import signal
import socket
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from filelock import FileLock, Timeout
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from phasemem.deadline import Deadline
from phasemem.errors import PhasememError
from phasemem.files import make_private_folder
from phasemem.ipc import hub_link

_START_S = 30
#: How long a hub may take to say that it is well, or to leave when asked.
_PATIENCE_S = 4
_POLL_S = 0.03


@dataclass(frozen=True, slots=True)
class HubStatus:
    running: bool
    pid: int | None = None
    port: int | None = None
    version: str | None = None
    #: Requests answered, projects kept warm, and items that wait to be embedded or indexed.
    requests: int = 0
    projects: int = 0
    backlog: int = 0
    #: Whether it has anything left to do in the background.
    busy: bool = False
    #: Vectors in the Chroma index.
    indexed: int = 0


def machine() -> str:
    """A process id means something only on the machine, and in the container, that gave it."""
    with contextlib.suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def lock(folder: str) -> FileLock:
    """Held for as long as a hub lives, and released by the system however it ends."""
    make_private_folder(folder)
    return FileLock(lock_file(folder), mode=0o600, thread_local=False)


def lock_file(folder: str) -> str:
    return os.path.join(folder, "hub.lock")


def index_folder(folder: str) -> str:
    return os.path.join(folder, "chroma")


def _until(is_done: Callable[[], object], seconds: float) -> bool:
    """Wait for something to come true, and say whether it did. It is asked at least once."""
    retrying = Retrying(
        retry=retry_if_result(lambda done: not done),
        stop=stop_after_delay(seconds),
        wait=wait_fixed(_POLL_S),
        retry_error_callback=lambda _: False,
    )
    return bool(retrying(is_done))


def health(hub: dict[str, Any] | None) -> dict[str, Any] | None:
    if not hub:
        return None
    try:
        return hub_link.call(hub, "/health", None, Deadline(_PATIENCE_S))
    except (hub_link.NoHub, TimeoutError):
        return None


def status(palace: str) -> HubStatus:
    said = health(hub_link.registration(hub_link.folder(palace))) or {"running": False}
    return HubStatus(**{key: value for key, value in said.items() if key in HubStatus.__slots__})


def _is_usable(folder: str) -> bool:
    hub = hub_link.registration(folder)
    return bool(hub and hub.get("build") == hub_link.build() and health(hub))


def start(palace: str, first: bytes = b"") -> HubStatus:
    folder = hub_link.folder(palace)
    if not _is_usable(folder):
        hub_link.spawn(palace, first)
        if not _until(lambda: _is_usable(folder), _START_S):
            raise PhasememError("the hub did not start; phasemem doctor names the log, and all works without a hub")
    return status(palace)


def _take(held: FileLock) -> bool:
    """Whether this process has the lock now. It never waits."""
    if held.is_locked:
        return True
    with contextlib.suppress(Timeout):
        if os.name != "posix":
            return bool(held.acquire(timeout=0))
        make_private_folder(os.path.dirname(held.lock_file))
        # The last holder removes the file as it goes, and a lock on a removed file keeps nobody out.
        with open(held.lock_file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as before:
            held.acquire(timeout=0)
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(before.fileno()), os.stat(held.lock_file)):
                    return True
            held.release()
    return False


def give_up(held: FileLock) -> None:
    """Release the lock and leave no file. It is removed first, while nobody else can hold it."""
    _remove(held.lock_file)
    held.release()


def _evict(folder: str, held: FileLock, hub: dict[str, Any], patience_s: float) -> bool:
    """Ask the registered hub to leave, kill it if it stays for `patience_s`, and take its lock."""

    def has_left() -> bool:
        return _take(held) or hub_link.registration(folder) != hub

    def has_new_holder() -> bool:
        return _take(held) or hub_link.registration(folder) is not None

    with contextlib.suppress(hub_link.NoHub, TimeoutError):
        hub_link.call(hub, "/stop", b"", Deadline(_PATIENCE_S))
    if _until(has_left, patience_s):
        # One that leaves removes its registration a moment before the system releases its lock.
        _until(has_new_holder, _PATIENCE_S)
        return held.is_locked
    # Whoever takes the lock first removes the old registration, so this one names the holder.
    if hub_link.registration(folder) == hub and hub.get("machine") == machine() and hub["pid"] > 1:
        with contextlib.suppress(OSError):
            os.kill(hub["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))
    _until(has_left, _PATIENCE_S)
    return held.is_locked


def succeed(folder: str, ticket: str) -> FileLock | None:
    """The lock for a new hub; None when a usable hub has it, one is still starting, or `stop` took the ticket."""
    if not os.path.exists(ticket):
        return None
    held = lock(folder)
    hub = hub_link.registration(folder)

    def is_settled() -> bool:
        return _take(held) or not os.path.exists(ticket) or _is_usable(folder)

    if hub is not None and hub.get("build") != hub_link.build():
        # A hub of another build will never be usable, but it may be well, and so gets time to leave.
        settling_s = 0
        leaving_s = _PATIENCE_S
    else:
        # The holder may be starting, leaving or merely slow, and a moment tells which. After that, it hangs.
        settling_s = _PATIENCE_S
        leaving_s = 0
    if not _until(is_settled, settling_s) and hub and hub == hub_link.registration(folder):
        _evict(folder, held, hub, leaving_s)
    is_wanted = _remove(ticket)
    if not held.is_locked:
        return None
    _remove(hub_link.registration_file(folder))
    if not is_wanted:
        give_up(held)
        return None
    _cancel_starts(folder)
    return held


def _cancel_starts(folder: str) -> None:
    """A process that was spawned a moment ago has no lock yet. Without its ticket it ends by itself."""
    for name in os.listdir(folder):
        if name.startswith(hub_link.TICKET):
            _remove(os.path.join(folder, name))


def _remove(path: str) -> bool:
    try:
        os.unlink(path)
    except OSError:
        return False
    return True


@contextlib.contextmanager
def _stopped(folder: str) -> Iterator[None]:
    """No hub runs, or can start, inside this block."""
    held = lock(folder)

    def is_ours() -> bool:
        _cancel_starts(folder)
        if _take(held):
            return True
        hub = hub_link.registration(folder)
        return hub is not None and _evict(folder, held, hub, _PATIENCE_S)

    if not _until(is_ours, _START_S):
        raise PhasememError(f"the hub would not stop; end the process named in {hub_link.registration_file(folder)}")
    try:
        _remove(hub_link.registration_file(folder))
        yield
    finally:
        give_up(held)


def stop(palace: str) -> HubStatus:
    """Every install's hub."""
    for folder in hub_link.folders(palace):
        with _stopped(folder):
            pass
    return HubStatus(running=False)


def drop_index(palace: str) -> None:
    """Remove Chroma's files without opening them, and with each install's hub all that it holds in memory."""
    for folder in hub_link.folders(palace):
        with _stopped(folder):
            shutil.rmtree(index_folder(folder), ignore_errors=True)
