"""A palace for phasemem's own doors: the command line, hooks, the hub, the MCP server and the page."""

import os
from typing import Self

from phasemem import config
from phasemem.checkout.project import Project, find_project
from phasemem.deadline import Deadline
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Progress, no_progress
from phasemem.palace.core import open_project
from phasemem.palace.whole import Palace


class ServedPalace(Palace):
    """What it adds to `Palace` is no part of the public API."""

    def __init__(self, opening: Opening, workstream: str | None = None) -> None:
        self._opening = opening
        self._workstream = workstream

    @classmethod
    def at(
        cls,
        project: str | os.PathLike[str] | None,
        *,
        workstream: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> Self:
        """With the arguments that `Palace` takes."""
        return cls(open_project(project, workstream, progress, settings), workstream)

    @classmethod
    def for_caller(cls, project: Project, layers: list[config.Layer], warm: Warm) -> Self:
        """For a caller in another process, which has found its project and settings itself."""
        return cls(Opening(project, layers, Deadline(), no_progress, warm))

    @property
    def opening(self) -> Opening:
        return self._opening

    def caught_up(self) -> Knowledge:
        return self._view()

    def again(self, seconds: float, **settings: object) -> Self:
        """A palace for one more call of a long-lived server: its settings read anew, and its memory still warm."""
        return self._reopened(self._workstream, Deadline(seconds), settings)

    def in_workstream(self, workstream: str | None) -> Self:
        """A palace for a call that names its workstream. It is this one when the call names none."""
        return self._reopened(workstream, self._opening.deadline, {}) if workstream else self

    def _reopened(self, workstream: str | None, deadline: Deadline, settings: dict[str, object]) -> Self:
        old = self._opening
        project = find_project(old.project.root, workstream)
        layers = config.collect(project, old.layers[0].values | settings)
        return type(self)(Opening(project, layers, deadline, no_progress, old.warm), workstream)
