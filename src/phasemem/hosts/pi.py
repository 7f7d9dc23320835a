"""Pi: a package, which is one line in its settings."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from phasemem.checkout.json_file import read_json
from phasemem.errors import PhasememError, SettingsError
from phasemem.hosts.changes import PROGRAM, Changes, asset_files, prompts


def agent_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()


def session_folders(root: str) -> list[Path]:
    """The folders that a variable or a setting tells Pi to keep conversations in. Other projects may share them."""
    named = [os.environ.get("PI_CODING_AGENT_SESSION_DIR")]
    for folder in (Path(root, ".pi"), agent_folder()):
        path = str(folder / "settings.json")
        # Pi, too, goes on without a file that it cannot read.
        with contextlib.suppress(SettingsError):
            if isinstance(value := read_json(path, path).get("sessionDir"), str):
                named.append(value)
    return [Path(root, os.path.expanduser(name)) for name in named if name and "\0" not in name]


def _settings(changes: Changes) -> Path:
    return (agent_folder() if changes.is_global else Path(changes.project.root, ".pi")) / "settings.json"


def _packages(settings: dict[str, Any]) -> list[object]:
    if isinstance(packages := settings.get("packages", []), list):
        return packages
    raise PhasememError("packages in Pi's settings.json is not a list; mend it")


def install(changes: Changes) -> None:
    def add(settings: dict[str, Any]) -> None:
        if str(changes.bundle) not in _packages(settings):
            settings["packages"] = [*_packages(settings), str(changes.bundle)]

    changes.edit(_settings(changes), add)
    bundle = {name.removeprefix("integrations/pi/"): text for name, text in asset_files("integrations/pi").items()}
    if changes.stage(bundle | prompts("skills") | {"program.json": json.dumps(PROGRAM)}):
        changes.changed.append(str(changes.bundle))
    if not changes.is_global:
        changes.notes.append("Pi loads a project's packages once you trust the project")


def uninstall(changes: Changes) -> None:
    def remove(settings: dict[str, Any]) -> None:
        if str(changes.bundle) in _packages(settings):
            settings["packages"].remove(str(changes.bundle))

    changes.edit(_settings(changes), remove)
    changes.take_back({})
