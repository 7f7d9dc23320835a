"""Write what is derived from `settings.py`. `tests/test_generated.py` fails when a file has drifted."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from phasemem import config
from phasemem.settings import USER_ONLY, Settings

REPOSITORY = Path(__file__).resolve().parents[1]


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


def generated() -> dict[Path, str]:
    path = REPOSITORY / "CONFIGURATION.md"
    text = path.read_text(encoding="utf-8")
    for name, table in (("settings", settings_table()), ("aliases", aliases_table())):
        start, end = re.search(rf"(?s)<!-- generated: {name} -->\n(.*?)<!-- end -->", text).span(1)
        text = f"{text[:start]}{table}\n{text[end:]}"
    return {path: text}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
