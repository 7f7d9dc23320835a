"""The page's server: who is answered, and how an answer or a failure is sent."""

import contextlib
import hmac
import json
import os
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
from phasemem.errors import NotFound, PhasememError, Refused, UsageError, one_line
from phasemem.model import as_json
from phasemem.palace.served import ServedPalace
from phasemem.viewer.answers import ROUTES, Route
from phasemem.viewer.request import Request

_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_STATUSES = {NotFound: HTTPStatus.NOT_FOUND, UsageError: HTTPStatus.BAD_REQUEST, Refused: HTTPStatus.CONFLICT}
_WRONG_HOST = "Open the address that phasemem ui printed."
_WRONG_TOKEN = "Each start of phasemem ui has an address of its own. Open the one that it printed last."
#: A write holds one verdict, with a reason of a few hundred characters.
_MOST_BODY_BYTES = 16_384


class Viewer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    # The last launch's connections linger for a minute. Windows does not mind them, and there this shares the port.
    allow_reuse_address = os.name != "nt"
    # A browser asks for all of the page's files at once.
    request_queue_size = 64

    def __init__(self, palace: ServedPalace, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise PhasememError(f"cannot listen on port {port} ({error}); give another --port") from None
        self.palace = palace
        #: Answers take turns, since they share what the palace keeps warm.
        self.turn = threading.Lock()
        # In the path, not in a cookie: a browser sends a cookie to every other port of this machine too.
        self.token = secrets.token_urlsafe(24)
        self.hosts = [f"{name}:{self.server_address[1]}" for name in ("127.0.0.1", "localhost")]
        self.url = f"http://{self.hosts[0]}/{self.token}/"


class _TurnedAway(Exception):
    """A request that never reaches the palace."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        self._serve(self._read)

    def do_POST(self) -> None:
        self._serve(self._write)

    def _serve(self, method: Callable[[str], None]) -> None:
        try:
            method(self._admitted_name())
        except _TurnedAway as refusal:
            self._send(refusal.status, "text/plain", str(refusal).encode())

    def _admitted_name(self) -> str:
        """What is asked for, after the token."""
        # Another name for this address is how a page from elsewhere would get to read it.
        if self.headers.get("Host") not in self.server.hosts:
            raise _TurnedAway(HTTPStatus.FORBIDDEN, _WRONG_HOST)
        token, slash, name = urlsplit(self.path).path.removeprefix("/").partition("/")
        if not (slash and hmac.compare_digest(token.encode("utf-8", "replace"), self.server.token.encode())):
            raise _TurnedAway(HTTPStatus.UNAUTHORIZED, _WRONG_TOKEN)
        return name

    def _read(self, name: str) -> None:
        route = ROUTES.get(name)
        if route is None:
            self._send_file(name or "index.html")
        elif route.writes:
            raise _TurnedAway(HTTPStatus.METHOD_NOT_ALLOWED, "This takes a POST.")
        else:
            self._answer(route, dict(parse_qsl(urlsplit(self.path).query)))

    def _write(self, name: str) -> None:
        route = ROUTES.get(name)
        if route is None or not route.writes:
            raise _TurnedAway(HTTPStatus.NOT_IMPLEMENTED, "This takes no POST.")
        body = self._body()
        if self.headers.get("Origin") != f"http://{self.headers['Host']}":
            raise _TurnedAway(HTTPStatus.FORBIDDEN, "Only phasemem's own page may write.")
        # No form can send this type, and a script from elsewhere must first ask leave, which is never given.
        if self.headers.get_content_type() != "application/json":
            raise _TurnedAway(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        self._answer(route, _fields(body))

    def _body(self) -> bytes:
        try:
            length = int(self.headers.get("Content-Length", ""))
        except ValueError:
            raise _TurnedAway(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.") from None
        if not 0 <= length <= _MOST_BODY_BYTES:
            raise _TurnedAway(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send at most {_MOST_BODY_BYTES} bytes.")
        try:
            return self.rfile.read(length)
        except OSError:
            raise _TurnedAway(HTTPStatus.REQUEST_TIMEOUT, "The body did not arrive.") from None

    def _answer(self, route: Route, asked: dict[str, str]) -> None:
        status = HTTPStatus.OK
        try:
            with self.server.turn:
                request = Request(self.server.palace, asked, route.writes)
                with request.palace:
                    value = as_json(route.answer(request))
        except Exception as error:  # noqa: BLE001 - the boundary of a request
            status = _status_of(error)
            value = {"error": guard.printable(one_line(error))}
        self._send(status, "application/json", json.dumps(value).encode())

    def _send_file(self, name: str) -> None:
        # The name is looked up and never joined to a path, so that it cannot lead out of the folder.
        files = {file.name: file for file in _STATIC.iterdir()}
        if name not in files:
            raise _TurnedAway(HTTPStatus.NOT_FOUND, "There is no such page.")
        self._send(HTTPStatus.OK, _TYPES[files[name].suffix], files[name].read_bytes())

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


def _fields(body: bytes) -> dict[str, str]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
        raise _TurnedAway(HTTPStatus.BAD_REQUEST, "Send a JSON object of texts.")
    return fields


def _status_of(error: Exception) -> HTTPStatus:
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status
    return HTTPStatus.INTERNAL_SERVER_ERROR
