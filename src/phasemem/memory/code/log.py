"""The commits behind one HEAD, and what they did to each path. Paths are from the repository's top."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from phasemem.checkout.code_history import CodeHistory, Logged, Touch
from phasemem.checkout.repository import GitFailed, GitTooSlow
from phasemem.memory.code.answers import Answers
from phasemem.memory.code.scopes import scopes_of

#: How many commits are read at a time. What a hook has read before its time runs out is kept.
_BATCH = 250


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    #: Its place in the log, oldest first.
    index: int
    day: str
    scopes: tuple[str, ...]
    touches: tuple[Touch, ...]
    #: It has no parent here, so it seems to add every file: the first commit, or the edge of a shallow clone.
    is_root: bool


class Step(NamedTuple):
    commit: Commit
    touch: Touch


class Log:
    def __init__(self, commits: list[Commit]) -> None:
        self.commits = commits
        self.by_id = {commit.id: commit for commit in commits}
        #: By path, oldest first. A rename is under both of its paths.
        self.steps: dict[str, list[Step]] = defaultdict(list)
        for commit in commits:
            for touch in commit.touches:
                self.steps[touch.path].append(Step(commit, touch))
                if touch.old_path:
                    self.steps[touch.old_path].append(Step(commit, touch))
        self.steps = dict(self.steps)

    def removals(self, path: str) -> list[Step]:
        """The times that it was deleted or renamed away."""
        return [step for step in self.steps.get(path, ()) if step.touch.status == "D" or step.touch.old_path == path]

    def departure(self, path: str, present: frozenset[str]) -> Step | None:
        """For a path that is not `present`: the rename that took its file to where it is, or else its deletion."""
        removals = self.removals(path)
        if not removals:
            return None
        step = removals[-1]
        while step.touch.status == "R":
            path = step.touch.path
            later = [each for each in self.removals(path) if each.commit.index > step.commit.index]
            if later and later[0].touch.status == "R":
                step = later[0]
            elif path in present:
                return step
            elif later:
                step = later[-1]
            else:
                # A merge removed it, so there is no commit to name.
                return None
        return step

    def life(self, path: str) -> list[Step]:
        """Each change to the file that was last at `path`, under all of its names, oldest first."""
        steps = list(self._backwards(path, len(self.commits)))
        return sorted(set(steps), key=lambda step: step.commit.index)

    def _backwards(self, path: str, before: int) -> Iterator[Step]:
        while path:
            steps = [step for step in self.steps.get(path, ()) if step.commit.index < before]
            current = path
            path = ""
            for step in reversed(steps):
                if step.touch.old_path == current:
                    # Up to here the path was another file's, which has since moved away.
                    return
                yield step
                if step.touch.status == "R":
                    path = step.touch.old_path
                    before = step.commit.index
                    yield from self._beside_rename(path, before)
                    break

    def _beside_rename(self, old_path: str, renamed_at: int) -> Iterator[Step]:
        """A branch that began before a rename goes on changing the file under its old name."""
        for step in self.steps[old_path]:
            if step.commit.index > renamed_at:
                if step.touch.status != "M":
                    return
                yield step


def read_log(git: CodeHistory, answers: Answers, head: str) -> Log:
    ancestry = git.ancestry(head)
    # A commit's parents are its basis, since deepening a shallow clone changes what its edge seems to have done.
    records = {commit: answers.get(commit, parents) for commit, parents in ancestry.items()}
    unread = [commit for commit, record in records.items() if record is None]
    for start in range(0, len(unread), _BATCH):
        batch, is_whole = _read(git, unread[start : start + _BATCH])
        for logged in batch:
            records[logged.id] = [logged.day, scopes_of(logged.message), logged.touches]
            if is_whole:
                answers.put(logged.id, records[logged.id], ancestry[logged.id])
    commits = []
    for index, (commit, (day, scopes, touches)) in enumerate(records.items()):
        is_root = not ancestry[commit]
        commits.append(Commit(commit, index, day, tuple(scopes), tuple(map(Touch._make, touches)), is_root))
    return Log(commits)


def _read(git: CodeHistory, commits: list[str]) -> tuple[list[Logged], bool]:
    """A partial clone lacks the old files that show a rename. Its deletions that may be renames are left out."""
    try:
        return git.logged(commits), True
    except GitTooSlow:
        raise
    except GitFailed:
        batch = git.logged(commits, reads_files=False)
    for logged in batch:
        if any(touch.status == "A" for touch in logged.touches):
            logged.touches[:] = [touch for touch in logged.touches if touch.status != "D"]
    return batch, False
