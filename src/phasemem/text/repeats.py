"""Notice when an item says again what another has said, so that a brief says each thing once."""

import re
from functools import lru_cache

from phasemem.model import Item
from phasemem.text.labels import LABEL
from phasemem.text.stems import stems_of

_POINTER = re.compile(rf"{LABEL}|\b[A-Z]{{2,}}-\d+|(?:[Pp]hase|[Pp]lan|[Tt]ask|[Rr]ule) [\d.-]+|^\W*\d+\.")
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7a3]|[^\W_]+")
_NEGATIONS = frozenset({"no", "not", "never", "without", "t", "não", "nunca", "nicht", "不", "无"})
_FILLER = frozenset("a an the of to in on for and or is are be with by as at it that this from via per".split())
#: The part of the shorter text's words that the longer must share. Less within one SUMMARY, which
#: says most things twice.
_SAME, _SAME_IN_SUMMARY = 0.7, 0.5


class Said:
    """What has been said so far. Alike in words is not enough: "30 days" and "90 days" are two things."""

    def __init__(self) -> None:
        self._said: list[tuple[str | None, set[str], Item]] = []

    def is_new(self, item: Item, within: str | None = None) -> bool:
        """Whether `item` adds anything; if so, it now counts as said. Only items of one `within` are compared."""
        if self.earlier(item, within):
            return False
        return self.add(item, within)

    def add(self, item: Item, within: str | None = None) -> bool:
        self._said.append((within, _words(item), item))
        return True

    def earlier(self, item: Item, within: str | None = None) -> Item | None:
        """The item that has already said this."""
        words = _words(item)
        for scope, old, other in self._said:
            if scope == within and (words == old or _restates(item, other, words, old)):
                return other
        return None


def _words(item: Item) -> set[str]:
    text = item.detail.get("title") or item.text[:350]
    return _stems(f"{text} {item.detail.get('issue', '')[:200]}")


@lru_cache(maxsize=4096)
def _stems(text: str) -> set[str]:
    words = _WORD.findall(_POINTER.sub(" ", text).lower())
    stems = stems_of(word for word in words if word not in _FILLER)
    return {word if word in _NEGATIONS else stem for word, stem in stems.items()}


def _restates(item: Item, other: Item, words: set[str], other_words: set[str]) -> bool:
    is_sibling = other.drawer == item.drawer
    if is_sibling and item.artifact == "context":
        return False  # Two decisions of one CONTEXT are two decisions, however alike their wording.
    short, long = sorted((words, other_words), key=len)
    unshared = short - long
    needed = _SAME_IN_SUMMARY if is_sibling and item.artifact == "summary" and len(short) > 9 else _SAME
    if len(short) < 4 or len(unshared) > (1 - needed) * len(short) or any(word.isdigit() for word in unshared):
        return False
    if len(long) - len(short) <= 2 and len(unshared) <= 2:
        # Nearly one sentence twice: the few words that differ are then the point.
        return not unshared and not (long - short) & _NEGATIONS
    return not short & _NEGATIONS or bool(long & _NEGATIONS)
