"""Whether GSD will run our hooks in a checkout, and if not, the remedy."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.errors import NotFound, PhasememError
from phasemem.hosts.bundles import prompts
from phasemem.hosts.changes import Changes
from phasemem.hosts.gsd import capability, roles, tools
from phasemem.hosts.gsd.runtimes import Runtime

_REMEDY = "run phasemem install gsd"


@dataclass(frozen=True, slots=True)
class Health:
    #: Why GSD will run no hook here, or may not. Empty when it will.
    obstacle: str = ""
    #: What else is wrong with the install.
    faults: list[str] = field(default_factory=list)
    #: What is wrong with GSD's other settings.
    clashes: list[str] = field(default_factory=list)
    is_installed: bool = True


def examine(project: Project, is_enabled: bool) -> Health:
    base = _base_in_use(project)
    if base is None:
        return Health(f"hooks are not installed, so GSD runs none; {_REMEDY}", is_installed=False)
    is_trusted = _was_installed_in(project)
    if base != capability.users_base() and not is_trusted:
        return Health(
            f"hooks are not installed: GSD ignores the capability of a new clone or a moved folder; {_REMEDY}"
        )
    own_scripts = tools.projects_scripts(project)
    if own_scripts and all(map(tools.is_too_old, own_scripts)):
        return Health("this project's own GSD is too old to run hooks; upgrade it to 1.14 or later")
    try:
        return _examine_with(tools.command(project, is_trusted), project, base, is_enabled)
    except PhasememError as error:
        if isinstance(error, NotFound) and own_scripts and shutil.which("node"):
            return Health(f"not examined, since the only GSD here is the repository's own; if you trust it, {_REMEDY}")
        return Health(str(error))


def _examine_with(gsd: list[str], project: Project, base: Path, is_enabled: bool) -> Health:
    """The part that runs GSD."""
    faults = _faults(project, base)
    clashes = tools.clashes(gsd, project)
    if is_enabled and not tools.lists_hooks(gsd, project, "phasemem"):
        obstacle = (
            "GSD lists none of our hooks: phasemem.enabled is not true in its settings, or it has deactivated "
            f"the capability; {_REMEDY}"
        )
        return Health(obstacle, faults=faults, clashes=clashes)
    program = capability.program_of(base)
    if program and not os.path.exists(program[0]):
        return Health(f"hooks call {program[0]}, which is gone; {_REMEDY}")
    return Health(faults=faults, clashes=clashes)


def _base_in_use(project: Project) -> Path | None:
    """GSD takes the user's capability before a project's."""
    for base in (capability.users_base(), Path(project.root)):
        if capability.folder(base).exists():
            return base
    return None


def _was_installed_in(project: Project) -> bool:
    """A GSD inside the project is the repository's code, so it runs only where the user has installed."""
    for root in (project.root, Repository(project).path):
        for is_global in (False, True):
            if root in Changes("gsd", Project(root), is_global, dry_run=True).receipt.switches:
                return True
    return False


def _faults(project: Project, base: Path) -> list[str]:
    if not capability.is_current(base, capability.program_of(base)):
        return [f"the capability is from another version of phasemem, or has been edited; {_REMEDY}"]
    faults = []
    for runtime in tools.runtimes_of(project):
        if missing := _missing_parts(runtime, project):
            faults.append(f"{runtime.name} lacks our {' and '.join(missing)} in this checkout; {_REMEDY}")
    return faults + _role_faults(project)


def _role_faults(project: Project) -> list[str]:
    if agents := roles.lacking(project):
        where = ", and add our skills to any agent_skills of this workstream's own" if project.workstream else ""
        return [f"agent_skills gives no memory to {', '.join(agents)} in this checkout; {_REMEDY}{where}"]
    if roles.are_left_out_of_git(project):
        skills = project.relative(str(roles.folder(project)))
        return [f"git lacks {skills}, so the roles have no memory in a worktree or a clone; commit it"]
    return []


def _missing_parts(runtime: Runtime, project: Project) -> list[str]:
    # None stands for the user's own folder.
    roots = [Path(project.root), None]
    if runtime.reads_main_checkout:
        roots.append(Path(Repository(project).path))
    skills = prompts("skills")
    agents = prompts("agents")
    missing = []
    if not any(_all_exist(runtime.skill_files(skills, root)) for root in roots):
        missing.append("skills")
    if not any(_all_exist(runtime.agent_files(agents, root)) for root in roots):
        missing.append("curator")
    return missing


def _all_exist(files: Iterable[Path]) -> bool:
    return all(path.is_file() for path in files)
