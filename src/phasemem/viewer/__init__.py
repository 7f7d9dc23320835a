"""`phasemem ui`: a read-only page on loopback. Its address holds a token that lasts for one launch."""

import contextlib
import hmac
import json
import secrets
import socketserver
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from phasemem import guard
from phasemem.errors import NotFound, PhasememError, UsageError, one_line
from phasemem.model import as_json
from phasemem.palace.served import ServedPalace
from phasemem.viewer import answers

_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_WRONG_ADDRESS = b"Open the address that phasemem ui printed."


class Viewer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, opener: Callable[[], ServedPalace], port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise PhasememError(f"cannot listen on port {port} ({error}); give another --port") from None
        self.opener = opener
        #: Answers take turns, since they share what the palace keeps warm.
        self.turn = threading.Lock()
        # In the path, not in a cookie: a browser sends a cookie to every other port of this machine too.
        self.token = secrets.token_urlsafe(24)
        self.hosts = [f"{name}:{self.server_address[1]}" for name in ("127.0.0.1", "localhost")]
        self.url = f"http://{self.hosts[0]}/{self.token}/"


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        token, slash, route = address.path.removeprefix("/").partition("/")
        offered = token.encode("utf-8", "replace")
        # Another name for this address is how a page from elsewhere would get to read it.
        if self.headers.get("Host") not in self.server.hosts:
            self._send(HTTPStatus.FORBIDDEN, "text/plain", _WRONG_ADDRESS)
        elif not (slash and hmac.compare_digest(offered, self.server.token.encode())):
            self._send(HTTPStatus.UNAUTHORIZED, "text/plain", _WRONG_ADDRESS)
        elif route in answers.ROUTES:
            self._answer(answers.ROUTES[route], dict(parse_qsl(address.query)))
        else:
            self._send_file(route or "index.html")

    def _answer(self, answer: answers.Answer, asked: answers.Asked) -> None:
        status = HTTPStatus.OK
        try:
            with self.server.turn, self.server.opener() as palace:
                value = as_json(answer(palace, asked))
        except Exception as error:  # noqa: BLE001 - the boundary of a request
            status = _status_of(error)
            value = {"error": guard.printable(one_line(error))}
        self._send(status, "application/json", json.dumps(value).encode())

    def _send_file(self, name: str) -> None:
        # The name is looked up and never joined to a path, so that it cannot lead out of the folder.
        files = {file.name: file for file in _STATIC.iterdir()}
        if name in files:
            self._send(HTTPStatus.OK, _TYPES[files[name].suffix], files[name].read_bytes())
        else:
            self._send(HTTPStatus.NOT_FOUND, "text/plain", b"There is no such page.")

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        headers = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body)), **_HEADERS}
        with contextlib.suppress(OSError):
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Each address holds the token."""


def _status_of(error: Exception) -> HTTPStatus:
    if isinstance(error, NotFound):
        return HTTPStatus.NOT_FOUND
    if isinstance(error, UsageError):
        return HTTPStatus.BAD_REQUEST
    return HTTPStatus.INTERNAL_SERVER_ERROR
