"""Write what is derived from the settings, the commands and the hook points. A test fails when a file has drifted."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from phasemem import __version__, config
from phasemem.cli import commands
from phasemem.config.layers import USER_ONLY
from phasemem.config.settings import Settings
from phasemem.ipc import tool_link
from phasemem.ipc.wire import EVENTS, POINTS

REPOSITORY = Path(__file__).resolve().parents[1]
DESCRIPTION = "Local memory for planning loops: a short, cited brief before each phase, and what still stands."
JSON_TYPES = {bool: "boolean", int: "number", float: "number"}
#: The settings in `USER_ONLY` that a repository can reach after all.
EXCEPTIONS = {"log_file": "A repository can set it only through `logging.file` in `mempalace.yaml`."}
CLAUDE_EVENTS = {
    "SessionStart": "session:start",
    "UserPromptSubmit": "session:prompt",
    "Stop": "session:stop",
    "PreCompact": "session:compact",
    "SessionEnd": "session:end",
}
#: The events of a tool's use, each with the tool and our point.
CLAUDE_TOOL_EVENTS = {
    "PostToolUse": ("Read", tool_link.READ),
    "PostToolUseFailure": ("Bash", tool_link.ERROR),
}
#: Claude Code waits this much longer than a hook allows itself, so that the hook is the one to give up.
CLAUDE_MARGIN_S = 5


def choices(field: FieldInfo) -> list[str]:
    return list(get_args(field.annotation)) if get_origin(field.annotation) is Literal else []


def shown_default(field: FieldInfo) -> str:
    if field.default is None:
        return "not set"
    unquoted = json.dumps(field.default).strip('"')
    return f"`{unquoted}`"


def settings_table() -> str:
    rows = ["| Key | Default | Effect |", "|---|---|---|"]
    for key, field in Settings.model_fields.items():
        sentences = [field.description]
        if choices(field):
            sentences.insert(0, ", ".join(f"`{choice}`" for choice in choices(field)) + ".")
        if key in USER_ONLY:
            sentences.append(EXCEPTIONS.get(key, "Not read from a repository."))
        rows.append(f"| `{key}` | {shown_default(field)} | {' '.join(sentences)} |")
    return "\n".join(rows)


def aliases_table() -> str:
    flags = {key: flag for flag, key in config.SETTING_FLAGS.items()}
    rows = ["| Key | Also set by |", "|---|---|"]
    for key in Settings.model_fields:
        aliases = [f"`{names[key]}`" for names in (flags, config.ENVIRONMENT_ALIASES) if key in names]
        if aliases:
            rows.append(f"| `{key}` | {', '.join(aliases)} |")
    return "\n".join(rows)


def command_table() -> str:
    listings = commands.listings()
    purposes = [f"    {json.dumps(name)}: {json.dumps(listing.purpose)}," for name, listing in listings.items()]
    forwarded = [f"    {json.dumps(name)}," for name, listing in listings.items() if listing.hub != "never"]
    starting = [f"    {json.dumps(name)}," for name, listing in listings.items() if listing.hub == "starts"]
    lines = [
        '"""Written by `make docs` from the `LISTING` of each module in `cli/commands/`. Edit those, not this."""',
        "",
        "#: Each command's purpose, in the order of `phasemem --help`.",
        "COMMANDS = {",
        *purposes,
        "}",
        "#: The commands that a hub makes faster.",
        "FORWARDED = (",
        *forwarded,
        ")",
        "#: Those of them that start one.",
        "STARTING = (",
        *starting,
        ")",
    ]
    return "\n".join(lines) + "\n"


def values_class() -> str:
    def kind(field: FieldInfo) -> str:
        if choices(field):
            return "str"
        return field.annotation.__name__ if field.annotation in (bool, int, float, str) else str(field.annotation)

    fields = [f"    {key}: {kind(field)} = {field.default!r}" for key, field in Settings.model_fields.items()]
    lines = [
        '"""Written by `make docs` from `settings.py`, to be had without loading pydantic. Edit that, not this."""',
        "",
        "from typing import NamedTuple",
        "",
        "",
        "class Values(NamedTuple):",
        *(line.replace("'", '"') for line in fields),
    ]
    return "\n".join(lines) + "\n"


def gsd_default(field: FieldInfo) -> object:
    """GSD has no null and no list, and reads an empty string as unset."""
    if field.default is None:
        return ""
    if isinstance(field.default, tuple):
        return ",".join(field.default)
    return field.default


def capability_settings() -> dict[str, object]:
    """Those that a repository's file may hold."""
    declared = {}
    for key, field in Settings.model_fields.items():
        if key in USER_ONLY or key == "project_code":
            continue
        kind = JSON_TYPES.get(field.annotation, "string")
        entry = {"type": kind, "default": gsd_default(field), "description": field.description}
        if choices(field):
            entry |= {"type": "enum", "values": choices(field)}
        declared[f"phasemem.{key}"] = entry
    return declared


def capability() -> dict[str, object]:
    always = {"produces": [], "consumes": [], "when": "phasemem.enabled", "onError": "skip"}
    # GSD dispatches no command at ship:post, and a command's text may hold no colon.
    steps = [
        {"point": point, "ref": {"command": f"phasemem {point.replace(':', '-')}"}, **always}
        for point in POINTS
        if point != "ship:post"
    ]
    return {
        "id": "phasemem",
        "role": "feature",
        "version": __version__,
        "title": "phasemem",
        "description": DESCRIPTION,
        # With any other tier, or with skills declared, GSD's standard profile switches all our hooks off.
        "tier": "core",
        "skills": [],
        "agents": ["phasemem-curator"],
        "requires": [],
        "engines": {"gsd": ">=1.14.0"},
        "runtimeCompat": {"supported": ["*"], "unsupported": []},
        "hooks": [],
        "config": capability_settings(),
        "commands": [{"family": "phasemem", "module": "router.cjs", "router": "route"}],
        "steps": [*steps, {"point": "ship:post", "ref": {"agent": "phasemem-curator"}, **always}],
        # Steps at plan:pre are skipped on ordinary routes; a contribution to the planner is not.
        "contributions": [
            {
                "point": "discuss:post",
                "into": "orchestrator",
                "fragment": {"path": "fragments/discussion.md"},
                **always,
            },
            {"point": "plan:pre", "into": "planner", "fragment": {"path": "fragments/planner.md"}, **always},
        ],
        "gates": [],
    }


def claude_plugin() -> dict[str, object]:
    return {
        "name": "phasemem",
        "version": __version__,
        "description": DESCRIPTION,
        "author": {"name": "The phasemem project"},
        "license": "MIT",
        "hooks": "./integrations/claude/hooks.json",
        "mcpServers": {"phasemem": {"command": "phasemem", "args": ["mcp"]}},
    }


def claude_hooks() -> dict[str, object]:
    hooks = {}
    for name, event in CLAUDE_EVENTS.items():
        hooks[name] = [{"hooks": [claude_hook(event, EVENTS[event])]}]
    for name, (tool, point) in CLAUDE_TOOL_EVENTS.items():
        hooks[name] = [{"matcher": tool, "hooks": [claude_hook(point, tool_link.LONGEST_S)]}]
    return {"hooks": hooks}


def claude_hook(point: str, longest_s: float) -> dict[str, object]:
    timeout_s = int(longest_s) + CLAUDE_MARGIN_S
    # With `args`, Claude Code starts the program itself, and needs no shell.
    return {"type": "command", "command": "phasemem", "args": ["hook", point], "timeout": timeout_s}


def pi_package() -> dict[str, object]:
    return {
        "name": "phasemem-pi",
        "version": __version__,
        "description": DESCRIPTION,
        "license": "MIT",
        "type": "module",
        "keywords": ["pi-package"],
        "pi": {"extensions": ["./extensions/phasemem.js"], "skills": ["./skills"]},
    }


def configuration_page() -> str:
    """The page as it is, with its marked tables written anew."""
    text = (REPOSITORY / "CONFIGURATION.md").read_text(encoding="utf-8")
    for name, table in (("settings", settings_table()), ("aliases", aliases_table())):
        start, end = re.search(rf"(?s)<!-- generated: {name} -->\n(.*?)<!-- end -->", text).span(1)
        text = f"{text[:start]}{table}\n{text[end:]}"
    return text


def json_file(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def generated() -> dict[Path, str]:
    files = {
        "CONFIGURATION.md": configuration_page(),
        "src/phasemem/ipc/command_table.py": command_table(),
        "src/phasemem/config/values.py": values_class(),
        "capability/capability.json": json_file(capability()),
        ".claude-plugin/plugin.json": json_file(claude_plugin()),
        "integrations/claude/hooks.json": json_file(claude_hooks()),
        "integrations/pi/package.json": json_file(pi_package()),
    }
    return {REPOSITORY / name: text for name, text in files.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
