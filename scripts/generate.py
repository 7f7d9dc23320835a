"""Write what is derived from the settings and the hook points. A test fails when a file has drifted."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from phasemem import __version__, config
from phasemem.config.settings import USER_ONLY, Settings
from phasemem.ipc.wire import EVENTS, POINTS

REPOSITORY = Path(__file__).resolve().parents[1]
DESCRIPTION = "Local memory for planning loops: a short, cited brief before each phase, and what still stands."


def settings_table() -> str:
    rows = ["| Key | Default | Effect |", "|---|---|---|"]
    for key, field in Settings.model_fields.items():
        default = "not set" if field.default is None else f"`{json.dumps(field.default).strip(chr(34))}`"
        effect = field.description
        if get_origin(field.annotation) is Literal:
            effect = f"{', '.join(f'`{choice}`' for choice in get_args(field.annotation))}. {effect}"
        rows.append(f"| `{key}` | {default} | {effect}{' Not read from a repository.' * (key in USER_ONLY)} |")
    return "\n".join(rows)


def aliases_table() -> str:
    others = {key: [f"`{name}`"] for key, name in config.ENVIRONMENT_ALIASES.items()}
    for flag, key in config.SETTING_FLAGS.items():
        others.setdefault(key, []).insert(0, f"`{flag}`")
    rows = (f"| `{key}` | {', '.join(others[key])} |" for key in Settings.model_fields if key in others)
    return "\n".join(["| Key | Also set by |", "|---|---|", *rows])


def capability_settings() -> dict[str, object]:
    """Those that a repository's file may hold. GSD has no null and no list, and reads an empty string as unset."""
    declared = {}
    for key, field in Settings.model_fields.items():
        if key in USER_ONLY or key == "project_code":
            continue
        kind = {bool: "boolean", int: "number", float: "number"}.get(field.annotation, "string")
        default = ",".join(field.default) if isinstance(field.default, tuple) else field.default
        entry = {"type": kind, "default": "" if default is None else default, "description": field.description}
        if get_origin(field.annotation) is Literal:
            entry |= {"type": "enum", "values": list(get_args(field.annotation))}
        declared[f"phasemem.{key}"] = entry
    return declared


def capability() -> dict[str, object]:
    always = {"produces": [], "consumes": [], "when": "phasemem.enabled", "onError": "skip"}
    # GSD dispatches no command at ship:post, and a command's text may hold no colon.
    steps = [{"point": p, "ref": {"command": f"phasemem {p.replace(':', '-')}"}, **always} for p in POINTS[:-1]]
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
            {"point": "plan:pre", "into": "planner", "fragment": {"path": "fragments/planner.md"}, **always}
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
    names = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")
    return {
        "hooks": {
            # With `args`, Claude Code starts the program itself, and needs no shell.
            name: [
                {
                    "hooks": [
                        {
                            "type": "command",
                            "command": "phasemem",
                            "args": ["hook", event],
                            "timeout": int(limit) + 5,
                        }
                    ]
                }
            ]
            for name, (event, limit) in zip(names, EVENTS.items(), strict=True)
        }
    }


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


def generated() -> dict[Path, str]:
    path = REPOSITORY / "CONFIGURATION.md"
    text = path.read_text(encoding="utf-8")
    for name, table in (("settings", settings_table()), ("aliases", aliases_table())):
        start, end = re.search(rf"(?s)<!-- generated: {name} -->\n(.*?)<!-- end -->", text).span(1)
        text = f"{text[:start]}{table}\n{text[end:]}"
    files = {
        "capability/capability.json": capability(),
        ".claude-plugin/plugin.json": claude_plugin(),
        "integrations/claude/hooks.json": claude_hooks(),
        "integrations/pi/package.json": pi_package(),
    }
    return {path: text} | {REPOSITORY / name: json.dumps(value, indent=2) + "\n" for name, value in files.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
