"""Look at files and folders without leaving the project, and remember what was looked at."""

import os
from typing import NamedTuple

from phasemem.checkout.project import Project
from phasemem.files import is_inside
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.model import Phase
from phasemem.patterns import regex
from phasemem.planning.layout import stamps
from phasemem.planning.layout.values import Artifact, Barred, Folder
from phasemem.planning.syntax import names

#: Where `share_in_git` keeps its files.
SHARED_FOLDER = "memory"
LEADS_OUT = "it is a link that leads out of the project"
_RECORD_FILES = ("STATE.MD", "ROADMAP.MD")
_INSTRUCTION_FILES = ("AGENTS.MD", "CLAUDE.MD", "APPEND_SYSTEM.MD", "SYSTEM.MD")
#: What GSD writes when work is paused.
_PAUSE_NOTE = ".continue-here.md"
_PACKAGES = ("node_modules", "site-packages")
#: How Python spells the bytes of a file's name that are not UTF-8.
_UNDECODED_BYTE = regex("[\udc80-\udcff]")


def base_name(source: str) -> str:
    return source.rpartition("/")[2]


def is_skipped(name: str) -> bool:
    """Whether a file or a folder is hidden, or holds the packages that an experiment installed."""
    return (name.startswith(".") and name != _PAUSE_NOTE) or name in _PACKAGES


def artifact(project: Project, source: str, name: str, kind: str, may_link: bool = True) -> Artifact:
    """`may_link` is False for a path that is known to be no link, which saves resolving it."""
    path = f"{project.root}/{source}"
    if may_link and not project.holds(path):
        return Artifact(name, kind, source, stamp="", barred=LEADS_OUT)
    try:
        status = os.stat(path)
    except OSError as error:
        return Artifact(name, kind, source, stamp="", barred=_unreadable(error))
    return Artifact(name, kind, source, stamps.of_status(status))


def loose_file(project: Project, source: str, kind: str | None = None) -> Folder:
    """A file that someone named for capture, outside the places that are scanned."""
    name = base_name(source)
    if name.upper() in _INSTRUCTION_FILES:
        kind = DrawerKind.INSTRUCTIONS
    found = artifact(project, source, name, kind or names.artifact_kind(name) or DrawerKind.FILE)
    return Folder(Phase(source, source, PhaseKind.FILE), (found,))


class Listing(NamedTuple):
    #: The names of the subfolders that may be entered.
    folders: list[str]
    files: list[os.DirEntry[str]]


class Lister:
    """Lists the folders of one walk."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.barred: list[Barred] = []
        #: By path, the stamp of each STATE.md, ROADMAP.md and shared file.
        self.records: dict[str, str] = {}
        #: By path, the stamp of all else on which the walk's result depends.
        self.watched: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}

    def watch(self, path: str) -> None:
        if path not in self.watched:
            self.watched[path] = stamps.of_path(path)

    def listing(self, source: str) -> Listing:
        """What a folder holds, by name, without the entries that are skipped."""
        if source not in self._listings:
            self._listings[source] = self._listed(source)
        return self._listings[source]

    def _listed(self, source: str) -> Listing:
        found = Listing([], [])
        is_shared_folder = source.endswith(f"/{SHARED_FOLDER}")
        for entry in self._entries(source):
            name = entry.name
            if is_skipped(name):
                continue
            if not name.isascii() and _UNDECODED_BYTE.search(name):
                shown = name.encode("utf-8", "replace").decode()
                self.barred.append(Barred(f"{source}/{shown}", "its name is not valid UTF-8; rename it"))
            elif not _is_folder(entry):
                found.files.append(entry)
                if is_shared_folder or name.upper() in _RECORD_FILES:
                    self.records[entry.path] = stamps.of_path(entry.path)
            elif not entry.is_symlink():
                found.folders.append(name)
            elif not self._project.holds(entry.path):
                self.barred.append(Barred(f"{source}/{name}", LEADS_OUT))
            elif not is_inside(entry.path, os.path.realpath(self._project.planning)):
                # A link into the planning folder is another name for what the walk finds anyway.
                found.folders.append(name)
        return found

    def _entries(self, source: str) -> list[os.DirEntry[str]]:
        path = f"{self._project.root}/{source}"
        self.watch(path)
        try:
            with os.scandir(path) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.barred.append(Barred(source, _unreadable(error)))
            return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # `is_dir` raises for a link that loops, where `isdir` says no.
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()


def _unreadable(error: OSError) -> str:
    return f"it cannot be read: {error.strerror}"
