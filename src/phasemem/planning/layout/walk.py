"""The rules by which a folder is a phase, a quick task, a place for debug notes, or a container of those."""

import datetime
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import SettingsError
from phasemem.files import child
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.model import BRIEF_NAME, RULINGS_NAME, Phase
from phasemem.patterns import regex
from phasemem.planning import state
from phasemem.planning.layout.listing import Lister, artifact, base_name
from phasemem.planning.layout.places import ARCHIVED_WORKSTREAM, ARCHIVES, MAX_DEPTH, is_subproject
from phasemem.planning.layout.records import find_records
from phasemem.planning.layout.values import Artifact, Folder
from phasemem.planning.syntax import names

#: The names of the folders that hold phases, quick tasks and debug notes, as `v1.0-phases` or `quick-archive`.
_PHASES = regex(r"(?:.*[-_])?phases(?:[-_].*)?", re.I)
_QUICK = regex(r"(?:.*-)?quick(?:-tasks|-archive)?", re.I)
_DEBUG = regex(r"(?:.*-)?debug", re.I)
#: A date and three characters, as `260114-k3f`.
_QUICK_ID = regex(r"\d\d[01]\d[0-3]\d-[a-z\d]{3}(?=-|$)")
#: A number and then a word, as `03.1-checkout`.
_NUMBERED = regex(r"\d+[a-z]?(?:\.\d+[a-z]?)?-[^\W\d]")
_NEVER_PHASES = ("research", "codebase", "graphs", "todos")


class _Place(NamedTuple):
    """A folder, and what the way to it says of all that is inside."""

    source: str
    workstream: str = ""
    archived: bool = False
    depth: int = 0

    @property
    def name(self) -> str:
        return base_name(self.source)

    def enter(self, name: str, archived: bool = False) -> "_Place":
        """One of its subfolders. All that is inside an archive is archived."""
        return _Place(f"{self.source}/{name}", self.workstream, self.archived or archived, self.depth + 1)

    def member(self, name: str) -> "_Place":
        """One of the phases or tasks in this container. The two count as one level."""
        return _Place(f"{self.source}/{name}", self.workstream, self.archived, self.depth)


def find_folders(project: Project, lister: Lister) -> list[Folder]:
    top = _Place(project.relative(project.planning))
    folders = list(_Walk(project, lister).anything(top))
    return [*_with_current_milestone_live(project, folders), *find_records(project, lister, folders)]


class _Walk:
    """Each public method walks a folder of one sort."""

    def __init__(self, project: Project, lister: Lister) -> None:
        self._project = project
        self._lister = lister

    def anything(self, place: _Place) -> Iterator[Folder]:
        """A folder that may hold containers of any sort, as the planning folder itself does."""
        holds_workstreams = place.name.lower() == "workstreams"
        for name in self._subfolders(place):
            inner = place.enter(name)
            lowered = name.lower()
            if holds_workstreams:
                yield from self.anything(inner._replace(workstream=name))
            elif place.archived and (workstream := ARCHIVED_WORKSTREAM.fullmatch(name)):
                yield from self.anything(inner._replace(workstream=workstream["name"]))
            elif place.archived and _NUMBERED.match(lowered) and self._has_artifact(inner):
                yield from self.phase(_phase(inner), inner.depth)
            elif _PHASES.fullmatch(name):
                yield from self.phases(place.enter(name, archived=lowered != "phases"))
            elif _QUICK.fullmatch(name):
                yield from self.quick_tasks(inner)
            elif _DEBUG.fullmatch(name):
                yield from self.debug_notes(inner)
            elif lowered not in _NEVER_PHASES and not (place.depth == 0 and self._is_subproject(inner)):
                yield from self.anything(place.enter(name, archived=lowered in ARCHIVES))

    def phases(self, place: _Place) -> Iterator[Folder]:
        numbers = {name: names.split_folder(name).number for name in self._subfolders(place)}
        # Beside a phase 2-01, a folder whose number reads as 2 is taken to be numbered by milestone too.
        milestones = {number.partition("-")[0] for number in numbers.values() if "-" in number}
        is_declared = self._is_numbered_by_milestone(place.workstream)
        for name, number in numbers.items():
            member = place.member(name)
            if _QUICK_ID.match(name):
                yield from self.phase(_quick_task(member), member.depth)
            elif number or self._has_artifact(member) or self._is_new_phase(member):
                by_milestone = is_declared or number in milestones
                yield from self.phase(_phase(member, by_milestone), member.depth)
            else:
                yield from self.phases(place.enter(name, archived="archive" in name.lower()))

    def quick_tasks(self, place: _Place) -> Iterator[Folder]:
        for name in self._lister.listing(place.source).folders:
            yield from self.phase(_quick_task(place.member(name)), place.depth)

    def phase(self, phase: Phase, depth: int) -> Iterator[Folder]:
        """A phase or a quick task with the artifacts in its subfolders, after any quick tasks that it holds."""
        found: list[Artifact] = []
        # Paths inside the phase's folder, each ending in a slash. The list grows as it is gone through.
        prefixes = [""]
        for prefix in prefixes:
            listing = self._lister.listing(f"{phase.dir}/{prefix}".rstrip("/"))
            for entry in listing.files:
                if kind := names.artifact_kind(entry.name) or names.record_kind(entry.name):
                    name = prefix + entry.name
                    found.append(artifact(self._project, f"{phase.dir}/{name}", name, kind, entry.is_symlink()))
            if depth + prefix.count("/") >= MAX_DEPTH:
                continue
            for name in listing.folders:
                if _QUICK_ID.match(name) or _QUICK.fullmatch(prefix.rstrip("/")):
                    task = _Place(f"{phase.dir}/{prefix}{name}", phase.workstream, phase.archived)
                    yield from self.phase(_quick_task(task), depth + 1)
                else:
                    prefixes.append(f"{prefix}{name}/")
        if any(each.kind == DrawerKind.SUMMARY for each in found):
            phase = replace(phase, finished=True)
        yield Folder(phase, tuple(found))

    def debug_notes(self, place: _Place) -> Iterator[Folder]:
        """Each note counts as a phase of its own. Those in a subfolder, such as `resolved/`, are archived."""
        listing = self._lister.listing(place.source)
        for entry in listing.files:
            name = entry.name
            if not name.lower().endswith(".md") or name.upper() == BRIEF_NAME.upper():
                continue
            source = f"{place.source}/{name}"
            stem = name[: -len(".md")]
            note = Phase(stem, source, PhaseKind.DEBUG, workstream=place.workstream, archived=place.archived)
            # The notes of one folder share a rulings file.
            kind = DrawerKind.RULINGS if name.upper() == RULINGS_NAME.upper() else DrawerKind.DEBUG
            yield Folder(note, (artifact(self._project, source, name, kind, entry.is_symlink()),))
        if place.depth < MAX_DEPTH:
            for name in listing.folders:
                yield from self.debug_notes(place.enter(name, archived=True))

    def _subfolders(self, place: _Place) -> list[str]:
        return self._lister.listing(place.source).folders if place.depth < MAX_DEPTH else []

    def _has_artifact(self, place: _Place) -> bool:
        return any(names.artifact_kind(entry.name) for entry in self._lister.listing(place.source).files)

    def _is_new_phase(self, place: _Place) -> bool:
        """Whether it is a phase with a custom id and no artifact yet. GSD makes one with a `.gitkeep`."""
        if self._lister.listing(place.source).folders or "archive" in place.name.lower():
            return False
        if re.match(names.CUSTOM, place.name):
            return True
        return os.path.exists(self._project.absolute(f"{place.source}/.gitkeep"))

    def _is_numbered_by_milestone(self, workstream: str) -> bool:
        """What the workstream's config.json says, or else the project's."""
        for folder in (self._project.folder_of(workstream), self._project.planning):
            path = child(folder, "config.json")
            self._lister.watch(path)
            if not self._project.holds(path):
                continue
            try:
                settings = read_json(path, path)
            except SettingsError:
                continue  # Whoever reads the settings reports it.
            if "phase_id_convention" in settings:
                return settings["phase_id_convention"] == "milestone-prefixed"
        return False

    def _is_subproject(self, place: _Place) -> bool:
        return is_subproject(self._project, self._lister, place.source)


def _phase(place: _Place, by_milestone: bool = False) -> Phase:
    number = names.split_folder(place.name, by_milestone).number
    return Phase(place.name, place.source, PhaseKind.PHASE, number, place.workstream, place.archived)


def quick_task_name(folder: str) -> str:
    """The last name in a phase's or a quick task's path, if it is a quick task's. Archiving does not change it."""
    container, _, name = folder.rpartition("/")
    is_quick = _QUICK_ID.match(name) or _QUICK.fullmatch(container.rpartition("/")[2])
    return name if is_quick else ""


def _quick_task(place: _Place) -> Phase:
    name = place.name
    if dated_id := _QUICK_ID.match(name):
        number = dated_id[0]
        date = _date_of(number)
    else:
        number = names.split_folder(name).number
        date = None
    return Phase(name, place.source, PhaseKind.QUICK, number, place.workstream, place.archived, date=date)


def _date_of(quick_id: str) -> str | None:
    year_month_day = quick_id.partition("-")[0]
    try:
        return datetime.date.fromisoformat(f"20{year_month_day}").isoformat()
    except ValueError:
        return None


def _with_current_milestone_live(project: Project, folders: list[Folder]) -> list[Folder]:
    """Some projects keep the milestone in hand under `milestones/`: a place alone does not mean archived."""
    unfinished = [folder.phase for folder in folders if not folder.phase.finished]
    of_open_milestones: set[str] = set()
    for workstream in {phase.workstream for phase in unfinished if phase.archived}:
        of_open_milestones |= _containers_of_open_milestone(project, workstream)
    live = {_container(phase) for phase in unfinished if _container(phase).lower() in of_open_milestones}
    if not live:
        return folders

    revived = []
    for folder in folders:
        if _container(folder.phase) in live:
            folder = Folder(replace(folder.phase, archived=False), folder.artifacts)
        revived.append(folder)
    return revived


def _containers_of_open_milestone(project: Project, workstream: str) -> set[str]:
    """The folders under `milestones/` where its phases may be, in lower case."""
    milestone = state.open_milestone(project, workstream)
    if not milestone:
        return set()
    top = project.relative(child(project.folder_of(workstream), "milestones"))
    return {f"{top}/{milestone}{ending}".lower() for ending in ("-phases", "/phases", "")}


def _container(phase: Phase) -> str:
    return phase.dir.rpartition("/")[0]
