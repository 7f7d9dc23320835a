"""Items whose words are gathered from several places of one file, and may be another item's words too."""

from collections.abc import Iterable

from phasemem.model import Excerpt
from phasemem.planning.syntax.stretches import Part

#: In such an item's `detail`: the first and last line of each place.
GATHERED_FROM = "gathered_from"
#: In an excerpt's `detail`, until it is digested: the kind and text that an earlier reader gave it.
READ_BEFORE_AS = "read_before_as"


def places(parts: Iterable[Part]) -> list[list[int]]:
    spans = {(part.line, part.end_line) for part in parts if part and part.line}
    return [list(span) for span in sorted(spans)]


def is_borrowed(excerpt: Excerpt) -> bool:
    """Whether it stands beside the file's other items and passages, and takes the place of none."""
    return "is_task" in excerpt.detail or "eliminated" in excerpt.detail


def draws_on(excerpt: Excerpt, other: Excerpt) -> bool:
    """Whether `excerpt` has gathered words from the lines of `other`."""
    return any(first <= other.end_line and other.line <= last for first, last in excerpt.detail.get(GATHERED_FROM, ()))


def shortened(text: str, chars: int) -> str:
    """`text`, or its opening up to the end of a sentence or else of a word."""
    if len(text) <= chars:
        return text
    sentence_end = text.rfind(". ", chars // 2, chars)
    if sentence_end > 0:
        return text[: sentence_end + 1]
    return text[:chars].rsplit(" ", 1)[0] + " …"
