"""`mempalace.yaml`: its autosave, compaction and logging keys. A wrong value warns and takes its default."""

import os
from collections.abc import Callable
from functools import partial

from phasemem import log
from phasemem.checkout.project import Project
from phasemem.config import Layer
from phasemem.config.pi_config import UNTRUSTED
from phasemem.errors import Refused
from phasemem.files import is_inside

FILE = "mempalace.yaml"
_SECTIONS = ("autosave", "compaction", "palace", "logging")
_MOST_DIGITS = 7


def layer(project: Project, others: list[Layer]) -> tuple[Layer, list[str]]:
    """Its settings, and warnings. MemPalace keeps its rooms in a file of this name, so other keys pass."""
    # This goes by the caller's layers, since a hub's own environment is that of whoever started it.
    is_untrusted = any(each.origin == UNTRUSTED for each in others)
    file = _File("" if is_untrusted else project.text(os.path.join(project.root, FILE)))
    reminder_every = file.value("autosave.threshold", _count)
    if file.value("autosave.enabled", _switch) is False:
        reminder_every = 0
    values = {
        "save_reminder_every": reminder_every,
        "catch_up_before_compaction": file.value("compaction.pre_ingest", _switch),
        "compaction_deadline_s": file.value("compaction.timeout_ms", _milliseconds_as_seconds),
        "mine_dir": file.value("palace.dir", partial(_own_folder, project)),
        "log_level": file.value("logging.level", _level),
        "log_file": file.value("logging.file", partial(_log_file, project)),
    }
    # It counts as trusted because each value has just been held to what a repository may choose.
    return Layer(FILE, values, trusted=True), file.warnings


class _File:
    """The parsed file, and the warnings that reading it has given so far."""

    def __init__(self, text: str) -> None:
        document = None
        faults: list[str] = []
        if text.strip():
            from phasemem.planning.syntax import lenient_yaml

            try:
                document, faults = lenient_yaml.load(text, 1)
            except Refused as refusal:
                faults = [str(refusal)]
        self._sections = document.fields if document else {}
        self.warnings = [f"{FILE}: {fault}" for fault in faults]
        for name in _SECTIONS:
            section = self._sections.get(name)
            if section and section.words() and not section.fields:
                self.warnings.append(f"{name} in {FILE} is not a mapping, so its defaults are used")

    def value(self, name: str, convert: Callable[[str], object]) -> object:
        """The value of `section.key`; None when it is not stated, or when `convert` gives None for it."""
        section_name, _, key = name.partition(".")
        section = self._sections.get(section_name)
        # The parser spells every key with hyphens.
        stated = section.fields.get(key.replace("_", "-")) if section else None
        if not stated:
            return None
        value = convert(stated.text.strip())
        if value is None:
            self.warnings.append(f"{name} in {FILE} is not valid, so its default is used")
        return value


def _switch(text: str) -> bool | None:
    return {"true": True, "false": False}.get(text.lower())


def _count(text: str) -> int | None:
    """A whole number above 0."""
    if not (text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS):
        return None
    return int(text) or None


def _milliseconds_as_seconds(text: str) -> float | None:
    milliseconds = _count(text)
    return milliseconds / 1000 if milliseconds else None


def _level(text: str) -> str | None:
    return text if text in log.LEVELS else None


def _own_folder(project: Project, text: str) -> str | None:
    path = _real_path(project, text)
    return path if text and project.holds(path) else None


def _log_file(project: Project, text: str) -> str | None:
    """A repository's file must not have lines appended to just any file of the user's."""
    path = _real_path(project, text)
    is_allowed = project.holds(path) or is_inside(path, _real_path(project, "~/.pi"))
    return path if is_allowed and path.endswith(".log") else None


def _real_path(project: Project, text: str) -> str:
    return os.path.realpath(os.path.join(project.root, os.path.expanduser(text)))
