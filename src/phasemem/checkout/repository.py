"""What a project is known by: its remote, its root commit and its real path."""

import os
import posixpath
import re
import subprocess
from collections.abc import Sequence
from functools import cached_property

from phasemem.checkout.project import Project
from phasemem.deadline import Deadline
from phasemem.errors import PhasememError

_QUICK_S = 2
_LONGEST_S = 60
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_NAME_CHARS = 100
_LINE_BYTES = 4096
_COMMIT_ID = r"[0-9a-f]{40}|[0-9a-f]{64}"
#: The two ways to write a remote: `scheme://user@host:port/path` and `user@host:path`. A host has at least two
#: letters in the second, since `C:` starts a path on Windows.
_URL = r"(?i)(?!file:)[a-z+]+://(?:.*@)?(?P<host>[^/:]+)(?::\d*)?/(?P<path>.*)"
_SCP_ADDRESS = r"(?:[^/]*@)?(?P<host>[^/\\:]{2,}):(?!//)(?P<path>.*)"


class GitFailed(PhasememError):
    """git gave no answer."""


class GitTooSlow(GitFailed):
    """git might have answered with more time."""


class Repository:
    """The git repository around a project. Without one, or without git, only the path is known."""

    def __init__(self, project: Project, machine: str = "") -> None:
        self._machine = machine
        self._subproject = project.subproject
        self._top = _top_above(project.root)
        self._common = _common_folder(self._top)
        #: The project's folder, from the top of the repository; empty when they are the same.
        self._inside = ""
        main = project.root
        if self._common:
            main = _checkout_of(self._common)
            inside = os.path.relpath(project.root, self._top).replace(os.sep, "/")
            if inside != ".":
                self._inside = inside
        #: Where the project is in the main worktree.
        self.path = os.path.normpath(os.path.join(main, self._inside))

    @property
    def name(self) -> str:
        name = os.path.basename(self.path).removesuffix(".git")
        if self._subproject:
            name += f"-{self._subproject}"
        return re.sub(r"[^\w .'+@-]+", "-", name).strip(" .'+@-")[:_NAME_CHARS] or "project"

    @property
    def path_mark(self) -> str:
        return self._path_mark(self.path)

    def _path_mark(self, path: str) -> str:
        storable = path.encode("utf-8", "backslashreplace").decode()
        return f"path:{self._machine}{storable}#{self._subproject}"

    def _mark(self, kind: str, value: str) -> str:
        # Projects in two folders of one repository, or under two GSD_PROJECT names, are two projects.
        return f"{kind}:{value}#{self._inside}#{self._subproject}"

    @cached_property
    def remote_mark(self) -> str | None:
        listed = self._git("config", "--get-regexp", r"^remote\..*\.url$") or ""
        remotes = dict(line.split(" ", 1) for line in listed.splitlines() if " " in line)
        address = remotes.get("remote.origin.url") or next(iter(remotes.values()), None)
        if not address:
            return None
        if remote := normalised_remote(address):
            return self._mark("remote", remote)
        # A clone of a folder on this machine is known by the path of the project in that folder.
        origin = os.path.realpath(os.path.join(self._top, address.removeprefix("file://")))
        return self._path_mark(os.path.normpath(os.path.join(_checkout_of(origin), self._inside)))

    @cached_property
    def root_mark(self) -> str | None:
        if self.is_shallow:
            return None
        roots = (self._git("rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").split()
        return self._mark("root", roots[-1]) if roots else None

    def has_root(self, mark: str) -> bool:
        """Whether a known root commit is in this repository. Far cheaper than walking to find the root."""
        commit = mark.removeprefix("root:").partition("#")[0]
        return self._git("cat-file", "-e", commit) is not None

    @property
    def exists(self) -> bool:
        return self._common is not None

    @property
    def is_shallow(self) -> bool:
        return self._common is not None and os.path.exists(os.path.join(self._common, "shallow"))

    @property
    def shallow_edge(self) -> str:
        """Changes when a shallow clone is deepened. Empty for a whole one."""
        try:
            return str(os.stat(os.path.join(self._common, "shallow")).st_mtime_ns) if self._common else ""
        except OSError:
            return ""

    @property
    def is_linked_worktree(self) -> bool:
        # A submodule's `.git` is a file too, but its folder there shares nothing.
        return os.path.exists(os.path.join(_own_folder(self._top), "commondir"))

    @property
    def head(self) -> str:
        """The commit that is checked out; empty when there is none."""
        return (self._git("rev-parse", "--quiet", "--verify", "HEAD") or "").strip()

    @property
    def quick_head(self) -> str:
        """As `head`, without starting git where the branch has a file of its own."""
        if not self._common:
            return ""
        line = _first_line(os.path.join(_own_folder(self._top), "HEAD"))
        if line.startswith("ref: refs/heads/"):
            line = _first_line(os.path.join(self._common, line.removeprefix("ref: ")))
        return line if re.fullmatch(_COMMIT_ID, line) else self.head

    @property
    def branch(self) -> str:
        return (self._git("symbolic-ref", "--short", "--quiet", "HEAD") or "").strip()

    def tracks(self, source: str) -> bool:
        """Raises `GitFailed` where there is a repository and git cannot say."""
        if not os.path.lexists(os.path.join(self._top, ".git")):
            return False
        return bool(self.git(["--literal-pathspecs", "ls-files", "--", self.from_top(source)], Deadline(_QUICK_S)))

    def ignores(self, source: str) -> bool:
        return self._git("check-ignore", "--quiet", "--no-index", "--", self.from_top(source)) is not None

    def from_top(self, source: str) -> str:
        """A path from the project's root, as one from the repository's."""
        return posixpath.join(self._inside, source)

    def git(self, arguments: Sequence[str], deadline: Deadline, given: bytes = b"", also_fine: int = 0) -> bytes:
        """What git prints, with `given` on its standard input. `also_fine` is an exit code that means no failure."""
        # A git hook exports these for its own repository, which may not be this one.
        variables = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
        try:
            done = subprocess.run(
                ["git", "-C", self._top, *arguments],
                input=given,
                capture_output=True,
                timeout=min(deadline.left_s, _LONGEST_S),
                # A partial clone would otherwise ask its remote for an object that it lacks.
                env={**variables, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"},
            )
        except subprocess.TimeoutExpired:
            raise GitTooSlow("git did not answer in time") from None
        except OSError as error:
            raise GitFailed(f"git cannot be run: {error.strerror}") from None
        if done.returncode not in (0, also_fine):
            raise GitFailed(f"git failed with exit code {done.returncode}")
        return done.stdout

    def _git(self, *arguments: str) -> str | None:
        """A quick question. None when there is no answer."""
        if not self._common:
            return None
        try:
            return self.git(arguments, Deadline(_QUICK_S)).decode("utf-8", "replace")
        except GitFailed:
            return None


def normalised_remote(address: str) -> str | None:
    """`host/owner/name` for every spelling of one remote, without credentials. None for a local path."""
    address = address.strip()
    match = re.fullmatch(_URL, address) or re.fullmatch(_SCP_ADDRESS, address)
    if not match:
        return None
    without_query = match["path"].partition("?")[0]
    path = without_query.strip("/").removesuffix(".git")
    return f"{match['host']}/{path}".lower()


def _top_above(folder: str) -> str:
    """The nearest folder that has `.git`, from `folder` upward; else the root of the file system."""
    while not os.path.lexists(os.path.join(folder, ".git")) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
    return folder


def _own_folder(top: str) -> str:
    """The git folder of one worktree."""
    folder = os.path.join(top, ".git")
    if os.path.isfile(folder):
        return os.path.join(top, _first_line(folder).removeprefix("gitdir:").strip())
    return folder


def _common_folder(top: str) -> str | None:
    """The git folder that all of a repository's worktrees share."""
    own = _own_folder(top)
    folder = os.path.join(own, _first_line(os.path.join(own, "commondir")))
    return os.path.realpath(folder) if os.path.isfile(os.path.join(folder, "HEAD")) else None


def _checkout_of(git_folder: str) -> str:
    return os.path.dirname(git_folder) if os.path.basename(git_folder) in (".git", ".bare") else git_folder


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(_LINE_BYTES)).strip()
    except OSError:
        return ""
