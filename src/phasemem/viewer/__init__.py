"""`phasemem ui`: a read-only page on loopback. Its address holds a token that lasts for one launch."""

import contextlib
import hmac
import json
import secrets
import socketserver
import threading
from collections.abc import Callable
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


class Viewer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, opener: Callable[[], ServedPalace], port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise PhasememError(f"cannot listen on port {port} ({error}); give another --port") from None
        self.opener, self.turn = opener, threading.Lock()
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
        # Another name for this address is how a page from elsewhere would get to read it.
        if self.headers.get("Host") not in self.server.hosts:
            self._send(403, "text/plain", b"Open the address that phasemem ui printed.")
        elif not (slash and hmac.compare_digest(token.encode("utf-8", "replace"), self.server.token.encode())):
            self._send(401, "text/plain", b"Open the address that phasemem ui printed.")
        elif answer := answers.ROUTES.get(route):
            self._answer(answer, dict(parse_qsl(address.query)))
        elif file := next((each for each in _STATIC.iterdir() if each.name == (route or "index.html")), None):
            self._send(200, _TYPES[file.suffix], file.read_bytes())
        else:
            self._send(404, "text/plain", b"There is no such page.")

    def _answer(self, answer: Callable[[ServedPalace, dict[str, str]], object], asked: dict[str, str]) -> None:
        try:
            with self.server.turn, self.server.opener() as palace:
                status, value = 200, as_json(answer(palace, asked))
        except Exception as error:  # noqa: BLE001 - the boundary of a request
            status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, UsageError) else 500
            value = {"error": guard.printable(one_line(error))}
        self._send(status, "application/json", json.dumps(value).encode())

    def _send(self, status: int, kind: str, body: bytes) -> None:
        with contextlib.suppress(OSError):
            self.send_response_only(status)
            for name, value in {
                "Content-Type": f"{kind}; charset=utf-8",
                "Content-Length": len(body),
                **_HEADERS,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Each address holds the token."""
