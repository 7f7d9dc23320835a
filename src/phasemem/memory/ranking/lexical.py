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
#: BM25's two constants: how soon repeating a term stops counting, and how much a long row is held back.
_K1 = 1.2
_B = 0.6
#: Of a longer query, only the most frequent terms count.
_MOST_TERMS = 600
#: Beyond this many new rows, reading postings afresh is faster than adding to them.
_MOST_ADDED = 2000
#: The cache is emptied when it has more occurrences than this. Each term counts for some more, for its arrays.
_MOST_KEPT = 3_000_000
_TERM_OVERHEAD = 50
#: A count is kept in one byte.
_MOST_COUNT = 255


class Match(NamedTuple):
    scores: NDArray[np.float32]
    #: How much of the query each row holds, from 0 to 1, with rare words counting for more.
    shares: NDArray[np.float32]
    #: The score of a row of usual length that has each of the query's words once.
    whole: float


class _Posting(NamedTuple):
    """Where one term occurs."""

    serials: NDArray[np.int32]
    #: How often in each of those rows.
    counts: NDArray[np.uint8]


_NOWHERE = _Posting(np.zeros(0, dtype=np.int32), np.zeros(0, dtype=np.uint8))


class _Postings:
    """The posting of each term that has been asked for so far, among the rows up to `newest`."""

    def __init__(self) -> None:
        self.newest = 0
        self.of_term: dict[str, _Posting] = {}
        self._size = 0

    def extend_to(self, ledger: Ledger, corpus: str, newest: int) -> None:
        if newest <= self.newest:
            return
        added = ledger.keywords.after(corpus, self.newest, _MOST_ADDED) if self.of_term else []
        if len(added) == _MOST_ADDED or self._size > _MOST_KEPT:
            self.of_term = {}
            self._size = 0
        elif added:
            self._add_rows(added)
            last_serial, _ = added[-1]
            newest = max(newest, last_serial)
        self.newest = newest

    def _add_rows(self, rows: list[tuple[int, list[str]]]) -> None:
        occurrences = defaultdict(list)
        for serial, terms in rows:
            for term in terms:
                if term in self.of_term:
                    occurrences[term].append(serial)
        for term, serials in occurrences.items():
            old = self.of_term[term]
            new = _counted(np.array(serials))
            self.of_term[term] = _Posting(
                np.concatenate([old.serials, new.serials]), np.concatenate([old.counts, new.counts])
            )

    def load(self, ledger: Ledger, corpus: str, terms: list[str]) -> None:
        new_terms = [term for term in terms if term not in self.of_term]
        if not new_terms:
            return
        listed = ledger.keywords.occurrences(corpus, new_terms)
        for term in new_terms:
            serials = np.fromstring(listed.get(term, ""), dtype=np.int64, sep=",")
            self.of_term[term] = _counted(serials[serials <= self.newest])
            self._size += len(serials) + _TERM_OVERHEAD


#: By corpus.
_POSTINGS = Slot[dict[str, _Postings]](dict)


def _counted(occurrences: Numbers) -> _Posting:
    """`np.unique` gives the same, in several times as long on arrays this short."""
    if not len(occurrences):
        return _NOWHERE
    ordered = np.sort(occurrences)
    edges = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))
    counts = edges[1:] - edges[:-1]
    return _Posting(ordered[edges[:-1]].astype(np.int32), np.minimum(counts, _MOST_COUNT).astype(np.uint8))


class _Asked(NamedTuple):
    #: In alphabetical order, so that scores are always summed, and so rounded, in the same way.
    terms: list[str]
    #: For each query and term, what grows with how often the query has it; 0 where it has not.
    emphases: NDArray[np.float64]


class _Scored(NamedTuple):
    scores: NDArray[np.float32]
    #: The summed rarity of the asked terms that each row has, and of all of them.
    rarity_held: NDArray[np.float32]
    rarity_asked: float
    #: By term, for those that some row has.
    rarities: dict[str, float]


@lru_cache(maxsize=256)
def _terms_of(query: str) -> dict[str, int]:
    """An edit leaves most parts of a question as they were."""
    [terms] = index_terms([words.for_query(query)])
    return dict(Counter(terms).most_common(_MOST_TERMS))


@lru_cache(maxsize=16)
def _asked(queries: tuple[str, ...]) -> _Asked:
    counted = list(map(_terms_of, queries))
    terms = sorted(set().union(*counted))
    index_of = {term: index for index, term in enumerate(terms)}
    emphases = np.zeros((len(queries), len(terms)))
    for line, counts in enumerate(counted):
        emphases[line, [index_of[term] for term in counts]] = 1 + np.log(list(counts.values()))
    return _Asked(terms, emphases)


def bm25(
    ledger: Ledger, corpus: str, queries: Sequence[str], serials: Numbers, lengths: Numbers | None = None
) -> NDArray[np.float32]:
    """Each query's score (a line) for each row of the corpus that is in `serials` (a column)."""
    return _scored(ledger, corpus, queries, serials, lengths, with_shares=False).scores


def bm25_with_rarities(
    ledger: Ledger, corpus: str, queries: Sequence[str], serials: Numbers, lengths: Numbers
) -> tuple[NDArray[np.float32], dict[str, float]]:
    """As `bm25`; and for each asked term that a row has, how rare it is: from 0 to about 1, where one row has it."""
    scored = _scored(ledger, corpus, queries, serials, lengths, with_shares=False)
    rarest = float(np.log(2 + len(serials) / 1.5))
    return scored.scores, {term: rarity / rarest for term, rarity in scored.rarities.items()}


def match(ledger: Ledger, corpus: str, query: str, serials: Numbers, lengths: Numbers | None = None) -> Match:
    """One query's scores for the rows in `serials`, and how much of the query each of them holds."""
    scored = _scored(ledger, corpus, [query], serials, lengths, with_shares=True)
    whole = scored.rarity_asked or 1
    return Match(scored.scores[0], scored.rarity_held / whole, whole)


def holders(ledger: Ledger, corpus: str, terms: list[str], serials: Numbers) -> NDArray[np.bool_]:
    """Whether each index term (a line) is in each row of the corpus that is in `serials` (a column)."""
    held = np.zeros((len(terms), len(serials)), dtype=np.bool_)
    if len(serials):
        postings = _postings(ledger, corpus, terms, serials)
        for line, term in enumerate(terms):
            held[line] = np.isin(serials, postings.of_term[term].serials)
    return held


def _postings(ledger: Ledger, corpus: str, terms: list[str], serials: Numbers) -> _Postings:
    postings = ledger.cache[_POSTINGS].setdefault(corpus, _Postings())
    postings.extend_to(ledger, corpus, int(serials.max()))
    postings.load(ledger, corpus, terms)
    return postings


def _scored(
    ledger: Ledger, corpus: str, queries: Sequence[str], serials: Numbers, lengths: Numbers | None, with_shares: bool
) -> _Scored:
    row_count = len(serials)
    scores = np.zeros((len(queries), row_count), dtype=np.float32)
    rarity_held = np.zeros(row_count, dtype=np.float32)
    terms, emphases = _asked(tuple(queries))
    if not (row_count and terms):
        return _Scored(scores, rarity_held, 0, {})

    term_of, columns, counts = _occurrences(_postings(ledger, corpus, terms, serials), terms, serials)
    holder_counts = np.bincount(term_of, minlength=len(terms))
    rarities = np.log(1 + (row_count - holder_counts + 0.5) / (holder_counts + 0.5))
    weights = counts / (counts + _damping(row_count, lengths)[columns]) * (rarities * (_K1 + 1))[term_of]
    starts = np.cumsum(holder_counts) - holder_counts
    for line, of_query in enumerate(emphases):
        used = np.flatnonzero(of_query)
        at = slice(None) if len(used) == len(terms) else _runs(starts[used], holder_counts[used])
        scores[line] = np.bincount(columns[at], weights[at] * of_query[term_of[at]], row_count)
    if with_shares:
        rarity_held[:] = np.bincount(columns, rarities[term_of], row_count)
    known = {term: rarity for term, rarity, held in zip(terms, rarities.tolist(), holder_counts, strict=True) if held}
    return _Scored(scores, rarity_held, float(rarities.sum()), known)


def _occurrences(postings: _Postings, terms: list[str], serials: Numbers) -> tuple[Numbers, Numbers, NDArray[np.uint8]]:
    """Term by term, for each row among `serials` that has it: the term's index, the row's, and how often."""
    of_terms = [postings.of_term[term] for term in terms]
    column_of = np.full(postings.newest + 1, -1, dtype=np.int64)
    column_of[serials] = np.arange(len(serials))
    columns = column_of.take(np.concatenate([posting.serials for posting in of_terms]))
    term_of = np.repeat(np.arange(len(terms)), [len(posting.serials) for posting in of_terms])
    counts = np.concatenate([posting.counts for posting in of_terms])
    wanted = np.flatnonzero(columns >= 0)
    return term_of[wanted], columns[wanted], counts[wanted]


def _runs(starts: Numbers, lengths: Numbers) -> Numbers:
    """The positions in several runs, one run after another."""
    begun = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - begun, lengths) + np.arange(lengths.sum()))


def _damping(row_count: int, lengths: Numbers | None) -> NDArray[np.float32]:
    """For each column, the count at which a term has half of its full weight. It is higher in a longer row."""
    sizes = np.ones(row_count, dtype=np.float32) if lengths is None else lengths.astype(np.float32)
    return np.asarray(_K1 * (1 - _B + _B * sizes / max(sizes.mean(), 1)))
