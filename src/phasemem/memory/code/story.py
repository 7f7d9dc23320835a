"""A file's story: the phases, items and commits that it has known, across renames."""

import os
from collections import defaultdict
from typing import Literal, NamedTuple

from phasemem import guard
from phasemem.checkout.code_paths import checkout_holding, leads_out
from phasemem.errors import UsageError
from phasemem.kinds import ItemKind, PhaseKind
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.ends import ends_of
from phasemem.memory.code.fates import Fates
from phasemem.memory.code.log import Step
from phasemem.memory.code.owners import Owners
from phasemem.memory.code.tree import Tree, is_planning
from phasemem.memory.history.files import Files
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import CodeCommit, FileEvent, FileStory, Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.text.code_marks import short_commit

_KINDS = (ItemKind.DECISION, ItemKind.PROBLEM, ItemKind.SURPRISE, ItemKind.NOTE)
_CHANGES: dict[str, Literal["added", "changed", "moved", "deleted"]] = {
    "A": "added",
    "M": "changed",
    "R": "moved",
    "D": "deleted",
}
#: `:12`, `:12:5`, `:12-20` or `#L12-L20`.
_LINE = regex(r"(?:(?::\d{1,9}){1,2}|#L\d{1,9})(?:-L?\d{1,9})?\Z")
_MOST_CHOICES = 8


class _Chapter(NamedTuple):
    """Events that stay together: a phase with its items, or one commit or item that has no phase."""

    commit_index: int
    #: Its place among the phases, which alone orders a story with no git.
    place: int
    events: list[FileEvent]


def story_of(code: Codebase, view: Knowledge, typed: str) -> FileStory | None:
    """None when nothing knows such a file."""
    source = file_meant(code, view, typed)
    if source is None:
        return None
    path = code.latest_path(code.from_top(source))
    former = code.former_paths(path)
    names = list(dict.fromkeys([code.from_root(path), *former, source]))
    chapters = _Teller(code, view, names).chapters(code.log.life(code.committed_path(path)))
    chapters.sort(key=lambda chapter: (chapter.commit_index, chapter.place))
    return FileStory(names[0], tuple(event for chapter in chapters for event in chapter.events), tuple(former))


def file_meant(code: Codebase, view: Knowledge, typed: str) -> str | None:
    """From the working folder, else from the project's root, else the one known file whose path ends so."""
    typed = _LINE.sub("", typed.strip())
    if not typed or "\0" in typed:
        return None
    project = checkout_holding(code.project, typed)
    sources = [project.place_of(typed), project.source_of(typed)]
    if any(is_planning(f"{source}/") for source in sources):
        return None
    sources = [source for source in sources if not leads_out(source)]
    listed = {path for shelved in view.shelves.values() for path in shelved.outline.files}
    for source in sources:
        if code.from_top(source) in code.log.steps or os.path.isfile(project.absolute(source)):
            return source
    for source in sources:
        if os.path.isdir(project.absolute(source)):
            raise UsageError(f"{guard.printable(source)} is a folder; give one of its files")
    in_git = Tree(code.log.steps).meant(typed, code.inside)
    meant = code.all_from_root(map(code.latest_path, in_git)) or [source for source in sources[:1] if source in listed]
    meant = meant or Tree(listed).meant(typed, "")
    if len(meant) > 1:
        choices = guard.printable(", ".join(meant[:_MOST_CHOICES]))
        raise UsageError(f"{len(meant)} files have that name; give one's path: {choices}")
    files = view.derived(Files)
    # Without an extension, a word that is set as code may be anything, such as a decision's label.
    with_extension = filter(prose.file_paths, sources)
    spoken_of = (source for source in with_extension if files.items_naming([source]) or files.items_listing([source]))
    return meant[0] if meant else next(spoken_of, None)


class _Teller:
    def __init__(self, code: Codebase, view: Knowledge, names: list[str]) -> None:
        self._code = code
        self._view = view
        self._names = names
        self._files = view.derived(Files)
        self._ends = ends_of(view, code.log, code.inside)

    def chapters(self, life: list[Step]) -> list[_Chapter]:
        view = self._view
        owners = Owners(self._code, view, self._ends)
        subjects = self._code.subjects([step.commit.id for step in life])
        listing = self._files.phases_that_changed(self._names)
        chapters = []

        commits: dict[Phase, list[CodeCommit]] = defaultdict(list)
        for step in life:
            commit = self._commit(step, subjects[step.commit.id])
            phases = owners.of(step.commit)
            if phases:
                commits[next((phase for phase in phases if phase in listing), phases[0])].append(commit)
            else:
                chapters.append(_Chapter(step.commit.index, -1, [_commit_event(commit)]))

        items: dict[Phase, list[Item]] = defaultdict(list)
        for item in self._items():
            phase = view.phase(item.phase_key)
            if phase and phase.kind != PhaseKind.FILE:
                items[phase].append(item)
            else:
                chapters.append(_Chapter(self._index_on(item.valid_from), view.place_of(item), [_item_event(item)]))

        index = -1
        for phase in view.phases:
            if phase in listing or phase in commits or phase in items:
                # A phase of which git knows nothing follows the one before it.
                index = self._index_of(phase, commits[phase], fallback=index)
                events = [_phase_event(phase, commits[phase]), *map(_item_event, items[phase])]
                chapters.append(_Chapter(index, view.position[phase.key], events))
        return chapters

    def _items(self) -> list[Item]:
        """Decisions come before the trouble that followed them."""
        speaking = [*self._files.items_naming(self._names), *self._files.items_listing(self._names)]
        items = {item.id: item for item in speaking if item.kind in _KINDS and not guard.credential(item.text)}
        in_order = sorted(
            items.values(), key=lambda item: (_KINDS.index(ItemKind(item.kind)), item.source or "", item.line)
        )
        return Fates(self._code, self._view).fill(in_order)

    def _commit(self, step: Step, subject: str) -> CodeCommit:
        touch = step.touch
        old_path = self._code.from_root(touch.old_path) if touch.old_path else None
        path = self._code.from_root(touch.path)
        return CodeCommit(step.commit.id, step.commit.day, subject, (path,), _CHANGES[touch.status], old_path)

    def _index_of(self, phase: Phase, commits: list[CodeCommit], fallback: int) -> int:
        if commits:
            return self._code.log.by_id[commits[0].commit].index
        if end := self._ends.of_phase(phase):
            return end.index
        return max(fallback, self._index_on(phase.date)) if phase.date else fallback

    def _index_on(self, day: str | None) -> int:
        """What has no date stands today."""
        commit = self._ends.last_on(day or "9999")
        return commit.index if commit else -1


def _phase_event(phase: Phase, commits: list[CodeCommit]) -> FileEvent:
    day = commits[0].date if commits else phase.date
    return FileEvent(phase.kind, day, phase.title, phase.name, phase.short_name, commits=tuple(commits))


def _item_event(item: Item) -> FileEvent:
    ended = bool(item.valid_to or item.superseded_by)
    return FileEvent(item.kind, item.valid_from, item.text, item.phase, item.citation, item, ended)


def _commit_event(commit: CodeCommit) -> FileEvent:
    citation = short_commit(commit.commit)
    return FileEvent("commit", commit.date, commit.subject, citation=citation, commit=commit.commit, commits=(commit,))
