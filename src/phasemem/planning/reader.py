"""Turn any artifact's text into a reading: its outline and its items.

Most runs have nothing new to read, so the parsers are loaded only when there is.
"""

import re
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from phasemem import kinds
from phasemem.errors import Refused
from phasemem.kinds import ItemKind
from phasemem.model import Excerpt, Outline, Reading
from phasemem.patterns import regex
from phasemem.planning import rulings
from phasemem.planning.extraction.gathered import is_borrowed
from phasemem.text import typography

if TYPE_CHECKING:
    from phasemem.planning.extraction.source import Cuttings, Source

#: Raise this when the reader, the passage cutter or the keyword analysis would give a stored
#: text another result. Each palace then reads its drawers again at the next catch-up.
READER_VERSION = 10

_REASON = regex(r"^(Rationale|Alternative): (.+)", re.M)


def read(kind: str, text: str, quick_task: str = "") -> Reading:
    """`quick_task` is the name of the quick task's folder that the text is from, if it is from one.

    Raises `Refused` for front matter past the limits; nothing else in a text makes it fail.
    """
    return _read(kind, text, quick_task if kind == kinds.DrawerKind.SUMMARY else "")


@lru_cache(maxsize=2)  # A CONTEXT is read to be filed, and at once again as the question of a recall.
def _read(kind: str, text: str, quick_task: str) -> Reading:
    from phasemem.planning.extraction import outlines
    from phasemem.planning.extraction.changes import find_changes
    from phasemem.planning.extraction.source import Source

    if kind == kinds.DrawerKind.RULINGS:
        return Reading(rulings.outline_of(text))
    artifact = kinds.BY_NAME.get(kind, kinds.BY_NAME[kinds.DrawerKind.FILE])
    source = Source(text, quick_task=quick_task)
    cuttings = _cut(kind, source)
    outline = outlines.outline_of(source, cuttings.unread)
    if artifact.has_links:
        outline = outlines.with_links(outline, source)
    if artifact.states_changes:
        # A borrowed item repeats words that stand elsewhere, and would state their change twice.
        in_place = [excerpt for excerpt in cuttings.excerpts if not is_borrowed(excerpt)]
        changes = find_changes(source.text, in_place, everywhere=kind == kinds.DrawerKind.CONTEXT)
        outline = replace(outline, changes=tuple(changes))
    return Reading(outline, _distinct(cuttings.excerpts), source.was_tidied)


def read_untidied(kind: str, text: str) -> tuple[Excerpt, ...]:
    """The items that release 0.1.0 gave, among others."""
    from phasemem.planning.extraction.source import Source

    try:
        return _distinct(_cut(kind, Source(text, tidy=False)).excerpts)
    except Refused:
        return ()


def _cut(kind: str, source: "Source") -> "Cuttings":
    from phasemem.planning.extraction.source import Cuttings

    artifact = kinds.BY_NAME.get(kind)
    if artifact is None or not artifact.reader:
        return Cuttings()
    cuttings: Cuttings = import_module(f"phasemem.planning.readers.{artifact.reader}").read(source)
    return cuttings


def read_note(text: str) -> Reading:
    from phasemem.planning.extraction.changes import find_changes

    reasons = _REASON.findall(text)
    detail = {"reasons": reasons} if reasons else {}
    note = Excerpt(ItemKind.NOTE, text.strip(), line=1, end_line=text.count("\n") + 1, detail=detail)
    return Reading(Outline(changes=tuple(find_changes(typography.plain(text), [note], everywhere=False))), (note,))


def _distinct(excerpts: list[Excerpt]) -> tuple[Excerpt, ...]:
    """In the order of their lines. Of two with the same words, the one that was read first stays."""
    distinct: dict[tuple[str, str], Excerpt] = {}
    for excerpt in excerpts:
        distinct.setdefault((excerpt.kind, " ".join(excerpt.text.split())), excerpt)
    return tuple(sorted(distinct.values(), key=lambda excerpt: (excerpt.line, excerpt.kind, excerpt.text)))
