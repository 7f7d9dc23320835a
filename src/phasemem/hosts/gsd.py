"""GSD: the capability, through GSD's own tool, and the skills and the curator, which that tool does not copy."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from phasemem.errors import NotFound, PhasememError
from phasemem.hosts.changes import GSD_LEDGER, PROGRAM, Changes, ask, asset_files, prompts
from phasemem.project import Project

_TOOLS = "gsd-core/bin/gsd-tools.cjs"
#: Where GSD puts itself for the many runtimes that it supports, below a project or the home folder.
_PLACES = (".claude", ".codex", ".*", ".config/*", ".codeium/*", ".gemini/*", ".pi/*")


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _copies(folder: Path) -> list[Path]:
    return [path for place in _PLACES for path in sorted(folder.glob(f"{place}/{_TOOLS}"))]


def _tools(project: Project, trusts_project: bool = True) -> list[str]:
    """In the order in which GSD's own workflows look."""
    local = _copies(Path(project.root)) if trusts_project else []
    users = [claude_folder() / _TOOLS, *_copies(Path.home())]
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


def _bundle() -> dict[str, str]:
    return {name.removeprefix("capability/"): text for name, text in asset_files("capability").items()}


def _holds(place: Path, bundle: dict[str, str]) -> bool:
    return all((place / name).is_file() and (place / name).read_bytes() == t.encode() for name, t in bundle.items())


def install(changes: Changes) -> None:
    project, scope = changes.project, "global" if changes.is_global else "project"
    if not changes.is_global and not os.path.isdir(project.planning):
        raise NotFound(f"there is no .planning in {project.root}; start a GSD project first, or give --global")
    tools, place = _tools(project), changes.checked(_installed(project, changes.is_global))
    changes.watch(place.parents[2] / GSD_LEDGER)
    changes.will_create(place)
    bundle = _bundle() | {"program.json": json.dumps(PROGRAM)}
    changes.stage(bundle)
    if not (
        _holds(place, bundle) and any((e["scope"], e["status"]) == (scope, "active") for e in _listed(tools, project))
    ):
        changes.run(
            [*tools, "capability", "install", str(changes.bundle), "--scope", scope, "--yes"], changes.shown(place)
        )
    for path, text in _files(changes).items():
        changes.write(path, text)
    changes.notes += _clash(tools, project)


def uninstall(changes: Changes) -> None:
    place = changes.checked(_installed(changes.project, changes.is_global))
    ledger, scope = place.parents[2] / GSD_LEDGER, "global" if changes.is_global else "project"
    entries = changes.read(ledger).get("entries")
    if isinstance(entries, dict) and "phasemem" in entries:
        try:
            tools = _tools(changes.project)
        except NotFound:
            # GSD was removed first, which must not strand what we put there.
            changes.edit(ledger, lambda document: document["entries"].pop("phasemem"))
        else:
            changes.run([*tools, "capability", "remove", "phasemem", "--scope", scope], changes.shown(place))
    if place.exists():
        changes.changed.append(changes.shown(place))
        if not changes.dry_run:
            shutil.rmtree(place)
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
        # A GSD inside the project is the repository's code, so it runs only where the user has installed into it.
        is_trusted = any(project.root in Changes("gsd", project, each, True).switches for each in (False, True))
        if scopes == [False] and not is_trusted:
            yield False, f"GSD keeps the capability deactivated in a new clone or a moved folder; {again}"
            return
        tools = _tools(project, is_trusted)
        listed = _listed(tools, project)
        is_listed = ask([*tools, "loop", "render-hooks", "plan:post", "--active-cap", "phasemem"], project).strip()
        if not any(each["status"] == "active" for each in listed):
            yield False, f"GSD has deactivated the capability, as it does after an edit; {again}"
        elif not _holds(_installed(project, scopes[0]), _bundle()):
            yield False, f"the capability is from another version of phasemem; {again}"
        elif is_enabled and is_listed != "true":
            yield False, f"GSD lists none of our hooks, since phasemem.enabled is not true in its settings; {again}"
        else:
            yield True, "the capability is installed"
        yield from ((False, note) for note in _clash(tools, project))
    except PhasememError as error:
        if isinstance(error, NotFound) and _copies(Path(project.root)) and shutil.which("node"):
            yield True, "not examined, since the only GSD here is the repository's own"
        else:
            yield False, str(error)
