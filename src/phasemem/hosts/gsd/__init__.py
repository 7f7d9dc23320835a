"""Installing into GSD: the capability, and the skills and agents, which GSD's own tool does not copy.

What the loop needs in every worktree is in the user's home. All installs share that part, and the last one removes it.
"""

import contextlib
import os
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.hosts.bundles import PROGRAM, prompts
from phasemem.hosts.changes import GSD_LEDGER, Changes
from phasemem.hosts.gsd import capability, roles, runtimes, tools
from phasemem.hosts.receipt import Receipt


def install(changes: Changes) -> None:
    project = changes.project
    if not changes.is_global and not os.path.isdir(project.planning):
        raise NotFound(f"there is no .planning in {project.root}; start a GSD project first, or give --global")
    gsd = tools.command(project, trusts_project=True)
    _install_shared(_shared_part(changes), gsd, PROGRAM)
    changes.receipt.program = PROGRAM
    _remove_projects_old_capability(changes)
    changes.write_only(_own_files(changes))
    if changes.dry_run:
        # A rehearsal runs none of the repository's code.
        with contextlib.suppress(NotFound):
            changes.notes += tools.clashes(tools.command(project, trusts_project=False), project)
    else:
        changes.notes += tools.clashes(gsd, project)


def after_switch(changes: Changes) -> None:
    if os.path.isdir(changes.project.planning):
        roles.give(changes)


def after_init(changes: Changes) -> None:
    """A global install reaches a project's roles only now, since they are named in the project's own settings."""
    if _global_receipt(changes).path.exists():
        after_switch(changes)


def uninstall(changes: Changes) -> None:
    for root in _roots_left_unserved(changes):
        roles.take_back(changes, root)
    shared = _shared_part(changes)
    was_installed = changes.receipt.path.exists()
    trusts_project = changes.project.root in changes.receipt.switches
    if _has_own_capability_folder(changes):
        capability.remove(changes, trusts_project)
    staying = _installs_that_stay(changes)
    is_last = not staying and (was_installed or changes.is_global)
    if is_last:
        capability.remove(shared, trusts_project)
    changes.take_back(_own_files(changes))
    if is_last:
        shared.take_back(_shared_files(PROGRAM))
    elif staying and was_installed and capability.folder(capability.users_base()).exists():
        _hand_over(shared, staying, trusts_project)


def next_steps(project: Project) -> list[str]:
    in_use = tools.runtimes_of(project)
    steps = []
    if runtimes.PI in in_use:
        steps.append("Run phasemem install pi, which gives Pi the skills and tools.")
    names = ", ".join(runtime.name for runtime in in_use)
    steps.append(f"Restart your agent ({names}), then plan a phase: its planner reads MEMORY-RECALL.md.")
    return steps


def _own_files(changes: Changes) -> dict[Path, str]:
    skills = prompts("skills")
    agents = prompts("agents")
    root = None if changes.is_global else Path(changes.project.root)
    files: dict[Path, str] = {}
    for runtime in tools.runtimes_of(changes.project):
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
            files |= runtime.agent_files(agents, root=None)
    return files


def _shared_part(changes: Changes) -> Changes:
    """The changes to the part that all installs share. They are reported with `changes`."""
    shared = Changes("capability", changes.project, is_global=True, dry_run=changes.dry_run)
    shared.changed = changes.changed
    shared.notes = changes.notes
    # In 0.1.0 these files belonged to the global install.
    shared.receipt.adopt(_global_receipt(changes), [capability.users_base() / GSD_LEDGER, *_shared_files(PROGRAM)])
    return shared


def _global_receipt(changes: Changes) -> Receipt:
    if changes.is_global:
        return changes.receipt
    return Changes("gsd", changes.project, is_global=True, dry_run=True).receipt


def _roots_left_unserved(changes: Changes) -> list[str]:
    """The projects whose roles no install needs once this one has gone."""
    served = {root for other in changes.other_installs() for root in other.switches}
    given = roles.roots(changes)
    if not changes.is_global:
        given = [root for root in given if root == changes.project.root]
    return [root for root in given if root not in served]


def _install_shared(shared: Changes, gsd: list[str], program: list[str]) -> None:
    try:
        capability.install(shared, gsd, program)
        shared.write_only(_shared_files(program))
    finally:
        shared.keep_receipt()


def _has_own_capability_folder(changes: Changes) -> bool:
    """A project that is the user's home folder has the shared one."""
    return not changes.is_global and Path(changes.project.root) != capability.users_base()


def _remove_projects_old_capability(changes: Changes) -> None:
    """Release 0.1.0 put it in the project."""
    ledger = Path(changes.project.root, GSD_LEDGER)
    if _has_own_capability_folder(changes) and changes.has_edited(ledger):
        capability.remove(changes, trusts_project=True)
        changes.restore(ledger)


def _installs_that_stay(changes: Changes) -> list[Receipt]:
    others = changes.other_installs()
    if not changes.is_global:
        return others
    # This is the way to be rid of the capability when a project was deleted without an uninstall.
    return [other for other in others if any(map(os.path.isdir, other.switches))]


def _hand_over(shared: Changes, staying: list[Receipt], trusts_project: bool) -> None:
    """Leave the shared part calling the Python of an install that stays: this one's may be deleted next."""
    roots = sorted({root for receipt in staying for root in receipt.switches})
    shared.notes.append(f"the capability stays in your home folder, for {', '.join(roots) or 'other projects'}")
    shared.keep_receipt()
    working = [receipt.program for receipt in staying if receipt.program and os.path.exists(receipt.program[0])]
    if working and capability.program_of(capability.users_base()) not in working:
        with contextlib.suppress(NotFound):
            _install_shared(shared, tools.command(shared.project, trusts_project), working[0])
