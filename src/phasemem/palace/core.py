"""What every group of operations shares: the opening, and reading the names that people type."""

import os
from collections.abc import Iterable
from dataclasses import replace
from types import TracebackType
from typing import TYPE_CHECKING, Self, TypeVar

from phasemem import config
from phasemem.checkout.code_paths import leads_out
from phasemem.checkout.project import Project, find_project
from phasemem.deadline import Deadline
from phasemem.errors import NotFound, Refused
from phasemem.hosts.worktree import with_main_switch
from phasemem.ledger.store import READ_ONLY
from phasemem.memory.capture.survey import Survey
from phasemem.memory.exchange import followers
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import View
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Progress, Workspace, no_progress
from phasemem.model import Capture, Phase
from phasemem.planning.choose import choose_phase

if TYPE_CHECKING:
    from phasemem.config.settings import Settings

Name = TypeVar("Name", bound="str | os.PathLike[str]")


def open_project(
    project: str | os.PathLike[str] | None,
    workstream: str | None,
    progress: Progress | None,
    settings: dict[str, object],
) -> Opening:
    found = find_project(os.fspath(project) if project else None, workstream)
    flags = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in settings.items()}
    return Opening(found, config.collect(found, flags), Deadline(), progress or no_progress, Warm())


class Core:
    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        *,
        workstream: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> None:
        self._opening = open_project(project, workstream, progress, settings)

    @classmethod
    def _on(cls, opening: Opening) -> Self:
        """For phasemem's own doors, which have found the project and its settings themselves."""
        palace = cls.__new__(cls)
        palace._opening = opening
        return palace

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._opening.close()

    @property
    def project(self) -> Project:
        return self._opening.project

    @property
    def settings(self) -> "Settings":
        from phasemem.config import settings

        return settings.load(self._opening.layers)

    def is_on(self) -> bool:
        """Whether hooks run in this checkout: `enabled` is on, and `disabled` is not."""
        return config.is_on(with_main_switch(self.project, self._opening.layers))

    def _writable(self) -> Workspace:
        if self._opening.settings.read_only:
            raise Refused(READ_ONLY)
        return self._opening.to_write()

    def _phase(self, view: View, typed: str | int | None) -> Phase:
        chosen = choose_phase(self.project, view.survey.layout, typed_phase(typed))
        if phase := view.at_folder(chosen.dir):
            return phase
        raise NotFound(f"{chosen.short_name} has no folder yet")

    def _source(self, typed: str, checkout: Project | None = None) -> str:
        checkout = checkout or self.project
        source = checkout.source_of(typed)
        if leads_out(source):
            raise Refused(f"{typed} is outside the project {checkout.root}; copy it in, or save its text")
        if not os.path.lexists(checkout.absolute(source)):
            raise NotFound(f"there is no file {typed}; check the path")
        return source

    def _drop_index(self) -> bool:
        """Stop the hub and remove its index. True when one was running."""
        from phasemem.ipc import hub_control

        was_running = hub_control.status(self._opening.settings.palace or "").running
        hub_control.drop_index(self._opening.settings.palace or "")
        return was_running

    def _written(self, space: Workspace, result: Capture, found: Survey | None = None) -> Capture:
        return with_notes(result, followers.pass_on(space, found)) if result.id else result

    def _fresh(self) -> tuple[Workspace, Knowledge]:
        space = self._opening.to_write()
        return space, freshness.caught_up(space).view

    def _view(self) -> Knowledge:
        return freshness.caught_up(self._opening.to_write()).view


def typed_phase(phase: str | int | None) -> str | None:
    return None if phase is None else str(phase)


def several(given: Name | Iterable[Name]) -> list[Name]:
    """One text where a list was wanted is a list of one, and not of its letters."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def with_notes(result: Capture, notes: list[str]) -> Capture:
    """A write that succeeded, with what kept it from being passed on."""
    return replace(result, reason="; ".join(notes)) if result.id and notes else result
