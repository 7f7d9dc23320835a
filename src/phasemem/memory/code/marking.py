"""What the rest of memory asks of the code. With no git, or too little time, there is less to tell and no error."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from phasemem.checkout.repository import GitFailed, GitTooSlow
from phasemem.memory.code import outside, story
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.fates import Fates
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking.packing import Entry, is_safe
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import CodeCommit, FileStory, Item, Phase, Replacement, Why
from phasemem.text import code_marks, quoting

_MOST_MARKS_ON_AN_ENTRY = 3
_OUT_OF_TIME = "time ran out, so changes to the code may be unmarked; the next run goes on"


def with_former_paths(space: Workspace, sources: Collection[str]) -> dict[str, list[str]]:
    """Each file's path, and then what it was called before, the latest first. All are from the project's root."""
    code = Codebase(space)
    try:
        return {source: [source, *code.former_paths(code.from_top(source))] for source in sources}
    except GitFailed:
        return {source: [source] for source in sources}
    finally:
        code.answers.save()


def file_meant(space: Workspace, view: Knowledge, typed: str) -> str | None:
    """The known file that a person means by a path, a part of one, or `path:line`."""
    code = Codebase(space)
    try:
        return story.file_meant(code, view, typed)
    except GitFailed:
        return story.file_meant(Codebase(space, uses_git=False), view, typed)
    finally:
        code.answers.save()


class Marker:
    """For one operation, whose questions to git share one time limit."""

    def __init__(self, space: Workspace, view: Knowledge, may_write: bool = True) -> None:
        self._space = space
        self._code = Codebase(space)
        self._view = view
        self._may_write = may_write
        self._is_cut_short = False

    @property
    def notes(self) -> list[str]:
        """Why some marks may be missing, once they have been asked for."""
        return [_OUT_OF_TIME] if self._is_cut_short else []

    def look_ahead(self) -> None:
        """Worth calling before other slow work."""
        self._code.look_ahead()

    def items(self, items: Sequence[Item]) -> list[Item]:
        """The same, with their `code`."""
        fates = Fates(self._code, self._view)
        filled = fates.fill(items)
        self._is_cut_short |= fates.is_cut_short
        self._save()
        return filled

    def entries(self, entries: Sequence[Entry]) -> list[Entry]:
        """The same, with `code` on their items, and with what has moved or gone at the end of their texts."""
        filled = iter(self.items([item for entry in entries for item in (entry.item, *entry.also)]))
        return [_marked(entry, next(filled), tuple(next(filled) for _ in entry.also)) for entry in entries]

    def why(self, told: Why) -> Why:
        links = (*told.replaces, *told.replaced_by)
        items = [told.item, *told.chain, *(item for link in links for item in (link.old, link.new) if item)]
        code = {item.id: item.code for item in self.items(items)}

        def filled(item: Item) -> Item:
            return replace(item, code=code[item.id])

        def with_code(link: Replacement) -> Replacement:
            return replace(link, old=filled(link.old), new=link.new and filled(link.new))

        return replace(
            told,
            item=filled(told.item),
            chain=tuple(map(filled, told.chain)),
            replaces=tuple(map(with_code, told.replaces)),
            replaced_by=tuple(map(with_code, told.replaced_by)),
        )

    def commits_outside(self, phase: Phase, text: str, built_on: Sequence[Phase]) -> list[CodeCommit]:
        try:
            return outside.commits_outside(self._code, self._view, phase, text, built_on)
        except GitFailed as error:
            self._is_cut_short |= isinstance(error, GitTooSlow)
            return []
        finally:
            self._save()

    def story(self, typed: str) -> FileStory | None:
        """None when nothing knows such a file."""
        try:
            return story.story_of(self._code, self._view, typed)
        except GitFailed as error:
            told = story.story_of(Codebase(self._space, uses_git=False), self._view, typed)
            return told and replace(told, notes=(f"commits and renames are left out: {error}",))
        finally:
            self._save()

    def _save(self) -> None:
        if self._may_write:
            self._code.answers.save()


def _marked(entry: Entry, item: Item, also: tuple[Item, ...]) -> Entry:
    entry = replace(entry, item=item, also=also)
    marks = code_marks.marks((item, *also), _MOST_MARKS_ON_AN_ENTRY)
    if not marks or not is_safe(marks):
        return entry
    suffix = quoting.inert(quoting.one_line(f"(Code: {marks})"))
    fuller = entry.fuller
    return replace(entry, text=f"{entry.text} {suffix}", fuller=fuller and (lambda: f"{fuller()} {suffix}"))
