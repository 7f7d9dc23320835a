"""GSD: the capability, through GSD's own tool, and the skills and the curator, which that tool does not copy."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from phasemem.errors import NotFound, PhasememError
from phasemem.hosts.changes import PROGRAM, Changes, ask, asset_files, prompts
from phasemem.project import Project

_TOOLS = "gsd-core/bin/gsd-tools.cjs"
_RUNTIME_HOMES = (".codex", ".cursor", ".gemini", ".copilot", ".pi/agent", ".config/opencode")


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _tools(project: Project) -> list[str]:
    """In the order in which GSD's own workflows look."""
    local = [Path(project.root, place, _TOOLS) for place in (".claude", ".codex", ".pi")]
    users = [claude_folder() / _TOOLS, *(Path.home() / place / _TOOLS for place in _RUNTIME_HOMES)]
    on_path = shutil.which("gsd_run") or shutil.which("gsd-tools")
    script = next((path for path in (*local, *(() if on_path else users)) if path.is_file()), None)
    if not (script or on_path):
        raise NotFound("GSD was not found; install it first, with npx @opengsd/gsd-core")
    if not (node := shutil.which("node")):
        raise NotFound("GSD needs Node.js, and node is not on PATH; install it")
    return [node, str(script)] if script else [str(on_path)]


def _installed(project: Project, is_global: bool) -> Path:
    base = Path(os.environ.get("GSD_HOME") or Path.home()) if is_global else Path(project.root)
    return base / ".gsd" / "capabilities" / "phasemem"


def _listed(tools: list[str], project: Project) -> list[dict[str, str]]:
    try:
        return [each for each in json.loads(ask([*tools, "capability", "list"], project)) if each["id"] == "phasemem"]
    except (ValueError, KeyError, TypeError):
        raise PhasememError("this GSD cannot list capabilities; upgrade it to 1.14 or later") from None


def _files(changes: Changes) -> dict[Path, str]:
    base = claude_folder() if changes.is_global else Path(changes.project.root, ".claude")
    return {base / name: text for name, text in prompts("skills", "agents").items()}


def install(changes: Changes) -> None:
    project, scope = changes.project, "global" if changes.is_global else "project"
    if not changes.is_global and not os.path.isdir(project.planning):
        raise NotFound(f"there is no .planning in {project.root}; start a GSD project first, or give --global")
    tools, place = _tools(project), _installed(project, changes.is_global)
    changes.watch(place.parents[2] / ".gsd-capabilities.json")
    changes.will_create(place)
    bundle = {name.removeprefix("capability/"): text for name, text in asset_files("capability").items()}
    bundle["program.json"] = json.dumps(PROGRAM)
    changes.stage(bundle)
    is_current = all((place / n).is_file() and (place / n).read_bytes() == t.encode() for n, t in bundle.items())
    if not (is_current and any((e["scope"], e["status"]) == (scope, "active") for e in _listed(tools, project))):
        changes.run(
            [*tools, "capability", "install", str(changes.bundle), "--scope", scope, "--yes"], changes.shown(place)
        )
    for path, text in _files(changes).items():
        changes.write(path, text)
    changes.notes += _clash(tools, project)


def uninstall(changes: Changes) -> None:
    place = _installed(changes.project, changes.is_global)
    if place.exists():
        scope = "global" if changes.is_global else "project"
        changes.run(
            [*_tools(changes.project), "capability", "remove", "phasemem", "--scope", scope], changes.shown(place)
        )
    changes.take_back(_files(changes))


def _clash(tools: list[str], project: Project) -> list[str]:
    if ask([*tools, "loop", "render-hooks", "plan:pre", "--active-cap", "mempalace"], project).strip() != "true":
        return []
    return [
        "GSD's own mempalace capability is on too, and both would write MEMORY-RECALL.md; set mempalace.enabled to "
        "false in .planning/config.json (gsd-tools capability disable mempalace does it for all your projects)"
    ]


def examine(project: Project, is_enabled: bool) -> Iterator[tuple[bool, str]]:
    """Whether GSD will run our hooks, and if not, the remedy."""
    scopes = [is_global for is_global in (False, True) if _installed(project, is_global).exists()]
    if not scopes:
        return
    again = f"run phasemem install gsd{' --global' if scopes[0] else ''}"
    try:
        tools = _tools(project)
        listed = _listed(tools, project)
        is_listed = ask([*tools, "loop", "render-hooks", "plan:post", "--active-cap", "phasemem"], project).strip()
        if not any(each["status"] == "active" for each in listed):
            yield False, f"GSD has deactivated the capability, as it does after an edit or in a new clone; {again}"
        elif is_enabled and is_listed != "true":
            yield False, f"GSD lists none of our hooks, since phasemem.enabled is not true in its settings; {again}"
        else:
            yield True, "the capability is installed"
        yield from ((False, note) for note in _clash(tools, project))
    except PhasememError as error:
        yield False, str(error)
