"""Whether two texts are about one thing, judged by the uncommon words that they share. Needs no model."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from phasemem.patterns import regex
from phasemem.text.labels import LABEL
from phasemem.text.stems import stems_of
from phasemem.text.words import FUNCTION_WORDS

_POINTER = regex(rf"{LABEL}|(?:[Pp]hases?|[Pp]lan|[Tt]ask)[ -][\d.-]+")
_WORD = regex(r"(?=([\u3040-\u9fff\uac00-\ud7a3]{2}))|([^\W_\u3040-\u9fff\uac00-\ud7a3]{3,})")
_PLAIN = FUNCTION_WORDS | frozenset(
    "use uses used using via per each every now new old one two same phase plan decision decisions longer previous "
    "current existing earlier instead supersedes superseded reverses replaces replaced amends retired reverts".split()
)
_OPENING_CHARS = 600
_MOST_KNOWN = 65536
_known_terms: dict[str, frozenset[str]] = {}


def spelled(text: str) -> dict[str, str]:
    """The stems of a text's words that carry meaning, each with how the text spells it."""
    words = _meaningful_words(text)
    stems = stems_of(words)
    return {stems[word]: word for word in words}


def _meaningful_words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _POINTER.sub(" ", text)).lower()
    words = (pair or word for pair, word in _WORD.findall(spaced))
    return [word for word in words if word not in _PLAIN]


def terms(text: str) -> frozenset[str]:
    """The stems of a short text, or of a long one's opening."""
    known = _known_terms.get(text)
    return terms_of_each([text])[0] if known is None else known


def terms_of_each(texts: Sequence[str]) -> list[frozenset[str]]:
    """As `terms`. Stemming the words of many texts at once is far faster."""
    found = {text: _known_terms.get(text) for text in texts}
    words = {text: _meaningful_words(text[:_OPENING_CHARS]) for text, known in found.items() if known is None}
    stems = stems_of(word for of_text in words.values() for word in of_text)
    new = {text: frozenset(stems[word] for word in of_text) for text, of_text in words.items()}
    if len(_known_terms) > _MOST_KNOWN:
        _known_terms.clear()
    _known_terms.update(new)
    return [found[text] or new.get(text, frozenset()) for text in texts]


def overlap(one: str, other: str) -> float:
    """The part of the shorter text's words that the longer has too."""
    ours, theirs = terms(one), terms(other)
    return len(ours & theirs) / (min(len(ours), len(theirs)) or 1)


class Kin:
    """A set of texts in which to find the ones about the same thing as some other."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._terms = terms_of_each(texts)
        self._squares: dict[str, float] = {}
        self._weights: dict[frozenset[str], float] = {}
        self._counts = Counter(chain.from_iterable(self._terms))

    def rarity(self, term: str) -> float:
        """1 for a word that one text has, falling towards 0 for a word that all have."""
        size = len(self._terms) + 8
        return math.log(size / max(self._counts[term], 1)) / math.log(size)

    def weight(self, words: Iterable[str]) -> float:
        return math.fsum(self._squares.get(term) or self._square(term) for term in words)

    def _square(self, term: str) -> float:
        self._squares[term] = self.rarity(term) ** 2
        return self._squares[term]

    def whole_weight(self, words: frozenset[str]) -> float:
        if words not in self._weights:
            self._weights[words] = self.weight(words)
        return self._weights[words]

    def likeness(self, one: frozenset[str], other: frozenset[str]) -> float:
        shared = self.weight(one & other)
        return round(shared / math.sqrt(self.whole_weight(one) * self.whole_weight(other)), 6) if shared else 0

    def like(self, wanted: frozenset[str], least_shared: int = 2) -> list[tuple[float, int]]:
        """The texts that share words with `wanted`, as likeness from 0 to 1 and index, likest first."""
        counts = Counter(at for term in wanted for at in self._holders.get(term, ()))
        return self._likest_first(wanted, (at for at, count in counts.items() if count >= least_shared))

    def like_by_scan(self, wanted: frozenset[str], least_shared: int) -> list[tuple[float, int]]:
        """The same. For a few questions, looking at every text costs less than making an index."""
        shared = map(len, map(wanted.intersection, self._terms))
        return self._likest_first(wanted, (at for at, count in enumerate(shared) if count >= least_shared))

    def _likest_first(self, wanted: frozenset[str], among: Iterable[int]) -> list[tuple[float, int]]:
        return sorted(((self.likeness(wanted, self._terms[at]), at) for at in among), reverse=True)

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for at, held in enumerate(self._terms):
            for term in held:
                holders[term].append(at)
        return holders
