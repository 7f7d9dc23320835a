"""GSD's own program: finding it, in each place where its launcher looks, and asking it about hooks."""

import os
import re
import shutil
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.errors import NotFound
from phasemem.hosts.changes import ask
from phasemem.hosts.gsd.runtimes import GSD_TOOLS, RUNTIMES, Runtime, in_use

_OLDEST_VERSION = (1, 14)
#: The launcher also honours these, which belong to no runtime that GSD installs into.
_OTHER_VARIABLES = ("RUNTIME_DIR", "GEMINI_CONFIG_DIR", "GROK_AGENTS_HOME")


def command(project: Project, trusts_project: bool) -> list[str]:
    """How to run GSD. One inside the project may have come with a clone, so it is the last resort."""
    on_path = shutil.which("gsd_run") or shutil.which("gsd-tools")
    scripts = _users_scripts()
    if trusts_project:
        scripts += projects_scripts(project)
    if not (scripts or on_path):
        raise NotFound("GSD was not found; install it first, with npx @opengsd/gsd-core")
    node = shutil.which("node")
    if not node:
        raise NotFound("GSD needs Node.js, and node is not on PATH; install it")
    if on_path:
        return [on_path]
    recent = (script for script in scripts if not is_too_old(script))
    return [node, str(next(recent, scripts[0]))]


def lists_hooks(gsd: list[str], project: Project, capability: str) -> bool:
    """Whether GSD will run a capability's hooks in this project."""
    question = [*gsd, "loop", "render-hooks", "plan:pre", "--active-cap", capability]
    if project.workstream:
        question += ["--ws", project.workstream]
    return ask(question, project).strip() == "true"


def clashes(gsd: list[str], project: Project) -> list[str]:
    """What else is on in GSD that gets in our way, with the remedy."""
    if not lists_hooks(gsd, project, "mempalace"):
        return []
    return [
        "GSD's own mempalace capability is on too, and both would write MEMORY-RECALL.md; set mempalace.enabled to "
        "false in .planning/config.json (gsd-tools capability disable mempalace does it for all your projects)"
    ]


def runtimes_of(project: Project) -> list[Runtime]:
    return in_use(_checkouts(project))


def projects_scripts(project: Project) -> list[Path]:
    """The copies of GSD's program that lie in the project's own repository."""
    return [script for folder in _checkouts(project) for script in _scripts_in(folder)]


def is_too_old(script: Path) -> bool:
    version_file = script.parents[1] / "VERSION"
    if not version_file.is_file():
        return False
    numbers = re.findall(rb"\d{1,6}", version_file.read_bytes())
    return tuple(map(int, numbers[:2])) < _OLDEST_VERSION


def _users_scripts() -> list[Path]:
    folders = [runtime.home() for runtime in RUNTIMES]
    folders += [Path(os.environ[variable]) for variable in _OTHER_VARIABLES if os.environ.get(variable)]
    folders.append(Path.home())
    return [script for folder in folders for script in _scripts_in(folder)]


def _scripts_in(folder: Path) -> list[Path]:
    """In the folder itself, and in any hidden folder there, such as `.claude`."""
    candidates = [folder / GSD_TOOLS, *sorted(folder.glob(f".*/{GSD_TOOLS}"))]
    return [path for path in candidates if path.is_file()]


def _checkouts(project: Project) -> list[Path]:
    """Where a GSD that serves this project may be: here, in the main worktree, and at the top of either."""
    folders = []
    for root in (Path(project.root), Path(Repository(project).path)):
        tops = (folder for folder in (root, *root.parents) if (folder / ".git").exists())
        folders += [root, next(tops, root)]
    return list(dict.fromkeys(folders))
