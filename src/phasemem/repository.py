"""What a project is known by: its remote, its root commit and its real path."""

import os
import posixpath
import re
import subprocess
from collections.abc import Collection
from functools import cached_property

from phasemem.errors import PhasememError
from phasemem.project import Project

_GIT_TIMEOUT_S = 2


class Repository:
    """The git repository around a project. Without one, or without git, only the path is known."""

    def __init__(self, project: Project, machine: str = "") -> None:
        self._machine = machine
        top = project.root
        while not os.path.lexists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        self._top, self._common = top, _common_folder(top)
        inside = os.path.relpath(project.root, top).replace(os.sep, "/") if self._common else "."
        self._inside = "" if inside == "." else inside
        self._subproject = project.subproject
        main = project.root if not self._common else _checkout_of(self._common)
        #: Where the project is in the main worktree.
        self.path = os.path.normpath(os.path.join(main, self._inside))

    @property
    def name(self) -> str:
        name = os.path.basename(self.path).removesuffix(".git")
        name = f"{name}-{self._subproject}" if self._subproject else name
        return re.sub(r"[^\w .'+@-]+", "-", name).strip(" .'+@-")[:100] or "project"

    @property
    def path_mark(self) -> str:
        return self._path_mark(self.path)

    def _path_mark(self, path: str) -> str:
        return f"path:{self._machine}{path.encode('utf-8', 'backslashreplace').decode()}#{self._subproject}"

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
        origin = os.path.realpath(os.path.join(self._top, address.removeprefix("file://")))
        return self._path_mark(os.path.normpath(os.path.join(_checkout_of(origin), self._inside)))

    @cached_property
    def root_mark(self) -> str | None:
        if self._common and os.path.exists(os.path.join(self._common, "shallow")):
            return None
        roots = (self._git("rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").split()
        return self._mark("root", roots[-1]) if roots else None

    def has_root(self, mark: str) -> bool:
        """Whether a known root commit is in this repository. Far cheaper than walking to find the root."""
        return self._git("cat-file", "-e", mark.removeprefix("root:").partition("#")[0]) is not None

    def committed(self, sources: Collection[str]) -> tuple[set[str], set[str]]:
        """Which of the project's `sources` were ever committed: on the way to HEAD, and on any branch or stash."""
        if not self._common:
            return set(), set()
        paths = {posixpath.join(self._inside, source): source for source in sources if source}
        tops = sorted({posixpath.join(self._inside, source.partition("/")[0]) for source in paths.values()})
        found = []
        # `--all` reaches only the newest stash.
        stashes = (self._git("stash", "list", "--format=%H") or "").split()
        for start in (["--ignore-missing", "HEAD"], ["--all", *stashes]):
            options = ["--format=", "--name-only", "--no-renames", "--full-history", "--diff-filter=A", "-z"]
            listed = self._git("--literal-pathspecs", "log", *options, *start, "--", *tops)
            if listed is None:
                raise PhasememError("git could not say which files other branches have")
            found.append({name.strip("\n") for name in listed.split("\0")})
        # What a sparse checkout leaves out is elsewhere, and so is what a branch committed only once it was archived.
        tagged = (self._git("--literal-pathspecs", "ls-files", "-t", "-z", "--", *tops) or "").split("\0")
        here = found[0] - {entry[2:] for entry in tagged if entry.startswith("S ")}
        tails = {tuple(path.split("/")[-2:]) for path in found[1] - here}
        anywhere = {source for path, source in paths.items() if path in here or tuple(path.split("/")[-2:]) in tails}
        return {paths[path] for path in here & paths.keys()}, anywhere

    @property
    def branch(self) -> str:
        return (self._git("symbolic-ref", "--short", "--quiet", "HEAD") or "").strip()

    def tracks(self, source: str) -> bool:
        return bool(self._git("--literal-pathspecs", "ls-files", "--", posixpath.join(self._inside, source)))

    def _git(self, *arguments: str) -> str | None:
        if not self._common:
            return None
        # A git hook exports these for its own repository, which may not be this one.
        variables = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")}
        try:
            done = subprocess.run(
                ["git", "-C", self._top, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_GIT_TIMEOUT_S,
                # A partial clone would otherwise ask its remote for an object that it lacks.
                env={**variables, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"},
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout.decode("utf-8", "replace")


def normalised_remote(address: str) -> str | None:
    """`host/owner/name` for every spelling of one remote, without credentials. None for a local path."""
    match = re.fullmatch(r"(?!file:)[a-z+]+://(?:.*@)?([^/:]+)(?::\d*)?/(.*)", address.strip(), re.I)
    match = match or re.fullmatch(r"(?:[^/]*@)?([^/\\:]{2,}):(?!//)(.*)", address.strip())
    if not match:
        return None
    return f"{match[1]}/{match[2].partition('?')[0].strip('/').removesuffix('.git')}".lower()


def _common_folder(top: str) -> str | None:
    """The git folder that all of a repository's worktrees share."""
    folder = os.path.join(top, ".git")
    if os.path.isfile(folder):
        folder = os.path.join(top, _first_line(folder).removeprefix("gitdir:").strip())
        folder = os.path.join(folder, _first_line(os.path.join(folder, "commondir")))
    return os.path.realpath(folder) if os.path.isfile(os.path.join(folder, "HEAD")) else None


def _checkout_of(git_folder: str) -> str:
    return os.path.dirname(git_folder) if os.path.basename(git_folder) in (".git", ".bare") else git_folder


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
