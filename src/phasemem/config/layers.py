"""A layer of raw settings, and the few settings that the hook path reads from layers without pydantic."""

import os

from phasemem import home
from phasemem.config.pi_config import ON
from phasemem.errors import SettingsError

DEFAULT_DEADLINE_S = 10.0
DEFAULT_HUB_IDLE_S = 900.0
DEFAULT_RECALL_BUDGET = 8000
LEAST_RECALL_BUDGET = 500
#: The most that any setting in seconds may be: one day.
MOST_SECONDS = 86400
OFF = ("0", "false", "no", "off", "n", "f")
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: Settings that choose code to run or an address to reach, which no repository's file may do.
USER_ONLY = frozenset({"model", "mcp_token", "log_file", "mempalace_python", "mempalace_venv"})
#: The origin of the layer that the caller's own flags or keywords make.
FLAGS = "flags"


class Layer:
    """The values from one place, such as a file or the environment."""

    __slots__ = ("error", "origin", "trusted", "values")

    def __init__(self, origin: str, values: dict[str, object], trusted: bool, error: str = "") -> None:
        #: The place, as a message names it.
        self.origin = origin
        #: The user wrote these values, and not a repository.
        self.trusted = trusted
        #: Why the place could not be read, if it could not.
        self.error = error
        #: A value that is empty counts as not set.
        self.values: dict[str, object] = {}
        for key, value in values.items():
            if value is not None and str(value).strip():
                name = key.strip().lower().replace("-", "_")
                self.values[name] = value.strip() if isinstance(value, str) else value


def winner(layers: list[Layer], key: str) -> Layer | None:
    """The layer that decides `key`. Raises when an unreadable file might have."""
    for layer in layers:
        if layer.error:
            raise SettingsError(layer.error)
        if key in layer.values:
            return layer
    return None


def switch(layers: list[Layer], key: str, default: bool = False) -> bool:
    layer = winner(layers, key)
    if layer is None:
        return default
    value = layer.values[key]
    # JSON's 1.0 counts as 1.
    word = f"{value:g}" if isinstance(value, float) else str(value).lower()
    if word not in ON + OFF:
        raise SettingsError(f"{key} in {layer.origin} must be true or false")
    return word in ON


def is_on(layers: list[Layer]) -> bool:
    """Whether hooks run. Being switched off by either key wins over a fault in the other."""
    fault = None
    for key, value_that_stops in (("disabled", True), ("enabled", False)):
        try:
            if switch(layers, key) == value_that_stops:
                return False
        except SettingsError as error:
            fault = error
    if fault:
        raise fault
    return True


def offers_tools(layers: list[Layer]) -> bool:
    """Whether a host's plugin may offer anything at all."""
    try:
        return not switch(layers, "disabled") and not any(layer.error for layer in layers)
    except SettingsError:
        return False


def uses_hub(layers: list[Layer]) -> bool:
    try:
        return switch(layers, "hub", default=True) and not switch(layers, "disabled")
    except SettingsError:
        return False  # Whoever does the work instead reports it.


def deadline_s(layers: list[Layer]) -> float:
    return seconds(layers, "deadline_s", DEFAULT_DEADLINE_S)


def seconds(layers: list[Layer], key: str, default: float) -> float:
    layer = winner(layers, key)
    if layer is None:
        return default
    try:
        # As bytes, so that only ASCII digits count, as they do for pydantic.
        value = float(str(layer.values[key]).encode())
    except ValueError:
        value = 0
    if not 0 < value <= MOST_SECONDS:
        raise SettingsError(f"{key} in {layer.origin} must be a number of seconds above 0, up to {MOST_SECONDS}")
    return value


def palace(layers: list[Layer]) -> str:
    layer = winner(layers, "palace")
    if layer is None:
        return os.path.join(home.data_folder(), "palace")
    value = layer.values["palace"]
    if not isinstance(value, str):
        raise SettingsError(f"palace in {layer.origin} must be a folder's path")
    if "://" in value and not layer.trusted:
        raise SettingsError(f"palace in {layer.origin} may not be a remote address; set PHASEMEM_PALACE instead")
    # Taken for a folder, a mistyped address would put its password on the disk and in every message.
    if "://" not in value and any(sign in value.lower() for sign in ("password=", "postgresql:", "postgres:")):
        raise SettingsError(f"palace in {layer.origin} must be a folder, or a URL that starts with postgresql://")
    return value
