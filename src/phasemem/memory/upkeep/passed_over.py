"""What the planning folder holds that is never filed, and why."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.memory.capture.survey import Survey
from phasemem.model import BRIEF_NAME
from phasemem.planning.layout import OWN_FOLDERS, is_skipped
from phasemem.planning.syntax import names

#: No part of the record: phasemem's own briefs, the settings, and git's files.
_NOT_WORTH_NAMING = (BRIEF_NAME, "config.json", ".gitkeep", ".gitignore")


@dataclass(frozen=True, slots=True)
class PassedOver:
    #: A file; or a folder, ending in a slash, for all that is in it.
    source: str
    reason: str


def passed_over(project: Project, found: Survey) -> list[PassedOver]:
    if not project.holds(project.planning):
        return []
    return [PassedOver(guard.printable(source), reason) for source, reason in _unscanned(project, found)]


def _unscanned(project: Project, found: Survey) -> Iterator[tuple[str, str]]:
    known = {entry.artifact.source for entry in found.entries} | {barred.source for barred in found.layout.barred}
    for path, folders, files in os.walk(project.planning):
        folder = project.relative(path)
        if path == project.planning:
            folders[:] = set(folders) - set(OWN_FOLDERS)
        for name in sorted(filter(is_skipped, folders)):
            yield f"{folder}/{name}/", "hidden, or installed packages"
        folders[:] = sorted(name for name in folders if not is_skipped(name))
        for name in sorted(files):
            source = f"{folder}/{name}"
            if source not in known and name not in _NOT_WORTH_NAMING:
                yield source.encode("utf-8", "replace").decode(), _reason(name)


def _reason(name: str) -> str:
    if not names.record_kind(name):
        return "not Markdown"
    if is_skipped(name):
        return "hidden"
    return "in another project's planning folder, or nested too deep"
