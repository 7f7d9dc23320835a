"""MemPalace's tools, with its four ways of failing made into two exceptions."""

import contextlib
import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from tenacity import Retrying, retry_if_exception_type, stop_before_delay, wait_random_exponential

from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.mempalace import program
from phasemem.mempalace.transport import Hub, Message, Stdio
from phasemem.model import make_id
from phasemem.patterns import regex

_PAGE = 100
_MOST_NAME_CHARS = 128
#: The codes of its JSON-RPC errors.
_ANOTHER_WRITER = -32001
_INVALID_PARAMS = -32602
#: Words in a tool's error which show that MemPalace itself is at fault, and not the call.
_BROKEN = regex(r"tokeniz|backend|onnx|connect|database|attribute", re.I)
_LOCK_WAIT_S = 30
#: Kept for the last try, which would otherwise be cut off as it writes, and hide that the lock was the cause.
_LAST_TRY_S = 2
#: How long its server is given to leave by itself. One that may have written gets the time left, within these bounds.
_READER_EXIT_S = 0.05
_LEAST_WRITER_EXIT_S = 0.3
_MOST_WRITER_EXIT_S = 5


class Rejected(MemPalaceUnavailable):
    """It is well, and turned down this one call."""


class _Busy(MemPalaceUnavailable):
    """Another process is writing to it, so the call is worth trying again."""


@contextlib.contextmanager
def understood() -> Iterator[None]:
    """Another version may shape its answers otherwise, which must not fail the user's command."""
    try:
        yield
    except (LookupError, TypeError, AttributeError):
        raise MemPalaceUnavailable("its answers are not those of version 3.9 or 3.11") from None


def name(text: str) -> str:
    """A wing's, room's, predicate's or agent's name as MemPalace allows it."""
    plain = re.sub(r"[^\w .'-]+|\.{2,}", "-", text)[:_MOST_NAME_CHARS]
    return re.sub(r"^[\W_]+|[\W_]+$", "", plain) or make_id(text)


class MemPalace:
    """Starts nothing until the first call."""

    def __init__(self, palace: str, python: str | None, venv: str | None, deadline: Deadline, read_only: bool) -> None:
        self.palace = palace
        self.deadline = deadline
        self._python = python
        self._venv = venv
        self._read_only = read_only
        #: None leaves the choice to MemPalace's own settings.
        self.backend: str | None = None

    @cached_property
    def program(self) -> program.Program:
        return program.find(self._python, self._venv)

    @cached_property
    def _transport(self) -> Hub | Stdio:
        if hub := Hub.of(self.palace):
            return hub
        flags = ["--palace", self.palace]
        if self._read_only:
            flags.append("--read-only")
        if self.backend:
            flags += ["--backend", self.backend]
        return Stdio(self.program, flags, self.deadline)

    def close(self) -> None:
        # Taken from where `cached_property` keeps it, so that closing never starts one.
        transport = vars(self).pop("_transport", None)
        if not isinstance(transport, Stdio):
            return
        if self._read_only:
            transport.close(_READER_EXIT_S)
        else:
            transport.close(max(min(self.deadline.left_s, _MOST_WRITER_EXIT_S), _LEAST_WRITER_EXIT_S))

    @cached_property
    def tools(self) -> dict[str, set[str]]:
        """The arguments of each tool. They differ between versions, and an extra one is refused."""
        listed = self._send("tools/list", {})["tools"]
        return {
            each["name"].removeprefix("mempalace_"): set(each["inputSchema"].get("properties", ())) for each in listed
        }

    def _send(self, method: str, params: Message) -> Message:
        reply = self._transport.send(method, params, self.deadline)
        if error := reply.get("error"):
            raise _from_protocol_error(error)
        return dict(reply["result"])

    def call(self, tool: str, **arguments: object) -> Any:
        """A tool's answer. `tool` is its name without `mempalace_`, and an argument that is None is left out."""
        retrying = Retrying(
            retry=retry_if_exception_type(_Busy),
            stop=stop_before_delay(min(self.deadline.left_s - _LAST_TRY_S, _LOCK_WAIT_S)),
            wait=wait_random_exponential(multiplier=0.1, max=1),
            reraise=True,
        )
        given = {key: value for key, value in arguments.items() if value is not None}
        result = retrying(self._send, "tools/call", {"name": f"mempalace_{tool}", "arguments": given})
        try:
            # The last block: when its hub dies, the relay puts a notice in front.
            value = json.loads(result["content"][-1]["text"])
        except (ValueError, LookupError, TypeError):
            raise MemPalaceUnavailable(f"its answer to {tool} is not JSON") from None
        if not _reports_failure(value):
            return value
        said = " ".join(str(value[key]) for key in ("error", "details", "reason") if value.get(key))
        # Only a tool that writes says whether it had success. Reading a palace that is still empty is no failure.
        if "success" not in value and self._means_empty(said):
            return {}
        if result.get("isError") or _BROKEN.search(said):
            raise MemPalaceUnavailable(program.explained(said))
        raise Rejected(program.explained(said))

    def _means_empty(self, said: str) -> bool:
        # Other back ends than Chroma say the same of a new palace as of a broken one.
        is_new = "Backend open failed" in said and not program.has_drawers(self.palace)
        return is_new or program.is_empty(said)

    def drawers(self, wing: str, room: str | None = None, offset: int = 0) -> Iterator[Message]:
        """With a preview of each."""
        while page := self.call("list_drawers", wing=wing, room=room, limit=_PAGE, offset=offset).get("drawers"):
            yield from page
            offset += len(page)

    def timeline(self, entity: str) -> Iterator[Message]:
        if "offset" not in self.tools["kg_timeline"]:
            # Before paging, the timeline stopped silently at 100 facts; a query does not.
            yield from self.call("kg_query", entity=entity).get("facts", ())
            return
        offset = 0
        while page := self.call("kg_timeline", entity=entity, limit=_PAGE, offset=offset).get("timeline"):
            yield from page
            offset += len(page)


def _reports_failure(answer: object) -> bool:
    return isinstance(answer, dict) and bool(answer.get("error") or answer.get("success") is False)


def _from_protocol_error(error: Message) -> MemPalaceUnavailable:
    code = error.get("code")
    if code == _ANOTHER_WRITER:
        return _Busy("another process holds its write lock, which mempalace serve would share")
    data = error.get("data")
    said = program.explained(f"{error.get('message')} {data or ''}")
    if code == _INVALID_PARAMS or (data or {}).get("error_class") == "ValueError":
        return Rejected(said)
    return MemPalaceUnavailable(said)
