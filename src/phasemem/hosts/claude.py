"""Claude Code: the plugin, through Claude Code's own tool."""

import json
import re
import shutil
from pathlib import Path

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.files import child
from phasemem.hosts.bundles import PROGRAM, Bundle, asset_files, prompts
from phasemem.hosts.changes import Changes, Document, ask
from phasemem.hosts.gsd.runtimes import CLAUDE
from phasemem.hosts.interface import START_A_CONVERSATION, InstructionFiles

_MARKETPLACE = "phasemem"
_PLUGIN = f"phasemem@{_MARKETPLACE}"
_MANIFESTS = (".claude-plugin/plugin.json", "integrations/claude/hooks.json")


def install(changes: Changes) -> None:
    tool = _plugin_tool()
    settings = _settings_file(changes)
    scope = _scope_flags(changes)
    changes.watch(settings)
    is_new = changes.stage(plugin_files())
    is_on = changes.read(settings).get("enabledPlugins", {}).get(_PLUGIN)
    if is_on and not is_new:
        return
    if is_on:
        # Claude Code runs its own copy, and keeps that for as long as the version number stays the same.
        changes.run([*tool, "uninstall", _PLUGIN, *scope], "the old plugin")
    changes.run([*tool, "marketplace", "add", str(changes.bundle_folder), *scope], f"the marketplace {_MARKETPLACE}")
    changes.run([*tool, "install", _PLUGIN, *scope], changes.shown(settings))


def uninstall(changes: Changes) -> None:
    settings = _settings_file(changes)
    if _PLUGIN in changes.read(settings).get("enabledPlugins", {}):
        tool = _plugin_tool()
        changes.run([*tool, "uninstall", _PLUGIN, *_scope_flags(changes)], changes.shown(settings))
        if _lists_our_marketplace(tool, changes.project) and changes.is_last:
            changes.run([*tool, "marketplace", "remove", _MARKETPLACE], f"the marketplace {_MARKETPLACE}")
    changes.edit(settings, _drop_our_marketplace)
    changes.take_back({})


def next_steps(project: Project) -> list[str]:
    return [START_A_CONVERSATION]


def transcript_files(project: Project) -> list[Path]:
    folder_name = re.sub(r"[^A-Za-z\d]", "-", project.root)
    return list((CLAUDE.home() / "projects" / folder_name).glob("*.jsonl"))


def instruction_files(project: Project) -> InstructionFiles:
    return InstructionFiles(
        project=[Path(child(project.root, "CLAUDE.md")), Path(project.root, ".claude", "CLAUDE.md")],
        user=[CLAUDE.home() / "CLAUDE.md"],
    )


def plugin_files() -> Bundle:
    files = asset_files(".claude-plugin", "integrations/claude") | prompts("skills", "agents")
    for name in _MANIFESTS:
        manifest = json.loads(files[name], object_hook=_with_this_program)
        files[name] = json.dumps(manifest, indent=2) + "\n"
    return files


def _with_this_program(entry: Document) -> Document:
    """The repository's plugin finds `phasemem` on PATH. An installed one runs the Python that installed it."""
    if entry.get("command") != "phasemem":
        return entry
    python, *arguments = PROGRAM
    return entry | {"command": python, "args": [*arguments, *entry["args"]]}


def _plugin_tool() -> list[str]:
    if claude := shutil.which("claude"):
        return [claude, "plugin"]
    raise NotFound("Claude Code was not found; put claude on PATH")


def _settings_file(changes: Changes) -> Path:
    """For one project, its personal settings: they name a folder of this machine."""
    if changes.is_global:
        return CLAUDE.home() / "settings.json"
    return Path(changes.project.root, ".claude", "settings.local.json")


def _scope_flags(changes: Changes) -> list[str]:
    if changes.is_global:
        return ["--scope", "user"]
    return ["--scope", "local"]


def _lists_our_marketplace(tool: list[str], project: Project) -> bool:
    marketplaces = json.loads(ask([*tool, "marketplace", "list", "--json"], project))
    return any(marketplace.get("name") == _MARKETPLACE for marketplace in marketplaces)


def _drop_our_marketplace(settings: Document) -> None:
    settings.get("extraKnownMarketplaces", {}).pop(_MARKETPLACE, None)
