"""A text's lines, and a fast way to the few that are worth a closer look."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Found(NamedTuple):
    kind: str
    #: Of its line, counted from 0.
    line_index: int


class Lines:
    def __init__(self, text: str) -> None:
        self.text = text
        self.all = text.split("\n")
        # As bytes, which are searched several times faster than a text with one wide character in it.
        self._lowered = text.lower().encode("utf-8", "replace")

    def holding(self, hints: Iterable[str]) -> list[int]:
        """The indexes of the lines that hold any of some lower-case words, in order."""
        return sorted({index for hint in hints for index in self._holding(hint.encode())})

    def _holding(self, hint: bytes) -> Iterator[int]:
        text = self._lowered
        index = 0
        start = 0
        while (position := text.find(hint, start)) >= 0:
            index += text.count(b"\n", start, position)
            yield index
            start = text.find(b"\n", position)
            if start < 0:
                return
