"""The ids that release 0.1.0 gave a text's items, where it read that text otherwise.

An item's id is a hash of its words. So a text that is now decoded, tidied or cut differently has new ids, while
rulings, forgettings and old briefs go on naming the old ones.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from phasemem.files import decode
from phasemem.model import Excerpt, Reading
from phasemem.patterns import regex
from phasemem.planning import reader
from phasemem.planning.extraction.gathered import READ_BEFORE_AS, is_borrowed

#: In an item's `detail`: the ids that its words had.
FORMERLY = "formerly"
#: 0.1.0 took each byte that is no UTF-8 for Windows-1252.
_STRAY_BYTES = regex("[\udc80-\udcff]+")


def former_excerpts(kind: str, content: bytes, text: str, reading: Reading) -> tuple[Excerpt, ...]:
    """What 0.1.0 cut from `content`, which now gives `text` and `reading`. Empty where that cannot differ."""
    former_text = text
    if b"\0" not in content:
        former_text = decode(_STRAY_BYTES.sub(_as_windows_1252, content.decode("utf-8", "surrogateescape")).encode())
    if former_text == text and not reading.was_tidied:
        return ()
    return reader.read_untidied(kind, former_text)


def with_former_ids(excerpt: Excerpt, formers: dict[str, Excerpt]) -> Excerpt:
    """`formers` are the excerpts, by id, that no reading of today has."""
    former_ids = [former_id for former_id, former in formers.items() if _is_heir(excerpt, former)]
    return _also_known_as(excerpt, former_ids)


def with_id_of_earlier_reading(excerpt: Excerpt, id_of: Callable[[Excerpt], str]) -> Excerpt:
    """For an excerpt whose reader says that it once gave it another kind or text."""
    if READ_BEFORE_AS not in excerpt.detail:
        return excerpt
    detail = dict(excerpt.detail)
    kind, text = detail.pop(READ_BEFORE_AS)
    former_id = id_of(replace(excerpt, kind=kind, text=text))
    return _also_known_as(replace(excerpt, detail=detail), [former_id])


def _also_known_as(excerpt: Excerpt, former_ids: list[str]) -> Excerpt:
    if not former_ids:
        return excerpt
    all_ids = list(dict.fromkeys([*excerpt.detail.get(FORMERLY, ()), *former_ids]))
    return replace(excerpt, detail={**excerpt.detail, FORMERLY: all_ids})


def _is_heir(excerpt: Excerpt, former: Excerpt) -> bool:
    if is_borrowed(excerpt):
        # 0.1.0 had no such items. They only share lines with the heir.
        return False
    return excerpt.line <= former.end_line and former.line <= excerpt.end_line


def _as_windows_1252(stray: re.Match[str]) -> str:
    return stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace")
