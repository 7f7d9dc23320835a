"""What a repository's commits have held of a project's files. Paths are from the project's root."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from phasemem.checkout.repository import Repository
from phasemem.deadline import Deadline
from phasemem.patterns import regex

_LOG = ("log", "--root", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--full-history", "-z")
#: Each commit starts with the byte 1 and its id.
_FORMAT = "--format=%x01%H"
#: One file in `--raw` output: after the two modes come the two blobs, the status and the path.
_CHANGE = regex(r":\d+ \d+ (\w+) (\w+) (\w)\0([^\0]*)")
#: A mode, a name, and an id as bytes, whose length depends on the repository's hash.
_TREE_ENTRY = rb"(\d+) ([^\0]+)\0.{%d}"
_FOLDER_MODE = b"40000"
_SHA1_DIGITS = 40


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    #: The ids of its content before and after. Empty where there was no such file.
    old_blob: str
    new_blob: str


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    changes: tuple[FileChange, ...]


class Commits:
    """Each method raises `GitFailed` when git cannot answer by the deadline."""

    def __init__(self, repository: Repository, deadline: Deadline) -> None:
        self._repository = repository
        self._deadline = deadline

    def behind_head(self, paths: Collection[str], most: int | None = None) -> list[Commit]:
        """The commits on the way to HEAD that changed something below `paths`, newest first."""
        limit = [f"--max-count={most}"] if most else []
        return self._log([*limit, "--topo-order", "--ignore-missing", "HEAD"], paths)

    def off_head(self, paths: Collection[str]) -> list[Commit]:
        """The same for other branches, for stashes, and for deleted branches that git has yet to forget."""
        return self._log(["--ignore-missing", "--all", "--reflog", "--not", "HEAD"], paths)

    def last_before(self, time: str) -> str:
        return self._text("rev-list", "--max-count=1", f"--before={time}", "--ignore-missing", "HEAD").strip()

    def tracked(self, paths: Collection[str]) -> dict[str, bool]:
        """The files below `paths` that git tracks, each with whether a sparse checkout leaves it out."""
        listed = self._text("ls-files", "-t", "-z", "--", *self._pathspecs(paths))
        # Each entry is a letter, a space and the path.
        entries = (entry for entry in listed.split("\0") if entry)
        return {self._from_root(entry[2:]): entry.startswith("S ") for entry in entries}

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = sorted(set(ids))
        output = self._repository.git(["cat-file", "--batch"], self._deadline, _lines(wanted))
        # Each answer is a line that ends in a size, then the content and a line end; or a line that ends in "missing".
        found = {}
        start = 0
        for name in wanted:
            body = output.index(b"\n", start) + 1
            size = output[start:body].split()[-1]
            start = body
            if size.isdigit():
                found[name] = output[body : body + int(size)]
                start += int(size) + 1
        return found

    def contents(self, commits: Sequence[str], path: str) -> dict[str, bytes]:
        """The object at a path in each of the commits that have one."""
        asked = [f"{commit}:{self._repository.from_top(path)}" for commit in commits]
        listed = self._repository.git(["cat-file", "--batch-check=%(objectname)"], self._deadline, _lines(asked))
        answers = zip(commits, listed.decode("utf-8", "replace").split("\n"), strict=False)
        ids = {commit: answer for commit, answer in answers if answer.isalnum()}
        objects = self.blobs(ids.values())
        return {commit: objects[name] for commit, name in ids.items() if name in objects}

    def subfolders(self, commits: Sequence[str], path: str) -> dict[str, list[str]]:
        """The names of the folders in a folder, in each of the commits that have it."""
        found = {}
        for commit, tree in self.contents(commits, path).items():
            entries = re.findall(_TREE_ENTRY % (len(commit) // 2), tree, re.S)
            found[commit] = [name.decode("utf-8", "replace") for mode, name in entries if mode == _FOLDER_MODE]
        return found

    def _log(self, revisions: list[str], paths: Collection[str]) -> list[Commit]:
        commits = []
        output = self._text(*_LOG, _FORMAT, *revisions, "--", *self._pathspecs(paths))
        for record in output.split("\1")[1:]:
            changes = tuple(self._change(*fields) for fields in _CHANGE.findall(record))
            commits.append(Commit(record.partition("\0")[0], changes))
        return commits

    def _change(self, old_blob: str, new_blob: str, status: str, path: str) -> FileChange:
        if status == "A":
            old_blob = ""
        elif status == "D":
            new_blob = ""
        return FileChange(self._from_root(path), old_blob, new_blob)

    def _text(self, *arguments: str) -> str:
        return self._repository.git(["--literal-pathspecs", *arguments], self._deadline).decode("utf-8", "replace")

    def _pathspecs(self, paths: Collection[str]) -> list[str]:
        return sorted(map(self._repository.from_top, paths))

    def _from_root(self, path: str) -> str:
        return path.removeprefix(self._repository.from_top(""))


def blob_ids(content: bytes, like: str) -> set[str]:
    """The ids that git may have given a file, which it can store with other line ends. `like` is any id of its."""
    algorithm = "sha1" if len(like) == _SHA1_DIGITS else "sha256"
    forms = {content, content.replace(b"\r\n", b"\n")}
    return {hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest() for form in forms}


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode("utf-8", "replace")
