"""Tell the commits of phases and quick tasks from all others."""

import re
from collections import defaultdict

from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.memory.code.answers import question
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.ends import Ends
from phasemem.memory.code.log import Commit
from phasemem.memory.code.scopes import QUICK
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Phase
from phasemem.text.code_marks import short_commit

#: These report work that was done, and list its commits.
_REPORTS = (DrawerKind.SUMMARY, DrawerKind.REVIEW_FIX)
_COMMIT_ID = re.compile(rb"\b[0-9a-f]{7,64}\b")


class Owners:
    def __init__(self, code: Codebase, view: View, ends: Ends) -> None:
        self._ends = ends
        #: By a commit's short id: the phases whose reports came with it, and those whose reports list it.
        self._reported: dict[str, list[Phase]] = defaultdict(list)
        self._listed: dict[str, list[Phase]] = defaultdict(list)
        for phase in view.phases:
            for shelved in view.by_phase.get(phase.key, ()):
                if shelved.drawer.kind not in _REPORTS and phase.kind != PhaseKind.DEBUG:
                    continue
                if birth := ends.birth(shelved):
                    self._reported[short_commit(birth.id)].append(phase)
                for short_id in _commits_listed(code, view, shelved) if shelved.drawer.kind in _REPORTS else ():
                    self._listed[short_id].append(phase)

    def of(self, commit: Commit) -> list[Phase]:
        """The phases whose work it is. A squash merge may hold that of several."""
        short_id = short_commit(commit.id)
        named = [self._nearest(phases, commit) for phases in map(self._ends.named_by, commit.scopes) if phases]
        reported = [] if commit.is_root else self._reported.get(short_id, [])
        # A later phase may list a commit as the cause of its trouble, so the first to list it has it.
        return list(dict.fromkeys([*named, *reported])) or self._listed.get(short_id, [])[:1]

    def is_outside(self, commit: Commit) -> bool:
        is_quick_task = any(scope.startswith(QUICK) for scope in commit.scopes)
        return not (commit.is_root or is_quick_task or self.of(commit))

    def _nearest(self, namesakes: list[Phase], commit: Commit) -> Phase:
        def distance(phase: Phase) -> float:
            end = self._ends.of_phase(phase)
            return abs(end.index - commit.index) if end else float("inf")

        return min(reversed(namesakes), key=distance)


def _commits_listed(code: Codebase, view: View, shelved: Shelved) -> list[str]:
    asked = question("commits listed", shelved.drawer.id)
    listed: list[str] | None = code.answers.get(asked, shelved.version.hash)
    if listed is None:
        content = view.ledger.drawers.content(shelved.version.id)
        listed = sorted({short_commit(found.decode()) for found in _COMMIT_ID.findall(content)})
        code.answers.put(asked, listed, shelved.version.hash)
    return listed
