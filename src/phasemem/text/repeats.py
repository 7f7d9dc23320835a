"""Notice when an item says again what another has said, so that a brief says each thing once."""

from dataclasses import dataclass
from functools import lru_cache

from phasemem.kinds import DrawerKind
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text.labels import LABEL
from phasemem.text.stems import stems_of

#: What only says where something is: `D-04`, `AUTH-2`, `Phase 3`, or the number of a list's item.
_POINTER = regex(rf"{LABEL}|\b[A-Z]{{2,}}-\d+|(?:[Pp]hase|[Pp]lan|[Tt]ask|[Rr]ule) [\d.-]+|^\W*\d+\.")
#: Each Chinese, Japanese or Korean character counts as a word.
_WORD = regex(r"[\u3040-\u9fff\uac00-\ud7a3]|[^\W_]+")
#: "t" is what is left of "n't".
_NEGATIONS = frozenset({"no", "not", "never", "without", "t", "não", "nunca", "nicht", "不", "无"})
_FILLER = frozenset("a an the of to in on for and or is are be with by as at it that this from via per".split())
#: How much of an item is compared.
_TEXT_CHARS = 350
_ISSUE_CHARS = 200
#: The part of the shorter text's words that the longer must share.
_SHARED = 0.7
#: A SUMMARY says most things twice, so less will do within one, for texts of at least this many words.
_SHARED_IN_SUMMARY = 0.5
_LEAST_WORDS_IN_SUMMARY = 10
#: A text with fewer words is a repeat only of the very same words.
_LEAST_WORDS = 4
_FEW_WORDS = 2


@dataclass(frozen=True, slots=True)
class _Saying:
    item: Item
    words: frozenset[str]
    within: str | None


class Said:
    """What has been said so far. Alike in words is not enough: "30 days" and "90 days" are two things."""

    def __init__(self) -> None:
        self._sayings: list[_Saying] = []

    def is_new(self, item: Item, within: str | None = None) -> bool:
        """Whether `item` adds anything; if so, it now counts as said. Only items of one `within` are compared."""
        if self.earlier(item, within):
            return False
        self.add(item, within)
        return True

    def add(self, item: Item, within: str | None = None) -> None:
        self._sayings.append(_Saying(item, _words(item), within))

    def earlier(self, item: Item, within: str | None = None) -> Item | None:
        """The item that has already said this."""
        new = _Saying(item, _words(item), within)
        for old in self._sayings:
            if old.within == within and _restates(new, old):
                return old.item
        return None


def _words(item: Item) -> frozenset[str]:
    text = item.detail.get("title") or item.text[:_TEXT_CHARS]
    issue = item.detail.get("issue", "")[:_ISSUE_CHARS]
    return _stems(f"{text} {issue}")


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    words = _WORD.findall(_POINTER.sub(" ", text).lower())
    stems = stems_of(word for word in words if word not in _FILLER)
    return frozenset(word if word in _NEGATIONS else stem for word, stem in stems.items())


def _restates(new: _Saying, old: _Saying) -> bool:
    if new.words == old.words:
        return True
    is_same_file = new.item.drawer == old.item.drawer
    if is_same_file and new.item.artifact == DrawerKind.CONTEXT:
        # Two decisions of one CONTEXT are two decisions, however alike their wording.
        return False
    shorter, longer = sorted((new.words, old.words), key=len)
    is_same_summary = is_same_file and new.item.artifact == DrawerKind.SUMMARY
    return _shares_enough(shorter, longer, is_same_summary) and not _differs_in_point(shorter, longer)


def _shares_enough(shorter: frozenset[str], longer: frozenset[str], is_same_summary: bool) -> bool:
    if len(shorter) < _LEAST_WORDS:
        return False
    needed = _SHARED
    if is_same_summary and len(shorter) >= _LEAST_WORDS_IN_SUMMARY:
        needed = _SHARED_IN_SUMMARY
    return len(shorter - longer) <= (1 - needed) * len(shorter)


def _differs_in_point(shorter: frozenset[str], longer: frozenset[str]) -> bool:
    """Whether texts that share most of their words still say different things."""
    only_in_shorter = shorter - longer
    if any(word.isdigit() for word in only_in_shorter):
        return True
    is_nearly_one_sentence = len(longer) - len(shorter) <= _FEW_WORDS and len(only_in_shorter) <= _FEW_WORDS
    if is_nearly_one_sentence:
        # The few words that differ are then the point, unless they only add detail.
        return bool(only_in_shorter) or _is_negated(longer - shorter)
    return _is_negated(shorter) and not _is_negated(longer)


def _is_negated(words: frozenset[str]) -> bool:
    return not words.isdisjoint(_NEGATIONS)
