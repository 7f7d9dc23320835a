"""The revisions that git has of an artifact, each with how the phases were numbered when it was committed."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from phasemem.checkout.commits import Commit, Commits, FileChange
from phasemem.checkout.project import Project
from phasemem.files import decode
from phasemem.memory.capture.matching import without_number
from phasemem.memory.wing.checkout import tops
from phasemem.model import Numbering
from phasemem.planning import numbering

#: A file that was just written is found among this many commits, which spares a walk of the whole history.
_RECENT_COMMITS = 100


@dataclass(frozen=True, slots=True)
class Revision:
    commit: str
    blob: str


class _Trace(NamedTuple):
    #: Oldest first.
    revisions: list[Revision]
    #: Whether they reach back to the file's first.
    is_whole: bool


class _DatedChange(NamedTuple):
    #: How many commits ago it was made.
    age: int
    change: FileChange


def revisions_of(commits: Commits, sources: Collection[str], on_disk: Collection[str]) -> dict[str, list[Revision]]:
    """Oldest first, through renumbering and archiving. A file that was never committed is left out."""
    places = tops(sources)
    tracked = {_lasting_name(path) for path in commits.tracked(places)}
    wanted = [source for source in sources if _lasting_name(source) in tracked]
    if not wanted:
        return {}
    recent = commits.behind_head(places, _RECENT_COMMITS)
    traces = _Log(recent, on_disk).traces(wanted)
    may_be_older = len(recent) == _RECENT_COMMITS
    if may_be_older and not all(trace.is_whole for trace in traces.values()):
        traces = _Log(commits.behind_head(places), on_disk).traces(wanted)
    return {source: trace.revisions for source, trace in traces.items()}


def numberings_at(commits: Commits, project: Project, workstream: str, ids: Iterable[str]) -> dict[str, Numbering]:
    """How a workstream's live phases were numbered at each of some commits."""
    wanted = sorted(set(ids))
    if not wanted:
        return {}
    planning = project.relative(project.folder_of(workstream))
    folders = commits.subfolders(wanted, f"{planning}/phases")
    roadmaps = commits.contents(wanted, f"{planning}/ROADMAP.md")

    # Most commits leave the roadmap as it was.
    @cache
    def planned(roadmap: bytes) -> Numbering:
        return numbering.of_roadmap(decode(roadmap))

    numberings = {}
    for commit in wanted:
        begun = numbering.of_folders(folders.get(commit, ()))
        numberings[commit] = begun | planned(roadmaps.get(commit, b""))
    return numberings


class _Log:
    def __init__(self, commits: Sequence[Commit], on_disk: Collection[str]) -> None:
        """`commits` come newest first."""
        self._commits = commits
        #: For each path, newest first.
        self._changes: dict[str, list[_DatedChange]] = defaultdict(list)
        #: For a commit's age and a lasting name, the path that it deleted.
        self._deleted: dict[tuple[int, str], str] = {}
        for age, commit in enumerate(commits):
            for change in commit.changes:
                self._changes[change.path].append(_DatedChange(age, change))
                if not change.new_blob:
                    self._deleted[age, _lasting_name(change.path)] = change.path
        #: By lasting name, where HEAD has the files that have been renamed since.
        self._renamed_from = {
            _lasting_name(path): path for path in self._changes if self._is_in_head(path) and path not in on_disk
        }

    def traces(self, sources: Iterable[str]) -> dict[str, _Trace]:
        return {source: self._trace(source) for source in sources}

    def _is_in_head(self, path: str) -> bool:
        changes = self._changes.get(path)
        if not changes:
            return False
        return bool(changes[0].change.new_blob)

    def _trace(self, source: str) -> _Trace:
        name = _lasting_name(source)
        path = source
        if not self._is_in_head(source):
            path = self._renamed_from.get(name, "")
        revisions: list[Revision] = []
        least_age = 0
        while write := self._last_write(path, least_age):
            revisions.insert(0, Revision(self._commits[write.age].id, write.change.new_blob))
            least_age = write.age + 1
            if write.change.old_blob:
                continue
            # The path is new here. If the same commit deleted a namesake, it was a move.
            path = self._deleted.get((write.age, name), "")
            if not path:
                return _Trace(revisions, is_whole=True)
        return _Trace(revisions, is_whole=False)

    def _last_write(self, path: str, least_age: int) -> _DatedChange | None:
        for dated in self._changes.get(path, ()):
            if dated.age >= least_age and dated.change.new_blob:
                return dated
        return None


def _lasting_name(path: str) -> str:
    """What is left of a file's path when its phase is renumbered or archived."""
    folder, name = posixpath.split(path)
    return f"{without_number(posixpath.basename(folder))}/{without_number(name)}"
