"""Pi: a package, which is one line in its settings."""

import json
import os
from pathlib import Path
from typing import Any

from phasemem.errors import PhasememError
from phasemem.hosts.changes import PROGRAM, Changes, asset_files, prompts


def agent_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()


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
