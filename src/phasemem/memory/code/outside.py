"""The commits outside any phase or quick task that changed the files which a phase builds on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from phasemem import guard
from phasemem.kinds import PhaseKind
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.ends import Ends, ends_of, latest
from phasemem.memory.code.log import Commit, Log, Step
from phasemem.memory.code.owners import Owners
from phasemem.memory.code.tree import Tree, is_source
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.files import Files
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import CodeCommit, Phase
from phasemem.planning.syntax import prose

_MOST_COMMITS = 20


@dataclass(slots=True)
class _Last:
    """The last answer, which a hub is asked for again at each step of a phase."""

    log: Log | None = None
    asked: object = None
    commits: list[CodeCommit] = field(default_factory=list)


def _last(view: Knowledge) -> _Last:
    return _Last()


def commits_outside(
    code: Codebase, view: Knowledge, phase: Phase, text: str, built_on: Sequence[Phase]
) -> list[CodeCommit]:
    """`text` is the phase's CONTEXT. Commits to the files that it or the plans name come first; then the newest."""
    if not code.head:
        return []
    last = view.derived(_last)
    asked = (phase, text, tuple(built_on))
    if last.log is not code.log or last.asked != asked:
        last.commits = _Search(code, view, phase).run(text, built_on)
        last.log = code.log
        last.asked = asked
    return last.commits


class _Search:
    def __init__(self, code: Codebase, view: Knowledge, phase: Phase) -> None:
        self._code = code
        self._view = view
        self._phase = phase
        self._ends: Ends = ends_of(view, code.log, code.inside)
        self._owners = Owners(code, view, self._ends)
        self._earlier = Before(view, phase).phase_keys
        #: Every path that there has ever been, since a text may use an old one.
        self._ever = Tree(code.log.steps)
        own_end = self._ends.of_phase(phase) if phase.finished else None
        self._until = own_end.index if own_end else len(code.log.commits)
        phases = (each for each in view.phases if each.key in self._earlier and each.kind == PhaseKind.PHASE)
        self._previous_end = self._last_end(each for each in phases if each.finished)

    def run(self, text: str, built_on: Sequence[Phase]) -> list[CodeCommit]:
        named = self._files([*prose.file_paths(text), *self._listed(self._phase)])
        inherited = self._files(path for phase in built_on for path in self._listed(phase))
        changed: dict[Commit, list[str]] = defaultdict(list)
        to_named = set()
        for path in [*sorted(named), *sorted(filter(is_source, inherited - named))]:
            for step in self._unrecorded(path):
                changed[step.commit].append(guard.printable(self._code.from_root(step.touch.path)))
                if path in named:
                    to_named.add(step.commit)
        commits = sorted(changed, key=lambda commit: (commit not in to_named, -commit.index))[:_MOST_COMMITS]
        subjects = self._code.subjects([commit.id for commit in commits])
        return [CodeCommit(commit.id, commit.day, subjects[commit.id], tuple(changed[commit])) for commit in commits]

    def _listed(self, phase: Phase) -> list[str]:
        return [path for shelved in self._view.by_phase.get(phase.key, ()) for path in shelved.outline.files]

    def _files(self, names: Iterable[str]) -> set[str]:
        files = set()
        for name in set(names):
            meant = self._code.tree.meant(name, self._code.inside) or self._ever.meant(name, self._code.inside)
            latest_paths = set(map(self._code.latest_path, meant))
            if len(latest_paths) == 1:
                files |= latest_paths
        return files

    def _unrecorded(self, path: str) -> list[Step]:
        """Its outside commits since a phase last worked on it. That phase saw the earlier ones."""
        life = [step for step in self._code.log.life(path) if step.commit.index < self._until]
        names = [self._code.from_root(path), *self._code.former_paths(path)]
        workers = self._view.derived(Files).phases_that_changed(names)
        workers += [phase for step in life for phase in self._owners.of(step.commit)]
        finished = (phase for phase in workers if phase.key in self._earlier and phase.finished)
        since = self._last_end(phase for phase in finished if phase.kind == PhaseKind.PHASE) or self._previous_end
        if since is None:
            return []
        return [step for step in life if step.commit.index > since.index and self._owners.is_outside(step.commit)]

    def _last_end(self, phases: Iterable[Phase]) -> Commit | None:
        return latest(map(self._ends.of_phase, phases))
