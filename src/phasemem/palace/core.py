"""What every group of operations shares: the opening, and reading the names that people type."""

import os
from collections.abc import Iterable
from dataclasses import replace
from types import TracebackType
from typing import Self, TypeVar

from phasemem import config
from phasemem.checkout.project import Project, find_project
from phasemem.config.settings import Settings
from phasemem.deadline import Deadline
from phasemem.errors import NotFound, Refused
from phasemem.files import sweep_drafts
from phasemem.ledger.store import READ_ONLY
from phasemem.memory.capture.survey import Survey, survey
from phasemem.memory.exchange import mirror, sharing
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import View
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Progress, Workspace
from phasemem.model import (
    Capture,
    Phase,
)
from phasemem.planning.choose import choose_phase

Name = TypeVar("Name", bound="str | os.PathLike[str]")


class Core:
    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        *,
        workstream: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> None:
        self._workstream = workstream
        found = find_project(os.fspath(project) if project else None, workstream)
        flags = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in settings.items()}
        self._opening = Opening(found, config.collect(found, flags), Deadline(), progress or (lambda *_: None), Warm())

    @classmethod
    def _of(cls, opening: Opening) -> Self:
        palace = cls.__new__(cls)
        palace._opening = opening
        return palace

    @classmethod
    def _for(cls, project: Project, layers: list[config.Layer], warm: Warm) -> Self:
        """For a caller in another process, which has found its project and settings itself."""
        return cls._of(Opening(project, layers, Deadline(), lambda *_: None, warm))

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
    def settings(self) -> Settings:
        return self._opening.settings

    def _writable(self) -> Workspace:
        if self.settings.read_only:
            raise Refused(READ_ONLY)
        return self._opening.to_write()

    def _phase(self, view: View, typed: str | int | None) -> Phase:
        chosen = choose_phase(self.project, view.survey.layout, typed_phase(typed))
        if phase := view.at_folder(chosen.dir):
            return phase
        raise NotFound(f"{chosen.short_name} has no folder yet")

    def _source(self, typed: str) -> str:
        source = self.project.source_of(typed)
        if source == ".." or source.startswith("../"):
            raise Refused(f"{typed} is outside the project {self.project.root}; copy it in, or save its text")
        if not os.path.lexists(self.project.absolute(source)):
            raise NotFound(f"there is no file {typed}; check the path")
        return source

    def _again(self, seconds: float, **settings: object) -> Self:
        """A palace for one more call of a long-lived server: its settings read anew, and its memory still warm."""
        old = self._opening
        project = find_project(old.project.root, self._workstream)
        layers = config.collect(project, old.layers[0].values | settings)
        return self._of(Opening(project, layers, Deadline(seconds), lambda *_: None, old.warm))

    def _in_workstream(self, workstream: str | None) -> Self:
        """A palace for a call that names its workstream. It is this one when the call names none."""
        if not workstream:
            return self
        old = self._opening
        project = find_project(old.project.root, workstream)
        layers = config.collect(project, old.layers[0].values)
        return self._of(Opening(project, layers, old.deadline, lambda *_: None, old.warm))

    def _drop_index(self) -> bool:
        """Stop the hub and remove its index. True when one was running."""
        from phasemem.ipc import hub_control

        was_running = hub_control.status(self.settings.palace or "").running
        hub_control.drop_index(self.settings.palace or "")
        return was_running

    def _tidy(self, found: Survey) -> None:
        """A finished phase gets no new brief, whose writing would clear away the draft of a killed hook."""
        for phase in found.phases:
            if self.project.holds(folder := self.project.absolute(phase.dir)):
                sweep_drafts(folder)

    def _pass_on(self, space: Workspace) -> list[str]:
        """After a write: to the shared files, and to MemPalace for as long as a hook may take."""
        settings = space.settings
        mirrors = settings.mempalace_palace and not space.warm.has_helper
        if settings.read_only or not (settings.share_in_git or mirrors):
            return []
        notes = sharing.reconcile(space, survey(space))
        patience = Deadline(settings.deadline_s) if space.deadline.endless else space.deadline.share(0.85)
        return [*notes, *(mirror.deliver(space, freshness.as_it_is(space), patience).notes if mirrors else ())]

    def _written(self, space: Workspace, result: Capture) -> Capture:
        return with_notes(result, self._pass_on(space)) if result.id else result

    def _fresh(self) -> tuple[Workspace, Knowledge]:
        space = self._opening.to_write()
        return space, freshness.caught_up(space).view


def typed_phase(phase: str | int | None) -> str | None:
    return None if phase is None else str(phase)


def several(given: Name | Iterable[Name]) -> list[Name]:
    """One text where a list was wanted is a list of one, and not of its letters."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)  # type: ignore[list-item]


def with_notes(result: Capture, notes: list[str]) -> Capture:
    """A write that succeeded, with what kept it from being passed on."""
    return replace(result, reason="; ".join(notes)) if result.id and notes else result
