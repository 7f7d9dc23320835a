"""Finding GSD's own program, in each place where its launcher looks."""

import os
import re
import shutil
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.errors import NotFound
from phasemem.hosts.gsd.runtimes import GSD_TOOLS, RUNTIMES

_OLDEST = (1, 14)
#: The launcher also honours these, which belong to no runtime that GSD installs into.
_OTHER_VARIABLES = ("RUNTIME_DIR", "GEMINI_CONFIG_DIR", "GROK_AGENTS_HOME")


def checkouts(project: Project) -> list[Path]:
    """Where a GSD that serves this project may be: here, in the main worktree, and at the top of either."""
    found = []
    for folder in (Path(project.root), Path(Repository(project).path)):
        found.append(folder)
        found += [each for each in (folder, *folder.parents) if (each / ".git").exists()][:1]
    return list(dict.fromkeys(found))


def _copies(folder: Path) -> list[Path]:
    places = [folder / GSD_TOOLS, *sorted(folder.glob(f".*/{GSD_TOOLS}"))]
    return [path for path in places if path.is_file()]


def projects_own(project: Project) -> list[Path]:
    return [path for folder in checkouts(project) for path in _copies(folder)]


def _users_own() -> list[Path]:
    named = [Path(os.environ[name]) for name in _OTHER_VARIABLES if os.environ.get(name)]
    folders = [*(runtime.home() for runtime in RUNTIMES), *named, Path.home()]
    return [path for folder in folders for path in _copies(folder)]


def is_too_old(script: Path) -> bool:
    version = script.parents[1] / "VERSION"
    if not version.is_file():
        return False
    numbers = re.findall(rb"\d{1,6}", version.read_bytes())
    return tuple(map(int, numbers[:2])) < _OLDEST


def command(project: Project, trusts_project: bool) -> list[str]:
    """How to run GSD. One inside the project may have come with a clone, so it is the last resort."""
    on_path = shutil.which("gsd_run") or shutil.which("gsd-tools")
    scripts = _users_own()
    if trusts_project:
        scripts += projects_own(project)
    if not (scripts or on_path):
        raise NotFound("GSD was not found; install it first, with npx @opengsd/gsd-core")
    if not (node := shutil.which("node")):
        raise NotFound("GSD needs Node.js, and node is not on PATH; install it")
    if on_path:
        return [on_path]
    return [node, str(min(scripts, key=is_too_old))]
