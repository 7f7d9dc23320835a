"""What git can say of a repository's code. Paths are from the repository's top, and commits are whole ids."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from phasemem.checkout.repository import GitTooSlow, Repository
from phasemem.deadline import Deadline
from phasemem.patterns import regex

#: The user's own settings must not change an answer.
_PLAIN = ("--literal-pathspecs", "--no-optional-locks", "-c", "log.follow=false", "-c", "submodule.recurse=false")
#: For exactly the commits on standard input, in their order.
_LOG = ("log", "--no-walk=unsorted", "--stdin", "--no-show-signature", "--no-color", "--no-notes", "--encoding=UTF-8")
_DIFF = ("--root", "--no-textconv", "--no-ext-diff")
_GREP = ("grep", "-I", "-o", "-w", "-z", "-E", "--no-color", "--no-line-number", "--no-column", "--no-textconv")
_NO_MATCH = 1
_RENAME_LIMIT = 2000
#: git pairs any two empty files as a rename.
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dc")
_WORD = regex(r"\w+", re.A)
#: A command line holds only so much.
_MOST_PATHSPECS = 200


class Touch(NamedTuple):
    """What a commit did to one file."""

    #: `A`dded, `M`odified, `D`eleted or `R`enamed.
    status: str
    path: str
    #: Where a renamed file was before.
    old_path: str = ""


class Logged(NamedTuple):
    id: str
    day: str
    message: str
    #: Empty for a merge, whose work is that of the commits that it joins.
    touches: list[Touch]


class CodeHistory:
    """Each method raises `GitFailed` when git cannot answer by the deadline."""

    def __init__(self, repository: Repository, deadline: Deadline) -> None:
        self._repository = repository
        self._deadline = deadline

    @property
    def is_late(self) -> bool:
        return self._deadline.passed

    def ancestry(self, head: str) -> dict[str, str]:
        """Each commit up to `head` with its parents: oldest first, and never before a parent."""
        lines = self._ask(["rev-list", "--parents", "--date-order", "--reverse", head, "--"]).splitlines()
        return {commit: parents for commit, _, parents in (line.partition(" ") for line in lines)}

    def logged(self, commits: Sequence[str], reads_files: bool = True) -> list[Logged]:
        """Without `reads_files`, a file that was edited as it was renamed seems deleted and added."""
        renames = "-M" if reads_files else "-M100%"
        options = ["--raw", "--no-abbrev", "-z", renames, f"-l{_RENAME_LIMIT}", "--format=%H%x00%as%x00%B"]
        fields = iter(self._ask([*_LOG, *_DIFF, *options, "--"], commits).split("\0"))
        found: list[Logged] = []
        for field in fields:
            opening = field.lstrip("\n")
            if opening.startswith(":"):
                found[-1].touches.extend(_touches(opening, fields))
            elif opening:
                found.append(Logged(opening, day=next(fields), message=next(fields), touches=[]))
        return found

    def subjects(self, commits: Sequence[str]) -> dict[str, str]:
        lines = self._ask([*_LOG, "-z", "--format=%H %s", "--"], commits).split("\0")
        return {commit: subject for commit, _, subject in (line.partition(" ") for line in lines if line)}

    def files(self, commit: str) -> list[str]:
        return self._ask(["ls-tree", "-r", "-z", "--name-only", commit]).split("\0")[:-1]

    def holders(self, commit: str, words: Collection[str], places: Collection[str]) -> dict[str, set[str]]:
        """For each word, the text files in or below `places` that have it as a whole word."""
        found: dict[str, set[str]] = defaultdict(set)
        if not places:
            return found
        pattern = "|".join(map(_checked, sorted(words)))
        output = self._ask([*_GREP, "-f", "-", commit, "--", *_pathspecs(places)], [pattern], also_fine=_NO_MATCH)
        for path, word in re.findall(r"\w+:([^\0]*)\0(\w+)\n", output):
            found[word].add(path)
        return found

    def first_to_change(self, word: str, commits: Sequence[str], paths: Collection[str]) -> str:
        """The first of `commits` that added or removed a line with the word in those files. Empty if none did."""
        pattern = f"(^|[^A-Za-z0-9_]){_checked(word)}([^A-Za-z0-9_]|$)"
        options = ["--no-renames", "--no-patch", "--format=%H", "-G", pattern, "--", *_pathspecs(paths)]
        return self._ask([*_LOG, *_DIFF, *options], commits).partition("\n")[0]

    def uncommitted(self) -> list[str]:
        """The files that differ from the last commit, new ones among them."""
        options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"]
        # Each entry is two letters, a space and the path.
        return [entry[3:] for entry in self._ask(["status", *options]).split("\0") if entry]

    def staged_renames(self) -> dict[str, str]:
        """By its new path, the old one of each file that was moved since the last commit."""
        options = ["--cached", "--raw", "--no-abbrev", "-z", "-M", "--diff-filter=R", "HEAD", "--"]
        fields = iter(self._ask(["diff-index", *options]).split("\0")[:-1])
        touches = [touch for opening in fields for touch in _touches(opening, fields)]
        return {touch.path: touch.old_path for touch in touches if touch.old_path}

    def _ask(self, arguments: list[str], lines: Iterable[str] = (), also_fine: int = 0) -> str:
        if self.is_late:
            raise GitTooSlow("git did not answer in time")
        given = "".join(f"{line}\n" for line in lines).encode()
        output = self._repository.git([*_PLAIN, *arguments], self._deadline, given, also_fine)
        return output.decode("utf-8", "replace")


def _touches(opening: str, fields: Iterator[str]) -> list[Touch]:
    """One entry of `--raw` output. It opens with two modes, two blobs and a status, and its paths follow."""
    *_, blob, status = opening.split(" ")
    path = next(fields)
    if not status.startswith("R"):
        return [Touch(status if status in ("A", "D") else "M", path)]
    new_path = next(fields)
    if blob.startswith(_EMPTY_BLOBS):
        return [Touch("D", path), Touch("A", new_path)]
    return [Touch("R", new_path, path)]


def _checked(word: str) -> str:
    if not _WORD.fullmatch(word):
        raise ValueError("only letters, digits and underscores can be sought")
    return word


def _pathspecs(paths: Collection[str]) -> list[str]:
    """With too many, git is asked about every file."""
    return sorted(paths) if len(paths) <= _MOST_PATHSPECS else []
