"""The hub's routes, on loopback and behind a token, and its life: it leaves when idle or stuck."""

import contextlib
import hmac
import json
import os
import secrets
import signal
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler
from typing import Any

from phasemem import __version__, hub_control, hub_link, log
from phasemem.files import write_atomically
from phasemem.hub.service import Service
from phasemem.wire import Request

_MOST_BYTES = 2**22
_TICK_S = 0.25


class _Server(socketserver.ThreadingTCPServer):
    """Not `HTTPServer`, which looks up its own name, and can wait on DNS for that."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, service: Service) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.service, self.leaving = service, threading.Event()
        self.token, self.proof = secrets.token_urlsafe(32), secrets.token_urlsafe(16)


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
        if not self._admits("/hook", "/command", "/warm", "/stop"):
            return
        if self.path == "/stop":
            self._acknowledge()
            self._reply({})
            self.server.leaving.set()
            return
        try:
            size = int(self.headers.get("Content-Length", ""))
            request = Request.decode(self.rfile.read(size if 0 < size <= _MOST_BYTES else 0))
        except (ValueError, TypeError):
            self.send_error(400)
            return
        self._acknowledge()
        self._reply(self.server.service.answer(self.path, request))

    def _admits(self, *routes: str) -> bool:
        offered = self.headers.get("Authorization", "").encode("utf-8", "replace")
        if not hmac.compare_digest(offered, f"Bearer {self.server.token}".encode()):
            self.send_error(401)
        elif self.path not in routes:
            self.send_error(404)
        elif self.server.leaving.is_set():
            self.send_error(503)
        else:
            return True
        return False

    def _acknowledge(self) -> None:
        """The head goes out before the work starts, so that a client can tell a busy hub from a hung one."""
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("X-Phasemem-Proof", self.server.proof)
        self.end_headers()

    def _reply(self, value: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            self.wfile.write(json.dumps(value).encode() + b"\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are logged as the hooks that they are."""


def serve(palace: str, first: bytes) -> None:
    service = Service(palace)
    server = _Server(service)
    signal.signal(signal.SIGTERM, lambda *_: server.leaving.set())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    registration = {
        "pid": os.getpid(),
        "port": server.server_address[1],
        "token": server.token,
        "proof": server.proof,
        "build": hub_link.build(),
        "machine": hub_control.machine(),
    }
    path = hub_link.registration_file(palace)
    if first:
        service.answer("/warm", Request.decode(first))
    write_atomically(path, json.dumps(registration), 0o600)
    started, reason = time.monotonic(), None
    while not (reason := "asked" if server.leaving.wait(_TICK_S) else service.reason_to_leave()):
        if not os.path.isdir(os.path.dirname(path)):
            return  # Its home folder is gone, and a line in the log would bring it back.
        if hub_link.registration(palace) != registration:
            write_atomically(path, json.dumps(registration), 0o600)
    server.leaving.set()
    service.close()
    with contextlib.suppress(OSError):
        os.unlink(path)
    log.write("info", "hub", reason=reason, seconds=round(time.monotonic() - started))
