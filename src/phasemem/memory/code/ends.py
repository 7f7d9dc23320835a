"""At which commit each phase ended, and each item was on record."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable

from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.memory.code.log import Commit, Log
from phasemem.memory.code.scopes import QUICK
from phasemem.memory.code.tree import is_planning
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Item, Phase

#: These are written about work that came after the last SUMMARY, and name its code.
_AFTERWORK = (DrawerKind.REVIEW_FIX, DrawerKind.UAT, DrawerKind.VERIFICATION)


class Ends:
    """Get it with `ends_of`."""

    def __init__(self, view: View, log: Log, inside: str) -> None:
        self.log = log
        self._view = view
        self._inside = inside
        self._ends: dict[str, Commit | None] = {}
        self._births: dict[str, Commit | None] = {}
        self._folder_names = Counter(posixpath.basename(phase.dir) for phase in view.phases)
        #: Archiving keeps a file's name and its folder's, even where git sees no rename.
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        for path in log.steps:
            if path.startswith(inside) and is_planning(path):
                self._by_tail[_tail(path)].append(path)
        self._last_with_scope = {scope: commit for commit in log.commits for scope in commit.scopes}
        self._named = {scope: self._phases_named(scope) for scope in self._last_with_scope}

    def of_phase(self, phase: Phase) -> Commit | None:
        """The commit that added its last SUMMARY; with none, the last that added a file, or that says it is its."""
        if phase.key not in self._ends:
            shelves = self._view.by_phase.get(phase.key, [])
            summaries = [shelved for shelved in shelves if shelved.drawer.kind == DrawerKind.SUMMARY]
            self._ends[phase.key] = latest(map(self.birth, summaries)) or latest(
                [*map(self.birth, shelves), self._last_own(phase)]
            )
        return self._ends[phase.key]

    def of_item(self, item: Item) -> Commit | None:
        phase = self._view.phase(item.phase_key)
        if phase is None:
            return self.last_on(item.valid_from or "")
        shelved = self._view.shelf(item.drawer)
        if shelved and item.artifact in _AFTERWORK:
            return latest([self.of_phase(phase), self.birth(shelved)])
        return self.of_phase(phase)

    def birth(self, shelved: Shelved) -> Commit | None:
        """The commit that first had a drawer's file, wherever that was."""
        if not shelved.source or shelved.drawer.kind in (DrawerKind.DIARY, DrawerKind.RULINGS):
            return None
        path = self._inside + shelved.source
        if path not in self._births:
            paths = [path]
            if self._folder_names[posixpath.basename(posixpath.dirname(path))] == 1:
                paths += self._by_tail.get(_tail(path), ())
            firsts = [life[0].commit for life in map(self.log.life, paths) if life]
            self._births[path] = min(firsts, key=lambda commit: commit.index, default=None)
        return self._births[path]

    def last_on(self, day: str) -> Commit | None:
        return next((commit for commit in reversed(self.log.commits) if commit.day <= day), None)

    def named_by(self, scope: str) -> list[Phase]:
        """A number may be that of a phase in each milestone and workstream."""
        return self._named[scope]

    def _phases_named(self, scope: str) -> list[Phase]:
        if not scope.startswith(QUICK):
            return [phase for phase in self._view.numbered(scope) if phase.kind == PhaseKind.PHASE]
        number = scope.removeprefix(QUICK).strip().lstrip("0")
        tasks = (phase for phase in self._view.phases if phase.kind == PhaseKind.QUICK and number)
        return [task for task in tasks if number in (task.number.lstrip("0"), task.number.rpartition("-")[2])]

    def _last_own(self, phase: Phase) -> Commit | None:
        return latest(commit for scope, commit in self._last_with_scope.items() if self._named[scope] == [phase])


def ends_of(view: View, log: Log, inside: str) -> Ends:
    """Kept for as long as both the view and the log are."""
    kept = view.derived(_kept)
    if not kept or kept[0].log is not log:
        kept[:] = [Ends(view, log, inside)]
    return kept[0]


def _kept(view: View) -> list[Ends]:
    return []


def latest(commits: Iterable[Commit | None]) -> Commit | None:
    return max(filter(None, commits), key=lambda commit: commit.index, default=None)


def _tail(path: str) -> str:
    return "/".join(path.split("/")[-2:])
