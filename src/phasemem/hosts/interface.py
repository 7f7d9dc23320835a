"""The functions that a host's module must have."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

from phasemem.checkout.project import Project
from phasemem.hosts.changes import Changes

#: The next step in a host that reads its plugins when a conversation starts.
START_A_CONVERSATION = "Start a new conversation: it opens with what the project remembers."


@dataclass(frozen=True, slots=True)
class InstructionFiles:
    """Where a host looks for standing instructions. The files need not exist."""

    project: list[Path]
    user: list[Path]
    #: Those that replace the host's whole system prompt, which are imported only on request.
    project_system: list[Path] = field(default_factory=list)
    user_system: list[Path] = field(default_factory=list)


@runtime_checkable
class HostModule(Protocol):
    def install(self, changes: Changes) -> None:
        """Make every change through `changes`, so that it can be rehearsed, and taken back."""

    def uninstall(self, changes: Changes) -> None:
        """Take out what `install` put in, and end with `changes.take_back`."""

    def next_steps(self, project: Project) -> list[str]:
        """What the user should do after an install, a sentence a step."""


@runtime_checkable
class ProjectModule(HostModule, Protocol):
    """A host that has more to put in a project's own settings than the switch."""

    def after_switch(self, changes: Changes) -> None:
        """Called by its own install, once the project's hooks are on."""

    def after_init(self, changes: Changes) -> None:
        """Called by `init`, whether or not the host is installed."""


@runtime_checkable
class ConversationModule(HostModule, Protocol):
    """A host whose row says `has_conversations`."""

    def transcript_files(self, project: Project) -> list[Path]:
        """The conversations that were held in this project."""

    def instruction_files(self, project: Project) -> InstructionFiles: ...
