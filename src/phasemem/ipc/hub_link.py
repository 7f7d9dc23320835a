"""Find a palace's hub, speak to it, and start one. Part of the light path: even `socket` is too slow to import."""

import _socket
import os
import sys
import zlib

from phasemem import __version__, home
from phasemem.deadline import Deadline
from phasemem.ipc import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: A healthy hub acknowledges a request at once, however long the work will take.
ACKNOWLEDGE_S = 1.0
#: How the name of a file starts that lets one new process become the hub. Stopping removes them all.
TICKET = "starting-"
#: What a new hub is told. It goes in the environment, since a palace's address may hold a password and arguments
#: are public.
PALACE_VARIABLE = "_PHASEMEM_HUB_PALACE"
FIRST_REQUEST_VARIABLE = "_PHASEMEM_HUB_FIRST"
TICKET_VARIABLE = "_PHASEMEM_HUB_TICKET"
#: Windows allows an environment variable little more than this.
_MOST_VARIABLE_BYTES = 30_000
_MOST_REGISTRATION_BYTES = 8192
#: A socket takes a timeout of 0 to mean that it must never wait.
_LEAST_TIMEOUT_S = 0.001
_HEAD_READ_BYTES = 2**16
_REPLY_READ_BYTES = 2**20
_END_OF_HEAD = b"\r\n\r\n"


class NoHub(Exception):
    """No hub took the request, so the caller may do the work itself."""


def folder(palace: str) -> str:
    """The files of this install's hub. Never in the palace, which a repository may have chosen and filled."""
    return os.path.join(_hubs_folder(), f"{_name_of(palace)}-{_digest(_package())}")


def folders(palace: str) -> list[str]:
    """Those of every install that has had a hub for the palace. Earlier releases share one, with no suffix."""
    return [each for each in _all_folders() if os.path.basename(each).startswith(_name_of(palace))]


def _all_folders() -> list[str]:
    try:
        names = sorted(os.listdir(_hubs_folder()))
    except OSError:
        return []
    return [os.path.join(_hubs_folder(), name) for name in names]


def _name_of(palace: str) -> str:
    return _digest(palace if "://" in palace else os.path.realpath(palace))


def _digest(text: str) -> str:
    content = os.fsencode(text)
    return f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}"


def _package() -> str:
    return os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _hubs_folder() -> str:
    return os.path.join(home.data_folder(), "hubs")


def registration_file(hub_folder: str) -> str:
    return os.path.join(hub_folder, "hub.json")


def build() -> str:
    """Differs between versions, and after a reinstall of the same one."""
    return f"{__version__} {os.stat(os.path.join(_package(), '__init__.py')).st_mtime_ns} {_package()!a}"


def registrations() -> "list[dict[str, Any]]":
    """Those of all this user's hubs that are of this build. There is one for each palace in use."""
    return [hub for hub in map(registration, _all_folders()) if hub and hub.get("build") == build()]


def registration(hub_folder: str) -> "dict[str, Any] | None":
    """What a hub wrote down about itself; None if that is missing or damaged."""
    try:
        with open(registration_file(hub_folder), "rb") as file:
            found = quick_json.loads(file.read(_MOST_REGISTRATION_BYTES))
        has_numbers = all(isinstance(found[key], int) for key in ("port", "pid"))
        has_secrets = all(found[key] and found[key].isascii() for key in ("token", "proof"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return dict(found) if has_numbers and has_secrets else None


def ask(palace: str, route: str, body: bytes, deadline: Deadline) -> "dict[str, Any]":
    """Raises NoHub unless a hub of this build answers, and TimeoutError if it accepts and is then too slow."""
    found = registration(folder(palace))
    if found is None or found.get("build") != build():
        raise NoHub
    return call(found, route, body, deadline)


def call(hub: "dict[str, Any]", route: str, body: bytes | None, deadline: Deadline) -> "dict[str, Any]":
    """One HTTP exchange on loopback: a POST, or with no body a GET."""
    connection = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
    try:
        patience = Deadline(min(ACKNOWLEDGE_S, deadline.left_s / 4))
        received = _greet(connection, hub["port"], _head(hub["token"], route, body), patience)
        headers, _, start_of_reply = received.partition(_END_OF_HEAD)
        # Another program may have the port of a hub that died, so the body waits for this proof.
        if f"\r\nX-Phasemem-Proof: {hub['proof']}".encode() not in headers:
            raise NoHub
        try:
            if body:
                connection.sendall(body)
            reply: dict[str, Any] = quick_json.loads(_read_line(connection, start_of_reply, deadline))
        except (ConnectionError, ValueError):
            raise NoHub from None
        return reply
    finally:
        connection.close()


def _head(token: str, route: str, body: bytes | None) -> bytes:
    method = "GET" if body is None else "POST"
    return (
        f"{method} {route} HTTP/1.0\r\nHost: 127.0.0.1\r\n"
        f"Authorization: Bearer {token}\r\nContent-Length: {len(body or b'')}\r\n\r\n"
    ).encode()


def _greet(connection: _socket.socket, port: int, head: bytes, patience: Deadline) -> bytes:
    """Connect and send a request's head. Gives what has come by the time that the answer's head is whole."""
    received = b""
    try:
        connection.settimeout(max(patience.left_s, _LEAST_TIMEOUT_S))
        connection.connect(("127.0.0.1", port))
        connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        connection.sendall(head)
        while _END_OF_HEAD not in received and not patience.passed:
            part = connection.recv(_HEAD_READ_BYTES)
            if not part:
                break
            received += part
    except (OSError, OverflowError):
        raise NoHub from None
    return received


def _read_line(connection: _socket.socket, start: bytes, deadline: Deadline) -> bytes:
    parts = [start]
    while not parts[-1].endswith(b"\n"):
        connection.settimeout(None if deadline.endless else max(deadline.left_s, _LEAST_TIMEOUT_S))
        part = connection.recv(_REPLY_READ_BYTES)
        if not part:
            raise NoHub  # It ended before it had answered.
        parts.append(part)
    return b"".join(parts)


def spawn(palace: str, first: bytes = b"") -> None:
    """Start a hub and do not wait for it. It gives way at once to a healthy one. `first` is a request to warm it."""
    import subprocess
    import threading

    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    ticket = _new_ticket(palace)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "phasemem.hub"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Not in the project: a working folder cannot be unmounted or, on Windows, removed.
        cwd=os.path.abspath(os.sep),
        env=_hub_environment(palace, first, ticket),
        **apart,
    )
    # It is meant to outlive this process. If it does not, it must not stay behind as a zombie.
    threading.Thread(target=process.wait, daemon=True).start()


def _new_ticket(palace: str) -> str:
    from phasemem.files import make_private_folder

    make_private_folder(folder(palace))
    ticket = os.path.join(folder(palace), TICKET + os.urandom(8).hex())
    os.close(os.open(ticket, os.O_CREAT | os.O_WRONLY, 0o600))
    return ticket


def _hub_environment(palace: str, first: bytes, ticket: str) -> dict[str, str]:
    # A home that the user named may be relative, and the hub works in another folder.
    has_named_home = bool(os.environ.get("PHASEMEM_HOME", "").strip())
    return {
        **os.environ,
        "PHASEMEM_HOME": home.data_folder() if has_named_home else "",
        PALACE_VARIABLE: palace,
        FIRST_REQUEST_VARIABLE: first.decode() if len(first) < _MOST_VARIABLE_BYTES else "",
        TICKET_VARIABLE: ticket,
    }
