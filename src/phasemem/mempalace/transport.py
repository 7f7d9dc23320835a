"""JSON-RPC to MemPalace: to its hub when one is healthy, else to a server of our own over stdio.

Not through the MCP SDK, whose import alone would take a fifth of a hook's deadline.
"""

import contextlib
import hashlib
import http.client
import json
import os
import queue
import subprocess
import threading
from pathlib import Path
from typing import Any

from phasemem import __version__
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.mempalace.program import Program, explained, surroundings

Message = dict[str, Any]
_LONGEST_CALL_S = 180


def _message(method: str, params: Message, number: int | None) -> bytes:
    return json.dumps(
        {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": number} if number else {})
    ).encode()


class Hub:
    def __init__(self, host: str, port: int, token: str) -> None:
        self._address, self._token = (host, port), token

    @classmethod
    def of(cls, palace: str) -> "Hub | None":
        """Its registry can be stale, so the hub must answer, and be this palace's."""
        key = hashlib.sha256(os.fsencode(os.path.realpath(palace))).hexdigest()[:24]
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
            info = json.loads((Path.home() / ".mempalace" / "server" / key / "serverinfo.json").read_bytes())
            if os.name == "posix":
                os.kill(info["pid"], 0)
            # Any other is reached through MemPalace's own relay, which knows its certificates and token.
            if info["host"] in ("127.0.0.1", "localhost", "::1") and info["scheme"] == "http":
                hub = cls(info["host"], info["port"], os.environ.get("MEMPALACE_MCP_HTTP_TOKEN", ""))
                return hub if hub._exchange("GET", "/healthz", None, 1)[1].strip() == b"ok" else None
        return None

    def _exchange(self, verb: str, route: str, body: bytes | None, wait_s: float) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token and body else {}
        with contextlib.closing(http.client.HTTPConnection(*self._address, timeout=max(wait_s, 0.01))) as connection:
            connection.request(verb, route, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def send(self, method: str, params: Message, deadline: Deadline) -> Message:
        try:
            status, body = self._exchange(
                "POST", "/mcp", _message(method, params, 1), min(deadline.left_s, _LONGEST_CALL_S)
            )
            if status == 401:
                raise MemPalaceUnavailable("its hub wants a token; set MEMPALACE_MCP_HTTP_TOKEN")
            return dict(json.loads(body))
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise MemPalaceUnavailable(f"its hub did not answer ({type(error).__name__})") from None

    def close(self) -> None:
        """It keeps no connection."""


class Stdio:
    """Holds MemPalace's write lock from its first write until it is closed, so close it promptly."""

    def __init__(self, program: Program, flags: list[str], deadline: Deadline) -> None:
        command = [*program.mcp, *flags]
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **surroundings())  # type: ignore[call-overload]
        except OSError as error:
            raise MemPalaceUnavailable(f"its program did not start ({error.strerror})") from None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._complaint, self._number = b"", 0
        # Threads for all three streams: a pipe to a hung process blocks, and the deadline must still hold.
        self._threads = [
            threading.Thread(target=each, daemon=True) for each in (self._listen, self._overhear, self._speak)
        ]
        for thread in self._threads:
            thread.start()
        client = {"name": "phasemem", "version": __version__}
        try:
            hello = self.send(
                "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}, deadline
            )
            if "error" in hello:
                raise MemPalaceUnavailable(explained(str(hello["error"].get("message"))))
        except BaseException:
            self.close()
            raise
        self._outgoing.put(_message("notifications/initialized", {}, None))

    def _listen(self) -> None:
        with self._process.stdout as stream:
            for line in stream:
                self._lines.put(line)
        self._lines.put(b"")

    def _overhear(self) -> None:
        with self._process.stderr as stream:
            for line in stream:
                self._complaint = line.strip() or self._complaint

    def _speak(self) -> None:
        with contextlib.suppress(OSError), self._process.stdin as stream:
            while message := self._outgoing.get():
                stream.write(message + b"\n")
                stream.flush()

    def send(self, method: str, params: Message, deadline: Deadline) -> Message:
        self._number += 1
        self._outgoing.put(_message(method, params, self._number))
        try:
            while line := self._lines.get(timeout=min(deadline.left_s, _LONGEST_CALL_S)):
                with contextlib.suppress(ValueError):
                    if isinstance(reply := json.loads(line), dict) and reply.get("id") == self._number:
                        return reply
        except queue.Empty:
            raise MemPalaceUnavailable("it did not answer in time") from None
        self._threads[1].join(0.2)
        raise MemPalaceUnavailable(
            f"it ended ({explained(self._complaint.decode('utf-8', 'replace')) or 'without a word'})"
        )

    def close(self, patience_s: float = 0.3) -> None:
        """Closing its input asks it to leave. A kill in the middle of a write could damage its index."""
        self._outgoing.put(b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(patience_s)
        if self._process.poll() is None:
            self._process.terminate()
            try:
                self._process.wait(0.3)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
