"""Collect raw settings from flags, the environment and files. `settings.py` validates them.

The hook path decides from these alone whether memory is on, so this module loads nothing slow.
"""

import os
import re

from phasemem import home
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.config import pi_config
from phasemem.errors import SettingsError, UsageError
from phasemem.files import child

DEFAULT_DEADLINE_S = 10.0
DEFAULT_HUB_IDLE_S = 900.0
DEFAULT_RECALL_BUDGET = 8000
LEAST_RECALL_BUDGET = 500
MALFORMED_ADDRESS = "postgresql://…"
ENVIRONMENT_ALIASES = {
    **pi_config.ENVIRONMENT_SWITCHES,
    **pi_config.ENVIRONMENT_VALUES,
    "save_reminder_every": pi_config.NO_REMINDERS,
}
#: Flags that every command takes, and the setting that each one gives.
SETTING_FLAGS = {
    "--wing": "wing",
    "--palace": "palace",
    "--memory-mode": "memory_mode",
    "--recall-budget": "recall_budget",
    "--deadline-s": "deadline_s",
}
_MEMPALACE_FILES = (
    "chroma.sqlite3",
    "knowledge_graph.sqlite3",
    "sqlite_exact.sqlite3",
    "mempalace_embedder.json",
    "pgvector_backend.json",
    "qdrant_backend.json",
)
_ON, _OFF = pi_config.ON, ("0", "false", "no", "off", "n", "f")


class Layer:
    """The values from one place. `trusted` means that the user, not a repository, wrote them."""

    __slots__ = ("error", "origin", "trusted", "values")

    def __init__(self, origin: str, values: dict[str, object], trusted: bool, error: str = "") -> None:
        self.origin, self.trusted, self.error = origin, trusted, error
        self.values = {
            key.strip().lower().replace("-", "_"): value.strip() if isinstance(value, str) else value
            for key, value in values.items()
            if value is not None and str(value).strip()
        }


def collect(project: Project, flags: dict[str, object]) -> list[Layer]:
    """Every layer of settings, highest first. A file that cannot be read is a layer with an `error`."""
    prefixed = {key[9:]: value for key, value in os.environ.items() if key.upper().startswith("PHASEMEM_")}
    layers = [
        _anchored(Layer("flags", flags, True), None),
        _anchored(Layer("the environment", {**prefixed, "HOME": None}, True), project.root),
        _anchored(Layer("the environment (MEMPALACE_*)", pi_config.from_environment(), True), project.root),
    ]
    for folder in dict.fromkeys((project.active_folder, project.planning)):
        path = child(folder, "config.json")
        layers += [_anchored(layer, project.root) for layer in _project_layers(project, path)]
    if project.subproject and project.workstream:
        layers += _inherited_layers(project)
    if pi_config.trust() == "untrusted":
        layers.append(Layer(pi_config.UNTRUSTED, {}, False))
    else:
        layers += [_anchored(layer, project.root) for layer in _pi_layer(project)]
    try:
        listed = read_json(home.projects_file(), home.projects_file()).get(project.root)
        layers += (
            [_anchored(Layer(home.projects_file(), listed, True), project.root)] if isinstance(listed, dict) else []
        )
    except SettingsError as error:
        layers.append(Layer(home.projects_file(), {}, True, str(error)))
    path = home.settings_file()
    try:
        document = read_json(path, path)
        layer = Layer(path, _section(document, "phasemem", path) or document, True)
    except SettingsError as error:
        layer = Layer(path, {}, True, str(error))
    layers.append(_anchored(layer, os.path.dirname(path)))
    # A repository's file may not leave a process behind on a build machine, so this outranks it.
    if is_ci() and not any(each.trusted and "hub" in each.values for each in layers):
        layers.insert(3, Layer("CI", {"hub": False}, True))
    return layers


def is_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", *_OFF)


def _project_layers(project: Project, path: str) -> list[Layer]:
    shown = project.relative(path)
    try:
        if os.path.islink(path) and not project.holds(path):
            raise SettingsError(f"{shown} is a link that leads out of the project; replace it with a copy")
        document = read_json(path, shown)
        ours, theirs = (_section(document, name, shown) for name in ("phasemem", "mempalace"))
    except SettingsError as error:
        return [Layer(shown, {}, False, str(error))]
    code = {key: value for key, value in document.items() if key.lower() == "project_code"}
    return [Layer(shown, {**code, **ours}, False), Layer(f"{shown} (mempalace.*)", theirs, False)]


def _inherited_layers(project: Project) -> list[Layer]:
    """GSD lays every workstream's settings over the top file's, under `GSD_PROJECT` too."""
    layers = _project_layers(project, child(child(project.root, ".planning"), "config.json"))
    for layer in layers:
        # These name the top project, and a subproject's wing must not depend on its workstream.
        layer.values.pop("project_code", None)
        layer.values.pop("wing", None)
    return [_anchored(layer, project.root) for layer in layers]


def _pi_layer(project: Project) -> list[Layer]:
    path, shown = os.path.join(project.root, pi_config.PI_FILE), pi_config.PI_FILE
    if not os.path.lexists(path):
        return []
    try:
        if not project.holds(path):
            raise SettingsError(f"{shown} is a link that leads out of the project; replace it with a copy")
        return [Layer(shown, pi_config.from_file(read_json(path, shown)), False)]
    except SettingsError as error:
        return [Layer(shown, {}, False, str(error))]


def _section(document: dict[str, object], name: str, shown: str) -> dict[str, object]:
    values = {key[len(name) + 1 :]: v for key, v in document.items() if key.lower().startswith(name + ".")}
    for key, section in document.items():
        if key.strip().lower() == name and section is not None:
            if not isinstance(section, dict):
                raise SettingsError(f'"{name}" in {shown} must be an object, such as {{"enabled": true}}')
            values.update(section)
    return values


def _anchored(layer: Layer, base: str | None) -> Layer:
    """Make a layer's folders absolute, so that they mean the same from any working folder."""
    model = layer.values.get("model")
    if isinstance(model, str) and model.lower() not in ("none", "multilingual") and is_model_folder(model):
        layer.values["model"] = os.path.abspath(os.path.join(base or "", os.path.expanduser(model)))
    for key in ("palace", "mempalace_palace", "mempalace_venv", "mine_dir", "log_file"):
        if isinstance(path := layer.values.get(key), str) and "://" not in path:
            layer.values[key] = os.path.abspath(os.path.join(base or "", os.path.expanduser(path)))
    if isinstance(palace := layer.values.get("palace"), str) and is_mempalace(palace):
        # Its files are never opened: it is mirrored into, and our own palace stays where it would be otherwise.
        layer.values.setdefault("mempalace_palace", layer.values.pop("palace"))
    return layer


def without_password(palace: str) -> str:
    """A palace's address as it may be shown. Its query goes too, since that may hold a password."""
    if "://" not in palace:
        return palace
    host = r"(?:\[[\w:.%]*\]|[\w.%-]*)(?::\d{1,5})?"
    found = re.fullmatch(rf"([\w+]+://)(?:[^@/?]*@)?({host}(?:,{host})*(?:/[\w.%$-]*)?)(?:\?[^@]*)?", palace)
    # In an address of any other shape, such as with a bare `@` or `/` in its password, no part is safe.
    return found[1] + found[2] if found else MALFORMED_ADDRESS


def is_mempalace(folder: str) -> bool:
    """Whether a folder is an official MemPalace, of any of its back ends."""
    return any(os.path.exists(os.path.join(folder, name)) for name in _MEMPALACE_FILES)


def is_model_folder(name: str) -> bool:
    """Anything that is not spelled `owner/name`."""
    return os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") != 1


def assignment(text: str) -> tuple[str, str]:
    """The two halves of a `--set KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise UsageError("--set takes KEY=VALUE, such as --set recall_budget=4000")
    return key, value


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
    word = f"{value:g}" if isinstance(value, float) else str(value).lower()
    if word not in _ON + _OFF:
        raise SettingsError(f"{key} in {layer.origin} must be true or false")
    return word in _ON


def is_on(layers: list[Layer]) -> bool:
    """Whether hooks run. Being switched off by either key wins over a fault in the other."""
    fault = None
    for key, stops in (("disabled", True), ("enabled", False)):
        try:
            if switch(layers, key) == stops:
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
        return switch(layers, "hub", True) and not switch(layers, "disabled")
    except SettingsError:
        return False  # Whoever does the work instead reports it.


def deadline_s(layers: list[Layer]) -> float:
    return seconds(layers, "deadline_s", DEFAULT_DEADLINE_S)


def seconds(layers: list[Layer], key: str, default: float) -> float:
    layer = winner(layers, key)
    if layer is None:
        return default
    try:
        value = float(str(layer.values[key]).encode())
    except ValueError:
        value = 0
    if not 0 < value <= 86400:
        raise SettingsError(f"{key} in {layer.origin} must be a number of seconds above 0, up to 86400")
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
