"""The Markdown files that belong to no phase, such as PROJECT.md, research and todos. Each is a folder of its own."""

from collections.abc import Iterator
from itertools import pairwise

from phasemem.checkout.project import Project
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.model import Phase
from phasemem.planning.layout.listing import SHARED_FOLDER, Lister, artifact, base_name
from phasemem.planning.layout.places import ARCHIVED_WORKSTREAM, ARCHIVES, MAX_DEPTH, is_subproject
from phasemem.planning.layout.values import Folder
from phasemem.planning.syntax import names

#: At the top of the planning folder, these hold what phasemem writes and a project's own templates.
OWN_FOLDERS = (SHARED_FOLDER, "phasemem")
#: Where GSD moves a todo once it is done.
_DONE = ("completed", "done", "resolved", "closed")


def find_records(project: Project, lister: Lister, found: list[Folder]) -> Iterator[Folder]:
    """`found` are the phases, quick tasks and debug notes."""
    taken = {folder.phase.dir for folder in found}
    top = project.relative(project.planning)
    # The folders to go through, each as the names that lead to it. The list grows as it is gone through.
    ways: list[tuple[str, ...]] = [()]
    for way in ways:
        folder = "/".join((top, *way))
        listing = lister.listing(folder)
        for entry in listing.files:
            source = f"{folder}/{entry.name}"
            kind = names.record_kind(entry.name, way)
            if kind and source not in taken:
                file = artifact(project, source, entry.name, kind, entry.is_symlink())
                yield Folder(_as_phase(source, kind, way), (file,))
        for name in listing.folders if len(way) < MAX_DEPTH else ():
            source = f"{folder}/{name}"
            is_foreign = not way and (name in OWN_FOLDERS or is_subproject(project, lister, source))
            if source not in taken and not is_foreign:
                ways.append((*way, name))


def _as_phase(source: str, kind: str, way: tuple[str, ...]) -> Phase:
    name = source
    is_archived = any(folder.lower() in ARCHIVES for folder in way)
    if kind == DrawerKind.TODO:
        # Named without its folder, so that it is the same todo once it has been moved.
        name = base_name(source)
        is_archived = any(folder.lower() in _DONE for folder in way)
    return Phase(name, source, PhaseKind.FILE, workstream=_workstream(way), archived=is_archived)


def _workstream(way: tuple[str, ...]) -> str:
    for outer, inner in pairwise(way):
        if outer.lower() == "workstreams":
            return inner
        if outer.lower() in ARCHIVES and (archived := ARCHIVED_WORKSTREAM.fullmatch(inner)):
            return archived["name"]
    return ""
