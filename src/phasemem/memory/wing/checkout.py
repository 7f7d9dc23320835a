"""The checkout that asks, as the rest of memory needs to know it."""

from collections.abc import Collection
from functools import cached_property

from phasemem import guard
from phasemem.checkout.commits import Commits
from phasemem.checkout.repository import Repository
from phasemem.deadline import Deadline
from phasemem.files import child
from phasemem.ledger.tables.provenance import Origin
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Numbering, make_id
from phasemem.planning import numbering

_HOOKS_PATIENCE_S = 2.0
_COMMANDS_PATIENCE_S = 60.0


class Checkout:
    """It holds no connection and no deadline, so a view that is kept can go on using it."""

    def __init__(self, space: Workspace) -> None:
        self.project = space.project
        self.key = space.checkout
        self.machine = space.ledger.database.machine
        self.marks = frozenset(map(make_id, space.marks))
        self._patience_s = _COMMANDS_PATIENCE_S if space.deadline.endless else _HOOKS_PATIENCE_S
        self._head: str | None = None
        self._planned: dict[str, Numbering] = {}

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.project)

    @cached_property
    def origin(self) -> Origin:
        branch = guard.printable(self.repository.branch)
        return Origin(branch, " ".join(sorted(self.marks)), int(self.repository.is_linked_worktree))

    @property
    def head(self) -> str:
        if self._head is None:
            self._head = self.repository.head
        return self._head

    def has_moved_on(self) -> bool:
        """Whether something was worked out from a commit that is no longer checked out."""
        return self._head is not None and self._head != self.repository.head

    def commits(self, deadline: Deadline | None = None) -> Commits:
        left_s = deadline.left_s if deadline else self._patience_s
        return Commits(self.repository, Deadline(min(left_s, self._patience_s)))

    def planned(self, workstream: str) -> Numbering:
        """The phases that a workstream's roadmap has still to do."""
        if workstream not in self._planned:
            roadmap = self.project.text(child(self.project.folder_of(workstream), "ROADMAP.md"))
            self._planned[workstream] = numbering.of_roadmap(roadmap)
        return self._planned[workstream]


def tops(sources: Collection[str | None]) -> frozenset[str]:
    """The files and folders at the project's root that hold `sources`."""
    return frozenset(source.partition("/")[0] for source in sources if source)
