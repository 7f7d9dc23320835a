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
from collections.abc import Callable
from pathlib import Path
from typing import Any

from phasemem import __version__
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.mempalace.program import Program, explained, surroundings

Message = dict[str, Any]
_LONGEST_CALL_S = 180
_HEALTH_WAIT_S = 1
#: A socket with a timeout of 0 would not wait at all, and fail in another way.
_LEAST_WAIT_S = 0.01
#: How long a server that has ended is given for its last words, and one that was told to end for doing so.
_LAST_WORDS_S = 0.2
_EXIT_S = 0.3
#: MemPalace names a hub's folder by this much of a digest of its palace's path.
_KEY_CHARS = 24
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PROTOCOL_VERSION = "2025-06-18"
#: Ends either queue of a server's lines.
_END = b""


def _message(method: str, params: Message, number: int | None) -> bytes:
    """With no `number` it is a notification, which gets no reply."""
    message: Message = {"jsonrpc": "2.0", "method": method, "params": params}
    if number:
        message["id"] = number
    return json.dumps(message).encode()


class Hub:
    """The server that `mempalace serve` runs, by HTTP on this machine."""

    def __init__(self, host: str, port: int, token: str) -> None:
        self._host = host
        self._port = port
        self._token = token

    @classmethod
    def of(cls, palace: str) -> "Hub | None":
        """Its registry can be stale, so the hub must answer, and be this palace's."""
        key = hashlib.sha256(os.fsencode(os.path.realpath(palace))).hexdigest()[:_KEY_CHARS]
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
            info = json.loads((Path.home() / ".mempalace" / "server" / key / "serverinfo.json").read_bytes())
            if os.name == "posix":
                os.kill(info["pid"], 0)  # Sends nothing, and raises when the process is gone.
            # Any other is reached through MemPalace's own relay, which knows its certificates and token.
            if info["host"] in _LOOPBACK and info["scheme"] == "http":
                hub = cls(info["host"], info["port"], os.environ.get("MEMPALACE_MCP_HTTP_TOKEN", ""))
                if hub._is_healthy():
                    return hub
        return None

    def _is_healthy(self) -> bool:
        _, body = self._exchange("GET", "/healthz", None, _HEALTH_WAIT_S)
        return body.strip() == b"ok"

    def _exchange(self, verb: str, route: str, body: bytes | None, wait_s: float) -> tuple[int, bytes]:
        """The response's status and its body."""
        headers = {"Content-Type": "application/json"}
        if self._token and body:
            headers["Authorization"] = f"Bearer {self._token}"
        connection = http.client.HTTPConnection(self._host, self._port, timeout=max(wait_s, _LEAST_WAIT_S))
        with contextlib.closing(connection):
            connection.request(verb, route, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def send(self, method: str, params: Message, deadline: Deadline) -> Message:
        wait_s = min(deadline.left_s, _LONGEST_CALL_S)
        try:
            status, body = self._exchange("POST", "/mcp", _message(method, params, 1), wait_s)
            if status == http.HTTPStatus.UNAUTHORIZED:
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
        self._incoming: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_complaint = b""
        self._request_number = 0
        # Threads for all three streams: a pipe to a hung process blocks, and the deadline must still hold.
        _in_background(self._read_stdout)
        self._stderr_reader = _in_background(self._read_stderr)
        _in_background(self._write_stdin)
        try:
            self._shake_hands(deadline)
        except BaseException:
            self.close()
            raise

    def _shake_hands(self, deadline: Deadline) -> None:
        client = {"name": "phasemem", "version": __version__}
        hello = {"protocolVersion": _PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client}
        reply = self.send("initialize", hello, deadline)
        if "error" in reply:
            raise MemPalaceUnavailable(explained(str(reply["error"].get("message"))))
        self._outgoing.put(_message("notifications/initialized", {}, None))

    def _read_stdout(self) -> None:
        with self._process.stdout as stream:
            for line in stream:
                self._incoming.put(line)
        self._incoming.put(_END)

    def _read_stderr(self) -> None:
        with self._process.stderr as stream:
            for line in stream:
                self._last_complaint = line.strip() or self._last_complaint

    def _write_stdin(self) -> None:
        with contextlib.suppress(OSError), self._process.stdin as stream:
            for message in iter(self._outgoing.get, _END):
                stream.write(message + b"\n")
                stream.flush()

    def send(self, method: str, params: Message, deadline: Deadline) -> Message:
        self._request_number += 1
        self._outgoing.put(_message(method, params, self._request_number))
        try:
            while line := self._incoming.get(timeout=min(deadline.left_s, _LONGEST_CALL_S)):
                # Any line but the reply to this request is passed over, JSON or not.
                with contextlib.suppress(ValueError):
                    reply = json.loads(line)
                    if isinstance(reply, dict) and reply.get("id") == self._request_number:
                        return reply
        except queue.Empty:
            raise MemPalaceUnavailable("it did not answer in time") from None
        self._stderr_reader.join(_LAST_WORDS_S)
        last_words = explained(self._last_complaint.decode("utf-8", "replace"))
        raise MemPalaceUnavailable(f"it ended ({last_words or 'without a word'})")

    def close(self, patience_s: float = _EXIT_S) -> None:
        """Closing its input asks it to leave. A kill in the middle of a write could damage its index."""
        self._outgoing.put(_END)
        if self._ends_within(patience_s):
            return
        self._process.terminate()
        if not self._ends_within(_EXIT_S):
            self._process.kill()
            self._process.wait()

    def _ends_within(self, wait_s: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(wait_s)
        return self._process.poll() is not None


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
