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
from phasemem.ipc import tool_link, wire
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
    *("handoff", "install pi", "uninstall pi", "status", "doctor", "repair", "why billing.py", "forget 4/D-02"),
)
#: Objects whose keys are data.
_OPEN = ("reasons", "rooms", "settings", "failed")
_FAR_FUTURE = 2**40


def _fields(value: object, path: str) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{path}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            if key not in _OPEN:
                yield from _fields(inner, f"{path}.{key}")


def _json_fields() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(REPOSITORY / "examples" / "bike-share", Path(scratch, "project"))
        (root / "AGENTS.md").write_text("- Always round tax once.\n")
        (root / ".planning/phases/04-monthly-invoices/04-01-PLAN.md").write_text("Follow phase 2 D-02.\n")
        quiet = {"PHASEMEM_HOME": f"{scratch}/home", "PHASEMEM_MODEL": "none", "PHASEMEM_HUB": "false"}
        with mock.patch.dict(os.environ, quiet):
            yield from _command_fields(root)
            yield from _hook_fields(root)


def _command_fields(root: Path) -> Iterator[str]:
    for call in _CALLS:
        words = call.split()
        out = io.StringIO()
        err = io.StringIO()
        if cli.main([*words, "--json", "--project", str(root)], out, err) != 0:
            raise RuntimeError(f"{call} failed: {err.getvalue()}")
        yield from _fields(json.loads(out.getvalue()), f"json {words[0]} ")


def _hook_fields(root: Path) -> Iterator[str]:
    project = find_project(str(root))
    for point in wire.POINTS:
        request = wire.Request(point, "3", project, config.collect(project, {}), _FAR_FUTURE)
        yield from _fields(points.answer(request), f"json hook {point} ")


def _commands() -> Iterator[str]:
    for command in cli.COMMANDS:
        for action in cli.parser_for(command)._actions:
            for name in action.option_strings or [action.dest.upper()]:
                yield f"command {command} {name}"
                for choice in action.choices or ():
                    yield f"command {command} {name} {choice}"


def _tools() -> Iterator[str]:
    for offer in tools.OFFERS:
        label = f"tool {offer.function.__name__}"
        yield label
        _palace, *parameters = inspect.signature(offer.function).parameters
        for name in parameters:
            yield f"{label} {name}"


def _python_names() -> Iterator[str]:
    for name in phasemem.__all__:
        yield f"python {name}"
        fields = getattr(getattr(phasemem, name), "__dataclass_fields__", {})
        for key, field in fields.items():
            if not field.metadata:  # Only the fields that are kept from the public have any.
                yield f"python {name}.{key}"
    for name, member in inspect.getmembers(phasemem.Palace):
        if name.startswith("_") and name != "__init__":
            continue
        label = f"python Palace.{name}"
        yield label
        if callable(member):
            yield from _parameters(label, member)


def _parameters(label: str, function: object) -> Iterator[str]:
    """With each one's place, where a caller may pass it by place."""
    for at, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name == "self":
            continue
        place = f" at {at}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"{label}({parameter.name}{place})"
        if parameter.default is not parameter.empty:
            yield f"{label}({parameter.name} is optional)"


def surface() -> set[str]:
    lines = [
        *(f"setting {key}" for key in Settings.model_fields),
        *(f"hook {point}" for point in (*wire.POINTS, *wire.EVENTS, *tool_link.TOOL_POINTS)),
        *(f"route ui {route}" for route in answers.ROUTES),
        *_json_fields(),
        *_commands(),
        *_tools(),
        *_python_names(),
    ]
    return {line.strip() for line in lines}


def promised() -> set[str]:
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(promised() | surface())), encoding="utf-8")
