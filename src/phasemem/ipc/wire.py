"""The request that a hook hands to the process that does its work, and the reply."""

import json
import os

from phasemem.checkout.project import Project
from phasemem.config import Layer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

#: The places in GSD's loop at which a hook runs, in their order.
POINTS = (
    "discuss:pre",
    "discuss:post",
    "plan:pre",
    "plan:post",
    "execute:wave:post",
    "verify:post",
    "ship:post",
)
#: The events of a conversation in Claude Code or Pi, each with the most seconds that the host should wait.
EVENTS = {"session:start": 25, "session:prompt": 10, "session:stop": 25, "session:compact": 30, "session:end": 1.4}
#: As a request's `ends_at`: it has no deadline.
NEVER = 0
#: `status` and `reason`; `text` to print; and whatever else the point has to report.
Reply = dict[str, "Any"]


class Request:
    """A hook's point and phase, with the caller's project and settings.

    `arguments` are a typed command's; or, for an event, its host and the host's JSON.
    """

    __slots__ = ("arguments", "ends_at", "input", "is_at_terminal", "layers", "phase", "point", "project")

    def __init__(
        self,
        point: str,
        phase: str | None,
        project: Project,
        layers: list[Layer],
        ends_at: float,
        arguments: list[str] | None = None,
    ) -> None:
        """`ends_at` is the time, by the wall clock, at which the reply must be on its way."""
        self.point = point
        self.phase = phase
        self.project = project
        self.layers = layers
        self.ends_at = ends_at
        self.arguments = arguments or []
        #: Of a typed command: its standard input once it has asked for that, and where its output goes.
        self.input: str | None = None
        self.is_at_terminal = False

    def bare(self) -> "Request":
        """Only who asks, and about which phase."""
        return Request("", self.phase, self.project, self.layers, NEVER)

    def encode(self) -> bytes:
        try:
            cwd = os.getcwd()
        except OSError:
            cwd = self.project.root
        project = [self.project.root, self.project.subproject, self.project.workstream, cwd]
        layers = [[layer.origin, layer.values, layer.trusted, layer.error] for layer in self.layers]
        typed = [self.arguments, self.input, self.is_at_terminal]
        return json.dumps([self.point, self.phase, project, layers, self.ends_at, *typed]).encode()

    @classmethod
    def decode(cls, message: bytes) -> "Request":
        point, phase, project, layers, ends_at, arguments, *streams = json.loads(message)
        request = cls(point, phase, Project(*project), [Layer(*layer) for layer in layers], ends_at, arguments)
        request.input, request.is_at_terminal = streams
        return request


def as_text(content: bytes) -> str:
    """Any bytes, in a form that JSON carries and `from_text` turns back."""
    return content.decode("utf-8", "surrogateescape")


def from_text(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def done(reason: str | None = None, **more: object) -> Reply:
    """`reason` names whatever went less than well on the way."""
    return {"status": "done", "reason": reason, **more}


def reason_from(notes: "Iterable[str | None]") -> str | None:
    """Several notes as one reason; None when there is nothing to say."""
    return "; ".join(note for note in notes if note) or None


def skipped(reason: str) -> Reply:
    return {"status": "skipped", "reason": reason}
