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

_PAGE = 100
_ANOTHER_WRITER = -32001
_LOCK_WAIT_S = 30
#: Kept for the last try, which would otherwise be cut off as it writes, and hide that the lock was the cause.
_LAST_TRY_S = 2


class Rejected(MemPalaceUnavailable):
    """It is well, and turned down this one call."""


class _Busy(MemPalaceUnavailable):
    pass


@contextlib.contextmanager
def understood() -> Iterator[None]:
    """Another version may shape its answers otherwise, which must not fail the user's command."""
    try:
        yield
    except (LookupError, TypeError, AttributeError):
        raise MemPalaceUnavailable("its answers are not those of version 3.9 or 3.11") from None


def name(text: str) -> str:
    """A wing's, room's, predicate's or agent's name as MemPalace allows it."""
    plain = re.sub(r"[^\w .'-]+|\.{2,}", "-", text)[:128]
    return re.sub(r"^[\W_]+|[\W_]+$", "", plain) or make_id(text)


class MemPalace:
    """Starts nothing until the first call."""

    def __init__(self, palace: str, python: str | None, venv: str | None, deadline: Deadline, read_only: bool) -> None:
        self.palace, self.deadline = palace, deadline
        self._python, self._venv, self._read_only = python, venv, read_only
        #: None leaves the choice to MemPalace's own settings.
        self.backend: str | None = None

    @cached_property
    def program(self) -> program.Program:
        return program.find(self._python, self._venv)

    @cached_property
    def _transport(self) -> Hub | Stdio:
        flags = ["--read-only"] * self._read_only + (["--backend", self.backend] if self.backend else [])
        return Hub.of(self.palace) or Stdio(self.program, ["--palace", self.palace, *flags], self.deadline)

    def close(self) -> None:
        transport = vars(self).pop("_transport", None)
        if isinstance(transport, Stdio):
            transport.close(0.05 if self._read_only else max(min(self.deadline.left_s, 5), 0.3))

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
            if error.get("code") == _ANOTHER_WRITER:
                raise _Busy("another process holds its write lock, which mempalace serve would share")
            is_ours = error.get("code") == -32602 or (error.get("data") or {}).get("error_class") == "ValueError"
            raise (Rejected if is_ours else MemPalaceUnavailable)(
                program.explained(f"{error.get('message')} {error.get('data') or ''}")
            )
        return dict(reply["result"])

    def call(self, tool: str, **arguments: object) -> Any:
        retrying = Retrying(
            retry=retry_if_exception_type(_Busy),
            stop=stop_before_delay(min(self.deadline.left_s - _LAST_TRY_S, _LOCK_WAIT_S)),
            wait=wait_random_exponential(0.1, 1),
            reraise=True,
        )
        given = {key: value for key, value in arguments.items() if value is not None}
        result = retrying(self._send, "tools/call", {"name": f"mempalace_{tool}", "arguments": given})
        try:
            # The last block: when its hub dies, the relay puts a notice in front.
            value = json.loads(result["content"][-1]["text"])
        except (ValueError, LookupError, TypeError):
            raise MemPalaceUnavailable(f"its answer to {tool} is not JSON") from None
        if isinstance(value, dict) and (value.get("error") or value.get("success") is False):
            said = " ".join(str(value[key]) for key in ("error", "details", "reason") if value.get(key))
            # Other back ends than Chroma say the same of a new palace as of a broken one.
            is_new = "Backend open failed" in said and not program.has_drawers(self.palace)
            if (is_new or program.is_empty(said)) and "success" not in value:
                return {}
            is_broken = result.get("isError") or re.search(r"(?i)tokeniz|backend|onnx|connect|database|attribute", said)
            raise (MemPalaceUnavailable if is_broken else Rejected)(program.explained(said))
        return value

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
