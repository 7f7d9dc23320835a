"""The revisions that git has of an artifact, each with how the phases were numbered when it was committed."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from phasemem.checkout.commits import Commit, Commits, FileChange
from phasemem.checkout.project import Project
from phasemem.files import decode
from phasemem.memory.capture.survey import without_number
from phasemem.memory.wing.checkout import tops
from phasemem.model import Numbering
from phasemem.planning import numbering

#: A file that was just written is found among this many commits, which spares a walk of the whole history.
_RECENT_COMMITS = 100


@dataclass(frozen=True, slots=True)
class Revision:
    commit: str
    blob: str


def revisions_of(commits: Commits, sources: Collection[str], on_disk: Collection[str]) -> dict[str, list[Revision]]:
    """Oldest first, through renumbering and archiving. A file that was never committed is left out."""
    places = tops(sources)
    tracked = set(map(_lasting_name, commits.tracked(places)))
    wanted = [source for source in sources if _lasting_name(source) in tracked]
    if not wanted:
        return {}
    recent = commits.behind_head(places, _RECENT_COMMITS)
    log = _Log(recent, on_disk)
    traces = {source: log.trace(source) for source in wanted}
    if len(recent) == _RECENT_COMMITS and not all(is_whole for _, is_whole in traces.values()):
        log = _Log(commits.behind_head(places), on_disk)
        traces = {source: log.trace(source) for source in wanted}
    return {source: found[::-1] for source, (found, _) in traces.items()}


def numberings_at(commits: Commits, project: Project, workstream: str, ids: Iterable[str]) -> dict[str, Numbering]:
    """How a workstream's live phases were numbered at each of some commits."""
    wanted = sorted(set(ids))
    if not wanted:
        return {}
    folder = project.relative(project.folder_of(workstream))
    folders = commits.subfolders(wanted, f"{folder}/phases")
    roadmaps = commits.contents(wanted, f"{folder}/ROADMAP.md")
    planned = cache(lambda content: numbering.of_roadmap(decode(content)))
    return {each: numbering.of_folders(folders.get(each, ())) | planned(roadmaps.get(each, b"")) for each in wanted}


class _Log:
    def __init__(self, commits: Sequence[Commit], on_disk: Collection[str]) -> None:
        #: For each path its changes, newest first, each with its commit's age.
        self._changes: dict[str, list[tuple[int, FileChange]]] = defaultdict(list)
        #: For a commit's age and a lasting name, the paths that it deleted.
        self._deleted: dict[tuple[int, str], str] = {}
        self._commits = commits
        for age, commit in enumerate(commits):
            for change in commit.changes:
                self._changes[change.path].append((age, change))
                if not change.new_blob:
                    self._deleted[age, _lasting_name(change.path)] = change.path
        #: Where HEAD has the files that have been renamed since.
        self._left = {_lasting_name(path): path for path in self._changes if self._has(path) and path not in on_disk}

    def _has(self, path: str) -> bool:
        return path in self._changes and bool(self._changes[path][0][1].new_blob)

    def trace(self, source: str) -> tuple[list[Revision], bool]:
        """A file's revisions, newest first, and whether they reach back to its first."""
        name = _lasting_name(source)
        path = source if self._has(source) else self._left.get(name, "")
        found = []
        newest_age = 0
        while changes := [each for each in self._changes.get(path, ()) if each[0] >= newest_age and each[1].new_blob]:
            age, change = changes[0]
            found.append(Revision(self._commits[age].id, change.new_blob))
            newest_age = age + 1
            if not change.old_blob:
                path = self._deleted.get((age, name), "")
                if not path:
                    return found, True
        return found, False


def _lasting_name(path: str) -> str:
    """What is left of a file's path when its phase is renumbered or archived."""
    folder, name = posixpath.split(path)
    return f"{without_number(posixpath.basename(folder))}/{without_number(name)}"
