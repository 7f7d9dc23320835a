"""The settings that users of Pi's memory plugins already have: `.pi/mempalace.json` and the `MEMPALACE_*` variables."""

import os

from phasemem.errors import SettingsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

PI_FILE = ".pi/mempalace.json"
#: The file's switches, and our name for each.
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
_FILE_KEYS = ("version", "palace", "rooms", *_SWITCHES)
_MOST_PATH_CHARS = 4096
_MOST_ROOMS = 16
_MOST_ROOM_CHARS = 64
#: A longer key is not repeated in a message, since it may be anything, even a credential.
_MOST_SHOWN_KEY_CHARS = 19


def trust(variables: "Mapping[str, str]" = os.environ) -> str:
    """What Pi's extension says of the project, `trusted` or `untrusted`; empty outside Pi."""
    return variables.get("_PHASEMEM_PI", "")


def from_environment(variables: "Mapping[str, str]" = os.environ) -> dict[str, object]:
    """A switch that is present decides, even when it is empty; whatever does not mean on is off."""
    values: dict[str, object] = {key: variables.get(name) for key, name in ENVIRONMENT_VALUES.items()}
    if not str(values["rooms"] or "").strip(", "):
        del values["rooms"]
    for key, name in ENVIRONMENT_SWITCHES.items():
        if name in variables:
            values[key] = _is_on(variables[name])
    if _is_on(variables.get(NO_REMINDERS, "")):
        values["save_reminder_every"] = 0
    return values


def _is_on(value: str) -> bool:
    return value.strip().lower() in ON


def from_file(document: dict[str, object]) -> dict[str, object]:
    """Refuses the file whole at any fault, and shows no value."""
    version = document.get("version")
    if isinstance(version, bool) or version != 1:
        raise SettingsError(f"{PI_FILE} must have version 1; mend it")
    values: dict[str, object] = {"enabled": True}
    for key, value in document.items():
        if key != "version":
            _check(key, value)
            values[_SWITCHES.get(key, key)] = value
    return values


def _check(key: str, value: object) -> None:
    if key in _SWITCHES:
        is_valid = isinstance(value, bool)
        wanted = "true or false"
    elif key == "palace":
        is_valid = _is_name(value, _MOST_PATH_CHARS)
        wanted = "a folder's path"
    elif key == "rooms":
        is_valid = _is_list_of_rooms(value)
        wanted = f"a list of up to {_MOST_ROOMS} names of up to {_MOST_ROOM_CHARS} characters"
    else:
        may_be_shown = key.isidentifier() and len(key) <= _MOST_SHOWN_KEY_CHARS
        named = f"the unknown key {key}" if may_be_shown else "an unknown key"
        raise SettingsError(f"{PI_FILE} has {named}; it may have only {', '.join(_FILE_KEYS)}")
    if not is_valid:
        raise SettingsError(f"{key} in {PI_FILE} must be {wanted}")


def _is_list_of_rooms(value: object) -> bool:
    if not isinstance(value, list) or len(value) > _MOST_ROOMS:
        return False
    return all(_is_name(room, _MOST_ROOM_CHARS) for room in value)


def _is_name(value: object, longest: int) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= longest
