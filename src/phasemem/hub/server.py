"""The hub's routes, on loopback and behind a token, and its life: it leaves when idle or stuck."""

import contextlib
import faulthandler
import hmac
import json
import os
import secrets
import signal
import socketserver
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from phasemem import __version__, log
from phasemem.errors import PhasememError
from phasemem.files import write_atomically
from phasemem.hub.service import Service
from phasemem.hub.tool_call import ToolCall
from phasemem.ipc import hub_control, hub_link
from phasemem.ipc.wire import Request

_MOST_BYTES = 2**22
#: A longer number is too large anyway, and is not worth converting.
_MOST_SIZE_DIGITS = 9
_TICK_S = 0.25
#: The reason for leaving when a request or a signal said so.
_ASKED = "asked"


class _Server(socketserver.ThreadingTCPServer):
    """Not `HTTPServer`, which looks up its own name, and can wait on DNS for that."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, service: Service) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.service = service
        self.leaving = threading.Event()
        #: A client shows the token to the hub, and the hub shows the proof to the client.
        self.token = secrets.token_urlsafe(32)
        self.proof = secrets.token_urlsafe(16)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self._admits("/health"):
            about = {"running": True, "pid": os.getpid(), "port": self.server.server_address[1], "version": __version__}
            self._acknowledge()
            self._reply(about | self.server.service.figures())

    def do_POST(self) -> None:
        if not self._admits("/hook", "/tool", "/command", "/warm", "/stop"):
            return
        if self.path == "/stop":
            self._acknowledge()
            self._reply({})
            self.server.leaving.set()
            return
        size = self.headers.get("Content-Length", "")
        if not (size.isdecimal() and len(size) <= _MOST_SIZE_DIGITS and 0 < int(size) <= _MOST_BYTES):
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        self._acknowledge()
        decode = ToolCall.decode if self.path == "/tool" else Request.decode
        try:
            request = decode(self.rfile.read(int(size)))
        except (ValueError, TypeError, AttributeError, OSError, PhasememError):
            return  # With no reply, a caller that is still there does the work itself.
        if isinstance(request, ToolCall):
            self._reply(self.server.service.answer_tool(request))
        else:
            self._reply(self.server.service.answer(self.path, request))

    def _admits(self, *routes: str) -> bool:
        offered = self.headers.get("Authorization", "").encode("utf-8", "replace")
        if not hmac.compare_digest(offered, f"Bearer {self.server.token}".encode()):
            self.send_error(HTTPStatus.UNAUTHORIZED)
        elif self.path not in routes:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif self.server.leaving.is_set():
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            return True
        return False

    def _acknowledge(self) -> None:
        """The head goes out before the work starts, so that a client can tell a busy hub from a hung one."""
        self.send_response_only(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("X-Phasemem-Proof", self.server.proof)
        self.end_headers()

    def _reply(self, value: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            self.wfile.write(json.dumps(value).encode() + b"\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are logged as the hooks that they are."""


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _register(path: str, registration: dict[str, Any]) -> None:
    # A file that is replaced passes on its rights, and these must be the owner's alone.
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    write_atomically(path, json.dumps(registration), 0o600)


def serve(palace: str, first: bytes) -> None:
    """Answer requests until there is a reason to leave. The caller holds the hub's lock."""
    folder = hub_link.folder(palace)
    service = Service(folder)
    server = _Server(service)
    # Not the event: a handler can interrupt the very thread that holds its lock.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    lock_file = hub_control.lock_file(folder)
    lock_inode = _inode(lock_file)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    registration = {
        "pid": os.getpid(),
        "port": server.server_address[1],
        "token": server.token,
        "proof": server.proof,
        "build": hub_link.build(),
        "machine": hub_control.machine(),
    }
    path = hub_link.registration_file(folder)
    if first:
        service.answer("/warm", Request.decode(first))
    _register(path, registration)
    faulthandler.cancel_dump_traceback_later()
    started = time.monotonic()
    while True:
        is_asked = server.leaving.wait(_TICK_S) or bool(signals)
        reason = _ASKED if is_asked else service.reason_to_leave()
        if reason:
            break
        if lock_inode is None or _inode(lock_file) != lock_inode:
            return  # Its folder was deleted: another hub may have the new one, and a log line would bring it back.
        if hub_link.registration(folder) != registration:
            with contextlib.suppress(OSError):  # On Windows, for as long as a hook is reading it.
                _register(path, registration)
    server.leaving.set()
    service.close()
    with contextlib.suppress(OSError):
        os.unlink(path)
    log.write("info", "hub", reason=reason, seconds=round(time.monotonic() - started))
    # Whoever asked it to leave waits for the lock, so as to know that this process is gone, and removes the file then.
    if signals or reason != _ASKED:
        with contextlib.suppress(OSError):
            os.unlink(lock_file)
