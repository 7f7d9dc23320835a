"""Find a palace's hub, speak to it, and start one. Part of the light path: even `socket` is too slow to import."""

import _socket
import json
import os
import sys
import zlib

from phasemem import __version__, home
from phasemem.deadline import Deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: A healthy hub acknowledges a request at once, however long the work will take.
ACKNOWLEDGE_S = 1.0
#: How the name of a file starts that lets one new process become the hub. Stopping removes them all.
TICKET = "starting-"


class NoHub(Exception):
    """No hub took the request, so the caller may do the work itself."""


def folder(palace: str) -> str:
    """The hub's own files. Never in the palace, which a repository may have chosen and filled."""
    name = os.fsencode(palace if "://" in palace else os.path.realpath(palace))
    return os.path.join(home.data_folder(), "hubs", f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}")


def registration_file(palace: str) -> str:
    return os.path.join(folder(palace), "hub.json")


def build() -> str:
    """Differs between versions, and after a reinstall of the same one."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    return f"{__version__} {os.stat(os.path.join(package, '__init__.py')).st_mtime_ns} {package!a}"


def registration(palace: str) -> "dict[str, Any] | None":
    try:
        with open(registration_file(palace), "rb") as file:
            found = json.loads(file.read(8192))
        is_whole = all(isinstance(found[key], int) for key in ("port", "pid"))
        is_whole = is_whole and all(found[key] and found[key].isascii() for key in ("token", "proof"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return dict(found) if is_whole else None


def ask(palace: str, route: str, body: bytes, deadline: Deadline) -> "dict[str, Any]":
    """Raises NoHub unless a hub of this build answers, and TimeoutError if it accepts and is then too slow."""
    found = registration(palace)
    if found is None or found.get("build") != build():
        raise NoHub
    return call(found, route, body, deadline)


def call(hub: "dict[str, Any]", route: str, body: bytes | None, deadline: Deadline) -> "dict[str, Any]":
    """One HTTP exchange on loopback: a POST, or with no body a GET."""
    head = (
        f"{'GET' if body is None else 'POST'} {route} HTTP/1.0\r\nHost: 127.0.0.1\r\n"
        f"Authorization: Bearer {hub['token']}\r\nContent-Length: {len(body or b'')}\r\n\r\n"
    )
    connection = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
    try:
        received, acknowledged = b"", Deadline(min(ACKNOWLEDGE_S, deadline.left_s / 4))
        try:
            connection.settimeout(max(acknowledged.left_s, 0.001))
            connection.connect(("127.0.0.1", hub["port"]))
            connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            connection.sendall(head.encode())
            while b"\r\n\r\n" not in received and not acknowledged.passed and (part := connection.recv(65536)):
                received += part
        except (OSError, OverflowError):
            raise NoHub from None
        headers, _, first = received.partition(b"\r\n\r\n")
        # Another program may have the port of a hub that died, so the body waits for this proof.
        if f"\r\nX-Phasemem-Proof: {hub['proof']}".encode() not in headers:
            raise NoHub
        parts = [first]
        try:
            if body:
                connection.sendall(body)
            while not parts[-1].endswith(b"\n"):
                connection.settimeout(None if deadline.endless else max(deadline.left_s, 0.001))
                parts.append(connection.recv(1 << 20) or b"?\n")
            reply: dict[str, Any] = json.loads(b"".join(parts))
        except (ConnectionError, ValueError):
            raise NoHub from None
        return reply
    finally:
        connection.close()


def spawn(palace: str, first: bytes = b"") -> None:
    """Start a hub and do not wait for it. It gives way at once to a healthy one. `first` is a request to warm it."""
    import subprocess
    import threading

    from phasemem.files import make_private_folder

    make_private_folder(folder(palace))
    ticket = os.path.join(folder(palace), TICKET + os.urandom(8).hex())
    os.close(os.open(ticket, os.O_CREAT | os.O_WRONLY, 0o600))
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    # In the environment, because a palace's address may hold a password and arguments are public.
    variables = {**os.environ, "PHASEMEM_HOME": os.environ.get("PHASEMEM_HOME", "").strip() and home.data_folder()}
    variables |= {"_PHASEMEM_HUB_PALACE": palace, "_PHASEMEM_HUB_FIRST": first.decode() if len(first) < 30000 else ""}
    variables["_PHASEMEM_HUB_TICKET"] = ticket
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "phasemem.hub"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Not in the project: a working folder cannot be unmounted or, on Windows, removed.
        cwd=os.path.abspath(os.sep),
        env=variables,
        **apart,
    )
    # It is meant to outlive this process. If it does not, it must not stay behind as a zombie.
    threading.Thread(target=process.wait, daemon=True).start()
