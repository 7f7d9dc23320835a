"""Switching a project's hooks on: in its GSD settings, or in the user's own list when it has none."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from phasemem import home
from phasemem.config import pi_config
from phasemem.files import child
from phasemem.hosts.changes import Changes


def _section(document: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    name = next((key for key in document if key.strip().lower() == "phasemem"), "phasemem")
    return name, document[name] if isinstance(document.get(name), dict) else {}


def settings_file(changes: Changes) -> Path:
    project = changes.project
    return Path(child(project.planning, "config.json") if os.path.isdir(project.planning) else home.projects_file())


def switch_on(changes: Changes, **more: object) -> None:
    def in_project(document: dict[str, Any]) -> None:
        name, section = _section(document)
        wanted = {"enabled": True, **more}
        document[name] = {key: value for key, value in section.items() if key in wanted or key.lower() not in wanted}
        document[name] |= wanted

    def in_list(document: dict[str, Any]) -> None:
        document[changes.project.root] = {**document.get(changes.project.root, {}), "enabled": True, **more}

    changes.switches[changes.project.root] = str(settings_file(changes))
    changes.edit(settings_file(changes), in_project if os.path.isdir(changes.project.planning) else in_list)


def switch_back(changes: Changes) -> None:
    """Put `enabled` back as it was, in each project that this install switched on and no other still serves."""
    for root, name in changes.switches.items():
        if changes.has_edited(Path(name)) and not changes.is_shared(root):
            changes.edit(
                Path(name), partial(_undo, root if name == home.projects_file() else None, changes.before(Path(name)))
            )


def _undo(root: str | None, before: dict[str, Any], document: dict[str, Any]) -> None:
    """`root` is the project's key in the user's list; a project's own file has a section instead."""
    (name, section), (_, was) = ((root, each.get(root, {})) if root else _section(each) for each in (document, before))
    if "enabled" not in section:
        return
    if "enabled" not in was:
        del section["enabled"]
    section |= {key: value for key, value in was.items() if key.lower() == "enabled"}
    if not section and name not in before:
        del document[name]


def pi_settings(changes: Changes) -> None:
    """Give a project the file that Pi's users expect. One that is there is never touched."""
    path = Path(changes.project.root, pi_config.PI_FILE)
    if not os.path.lexists(path):
        changes.edit(path, lambda document: document.update(version=1))
