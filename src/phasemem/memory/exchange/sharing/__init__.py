"""`share_in_git`: keep what no artifact can rebuild as small files under `.planning/memory/`.

A file is written once and never edited, and its name ends in a hash of its content, so no two branches can
conflict. Where several files speak of one thing, the latest stands.
"""

import os

from phasemem.memory.capture.survey import Survey
from phasemem.memory.exchange.sharing import folder, incoming, outgoing
from phasemem.memory.wing.workspace import Workspace
from phasemem.planning.layout import SHARED_FOLDER


def reconcile(space: Workspace, found: Survey) -> list[str]:
    """Take in the files that are new, then write out what is new in the ledger. Returns what went wrong."""
    project = space.project
    if not space.settings.share_in_git or space.settings.read_only or not os.path.isdir(project.planning):
        return []
    path = os.path.join(project.planning, SHARED_FOLDER)
    if not project.holds(path):
        return [f"{project.relative(path)} leads out of the project, so nothing is shared"]
    faults: list[str] = []
    try:
        files = folder.read(project, path, faults)
        incoming.take_in(space, found, files, faults)
        outgoing.write_out(space, found, path, files)
    except OSError as error:
        faults.append(f"cannot use {project.relative(path)}: {error.strerror}")
    return faults
