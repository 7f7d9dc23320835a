"""Whether GSD will run our hooks in a checkout, and if not, the remedy."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.errors import NotFound, PhasememError
from phasemem.hosts import gsd
from phasemem.hosts.changes import Changes, prompts
from phasemem.hosts.gsd import capability, gsd_tools

_AGAIN = "run phasemem install gsd"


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
    # GSD takes the user's capability before a project's.
    bases = [base for base in (capability.users_base(), Path(project.root)) if capability.folder(base).exists()]
    if not bases:
        return Health(f"hooks are not installed, so GSD runs none; {_AGAIN}", is_installed=False)
    is_trusted = _was_installed_in(project)
    if bases[0] != capability.users_base() and not is_trusted:
        return Health(f"hooks are not installed: GSD ignores the capability of a new clone or a moved folder; {_AGAIN}")
    own_copies = gsd_tools.projects_own(project)
    if own_copies and all(map(gsd_tools.is_too_old, own_copies)):
        return Health("this project's own GSD is too old to run hooks; upgrade it to 1.14 or later")
    try:
        tools = gsd_tools.command(project, is_trusted)
        faults = _faults(project, bases[0])
        clashes = gsd.clash(tools, project)
        if is_enabled and not gsd.lists_hooks(tools, project, "phasemem"):
            return Health(
                f"GSD lists none of our hooks: phasemem.enabled is not true in its settings, or it has deactivated "
                f"the capability; {_AGAIN}",
                faults,
                clashes,
            )
    except PhasememError as error:
        if isinstance(error, NotFound) and own_copies and shutil.which("node"):
            return Health(f"not examined, since the only GSD here is the repository's own; if you trust it, {_AGAIN}")
        return Health(str(error))
    program = capability.program_of(bases[0])
    if program and not os.path.exists(program[0]):
        return Health(f"hooks call {program[0]}, which is gone; {_AGAIN}")
    return Health("", faults, clashes)


def _was_installed_in(project: Project) -> bool:
    """A GSD inside the project is the repository's code, so it runs only where the user has installed."""
    for root in (project.root, Repository(project).path):
        if any(root in Changes("gsd", Project(root), is_global, True).switches for is_global in (False, True)):
            return True
    return False


def _faults(project: Project, base: Path) -> list[str]:
    if not capability.is_current(base, capability.program_of(base)):
        return [f"the capability is from another version of phasemem, or has been edited; {_AGAIN}"]
    skills = prompts("skills")
    agents = prompts("agents")
    lacking = []
    for runtime in gsd.runtimes_of(project):
        places = [Path(project.root), None]
        if runtime.reads_main_checkout:
            places.append(Path(Repository(project).path))
        has_skills = any(all(map(Path.is_file, runtime.skill_files(skills, place))) for place in places)
        has_agents = any(all(map(Path.is_file, runtime.agent_files(agents, place))) for place in places)
        missing = [name for name, is_there in (("skills", has_skills), ("curator", has_agents)) if not is_there]
        if missing:
            lacking.append(f"{runtime.name} lacks our {' and '.join(missing)} in this checkout; {_AGAIN}")
    return lacking
