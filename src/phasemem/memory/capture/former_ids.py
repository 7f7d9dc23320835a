"""The ids that release 0.1.0 gave a text's items, where it read that text otherwise.

An item's id is a hash of its words. So a text that is now decoded, tidied or cut differently has new ids, while
rulings, forgettings and old briefs go on naming the old ones.
"""

import re
from dataclasses import replace

from phasemem.files import decode
from phasemem.model import Excerpt
from phasemem.planning import reader

#: In an item's `detail`: the ids that its words had.
FORMERLY = "formerly"
#: 0.1.0 took each byte that is no UTF-8 for Windows-1252.
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")


def former_excerpts(kind: str, content: bytes, text: str) -> tuple[Excerpt, ...]:
    """What 0.1.0 cut from `content`, which now decodes to `text`. Empty where that cannot differ from today."""
    former_text = text
    if b"\0" not in content:
        former_text = decode(_STRAY_BYTES.sub(_as_windows_1252, content.decode("utf-8", "surrogateescape")).encode())
    if former_text == text and not reader.read(kind, text).was_tidied:
        return ()
    return reader.read_untidied(kind, former_text)


def with_former_ids(excerpt: Excerpt, formers: dict[str, Excerpt]) -> Excerpt:
    """`formers` are the excerpts, by id, that no reading of today has."""
    former_ids = [former_id for former_id, former in formers.items() if _is_heir(excerpt, former)]
    return replace(excerpt, detail={**excerpt.detail, FORMERLY: former_ids}) if former_ids else excerpt


def _is_heir(excerpt: Excerpt, former: Excerpt) -> bool:
    return excerpt.line <= former.end_line and former.line <= excerpt.end_line


def _as_windows_1252(stray: re.Match[str]) -> str:
    return stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace")
