"""BM25 over the keyword index.

FTS5 holds the terms, but its own ranking counts old versions and later phases too. Scoring here,
over just the rows that may be returned, gives the same inputs the same order in every palace.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.text import words
from phasemem.text.stems import index_terms

Numbers = NDArray[np.int64]
_K1, _B = 1.2, 0.6
_MOST_TERMS = 600
#: Beyond this many new rows, reading postings afresh is faster than adding to them.
_MOST_ADDED = 2000
_MOST_KEPT = 3_000_000


class Match(NamedTuple):
    scores: NDArray[np.float32]
    #: How much of the query each row holds, from 0 to 1, with rare words counting for more.
    shares: NDArray[np.float32]
    #: The score of a row of usual length that has each of the query's words once.
    whole: float


class _Postings:
    """For each term asked so far: the rows up to `newest` that hold it, and how often."""

    def __init__(self) -> None:
        self.newest, self.size = 0, 0
        self.held: dict[str, tuple[NDArray[np.int32], NDArray[np.uint8]]] = {}

    def bring_up(self, ledger: Ledger, corpus: str, newest: int) -> None:
        if newest <= self.newest:
            return
        added = ledger.keywords.after(corpus, self.newest, _MOST_ADDED) if self.held else []
        if len(added) == _MOST_ADDED or self.size > _MOST_KEPT:
            self.held, self.size, added = {}, 0, []
        more = defaultdict(list)
        for serial, terms in added:
            for term in terms:
                if term in self.held:
                    more[term].append(serial)
        for term, serials in more.items():
            (holders, counts), (new_holders, new_counts) = self.held[term], _counted(np.array(serials))
            self.held[term] = np.concatenate([holders, new_holders]), np.concatenate([counts, new_counts])
        self.newest = max(newest, added[-1][0] if added else 0)

    def load(self, ledger: Ledger, corpus: str, terms: list[str]) -> None:
        new = [term for term in terms if term not in self.held]
        listed = ledger.keywords.occurrences(corpus, new) if new else {}
        for term in new:
            serials = np.fromstring(listed.get(term, ""), dtype=np.int64, sep=",")
            self.held[term] = _counted(serials[serials <= self.newest])
            self.size += len(serials) + 50


#: By corpus.
_POSTINGS = Slot[dict[str, _Postings]](dict)


def _counted(serials: Numbers) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    holders, counts = np.unique(serials, return_counts=True)
    return holders.astype(np.int32), np.minimum(counts, 255).astype(np.uint8)


@lru_cache(maxsize=16)
def _asked(queries: tuple[str, ...]) -> list[tuple[str, list[tuple[int, float]]]]:
    """Each term, with the queries that have it and its weight in each."""
    asked = defaultdict(list)
    for line, terms in enumerate(index_terms([words.for_query(query) for query in queries])):
        for term, count in Counter(terms).most_common(_MOST_TERMS):
            asked[term].append((line, float(1 + np.log(count))))
    return sorted(asked.items())


def bm25(
    ledger: Ledger, corpus: str, queries: Sequence[str], serials: Numbers, lengths: Numbers | None = None
) -> NDArray[np.float32]:
    """Each query's score (a line) for each row of the corpus that is in `serials` (a column)."""
    return _scored(ledger, corpus, queries, serials, lengths, False)[0]


def match(ledger: Ledger, corpus: str, query: str, serials: Numbers, lengths: Numbers | None = None) -> Match:
    scores, held, whole = _scored(ledger, corpus, [query], serials, lengths, True)
    return Match(scores[0], held / (whole or 1), whole or 1)


def _scored(
    ledger: Ledger, corpus: str, queries: Sequence[str], serials: Numbers, lengths: Numbers | None, with_shares: bool
) -> tuple[NDArray[np.float32], NDArray[np.float32], float]:
    # One column more, for the rows that are not among `serials`.
    scores = np.zeros((len(queries), len(serials) + 1), dtype=np.float32)
    held, whole = np.zeros(len(serials) + 1, dtype=np.float32), 0.0
    if not len(serials):
        return scores[:, :0], held[:0], 0
    postings = ledger.cache[_POSTINGS].setdefault(corpus, _Postings())
    postings.bring_up(ledger, corpus, int(serials.max()))
    column_of = np.full(postings.newest + 1, len(serials), dtype=np.int32)
    column_of[serials] = np.arange(len(serials))
    sizes = np.ones(len(serials), dtype=np.float32) if lengths is None else lengths.astype(np.float32)
    damping: NDArray[np.float32] = np.append(_K1 * (1 - _B + _B * sizes / max(sizes.mean(), 1)), np.float32(1))
    asked = _asked(tuple(queries))
    postings.load(ledger, corpus, [term for term, _ in asked])
    for term, askers in asked:
        holders, counts = postings.held[term]
        columns = column_of.take(holders)
        spread = np.count_nonzero(columns < len(serials))
        rarity = float(np.log(1 + (len(serials) - spread + 0.5) / (spread + 0.5)))
        whole += rarity
        if spread:
            weights = counts / (counts + damping.take(columns))
            for line, emphasis in askers:
                scores[line][columns] += weights * (rarity * emphasis * (_K1 + 1))
            if with_shares:
                held[columns] += rarity
    return scores[:, :-1], held[:-1], whole
