"""The request that a hook hands to the process that does its work, and the reply."""

import json
from typing import Any

from phasemem.config import Layer
from phasemem.project import Project

POINTS = (
    "discuss:pre",
    "discuss:post",
    "plan:pre",
    "plan:post",
    "execute:wave:post",
    "verify:post",
    "ship:post",
)
#: `status` and `reason`; `text` to print; and whatever else the point has to report.
Reply = dict[str, Any]


class Request:
    __slots__ = ("ends_at", "layers", "phase", "point", "project")

    def __init__(self, point: str, phase: str | None, project: Project, layers: list[Layer], ends_at: float) -> None:
        """`ends_at` is the time, by the wall clock, at which the reply must be on its way."""
        self.point, self.phase, self.project, self.layers, self.ends_at = (
            point,
            phase,
            project,
            layers,
            ends_at,
        )

    def encode(self) -> bytes:
        project = [self.project.root, self.project.subproject, self.project.workstream]
        layers = [[layer.origin, layer.values, layer.trusted, layer.error] for layer in self.layers]
        return json.dumps([self.point, self.phase, project, layers, self.ends_at]).encode()

    @classmethod
    def decode(cls, message: bytes) -> "Request":
        point, phase, project, layers, ends_at = json.loads(message)
        return cls(point, phase, Project(*project), [Layer(*layer) for layer in layers], ends_at)


def skipped(reason: str) -> Reply:
    return {"status": "skipped", "reason": reason}
