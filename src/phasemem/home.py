"""The user's own folders. Worked out here because the hook path cannot import platformdirs."""

import os
import sys


def data_folder() -> str:
    """Holds the default palace and the logs."""
    return _folder("XDG_DATA_HOME", ".local/share")


def settings_file() -> str:
    return os.path.join(_folder("XDG_CONFIG_HOME", ".config"), "config.json")


def projects_file() -> str:
    """Settings by project root, for projects that have no `.planning/` to keep them in."""
    return os.path.join(data_folder(), "projects.json")


def _folder(variable: str, default: str) -> str:
    if chosen := os.environ.get("PHASEMEM_HOME", "").strip():
        return os.path.abspath(os.path.expanduser(chosen))
    user = os.path.expanduser("~")
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.join(user, "AppData", "Local")
    elif sys.platform == "darwin":
        base = os.path.join(user, "Library", "Application Support")
    else:
        base = os.environ.get(variable, "")
        base = base if os.path.isabs(base) else os.path.join(user, default)
    return os.path.join(base, "phasemem")
