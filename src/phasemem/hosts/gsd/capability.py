"""The capability, as GSD's own tool installs it.

It lives in the user's home, since GSD's consent to one in a project does not reach that project's worktrees.
Release 0.1.0 put it in the project, so that place is still examined and cleared.
"""

import json
import os
import shutil
from pathlib import Path

from phasemem.errors import NotFound
from phasemem.hosts.bundles import Bundle, prompts, without_prefix
from phasemem.hosts.changes import GSD_LEDGER, Changes
from phasemem.hosts.gsd import tools

_PROGRAM_FILE = "program.json"


def users_base() -> Path:
    return Path(os.environ.get("GSD_HOME") or Path.home())


def folder(base: Path) -> Path:
    """`base` is `users_base()` or a project's root."""
    return base / ".gsd" / "capabilities" / "phasemem"


def is_current(base: Path, program: list[str]) -> bool:
    """Whether the installed files are this version's, and call `program`."""
    for name, text in _bundle(program).items():
        path = folder(base) / name
        if not path.is_file() or path.read_bytes() != text.encode():
            return False
    return True


def program_of(base: Path) -> list[str]:
    """What the installed capability calls. Empty when it does not say."""
    try:
        words = json.loads((folder(base) / _PROGRAM_FILE).read_bytes())
        return [str(word) for word in words]
    except (OSError, ValueError, TypeError):
        return []


def install(changes: Changes, gsd: list[str], program: list[str]) -> None:
    """`gsd` is the command that runs GSD, and `program` is the phasemem that the capability is to call."""
    base = users_base()
    changes.watch(base / GSD_LEDGER)
    changes.will_create(folder(base))
    changes.stage(_bundle(program))
    if is_current(base, program) and _is_in_gsds_ledger(changes, base):
        return
    command = [*gsd, "capability", "install", str(changes.bundle_folder), "--scope", "global", "--yes"]
    changes.run(command, changes.shown(folder(base)))


def remove(changes: Changes, trusts_project: bool) -> None:
    """From the user's home or from the project, as `changes` says."""
    base = users_base() if changes.is_global else Path(changes.project.root)
    installed = folder(base)
    changes.check_stays_in_project(installed)
    if _is_in_gsds_ledger(changes, base):
        _remove_from_gsds_ledger(changes, base, trusts_project)
    if installed.exists():
        changes.changed.append(changes.shown(installed))
        if not changes.dry_run:
            shutil.rmtree(installed)


def _bundle(program: list[str]) -> Bundle:
    files = without_prefix(prompts("capability", program=program), "capability/")
    return files | {_PROGRAM_FILE: json.dumps(program)}


def _is_in_gsds_ledger(changes: Changes, base: Path) -> bool:
    entries = changes.read(base / GSD_LEDGER).get("entries")
    return isinstance(entries, dict) and "phasemem" in entries


def _remove_from_gsds_ledger(changes: Changes, base: Path, trusts_project: bool) -> None:
    try:
        gsd = tools.command(changes.project, trusts_project)
    except NotFound:
        # GSD was removed first, which must not strand what we put there.
        changes.edit(base / GSD_LEDGER, lambda document: document["entries"].pop("phasemem"))
        return
    scope = "global" if changes.is_global else "project"
    changes.run([*gsd, "capability", "remove", "phasemem", "--scope", scope], changes.shown(folder(base)))
