"""Installing into GSD: the capability, and the skills and agents, which GSD's own tool does not copy.

What the loop needs in every worktree is in the user's home. All installs share that part, and the last one removes it.
"""

import contextlib
import os
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.hosts.changes import GSD_LEDGER, PROGRAM, Changes, ask, prompts
from phasemem.hosts.gsd import capability, gsd_tools, runtimes


def claude_folder() -> Path:
    return runtimes.CLAUDE.home()


def runtimes_of(project: Project) -> list[runtimes.Runtime]:
    return runtimes.in_use(gsd_tools.checkouts(project))


def _own_files(changes: Changes) -> dict[Path, str]:
    skills = prompts("skills")
    agents = prompts("agents")
    root = None if changes.is_global else Path(changes.project.root)
    files: dict[Path, str] = {}
    for runtime in runtimes_of(changes.project):
        files |= runtime.skill_files(skills, root)
        # Beside the user's own GSD, the agents are in the shared part.
        if not runtime.has_users_gsd():
            files |= runtime.agent_files(agents, root)
    return files


def _shared_files(program: list[str]) -> dict[Path, str]:
    agents = prompts("agents", program=program)
    files: dict[Path, str] = {}
    for runtime in runtimes.RUNTIMES:
        if runtime.has_users_gsd():
            files |= runtime.agent_files(agents, None)
    return files


def _shared(changes: Changes) -> Changes:
    """The changes to the part that all installs share. They are reported with `changes`."""
    shared = Changes("capability", changes.project, True, changes.dry_run)
    shared.changed = changes.changed
    shared.notes = changes.notes
    # In 0.1.0 these files belonged to the global install.
    earlier = changes if changes.is_global else Changes("gsd", changes.project, True, True)
    shared.adopt(earlier, [capability.users_base() / GSD_LEDGER, *_shared_files(PROGRAM)])
    return shared


def _install_shared(shared: Changes, tools: list[str], program: list[str]) -> None:
    try:
        capability.install(shared, tools, program)
        shared.write_only(_shared_files(program))
    finally:
        shared.keep_receipt()


def install(changes: Changes) -> None:
    project = changes.project
    if not changes.is_global and not os.path.isdir(project.planning):
        raise NotFound(f"there is no .planning in {project.root}; start a GSD project first, or give --global")
    tools = gsd_tools.command(project, trusts_project=True)
    _install_shared(_shared(changes), tools, PROGRAM)
    changes.program = PROGRAM
    old_ledger = Path(project.root, GSD_LEDGER)
    if not changes.is_global and changes.has_edited(old_ledger) and old_ledger.parent != capability.users_base():
        capability.remove(changes, trusts_project=True)
        changes.restore(old_ledger)
    changes.write_only(_own_files(changes))
    if changes.dry_run:
        # A rehearsal runs none of the repository's code.
        with contextlib.suppress(NotFound):
            changes.notes += clash(gsd_tools.command(project, trusts_project=False), project)
    else:
        changes.notes += clash(tools, project)


def uninstall(changes: Changes) -> None:
    shared = _shared(changes)
    was_installed = changes.has_receipt
    trusts_project = changes.project.root in changes.switches
    if not changes.is_global and Path(changes.project.root) != capability.users_base():
        capability.remove(changes, trusts_project)
    others = changes.others()
    if changes.is_global:
        # This is the way to be rid of the capability when a project was deleted without an uninstall.
        others = [each for each in others if any(map(os.path.isdir, each.roots))]
    is_last = not others and (was_installed or changes.is_global)
    if is_last:
        capability.remove(shared, trusts_project)
    changes.take_back(_own_files(changes))
    if is_last:
        shared.take_back(_shared_files(PROGRAM))
    elif others and was_installed and capability.folder(capability.users_base()).exists():
        roots = sorted({root for each in others for root in each.roots})
        changes.notes.append(f"the capability stays in your home folder, for {', '.join(roots) or 'other projects'}")
        _hand_over(shared, [each.program for each in others if each.program], trusts_project)


def _hand_over(shared: Changes, programs: list[list[str]], trusts_project: bool) -> None:
    """Leave the shared part calling the Python of an install that stays: this one's may be deleted next."""
    shared.keep_receipt()
    working = [program for program in programs if os.path.exists(program[0])]
    if working and capability.program_of(capability.users_base()) not in working:
        with contextlib.suppress(NotFound):
            _install_shared(shared, gsd_tools.command(shared.project, trusts_project), working[0])


def lists_hooks(tools: list[str], project: Project, name: str) -> bool:
    """Whether GSD will run a capability's hooks in this project."""
    question = [*tools, "loop", "render-hooks", "plan:pre", "--active-cap", name]
    if project.workstream:
        question += ["--ws", project.workstream]
    return ask(question, project).strip() == "true"


def clash(tools: list[str], project: Project) -> list[str]:
    if not lists_hooks(tools, project, "mempalace"):
        return []
    return [
        "GSD's own mempalace capability is on too, and both would write MEMORY-RECALL.md; set mempalace.enabled to "
        "false in .planning/config.json (gsd-tools capability disable mempalace does it for all your projects)"
    ]
