"""Take back the briefs on disk that quote what has been erased.

A project's template may give a brief any shape, so none is edited. One that holds the words is replaced whole.
"""

import contextlib
import re
from collections.abc import Iterable

from phasemem.checkout.project import Project
from phasemem.files import child, write_atomically
from phasemem.model import BRIEF_NAME, Phase

WITHDRAWN = "This brief quoted text that has since been forgotten. `phasemem recall` writes it again.\n"
#: A quotation starts where its text does, or where the title, issue or fix of a problem does.
_OPENING_CHARS = 24


def withdraw(project: Project, phases: Iterable[Phase], ids: Iterable[str], texts: Iterable[str]) -> None:
    signs = {*ids, *(_letters(text)[:_OPENING_CHARS] for text in texts)} - {""}
    for phase in phases:
        path = _path(project, phase)
        brief = _letters(project.text(path))
        if any(sign in brief for sign in signs):
            with contextlib.suppress(OSError):
                write_atomically(path, WITHDRAWN)


def is_withdrawn(project: Project, phase: Phase) -> bool:
    return project.text(_path(project, phase)) == WITHDRAWN


def _path(project: Project, phase: Phase) -> str:
    return child(project.absolute(phase.dir), BRIEF_NAME)


def _letters(text: str) -> str:
    """Without what markup, escaping or wrapping may have put between them."""
    return re.sub(r"&#?\w+;|[\W_]+", "", text).lower()
