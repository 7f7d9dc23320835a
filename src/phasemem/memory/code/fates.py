"""Give items their `code`: what has become of the paths and identifiers that they name."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from phasemem.checkout.repository import GitFailed, GitTooSlow
from phasemem.memory.code import identifiers, paths
from phasemem.memory.code.codebase import Codebase
from phasemem.memory.code.ends import ends_of
from phasemem.memory.code.naming import names_of
from phasemem.memory.history.view import View
from phasemem.model import CodeName, Item

#: By the commit at which their phases ended.
_NamesByEnd = dict[str, set[str]]


class Fates:
    def __init__(self, code: Codebase, view: View) -> None:
        self._code = code
        self._view = view
        self._known = code.kept.fates
        #: Time ran out before every name was settled.
        self.is_cut_short = False

    def fill(self, items: Sequence[Item]) -> list[Item]:
        """The same items in the same order. A name that git does not settle in time is left out."""
        ends: dict[str, str] = {}
        with self._unless_git_fails():
            ends = self._ends(items)
            self._learn([item for item in items if item.id in ends], ends)
        code = {item.id: self._code_of(item, ends[item.id]) for item in items if item.id in ends}
        code = self._with_uncommitted(code, ends)
        return [
            replace(item, code=code[item.id]) if self._is_ours(item) and code.get(item.id) else item for item in items
        ]

    @contextlib.contextmanager
    def _unless_git_fails(self) -> Iterator[None]:
        try:
            yield
        except GitFailed as error:
            self.is_cut_short |= isinstance(error, GitTooSlow)

    def _is_ours(self, item: Item) -> bool:
        """Whether it speaks of this checkout's code."""
        is_in_wing = item.origin == "palace" and item.wing == self._view.ledger.wing.name
        return is_in_wing and item.scope == "project" and not item.elsewhere

    def _ends(self, items: Sequence[Item]) -> dict[str, str]:
        naming = [item for item in items if self._is_ours(item) and any(names_of(item.text))]
        if not (naming and self._code.head):
            return {}
        ends = ends_of(self._view, self._code.log, self._code.inside)
        return {item.id: end.id for item in naming if (end := ends.of_item(item))}

    def _learn(self, items: Sequence[Item], ends: dict[str, str]) -> None:
        """git is asked about many names at once, and the cheapest questions come first."""
        path_names: _NamesByEnd = defaultdict(set)
        words: _NamesByEnd = defaultdict(set)
        for item in items:
            end = ends[item.id]
            names = names_of(item.text)
            path_names[end].update(name for name in names.paths if (end, name) not in self._known)
            words[end].update(name for name in names.identifiers if (end, name) not in self._known)
        for end, of_end in path_names.items():
            for name, meant in paths.meant_at(self._code, end, of_end).items():
                self._known[end, name] = paths.fate(self._code, name, meant)
        self._learn_identifiers(words)

    def _learn_identifiers(self, words: _NamesByEnd) -> None:
        code = self._code
        in_use = identifiers.in_use(code, set().union(*words.values()))
        # Names that may be gone make the marks, so they are settled before those that can only be present.
        for end in sorted(words, key=lambda end: words[end] <= in_use):
            holders: dict[str, list[str]] = {}
            with _unless_unreadable():
                holders = identifiers.holders_at(code, end, words[end])
            for name in sorted(words[end]):
                self._known[end, name] = self._fate(name, end, holders.get(name, []), name in in_use)

    def _fate(self, name: str, end: str, holders: list[str], is_in_use: bool) -> CodeName | None:
        if not holders:
            return None
        if is_in_use:
            return CodeName(name, "present")
        with _unless_unreadable():
            if commit := identifiers.remover(self._code, name, self._code.log.by_id[end], holders):
                return CodeName(name, "gone", commit=commit)
        return None

    def _code_of(self, item: Item, end: str) -> tuple[CodeName, ...]:
        names = names_of(item.text)
        fates = (self._known.get((end, name)) for name in (*names.paths, *names.identifiers))
        return tuple(filter(None, fates))

    def _with_uncommitted(
        self, code: dict[str, tuple[CodeName, ...]], ends: dict[str, str]
    ) -> dict[str, tuple[CodeName, ...]]:
        """What the last commit lacks may be back on the disk. That is never kept, since no commit vouches for it."""
        missing = {(ends[key], fate.name) for key, fates in code.items() for fate in fates if fate.state != "present"}
        words = {name for _, name in missing if name.isidentifier()}
        back = {name for end, name in missing if self._is_on_disk(end, name)}
        unsure = words
        with self._unless_git_fails():
            back |= identifiers.in_uncommitted_code(self._code, words) if words else set()
            unsure = set()
        return {key: _corrected(fates, back, unsure) for key, fates in code.items()}

    def _is_on_disk(self, end: str, name: str) -> bool:
        if name.endswith("/") or name.isidentifier():
            return self._code.is_on_disk(name)
        meant = paths.meant_at(self._code, end, [name])[name]
        return any(map(self._code.is_on_disk, self._code.all_from_root(meant)))


@contextlib.contextmanager
def _unless_unreadable() -> Iterator[None]:
    """A partial clone lacks some old files. That leaves one question open, and the others can go on."""
    try:
        yield
    except GitTooSlow:
        raise
    except GitFailed:
        pass


def _corrected(fates: tuple[CodeName, ...], back: Collection[str], unsure: Collection[str]) -> tuple[CodeName, ...]:
    sure = (fate for fate in fates if fate.name not in unsure)
    return tuple(CodeName(fate.name, "present") if fate.name in back else fate for fate in sure)
