"""The evidence that a new item changes an old one, for every pair of the two."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phasemem.memory.history.view import View
from phasemem.memory.ranking.table import Scores
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text import likeness, quoting
from phasemem.text.labels import LABEL

SIGNALS = ("meaning", "words", "names", "phase", "cue")
_TEXT_CHARS = 4000
#: Code, names such as `max_retries` or `AuthGate`, file names, and values such as `30s` or `#ff8800`.
_NAME = regex(r"`([^`\s]{2,60})`|([\w#/.-]*(?:\w[_./]\w|[a-z][A-Z]|\d)[\w/.-]*\w|\b[A-Z]{3,}\b)")
_POINTER = regex(rf"{LABEL}|[Pp]hases?[ -][\d.]+")
_CUE = regex(
    r"\b(?:remov|replac|delet|drop|instead|no longer|super[sc]ed|revers|revert|retir|switch|chang|renam|mov(?:e|ing)"
    r"|migrat|deprecat|overrid|rework|redesign|previous|old\b|now\b|current)|→|->",
    re.I,
)
#: A young project has few texts, so each word is taken to be missing from this many more.
_UNSEEN_TEXTS = 30
#: How many of a phase's best matches say how related it is.
_BEST_OF_A_PHASE = 3


@lru_cache(maxsize=16384)
def words_of(text: str) -> frozenset[str]:
    return frozenset(likeness.spelled(text[:_TEXT_CHARS]))


@lru_cache(maxsize=16384)
def names_of(text: str) -> frozenset[str]:
    found = _NAME.findall(_POINTER.sub(" ", text[:_TEXT_CHARS]))
    return frozenset((code or name).strip("()").lower() for code, name in found)


def signals(view: View, news: Sequence[Item], olds: Sequence[Item], cosines: Scores) -> Scores:
    """By new item, old item and signal, in the order of `SIGNALS`. `cosines` are 0 where there is no model."""
    words = np.sqrt(_alike(news, olds, lambda item: words_of(f"{quoting.subject_of(item)} {item.text}")))
    places = np.array([view.place_of(old) for old in olds])
    columns = {
        "meaning": cosines,
        "words": words,
        "names": np.sqrt(_alike(news, olds, lambda item: names_of(item.text))),
        "phase": _of_its_phase((cosines + words).max(axis=0), places),
        "cue": np.array([[bool(_CUE.search(new.text[:_TEXT_CHARS]))] for new in news]),
    }
    return np.stack([np.broadcast_to(columns[name], cosines.shape) for name in SIGNALS], axis=-1).astype(np.float64)


def _alike(news: Sequence[Item], olds: Sequence[Item], terms: Callable[[Item], frozenset[str]]) -> Scores:
    """The cosine of each pair's terms, with the rare ones counting for more."""
    of_news = list(map(terms, news))
    of_olds = list(map(terms, olds))
    holders = Counter(term for held in (*of_olds, *of_news) for term in held)
    total = len(olds) + len(news) + _UNSEEN_TEXTS
    rarity = {term: math.log(total / count) for term, count in holders.items()}
    columns = {term: column for column, term in enumerate(sorted(frozenset().union(*of_news)))}

    def unit_vectors(texts: list[frozenset[str]]) -> Scores:
        vectors = np.zeros((len(texts), len(columns)))
        for line, held in enumerate(texts):
            size = math.sqrt(math.fsum(rarity[term] ** 2 for term in held))
            for term in held & columns.keys():
                vectors[line, columns[term]] = rarity[term] / size
        return vectors

    return unit_vectors(of_news) @ unit_vectors(of_olds).T


def _of_its_phase(closeness: Scores, places: NDArray[np.int64]) -> Scores:
    """For each old item, how close the closest items of its phase are: a rework changes several at once."""
    related = np.zeros(len(places))
    for place in np.flatnonzero(np.bincount(places)):
        members = places == place
        related[members] = np.sort(closeness[members])[-_BEST_OF_A_PHASE:].mean()
    return related
