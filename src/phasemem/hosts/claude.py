"""Claude Code: the plugin, through Claude Code's own tool."""

import json
import shutil
from pathlib import Path
from typing import Any

from phasemem.errors import NotFound
from phasemem.hosts.changes import PROGRAM, Changes, ask, asset_files, prompts
from phasemem.hosts.gsd import claude_folder

_PLUGIN = "phasemem@phasemem"
_MANIFESTS = (".claude-plugin/plugin.json", "integrations/claude/hooks.json")


def _tool() -> list[str]:
    if found := shutil.which("claude"):
        return [found, "plugin"]
    raise NotFound("Claude Code was not found; put claude on PATH")


def _settings(changes: Changes) -> tuple[Path, list[str]]:
    """For one project, its personal settings: they name a folder of this machine."""
    if changes.is_global:
        return claude_folder() / "settings.json", ["--scope", "user"]
    return Path(changes.project.root, ".claude", "settings.local.json"), ["--scope", "local"]


def _with_this_program(entry: dict[str, Any]) -> dict[str, Any]:
    """The repository's plugin finds `phasemem` on PATH. An installed one runs the Python that installed it."""
    if entry.get("command") != "phasemem":
        return entry
    return entry | {"command": PROGRAM[0], "args": [*PROGRAM[1:], *entry["args"]]}


def plugin_files() -> dict[str, str]:
    files = asset_files(".claude-plugin", "integrations/claude") | prompts("skills", "agents")
    for name in _MANIFESTS:
        files[name] = json.dumps(json.loads(files[name], object_hook=_with_this_program), indent=2) + "\n"
    return files


def install(changes: Changes) -> None:
    tool, (path, scope) = _tool(), _settings(changes)
    changes.watch(path)
    is_new = changes.stage(plugin_files())
    is_on = changes.read(path).get("enabledPlugins", {}).get(_PLUGIN)
    if is_on and is_new:
        # Claude Code runs its own copy, and keeps that for as long as the version number stays the same.
        changes.run([*tool, "uninstall", _PLUGIN, *scope], "the old plugin")
    if is_new or not is_on:
        changes.run([*tool, "marketplace", "add", str(changes.bundle), *scope], "the marketplace phasemem")
        changes.run([*tool, "install", _PLUGIN, *scope], changes.shown(path))


def uninstall(changes: Changes) -> None:
    path, scope = _settings(changes)
    if _PLUGIN in changes.read(path).get("enabledPlugins", {}):
        changes.run([*_tool(), "uninstall", _PLUGIN, *scope], changes.shown(path))
        listed = json.loads(ask([*_tool(), "marketplace", "list", "--json"], changes.project))
        if changes.is_last and any(each.get("name") == "phasemem" for each in listed):
            changes.run([*_tool(), "marketplace", "remove", "phasemem"], "the marketplace phasemem")
    changes.edit(path, lambda settings: settings.get("extraKnownMarketplaces", {}).pop("phasemem", None))
    changes.take_back({})
