"""The capability, as GSD's own tool installs it.

It lives in the user's home, since GSD's consent to one in a project does not reach that project's worktrees.
Release 0.1.0 put it in the project, so that place is still examined and cleared.
"""

import json
import os
import shutil
from pathlib import Path

from phasemem.errors import NotFound
from phasemem.hosts.changes import GSD_LEDGER, Changes, prompts
from phasemem.hosts.gsd import gsd_tools

_PROGRAM_FILE = "program.json"


def users_base() -> Path:
    return Path(os.environ.get("GSD_HOME") or Path.home())


def folder(base: Path) -> Path:
    """`base` is `users_base()` or a project's root."""
    return base / ".gsd" / "capabilities" / "phasemem"


def _bundle(program: list[str]) -> dict[str, str]:
    files = {name.removeprefix("capability/"): text for name, text in prompts("capability", program=program).items()}
    return files | {_PROGRAM_FILE: json.dumps(program)}


def is_current(base: Path, program: list[str]) -> bool:
    """Whether the installed files are this version's, and call `program`."""
    wanted = {folder(base) / name: text.encode() for name, text in _bundle(program).items()}
    return all(path.is_file() and path.read_bytes() == content for path, content in wanted.items())


def program_of(base: Path) -> list[str]:
    """What the installed capability calls. Empty when it does not say."""
    try:
        return [str(word) for word in json.loads((folder(base) / _PROGRAM_FILE).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def _is_recorded(changes: Changes, base: Path) -> bool:
    entries = changes.read(base / GSD_LEDGER).get("entries")
    return isinstance(entries, dict) and "phasemem" in entries


def install(changes: Changes, tools: list[str], program: list[str]) -> None:
    base = users_base()
    changes.watch(base / GSD_LEDGER)
    changes.will_create(folder(base))
    changes.stage(_bundle(program))
    if not (is_current(base, program) and _is_recorded(changes, base)):
        command = [*tools, "capability", "install", str(changes.bundle), "--scope", "global", "--yes"]
        changes.run(command, changes.shown(folder(base)))


def remove(changes: Changes, trusts_project: bool) -> None:
    """From the user's home or from the project, as `changes` says."""
    base = users_base() if changes.is_global else Path(changes.project.root)
    place = changes.checked(folder(base))
    if _is_recorded(changes, base):
        try:
            tools = gsd_tools.command(changes.project, trusts_project)
        except NotFound:
            # GSD was removed first, which must not strand what we put there.
            changes.edit(base / GSD_LEDGER, lambda document: document["entries"].pop("phasemem"))
        else:
            scope = "global" if changes.is_global else "project"
            changes.run([*tools, "capability", "remove", "phasemem", "--scope", scope], changes.shown(place))
    if place.exists():
        changes.changed.append(changes.shown(place))
        if not changes.dry_run:
            shutil.rmtree(place)
