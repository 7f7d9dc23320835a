"""Switching a project's hooks on: in its GSD settings, or in the user's own list when it has none."""

import os
from pathlib import Path
from typing import Any

from phasemem import home, pi_config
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

    changes.edit(settings_file(changes), in_project if os.path.isdir(changes.project.planning) else in_list)


def switch_back(changes: Changes) -> None:
    """Put `enabled` back as it was before this install."""
    path = settings_file(changes)

    def place(document: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        root = changes.project.root
        return _section(document) if os.path.isdir(changes.project.planning) else (root, document.get(root, {}))

    def undo(document: dict[str, Any]) -> None:
        (name, section), was = place(document), place(changes.before(path))[1]
        section.pop("enabled", None) if "enabled" not in was else section.update(enabled=was["enabled"])
        if not section and name not in changes.before(path):
            document.pop(name, None)

    if changes.has_edited(path) and not changes.has_sibling:
        changes.edit(path, undo)


def pi_settings(changes: Changes) -> None:
    """Give a project the file that Pi's users expect. One that is there is never touched."""
    path = Path(changes.project.root, pi_config.PI_FILE)
    if not os.path.lexists(path):
        changes.edit(path, lambda document: document.update(version=1))
