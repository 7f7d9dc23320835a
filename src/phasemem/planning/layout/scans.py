"""Scan a planning folder, and spare the walk while nothing in it has changed."""

import os
import time
from typing import NamedTuple

from phasemem.checkout.project import Project
from phasemem.planning.layout import stamps
from phasemem.planning.layout.listing import LEADS_OUT, Lister
from phasemem.planning.layout.values import Barred, Layout
from phasemem.planning.layout.walk import find_folders


class _Scan(NamedTuple):
    layout: Layout
    #: By path, the stamps on which the layout depends.
    seen: dict[str, str]
    began_ns: int


class Scans:
    """Scans one project again and again. While no file or folder that the last walk saw has changed, it stands."""

    def __init__(self) -> None:
        self._layout: Layout | None = None
        #: What the last walk saw. Empty when stamps could not show a change.
        self._seen: dict[str, str] = {}

    def scan(self, project: Project) -> Layout:
        if self._layout and self._is_unchanged():
            return self._layout
        new = _scan(project)
        self._seen = new.seen if _would_show_a_change(new) else {}
        # The old object stays where they are equal, so that comparing with it costs nothing.
        if self._layout is None or self._layout != new.layout:
            self._layout = new.layout
        return self._layout

    def _is_unchanged(self) -> bool:
        return bool(self._seen) and list(map(stamps.of_path, self._seen)) == list(self._seen.values())


def scan(project: Project) -> Layout:
    return _scan(project).layout


def _scan(project: Project) -> _Scan:
    began_ns = time.time_ns()
    if not project.holds(project.planning):
        barred = Barred(project.relative(project.planning), LEADS_OUT)
        return _Scan(Layout((), (barred,)), {}, began_ns)
    lister = Lister(project)
    folders = find_folders(project, lister)
    of_files = {f"{project.root}/{each.source}": each.stamp for folder in folders for each in folder.artifacts}
    of_files |= lister.records
    is_settled = not any(stamps.is_racy(stamp, began_ns) for stamp in of_files.values())
    layout = Layout(tuple(folders), tuple(lister.barred), tuple(lister.records.values()), is_settled)
    return _Scan(layout, lister.watched | of_files, began_ns)


def _would_show_a_change(scanned: _Scan) -> bool:
    # On Windows a folder's time need not change when a file is added to it.
    if os.name == "nt" or not scanned.layout.is_settled:
        return False
    return not any(stamps.is_racy(stamp, scanned.began_ns) for stamp in scanned.seen.values())
