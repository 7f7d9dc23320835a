"""Scan a planning folder, and spare the walk while nothing in it has changed."""

import os
import time
from dataclasses import replace
from typing import NamedTuple

from phasemem.checkout.project import Project
from phasemem.planning.layout import stamps
from phasemem.planning.layout.listing import LEADS_OUT, Lister, artifact
from phasemem.planning.layout.values import Barred, Folder, Layout
from phasemem.planning.layout.walk import find_folders


class _Scan(NamedTuple):
    layout: Layout
    #: By path, the stamps on which the walk depends; and those of the artifacts that it found.
    of_places: dict[str, str]
    of_artifacts: dict[str, str]
    began_ns: int


class Scans:
    """Scans one project again and again. While no file or folder that the last walk saw has changed, it stands."""

    def __init__(self) -> None:
        self._layout: Layout | None = None
        #: None when its stamps could not show a change.
        self._last: _Scan | None = None

    def latest(self, project: Project) -> Layout:
        """What this request's own scan has just found."""
        return self._layout or self.scan(project)

    def scan(self, project: Project) -> Layout:
        last = self._last
        began_ns = time.time_ns()
        if last and not _changed(last.of_places):
            edited = _changed(last.of_artifacts)
            if self._layout and not edited:
                return self._layout
            new = _with_edits(project, last, edited, began_ns)
        else:
            new = _scan(project)
        self._last = new if _would_show_a_change(new) else None
        # The old object stays where they are equal, so that comparing with it costs nothing.
        if self._layout is None or self._layout != new.layout:
            self._layout = new.layout
        return self._layout


def _changed(seen: dict[str, str]) -> set[str]:
    return {path for path, stamp in seen.items() if stamps.of_path(path) != stamp}


def scan(project: Project) -> Layout:
    return _scan(project).layout


def _scan(project: Project) -> _Scan:
    began_ns = time.time_ns()
    if not project.holds(project.planning):
        barred = Barred(project.relative(project.planning), LEADS_OUT)
        return _Scan(Layout((), (barred,)), {}, {}, began_ns)
    lister = Lister(project)
    folders = find_folders(project, lister)
    layout = Layout(tuple(folders), tuple(lister.barred), tuple(lister.records.values()))
    return _stamped(project, layout, lister.watched | lister.records, began_ns)


def _with_edits(project: Project, last: _Scan, edited: set[str], began_ns: int) -> _Scan:
    """Files were written in place, which leaves the folders as they were."""
    sources = {path.removeprefix(f"{project.root}/") for path in edited}

    def anew(folder: Folder) -> Folder:
        if sources.isdisjoint(each.source for each in folder.artifacts):
            return folder
        return Folder(folder.phase, tuple(artifact(project, it.source, it.name, it.kind) for it in folder.artifacts))

    layout = replace(last.layout, folders=tuple(map(anew, last.layout.folders)))
    return _stamped(project, layout, last.of_places, began_ns)


def _stamped(project: Project, layout: Layout, of_places: dict[str, str], began_ns: int) -> _Scan:
    artifacts = (each for folder in layout.folders for each in folder.artifacts)
    of_artifacts = {f"{project.root}/{each.source}": each.stamp for each in artifacts}
    is_settled = not any(stamps.is_racy(stamp, began_ns) for stamp in (*of_artifacts.values(), *layout.records))
    return _Scan(replace(layout, is_settled=is_settled), of_places, of_artifacts, began_ns)


def _would_show_a_change(scanned: _Scan) -> bool:
    # On Windows a folder's time need not change when a file is added to it.
    if os.name == "nt" or not (scanned.layout.is_settled and scanned.of_places):
        return False
    return not any(stamps.is_racy(stamp, scanned.began_ns) for stamp in scanned.of_places.values())
