"""List the public surface: commands, flags, JSON fields, settings, hooks, tools, routes and Python names.

python scripts/surface.py       adds what is new to tests/compat/surface.txt; it never takes a line out
"""

import inspect
import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import phasemem
from phasemem import cli, config
from phasemem.checkout.project import find_project
from phasemem.config.settings import Settings
from phasemem.ipc import wire
from phasemem.mcp_server import tools
from phasemem.viewer import answers
from phasemem.worker import points

REPOSITORY = Path(__file__).resolve().parents[1]
SNAPSHOT = REPOSITORY / "tests" / "compat" / "surface.txt"
#: In order, on the example project. Each must succeed.
_CALLS = (
    *("init", "sync", "recall", "search cents", "capture --phase 3", "show 3 D-02", "facts", "graph", "why 3 D-03"),
    *("save Fridays", "diary write Shipped --phase 3", "diary", "wake-up", "check", "curate --phase 3", "supersede"),
    *("supersede 3/D-01 4/D-01", "prune --dry-run", "tunnels", "import --apply", "mine AGENTS.md", "hub status"),
    *("sessions register --agent a", "claim src --agent a", "release --agent a", "handoff push Work --agent a"),
    *("handoff", "install pi", "uninstall pi", "status", "doctor", "repair", "forget 4/D-02"),
)
#: Objects whose keys are data.
_OPEN = ("reasons", "rooms", "settings", "failed")


def _fields(value: object, path: str) -> Iterator[str]:
    for each in value if isinstance(value, list) else ():
        yield from _fields(each, f"{path}[]")
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from _fields(inner, f"{path}.{key}") if key not in _OPEN else ()


def _json_fields() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(REPOSITORY / "examples" / "bike-share", Path(scratch, "project"))
        (root / "AGENTS.md").write_text("- Always round tax once.\n")
        (root / ".planning/phases/04-monthly-invoices/04-01-PLAN.md").write_text("Follow phase 2 D-02.\n")
        quiet = {"PHASEMEM_HOME": f"{scratch}/home", "PHASEMEM_MODEL": "none", "PHASEMEM_HUB": "false"}
        with mock.patch.dict(os.environ, quiet):
            for call in _CALLS:
                out, err = io.StringIO(), io.StringIO()
                if cli.main([*call.split(), "--json", "--project", str(root)], out, err):
                    raise RuntimeError(f"{call} failed: {err.getvalue()}")
                yield from _fields(json.loads(out.getvalue()), f"json {call.split()[0]} ")
            project = find_project(str(root))
            for point in wire.POINTS:
                reply = points.answer(wire.Request(point, "3", project, config.collect(project, {}), 2**40))
                yield from _fields(reply, f"json hook {point} ")


def _parameters(label: str, function: object) -> Iterator[str]:
    """With each one's place, where a caller may pass it by place."""
    yield label
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        place = f" at {at}" if each.kind == each.POSITIONAL_OR_KEYWORD else ""
        yield from [f"{label}({each.name}{place})"] * (each.name != "self")
        yield from [f"{label}({each.name} is optional)"] * (each.default is not each.empty)


def surface() -> set[str]:
    lines = {f"setting {key}" for key in Settings.model_fields} | {f"hook {p}" for p in (*wire.POINTS, *wire.EVENTS)}
    lines |= {f"route ui {route}" for route in answers.ROUTES} | set(_json_fields())
    for command in cli.COMMANDS:
        for action in cli.parser_for(command)._actions:
            for name in action.option_strings or [action.dest.upper()]:
                lines |= {f"command {command} {name}", *(f"command {command} {name} {c}" for c in action.choices or ())}
    for tool in tools.ALL:
        lines |= {f"tool {tool.__name__} {name}" for name in ("", *list(inspect.signature(tool).parameters)[1:])}
    for name in phasemem.__all__:
        held = getattr(phasemem, name)
        fields = getattr(held, "__dataclass_fields__", {})
        lines |= {f"python {name}", *(f"python {name}.{key}" for key, f in fields.items() if not f.metadata)}
    for name, member in inspect.getmembers(phasemem.Palace):
        if not name.startswith("_") or name == "__init__":
            label = f"python Palace.{name}"
            lines |= set(_parameters(label, member)) if callable(member) else {label}
    return {line.strip() for line in lines}


def promised() -> set[str]:
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(promised() | surface())), encoding="utf-8")
