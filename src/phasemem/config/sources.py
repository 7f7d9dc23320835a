"""Collect the raw layers of settings from flags, the environment and files."""

import os

from phasemem import home
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.config import pi_config
from phasemem.config.layers import FLAGS, OFF, Layer
from phasemem.config.places import anchored
from phasemem.errors import SettingsError, UsageError
from phasemem.files import child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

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
_VARIABLE_PREFIX = "PHASEMEM_"


def collect(project: Project, flags: dict[str, object], variables: "Mapping[str, str]" = os.environ) -> list[Layer]:
    """Every layer of settings, highest first. A file that cannot be read is a layer with an `error`."""
    from_aliases = pi_config.from_environment(variables)
    given = [
        anchored(Layer(FLAGS, flags, trusted=True), None),
        anchored(Layer("the environment", _own_variables(variables), trusted=True), project.root),
        anchored(Layer("the environment (MEMPALACE_*)", from_aliases, trusted=True), project.root),
    ]
    for_project = [*_gsd_layers(project), *_pi_layers(project, variables), *_users_project_layers(project)]
    files = [anchored(layer, project.root) for layer in for_project]
    files.append(anchored(_users_layer(), os.path.dirname(home.settings_file())))
    has_user_chosen_hub = any(layer.trusted and "hub" in layer.values for layer in (*given, *files))
    if is_ci(variables) and not has_user_chosen_hub:
        # A repository's file may not leave a process behind on a build machine, so this outranks it.
        given.append(Layer("CI", {"hub": False}, trusted=True))
    return given + files


def is_ci(variables: "Mapping[str, str]" = os.environ) -> bool:
    return variables.get("CI", "").strip().lower() not in ("", *OFF)


def assignment(text: str) -> tuple[str, str]:
    """The two halves of a `--set KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise UsageError("--set takes KEY=VALUE, such as --set recall_budget=4000")
    return key, value


def _own_variables(variables: "Mapping[str, str]") -> dict[str, object]:
    values: dict[str, object] = {}
    for name, value in variables.items():
        if name.upper().startswith(_VARIABLE_PREFIX):
            values[name[len(_VARIABLE_PREFIX) :]] = value
    values.pop("HOME", None)  # It says where the settings are, and is not one of them.
    return values


def _gsd_layers(project: Project) -> list[Layer]:
    """From the `config.json` of the workstream, and then of the planning folder."""
    layers = _config_json_layers(project, project.active_folder)
    if project.active_folder != project.planning:
        layers += _config_json_layers(project, project.planning)
    if project.subproject and project.workstream:
        layers += _inherited_layers(project)
    return layers


def _inherited_layers(project: Project) -> list[Layer]:
    """GSD lays every workstream's settings over the top file's, under `GSD_PROJECT` too."""
    layers = _config_json_layers(project, child(project.root, ".planning"))
    for layer in layers:
        # These name the top project, and a subproject's wing must not depend on its workstream.
        layer.values.pop("project_code", None)
        layer.values.pop("wing", None)
    return layers


def _config_json_layers(project: Project, folder: str) -> list[Layer]:
    """The file's `phasemem` keys, and below them its `mempalace` keys."""
    path = child(folder, "config.json")
    shown = project.relative(path)
    try:
        if os.path.islink(path) and not project.holds(path):
            raise _leads_out(shown)
        document = read_json(path, shown)
        ours = _section(document, "phasemem", shown)
        theirs = _section(document, "mempalace", shown)
    except SettingsError as error:
        return [Layer(shown, {}, trusted=False, error=str(error))]
    code = {key: value for key, value in document.items() if key.lower() == "project_code"}
    return [Layer(shown, code | ours, trusted=False), Layer(f"{shown} (mempalace.*)", theirs, trusted=False)]


def _pi_layers(project: Project, variables: "Mapping[str, str]") -> list[Layer]:
    if pi_config.trust(variables) == "untrusted":
        return [Layer(pi_config.UNTRUSTED, {}, trusted=False)]
    shown = pi_config.PI_FILE
    path = os.path.join(project.root, shown)
    if not os.path.lexists(path):
        return []
    try:
        if not project.holds(path):
            raise _leads_out(shown)
        return [Layer(shown, pi_config.from_file(read_json(path, shown)), trusted=False)]
    except SettingsError as error:
        return [Layer(shown, {}, trusted=False, error=str(error))]


def _users_project_layers(project: Project) -> list[Layer]:
    """What the user has set for this project alone, outside its repository."""
    path = home.projects_file()
    try:
        values = read_json(path, path).get(project.root)
    except SettingsError as error:
        return [Layer(path, {}, trusted=True, error=str(error))]
    return [Layer(path, values, trusted=True)] if isinstance(values, dict) else []


def _users_layer() -> Layer:
    """The user's own file. Its keys may stand under `phasemem`, or at the top."""
    path = home.settings_file()
    try:
        document = read_json(path, path)
        return Layer(path, _section(document, "phasemem", path) or document, trusted=True)
    except SettingsError as error:
        return Layer(path, {}, trusted=True, error=str(error))


def _section(document: dict[str, object], name: str, shown: str) -> dict[str, object]:
    """The keys under `name`, written as `"name.key"` or inside an object. The object wins."""
    prefix = f"{name}."
    values = {key[len(prefix) :]: value for key, value in document.items() if key.lower().startswith(prefix)}
    for key, section in document.items():
        if key.strip().lower() == name and section is not None:
            if not isinstance(section, dict):
                raise SettingsError(f'"{name}" in {shown} must be an object, such as {{"enabled": true}}')
            values.update(section)
    return values


def _leads_out(shown: str) -> SettingsError:
    return SettingsError(f"{shown} is a link that leads out of the project; replace it with a copy")
