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

#: How long git may take over one question about the history.
_GIT_IN_HOOK_S = 2.0
_GIT_IN_COMMAND_S = 60.0


class Checkout:
    """It holds no connection and no deadline, so a view that is kept can go on using it."""

    def __init__(self, space: Workspace) -> None:
        self.project = space.project
        self.key = space.checkout
        self.machine = space.ledger.database.machine
        #: Digests of what the project is known by.
        self.marks = frozenset(make_id(mark) for mark in space.marks)
        self._git_limit_s = _GIT_IN_COMMAND_S if space.deadline.endless else _GIT_IN_HOOK_S
        self._head: str | None = None
        self._planned: dict[str, Numbering] = {}

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.project)

    @cached_property
    def origin(self) -> Origin:
        """What is noted beside each version that is filed from here."""
        return Origin(
            branch=guard.printable(self.repository.branch),
            marks=" ".join(sorted(self.marks)),
            linked=int(self.repository.is_linked_worktree),
        )

    @property
    def head(self) -> str:
        """The commit that was checked out when this was first asked."""
        if self._head is None:
            self._head = self.repository.head
        return self._head

    def has_moved_on(self) -> bool:
        """Whether something was worked out from a commit that is no longer checked out."""
        return self._head is not None and self._head != self.repository.head

    def commits(self, deadline: Deadline | None = None) -> Commits:
        limit_s = self._git_limit_s
        if deadline:
            limit_s = min(limit_s, deadline.left_s)
        return Commits(self.repository, Deadline(limit_s))

    def planned(self, workstream: str) -> Numbering:
        """The phases that a workstream's roadmap has still to do."""
        if workstream not in self._planned:
            path = child(self.project.folder_of(workstream), "ROADMAP.md")
            self._planned[workstream] = numbering.of_roadmap(self.project.text(path))
        return self._planned[workstream]


def tops(sources: Collection[str | None]) -> frozenset[str]:
    """The files and folders at the project's root that hold `sources`."""
    return frozenset(source.partition("/")[0] for source in sources if source)
