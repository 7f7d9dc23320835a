"""One operation's way to the project's repository: git, a time limit, and all that was learned before."""

import os
import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from phasemem import guard
from phasemem.checkout.code_history import CodeHistory
from phasemem.checkout.code_paths import code_checkout
from phasemem.checkout.repository import Repository
from phasemem.ledger.cache import Slot
from phasemem.memory.code.answers import Answers
from phasemem.memory.code.log import Log, read_log
from phasemem.memory.code.tree import Tree
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import CodeName
from phasemem.text import quoting

if TYPE_CHECKING:
    from concurrent.futures import Future

#: How much of the time that a hook has left may go to git. The rest is for the answer.
_TIME_SHARE = 0.3
_SUBJECT_CHARS = 200


@dataclass(slots=True)
class AtHead:
    """What holds for as long as one commit is checked out."""

    key: tuple[str, ...] = ()
    log: Log | None = None
    tree: Tree | None = None
    #: Some answer has had to look at the uncommitted files.
    needs_uncommitted: bool = False
    subjects: dict[str, str] = field(default_factory=dict)
    #: By the commit at which a phase ended and a name. None for a name that is no code, or whose fate is unclear.
    fates: dict[tuple[str, str], CodeName | None] = field(default_factory=dict)


_AT_HEAD = Slot[AtHead](AtHead)


class Codebase:
    """Whatever has to ask git raises `GitFailed` when it gets no answer in time. Call `answers.save()` afterwards."""

    def __init__(self, space: Workspace, uses_git: bool = True) -> None:
        self.project = code_checkout(space.project)
        self._repository = Repository(self.project)
        #: The project's folder from the repository's top: empty, or with a slash at its end.
        self.inside = self._repository.from_top("")
        #: Empty with no git, or before the first commit.
        self.head = self._repository.quick_head if uses_git else ""
        self.answers = Answers(space.ledger)
        self._space = space
        self._uncommitted: Future[list[str]] | None = None
        key = (self.project.root, self.head, self._repository.shallow_edge)
        self.kept = space.ledger.cache[_AT_HEAD]
        if self.kept.key != key:
            self.kept = AtHead(key)
        if self.head:
            space.ledger.cache[_AT_HEAD] = self.kept

    @cached_property
    def git(self) -> CodeHistory:
        return CodeHistory(self._repository, self._space.deadline.share(_TIME_SHARE))

    @property
    def log(self) -> Log:
        if self.kept.log is None:
            self.kept.log = read_log(self.git, self.answers, self.head) if self.head else Log([])
        return self.kept.log

    @property
    def tree(self) -> Tree:
        if self.kept.tree is None:
            self.kept.tree = Tree(self.git.files(self.head) if self.head else ())
        return self.kept.tree

    def look_ahead(self) -> None:
        """Start the one question that a warm answer still has for git, so that it runs beside other work."""
        if self.kept.needs_uncommitted:
            from concurrent.futures import ThreadPoolExecutor

            git = CodeHistory(self._repository, self._space.deadline.share(_TIME_SHARE))
            pool = ThreadPoolExecutor(max_workers=1)
            self._uncommitted = pool.submit(git.uncommitted)
            pool.shutdown(wait=False)

    def uncommitted(self) -> list[str]:
        self.kept.needs_uncommitted = True
        return self._uncommitted.result() if self._uncommitted else self.git.uncommitted()

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        """Each has passed the guard, and is on one line."""
        known = self.kept.subjects
        if unread := sorted(set(commits) - known.keys()):
            for commit, subject in self.git.subjects(unread).items():
                # Tidying a line can join the pieces of a credential.
                line = guard.printable(quoting.one_line(guard.printable(subject)))
                known[commit] = quoting.cut(line, _SUBJECT_CHARS)
        return {commit: known[commit] for commit in commits}

    def from_root(self, path: str) -> str:
        """A path from the repository's top, as one from the project's root."""
        if path.startswith(self.inside):
            return path.removeprefix(self.inside)
        return posixpath.relpath(f"/{path}", f"/{self.inside}")

    def from_top(self, source: str) -> str:
        return posixpath.normpath(self.inside + source)

    def is_on_disk(self, source: str) -> bool:
        return os.path.lexists(self.project.absolute(source))

    def is_ignored(self, path: str) -> bool:
        return self._repository.ignores(self.from_root(path))

    def latest_path(self, path: str) -> str:
        """Where the file that was at `path` is now, or was when it was deleted."""
        if path in self.tree.paths or self.is_on_disk(self.from_root(path)):
            return path
        step = self.log.departure(path, self.tree.paths)
        return step.touch.path if step else path

    def former_paths(self, path: str) -> list[str]:
        """From the project's root, the latest first."""
        committed = self.committed_path(path)
        old_paths = [committed, *(step.touch.old_path for step in reversed(self.log.life(committed)))]
        return self.all_from_root(old for old in old_paths if old and old != path)

    def committed_path(self, path: str) -> str:
        """Where the last commit has the file that is at `path`. It differs after `git mv`."""
        if not self.head or path in self.log.steps or not self.is_on_disk(self.from_root(path)):
            return path
        return self._staged_renames.get(path, path)

    @cached_property
    def _staged_renames(self) -> dict[str, str]:
        return self.git.staged_renames()

    def all_from_root(self, paths: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(map(self.from_root, paths)))
