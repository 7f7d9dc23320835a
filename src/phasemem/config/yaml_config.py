"""`mempalace.yaml`: its autosave, compaction and logging keys. A wrong value warns and takes its default."""

import os
from collections.abc import Callable

from phasemem.checkout.project import Project
from phasemem.config import Layer
from phasemem.config.pi_config import UNTRUSTED
from phasemem.errors import Refused
from phasemem.files import is_inside
from phasemem.planning.syntax import lenient_yaml

FILE = "mempalace.yaml"
_LEVELS = ("debug", "info", "warn", "error")
_SWITCH = {"true": True, "false": False}


def layer(project: Project, others: list[Layer]) -> tuple[Layer, list[str]]:
    """Its settings, and warnings. MemPalace keeps its rooms in a file of this name, so other keys pass."""
    values: dict[str, object] = {}
    # By the caller's layers, since a hub's own environment is that of whoever started it.
    text = "" if any(each.origin == UNTRUSTED for each in others) else project.text(os.path.join(project.root, FILE))
    try:
        document, faults = lenient_yaml.load(text, 1) if text.strip() else (None, [])
    except Refused as refusal:
        document, faults = None, [str(refusal)]
    warnings = [f"{FILE}: {fault}" for fault in faults]

    for section in ("autosave", "compaction", "palace", "logging"):
        if document and (group := document.fields.get(section)) and group.words() and not group.fields:
            warnings.append(f"{section} in {FILE} is not a mapping, so its defaults are used")

    def take(name: str, key: str, convert: Callable[[str], object]) -> None:
        section, _, inner = name.partition(".")
        group = document.fields.get(section) if document else None
        if group and (stated := group.fields.get(inner.replace("_", "-"))):
            if (value := convert(stated.text.strip())) is None:
                warnings.append(f"{name} in {FILE} is not valid, so its default is used")
            else:
                values[key] = value

    def count(text: str) -> int | None:
        return int(text) if text.isascii() and text.isdigit() and 0 < len(text) < 8 and int(text) else None

    def place(text: str) -> str:
        return os.path.realpath(os.path.join(project.root, os.path.expanduser(text)))

    def log_file(text: str) -> str | None:
        # A repository's file must not have lines appended to just any file of the user's.
        is_allowed = project.holds(place(text)) or is_inside(place(text), place("~/.pi"))
        return place(text) if is_allowed and place(text).endswith(".log") else None

    take("autosave.threshold", "save_reminder_every", count)
    take("autosave.enabled", "autosave", lambda text: _SWITCH.get(text.lower()))
    if values.pop("autosave", True) is False:
        values["save_reminder_every"] = 0
    take("compaction.pre_ingest", "catch_up_before_compaction", lambda text: _SWITCH.get(text.lower()))
    take("compaction.timeout_ms", "compaction_deadline_s", lambda text: (ms := count(text)) and ms / 1000)
    take("palace.dir", "mine_dir", lambda text: place(text) if text and project.holds(place(text)) else None)
    take("logging.level", "log_level", lambda text: text if text in _LEVELS else None)
    take("logging.file", "log_file", log_file)
    return Layer(FILE, values, True), warnings
