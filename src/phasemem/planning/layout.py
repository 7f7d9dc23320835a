"""Walk a planning folder for its phases, quick tasks and debug notes."""

import datetime
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import SettingsError
from phasemem.files import child, is_inside
from phasemem.model import BRIEF_NAME, Phase
from phasemem.planning import state
from phasemem.planning.syntax import names

#: Where `share_in_git` keeps its files.
SHARED_FOLDER = "memory"
LEADS_OUT = "it is a link that leads out of the project"
_PHASES = re.compile(r"(?:.*[-_])?phases(?:[-_].*)?", re.I)
_QUICK = re.compile(r"(?:.*-)?quick(?:-tasks|-archive)?", re.I)
_DEBUG = re.compile(r"(?:.*-)?debug", re.I)
_QUICK_ID = re.compile(r"\d\d[01]\d[0-3]\d-[a-z\d]{3}(?=-|$)")
_NUMBERED = re.compile(r"\d+[a-z]?(?:\.\d+[a-z]?)?-[^\W\d]")
_ARCHIVES = ("milestones", "archive", "archives", "archived")
_NEVER_PHASES = ("research", "codebase", "graphs", "todos", "node_modules")
_PROJECT_FILES = ("config.json", "PROJECT.md", "ROADMAP.md", "STATE.md")
_MAX_DEPTH = 7


@dataclass(frozen=True, slots=True)
class Artifact:
    #: Its path inside the phase's folder.
    name: str
    kind: str
    source: str
    #: Changes whenever the file does; empty when the file could not be examined.
    stamp: str
    #: Why it may not be read, if so.
    barred: str = ""


@dataclass(frozen=True, slots=True)
class Folder:
    phase: Phase
    artifacts: tuple[Artifact, ...]


@dataclass(frozen=True, slots=True)
class Layout:
    folders: tuple[Folder, ...]
    #: Folders that could not be entered: source and reason.
    barred: tuple[tuple[str, str], ...] = ()
    #: The stamps of each STATE.md, ROADMAP.md and shared file.
    records: tuple[str, ...] = ()
    #: False when a file was written this instant, and so could change again and keep its stamp.
    is_settled: bool = True

    @property
    def phases(self) -> list[Phase]:
        return [folder.phase for folder in self.folders if folder.phase.kind == "phase"]


class Scans:
    """Scans one project again and again. While no file or folder that the last walk saw has changed, it stands."""

    def __init__(self) -> None:
        self._layout: Layout | None = None
        self._paths: list[str] = []
        self._stamps: list[str] = []

    def scan(self, project: Project) -> Layout:
        if self._layout and self._paths and list(map(_stamp, self._paths)) == self._stamps:
            return self._layout
        walk = _Walk(project)
        found = walk.layout()
        is_sure = found.is_settled and not any(is_racy(stamp, walk.began_ns) for stamp in walk.seen.values())
        # On Windows a folder's time need not change when a file is added to it.
        is_sure = is_sure and os.name != "nt"
        self._paths, self._stamps = (list(walk.seen), list(walk.seen.values())) if is_sure else ([], [])
        # The old object where they are equal, so that comparing with it costs nothing.
        self._layout = self._layout if self._layout == found and self._layout else found
        return self._layout


def scan(project: Project) -> Layout:
    return _Walk(project).layout()


def is_racy(stamp: str, now_ns: int) -> bool:
    """A file written this instant could change again within one tick of the clock, and keep its stamp."""
    # Both times, because on Windows the last is when the file was created.
    times = map(int, stamp.split(":")[1:])
    return any(abs(now_ns - at_ns) < (2 * 10**7 if at_ns % 10**9 else 2 * 10**9) for at_ns in times)


def _stamp(path: str) -> str:
    try:
        return _stamp_of(os.stat(path))
    except OSError:
        return ""


def _stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def artifact(project: Project, source: str, name: str, kind: str, may_link: bool = True) -> Artifact:
    path = f"{project.root}/{source}"
    if may_link and not project.holds(path):
        return Artifact(name, kind, source, "", LEADS_OUT)
    try:
        status = os.stat(path)
    except OSError as error:
        return Artifact(name, kind, source, "", f"it cannot be read: {error.strerror}")
    return Artifact(name, kind, source, _stamp_of(status))


def loose_file(project: Project, source: str, kind: str | None = None) -> Folder:
    """A file that someone named for capture, outside the places that are scanned."""
    name = source.rpartition("/")[2]
    found = artifact(project, source, name, _loose_kind(name, kind))
    return Folder(Phase(source, source, "file"), (found,))


def _loose_kind(name: str, kind: str | None) -> str:
    is_instructions = name.upper() in ("AGENTS.MD", "CLAUDE.MD", "APPEND_SYSTEM.MD", "SYSTEM.MD")
    return "instructions" if is_instructions else kind or names.artifact_kind(name) or "file"


class _Walk:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.barred: list[tuple[str, str]] = []
        self.records: dict[str, str] = {}
        self.began_ns = time.time_ns()
        #: The stamp of each path on which the result depends.
        self.seen: dict[str, str] = {}

    def layout(self) -> Layout:
        project = self.project
        source = project.relative(project.planning)
        if not project.holds(project.planning):
            return Layout((), ((source, LEADS_OUT),))
        folders = tuple(_revive_current_milestone(project, list(self.folder(source, "", False, 0))))
        stamps = {f"{project.root}/{each.source}": each.stamp for folder in folders for each in folder.artifacts}
        stamps |= self.records
        self.seen |= stamps
        is_settled = not any(is_racy(stamp, self.began_ns) for stamp in stamps.values())
        return Layout(folders, tuple(self.barred), tuple(self.records.values()), is_settled)

    def watch(self, path: str) -> str:
        self.seen.setdefault(path, _stamp(path))
        return path

    def entries(self, source: str) -> tuple[list[str], list[os.DirEntry[str]]]:
        """The names of a folder's subfolders, and its other entries."""
        folders, files = [], []
        try:
            with os.scandir(self.watch(f"{self.project.root}/{source}")) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return [], []
        except OSError as error:
            self.barred.append((source, f"it cannot be read: {error.strerror}"))
            return [], []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if not entry.name.isascii() and re.search("[\udc80-\udcff]", entry.name):
                shown = entry.name.encode("utf-8", "replace").decode()
                self.barred.append((f"{source}/{shown}", "its name is not valid UTF-8; rename it"))
            elif not (os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()):
                files.append(entry)
                if entry.name.upper() in ("STATE.MD", "ROADMAP.MD") or source.endswith(f"/{SHARED_FOLDER}"):
                    self.records[entry.path] = _stamp(entry.path)
            elif not entry.is_symlink():
                folders.append(entry.name)
            elif not self.project.holds(entry.path):
                self.barred.append((f"{source}/{entry.name}", LEADS_OUT))
            elif not is_inside(entry.path, os.path.realpath(self.project.planning)):
                # A link into the planning folder is another name for what the walk finds anyway.
                folders.append(entry.name)
        return folders, files

    def folder(self, source: str, workstream: str, archived: bool, depth: int) -> Iterator[Folder]:
        parent = source.rpartition("/")[2].lower()
        for name in self.entries(source)[0] if depth < _MAX_DEPTH else ():
            inner, lowered = f"{source}/{name}", name.lower()
            if parent == "workstreams":
                yield from self.folder(inner, name, archived, depth + 1)
            elif stream := re.fullmatch(r"ws-(.+?)(?:-\d{4}-\d\d-\d\d(?:-\d+)?)?", name) if archived else None:
                yield from self.folder(inner, stream[1], True, depth + 1)
            elif archived and _NUMBERED.match(lowered) and self.is_phase(inner):
                yield from self.phase(_phase(inner, workstream, True), depth + 1)
            elif _PHASES.fullmatch(name):
                yield from self.phases(inner, workstream, archived or lowered != "phases", depth + 1)
            elif _QUICK.fullmatch(name):
                for task in self.entries(inner)[0]:
                    yield from self.phase(_quick(f"{inner}/{task}", workstream, archived), depth + 1)
            elif _DEBUG.fullmatch(name):
                yield from self.debug_notes(inner, workstream, archived, depth + 1)
            elif lowered not in _NEVER_PHASES and not (depth == 0 and self.is_subproject(inner)):
                yield from self.folder(inner, workstream, archived or lowered in _ARCHIVES, depth + 1)

    def is_phase(self, source: str) -> bool:
        return any(names.artifact_kind(entry.name) for entry in self.entries(source)[1])

    def is_new_phase(self, source: str) -> bool:
        """Whether it is a phase with a custom id and no artifact yet. GSD makes one with a `.gitkeep`."""
        name = source.rpartition("/")[2]
        if self.entries(source)[0] or "archive" in name.lower():
            return False
        return bool(re.match(names.CUSTOM, name)) or os.path.exists(self.project.absolute(f"{source}/.gitkeep"))

    def is_numbered_by_milestone(self, workstream: str) -> bool:
        for folder in (self.project.folder_of(workstream), self.project.planning):
            path = self.watch(child(folder, "config.json"))
            try:
                settings = read_json(path, path) if self.project.holds(path) else {}
            except SettingsError:
                continue  # Whoever reads the settings reports it.
            if "phase_id_convention" in settings:
                return settings["phase_id_convention"] == "milestone-prefixed"
        return False

    def is_subproject(self, source: str) -> bool:
        path = self.watch(self.project.absolute(source))
        return source.rpartition("/")[2].lower() not in _ARCHIVES and any(
            os.path.exists(child(path, name)) for name in _PROJECT_FILES
        )

    def phases(self, source: str, workstream: str, archived: bool, depth: int) -> Iterator[Folder]:
        folders = self.entries(source)[0] if depth < _MAX_DEPTH else []
        numbers = [names.split_folder(name)[0] for name in folders]
        milestones = {number.partition("-")[0] for number in numbers if "-" in number}
        is_declared = self.is_numbered_by_milestone(workstream)
        for name, number in zip(folders, numbers, strict=True):
            inner = f"{source}/{name}"
            if _QUICK_ID.match(name):
                yield from self.phase(_quick(inner, workstream, archived), depth)
            elif number or self.is_phase(inner) or self.is_new_phase(inner):
                yield from self.phase(_phase(inner, workstream, archived, is_declared or number in milestones), depth)
            else:
                yield from self.phases(inner, workstream, archived or "archive" in name.lower(), depth + 1)

    def phase(self, phase: Phase, depth: int) -> Iterator[Folder]:
        found: list[Artifact] = []
        pending = [""]
        for inside in pending:
            folders, files = self.entries(f"{phase.dir}/{inside}".rstrip("/"))
            for entry in files:
                if kind := names.artifact_kind(entry.name):
                    name = inside + entry.name
                    found.append(artifact(self.project, f"{phase.dir}/{name}", name, kind, entry.is_symlink()))
            for name in folders if depth + inside.count("/") < _MAX_DEPTH else ():
                if _QUICK_ID.match(name) or _QUICK.fullmatch(inside.rstrip("/")):
                    task = _quick(f"{phase.dir}/{inside}{name}", phase.workstream, phase.archived)
                    yield from self.phase(task, depth + 1)
                else:
                    pending.append(f"{inside}{name}/")
        finished = any(each.kind == "summary" for each in found)
        yield Folder(replace(phase, finished=True) if finished else phase, tuple(found))

    def debug_notes(self, source: str, workstream: str, archived: bool, depth: int) -> Iterator[Folder]:
        folders, files = self.entries(source)
        for entry in files:
            if entry.name.lower().endswith(".md") and entry.name.upper() != BRIEF_NAME.upper():
                path = f"{source}/{entry.name}"
                note = Phase(entry.name[:-3], path, "debug", workstream=workstream, archived=archived)
                yield Folder(note, (artifact(self.project, path, entry.name, "debug", entry.is_symlink()),))
        for name in folders if depth < _MAX_DEPTH else ():
            yield from self.debug_notes(f"{source}/{name}", workstream, True, depth + 1)


def _phase(source: str, workstream: str, archived: bool, by_milestone: bool = False) -> Phase:
    name = source.rpartition("/")[2]
    return Phase(name, source, "phase", names.split_folder(name, by_milestone)[0], workstream, archived)


def _quick(source: str, workstream: str, archived: bool) -> Phase:
    name = source.rpartition("/")[2]
    stamped = _QUICK_ID.match(name)
    number = stamped[0] if stamped else names.split_folder(name)[0]
    try:
        date = datetime.date.fromisoformat(f"20{name[:6]}").isoformat() if stamped else None
    except ValueError:
        date = None
    return Phase(name, source, "quick", number, workstream, archived, date=date)


def _revive_current_milestone(project: Project, folders: list[Folder]) -> Iterator[Folder]:
    """Some projects keep the milestone in hand under `milestones/`: a place alone does not mean archived."""
    live: set[str] = set()
    for workstream in {f.phase.workstream for f in folders if f.phase.archived and not f.phase.finished}:
        milestone = state.open_milestone(project, workstream)
        top = project.relative(child(project.folder_of(workstream), "milestones"))
        places = {f"{top}/{milestone}{ending}".lower() for ending in ("-phases", "/phases", "")}
        live |= {
            place
            for folder in folders
            if milestone and not folder.phase.finished
            if (place := folder.phase.dir.rpartition("/")[0]).lower() in places
        }
    for folder in folders:
        if live and folder.phase.dir.rpartition("/")[0] in live:
            yield Folder(replace(folder.phase, archived=False), folder.artifacts)
        else:
            yield folder
