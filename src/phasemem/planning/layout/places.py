"""What a folder's name and place say of all that is inside it."""

import os

from phasemem.checkout.project import Project
from phasemem.files import child
from phasemem.patterns import regex
from phasemem.planning.layout.listing import Lister, base_name

MAX_DEPTH = 7
ARCHIVES = ("milestones", "archive", "archives", "archived")
#: A workstream's name, and perhaps the day when it was archived, as `ws-billing-2026-01-14`.
ARCHIVED_WORKSTREAM = regex(r"ws-(?P<name>.+?)(?:-\d{4}-\d\d-\d\d(?:-\d+)?)?")
_PROJECT_FILES = ("config.json", "PROJECT.md", "ROADMAP.md", "STATE.md")


def is_subproject(project: Project, lister: Lister, source: str) -> bool:
    """Whether a folder at the top of the planning folder is another project's planning folder."""
    path = project.absolute(source)
    lister.watch(path)
    if base_name(source).lower() in ARCHIVES:
        return False
    return any(os.path.exists(child(path, name)) for name in _PROJECT_FILES)
