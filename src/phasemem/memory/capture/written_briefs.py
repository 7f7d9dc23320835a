"""The briefs on disk: know one, and take back those that quote what has been erased.

A project's template may give a brief any shape, so none is edited or taken apart. All that is asked of one is whether
it holds certain words, and one that must go is replaced whole.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator

from phasemem.checkout.project import Project
from phasemem.files import child, sweep_drafts, write_atomically
from phasemem.model import BRIEF_NAME, Phase

WITHDRAWN = "This brief quoted text that has since been forgotten. `phasemem recall` writes it again.\n"

#: A copy under another name is known by these words of `recall.md.j2`, whatever markup is around them.
_FIRST_WORDS = "Memory recall:"
_EARLY_WORD = "Wing:"
#: Enough for the longest title.
_EARLY_CHARS = 1000

#: A quotation starts where its text does, or where the title, issue or fix of a problem does.
_QUOTED_LETTERS = 24


class Quotations:
    """Finds items in a text of any shape, by their ids or their opening words."""

    def __init__(self, ids: Iterable[str], texts: Iterable[str]) -> None:
        openings = (_letters(text)[:_QUOTED_LETTERS] for text in texts)
        self._signs = {*ids, *openings} - {""}

    def are_in(self, text: str) -> bool:
        letters = _letters(text)
        return any(sign in letters for sign in self._signs)


def is_brief(file_name: str, text: str) -> bool:
    if file_name.upper() == BRIEF_NAME.upper():
        return True
    opening = re.sub(r"^\W+", "", text)[:_EARLY_CHARS]
    return opening.startswith(_FIRST_WORDS) and _EARLY_WORD in opening


def withdraw(project: Project, phases: Iterable[Phase], erased: Quotations) -> None:
    for phase in phases:
        path = _path(project, phase)
        if erased.are_in(project.text(path)):
            with contextlib.suppress(OSError):
                write_atomically(path, WITHDRAWN)


def withdrawn(project: Project, phases: Iterable[Phase]) -> Iterator[Phase]:
    """Those of `phases` whose brief waits to be written again."""
    return (phase for phase in phases if project.text(_path(project, phase)) == WITHDRAWN)


def sweep(project: Project, phases: Iterable[Phase]) -> None:
    """Clear away the drafts of killed hooks. Writing a brief does that too, but a finished phase gets no new one."""
    for phase in phases:
        folder = project.absolute(phase.dir)
        if project.holds(folder):
            sweep_drafts(folder)


def _path(project: Project, phase: Phase) -> str:
    return child(project.absolute(phase.dir), BRIEF_NAME)


def _letters(text: str) -> str:
    """Without what markup, escaping such as `&lt;`, or wrapping may have put between them."""
    return re.sub(r"&#?\w+;|[\W_]+", "", text).lower()
