"""Pi: a package, which is one line in its settings."""

import json
import os
import re
from pathlib import Path

from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError, SettingsError
from phasemem.hosts.bundles import PROGRAM, Bundle, asset_files, prompts, without_prefix
from phasemem.hosts.changes import Changes, Document
from phasemem.hosts.gsd.runtimes import PI
from phasemem.hosts.interface import START_A_CONVERSATION, InstructionFiles
from phasemem.hosts.transcripts import LONGEST_LINE_BYTES


def install(changes: Changes) -> None:
    package = str(changes.bundle_folder)

    def add_package(settings: Document) -> None:
        if package not in _packages(settings):
            settings["packages"] = [*_packages(settings), package]

    changes.edit(_settings_file(changes), add_package)
    if changes.stage(_package_files()):
        changes.changed.append(package)
    if not changes.is_global:
        changes.notes.append("Pi loads a project's packages once you trust the project")


def uninstall(changes: Changes) -> None:
    package = str(changes.bundle_folder)

    def remove_package(settings: Document) -> None:
        if package in _packages(settings):
            settings["packages"].remove(package)

    changes.edit(_settings_file(changes), remove_package)
    changes.take_back({})


def next_steps(project: Project) -> list[str]:
    return [START_A_CONVERSATION]


def transcript_files(project: Project) -> list[Path]:
    # /home/ada/shop has its conversations in --home-ada-shop--.
    flat_root = re.sub(r"[/\\:]", "-", project.root.lstrip("/\\"))
    files = list((PI.home() / "sessions" / f"--{flat_root}--").glob("*.jsonl"))
    for folder in _chosen_session_folders(project):
        files += [path for path in folder.glob("*.jsonl") if _was_held_in(project, path)]
    return files


def instruction_files(project: Project) -> InstructionFiles:
    projects_folder = Path(project.root, PI.local)
    users_folder = PI.home()
    return InstructionFiles(
        project=[projects_folder / "APPEND_SYSTEM.md"],
        user=[users_folder / "AGENTS.md", users_folder / "APPEND_SYSTEM.md"],
        project_system=[projects_folder / "SYSTEM.md"],
        user_system=[users_folder / "SYSTEM.md"],
    )


def _package_files() -> Bundle:
    package = without_prefix(asset_files("integrations/pi"), "integrations/pi/")
    return package | prompts("skills") | {"program.json": json.dumps(PROGRAM)}


def _settings_file(changes: Changes) -> Path:
    if changes.is_global:
        return PI.home() / "settings.json"
    return Path(changes.project.root, PI.local, "settings.json")


def _packages(settings: Document) -> list[object]:
    packages = settings.get("packages", [])
    if not isinstance(packages, list):
        raise PhasememError("packages in Pi's settings.json is not a list; mend it")
    return packages


def _chosen_session_folders(project: Project) -> list[Path]:
    """The folders that a variable or a setting tells Pi to keep conversations in. Other projects may share them."""
    choices = [
        os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""),
        _session_folder_in(Path(project.root, PI.local, "settings.json")),
        _session_folder_in(PI.home() / "settings.json"),
    ]
    return [Path(project.root, os.path.expanduser(folder)) for folder in choices if folder and "\0" not in folder]


def _session_folder_in(settings_file: Path) -> str:
    try:
        folder = read_json(str(settings_file), str(settings_file)).get("sessionDir")
    except SettingsError:
        return ""  # Pi, too, goes on without a file that it cannot read.
    return folder if isinstance(folder, str) else ""


def _was_held_in(project: Project, transcript: Path) -> bool:
    """The first line of a conversation names its working folder."""
    if not transcript.is_file():
        return False
    try:
        with transcript.open("rb") as file:
            folder = json.loads(file.readline(LONGEST_LINE_BYTES))["cwd"]
        return os.path.isabs(folder) and os.path.samefile(folder, project.root)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return False
