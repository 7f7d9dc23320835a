"""Reading memory for the work in hand: a plan, a file, an error or a change."""

import os
from collections.abc import Callable, Iterable, Mapping

from phasemem.checkout.code_paths import checkout_holding, code_checkout, leads_out
from phasemem.checkout.difference import changed_since
from phasemem.checkout.project import MAX_FILE_BYTES, Project
from phasemem.checkout.repository import Repository
from phasemem.errors import PalaceUnavailable, Refused, UsageError
from phasemem.files import decode, read_bytes
from phasemem.memory.code.marking import file_meant
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall import action
from phasemem.memory.recall.action import Occasion
from phasemem.memory.recall.action.page import TROUBLE
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Recall
from phasemem.palace.core import Core
from phasemem.text import typography

_MOST_CHANGED_FILES = 500
#: A title, and the entries of each section.
_Found = tuple[str, Mapping[str, Iterable[Entry]]]


class Acting(Core):
    """None of these writes a file. Each gives no text and no items when nothing is relevant."""

    def _recall_for_work(
        self,
        plan: str | os.PathLike[str] | None,
        file: str | os.PathLike[str] | None,
        error: str | None,
        diff: str | None,
    ) -> Recall:
        if plan is not None:
            return self._recall_plan(plan)
        if file is not None:
            return self._recall_file(file)
        if diff is not None:
            return self._recall_diff(diff)
        return self._recall_error(error or "")

    def _recall_plan(self, plan: str | os.PathLike[str]) -> Recall:
        """The trouble that a PLAN may meet, and the decisions on its files and its code."""
        typed = _given(os.fspath(plan), "a PLAN's path")
        checkout = checkout_holding(self.project, typed)
        source = self._source(typed, checkout)
        text = _plan_text(checkout, source)
        title = os.path.basename(source)
        return self._at_work(Occasion.PLAN, lambda space, view: (title, action.on_plan(space, view, source, text)))

    def _recall_file(self, path: str | os.PathLike[str]) -> Recall:
        """What broke in a file, and what binds it. The file need not exist."""
        typed = _given(os.fspath(path), "a file's path")
        checkout = checkout_holding(code_checkout(self.project), typed)
        as_typed = _code_path(checkout, typed)
        exists = os.path.lexists(checkout.absolute(as_typed))

        def find(space: Workspace, view: Knowledge) -> _Found:
            source = as_typed if exists else file_meant(space, view, typed) or as_typed
            return source, action.on_file(space, view, source)

        return self._at_work(Occasion.FILE, find)

    def _recall_error(self, output: str) -> Recall:
        """The same trouble before, with its cause and fix. `output` is a command's own, or a description."""
        return self._at_work(
            Occasion.ERROR, lambda space, view: ("this error", {TROUBLE: action.on_error(space, view, output)})
        )

    def _recall_diff(self, ref: str) -> Recall:
        """As for a file, for the files that have changed since a commit, a branch or a tag."""
        repository = Repository(code_checkout(self.project))
        changed = changed_since(repository, _given(ref, "a commit or a branch"), self._opening.deadline)
        planning = f"{self.project.relative(self.project.planning)}/"
        code = [paths for paths in changed if not paths[0].startswith(planning)]
        faults = []
        if len(code) > _MOST_CHANGED_FILES:
            faults.append(f"only the first {_MOST_CHANGED_FILES} of {len(code)} changed files were looked up")
        looked_up = code[:_MOST_CHANGED_FILES]
        title = f"the files changed since {ref}"
        return self._at_work(
            Occasion.CHANGE, lambda space, view: (title, action.on_change(space, view, looked_up)), faults
        )

    def _at_work(
        self, occasion: Occasion, find: Callable[[Workspace, Knowledge], _Found], faults: Iterable[str] = ()
    ) -> Recall:
        try:
            space = self._opening.to_write()
            fresh = freshness.caught_up(space)
            every_fault = [*faults, *self._opening.notes, *fresh.faults]
            title, entries = find(space, fresh.view)
            return action.as_recall(space, fresh.view, occasion, title, entries, every_fault)
        except PalaceUnavailable as error:
            wing = self._opening.blank().ledger.wing.name
            return Recall("unavailable", None, "", (), (), wing, notes=(f"memory is unavailable: {error}",))


def _plan_text(checkout: Project, source: str) -> str:
    path = checkout.absolute(source)
    if os.path.isdir(path):
        raise UsageError(f"{source} is a folder; give one PLAN in it")
    if not checkout.holds(path):
        raise Refused(f"{source} is a link that leads out of the project")
    try:
        return typography.plain(decode(read_bytes(path, MAX_FILE_BYTES)))
    except OSError as error:
        raise Refused(f"cannot read {source}: {error.strerror}") from None


def _code_path(checkout: Project, typed: str) -> str:
    source = checkout.source_of(typed)
    if leads_out(source):
        raise Refused(f"{typed} is outside the project {checkout.root}")
    if os.path.isdir(checkout.absolute(source)):
        raise UsageError(f"{typed} is a folder; give a file, or ask about the folder with --topic")
    return source


def _given(typed: str, what: str) -> str:
    if not typed.strip() or "\0" in typed:
        raise UsageError(f"give {what}")
    return typed.strip()
