"""The settings that users of Pi's memory plugins already have: `.pi/mempalace.json` and the `MEMPALACE_*` variables."""

import os

from phasemem.errors import SettingsError

PI_FILE = ".pi/mempalace.json"
_SWITCHES = {"readOnly": "read_only", "handoff": "handoff", "disabled": "disabled", "recall": "recall_each_turn"}
ENVIRONMENT_SWITCHES = {
    "read_only": "MEMPALACE_READ_ONLY",
    "disabled": "MEMPALACE_BRIDGE_DISABLE",
    "recall_each_turn": "MEMPALACE_RECALL",
    "handoff": "MEMPALACE_HANDOFF",
}
ENVIRONMENT_VALUES = {
    "palace": "MEMPALACE_PALACE",
    "rooms": "MEMPALACE_ROOMS",
    "mine_dir": "MEMPAL_DIR",
    "mempalace_python": "MEMPALACE_PYTHON",
    "mempalace_venv": "MEMPALACE_VENV",
    "log_level": "MEMPALACE_LOG_LEVEL",
}
#: The origin of an empty layer that marks a project which Pi does not trust. It travels to the hub with the others.
UNTRUSTED = "a project that Pi does not trust"
NO_REMINDERS = "MEMPALACE_AUTOSAVE_DISABLE"
ON = ("1", "true", "yes", "on", "y", "t")


def trust() -> str:
    """What Pi's extension says of the project, `trusted` or `untrusted`; empty outside Pi."""
    return os.environ.get("_PHASEMEM_PI", "")


def from_environment() -> dict[str, object]:
    """A switch that is present decides, even when it is empty; whatever does not mean on is off."""
    given = os.environ
    values: dict[str, object] = {key: given.get(name) for key, name in ENVIRONMENT_VALUES.items()}
    values |= {key: given[name].strip().lower() in ON for key, name in ENVIRONMENT_SWITCHES.items() if name in given}
    if not str(values["rooms"] or "").strip(", "):
        del values["rooms"]
    return values | ({"save_reminder_every": 0} if given.get(NO_REMINDERS, "").strip().lower() in ON else {})


def from_file(document: dict[str, object]) -> dict[str, object]:
    """Refuses the file whole at any fault, and shows no value."""
    version = document.get("version")
    if isinstance(version, bool) or version != 1:
        raise SettingsError(f"{PI_FILE} must have version 1; mend it")
    values: dict[str, object] = {"enabled": True}
    for key, value in document.items():
        if key in _SWITCHES:
            is_valid, wanted = isinstance(value, bool), "true or false"
        elif key == "palace":
            is_valid, wanted = _is_name(value, 4096), "a folder's path"
        elif key == "rooms":
            is_valid = isinstance(value, list) and len(value) <= 16 and all(_is_name(room, 64) for room in value)
            wanted = "a list of up to 16 names of up to 64 characters"
        elif key == "version":
            continue
        else:
            known = ", ".join(("version", "palace", "rooms", *_SWITCHES))
            named = f"the unknown key {key}" if key.isidentifier() and len(key) < 20 else "an unknown key"
            raise SettingsError(f"{PI_FILE} has {named}; it may have only {known}")
        if not is_valid:
            raise SettingsError(f"{key} in {PI_FILE} must be {wanted}")
        values[_SWITCHES.get(key, key)] = value
    return values


def _is_name(value: object, longest: int) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= longest
