"""BM25 over the keyword index.

FTS5 holds the terms, but its own ranking counts old versions and later phases too. Scoring here,
over just the rows that may be returned, gives the same inputs the same order in every palace.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phasemem.index import words
from phasemem.ledger import Ledger, keywords

_K1, _B = 1.2, 0.6
_MOST_TERMS = 600


def bm25(
    ledger: Ledger,
    corpus: str,
    queries: Sequence[str],
    serials: Sequence[int],
    lengths: Sequence[int] | None = None,
) -> NDArray[np.float32]:
    """Each query's score (a line) for each row of the corpus that is in `serials` (a column)."""
    scores = np.zeros((len(queries), len(serials)), dtype=np.float32)
    if not serials:
        return scores
    order = np.argsort(serials)
    ordered = np.asarray(serials)[order]
    sizes = np.asarray(lengths or [1] * len(serials), dtype=np.float32)
    damping = _K1 * (1 - _B + _B * sizes / max(sizes.mean(), 1))
    asked: dict[str, list[tuple[int, int]]] = {}
    for line, terms in enumerate(keywords.stems([words.for_query(query) for query in queries])):
        for term, count in Counter(terms).most_common(_MOST_TERMS):
            asked.setdefault(term, []).append((line, count))
    for term, askers in sorted(asked.items()):
        if not (listed := ledger.keywords.occurrences(corpus, term)):
            continue
        holders, counts = np.unique(np.fromstring(listed, dtype=np.int64, sep=","), return_counts=True)
        at = np.minimum(np.searchsorted(ordered, holders), len(ordered) - 1)
        wanted = ordered[at] == holders
        columns, counts = order[at[wanted]], counts[wanted]
        rarity = np.log(1 + (len(serials) - len(columns) + 0.5) / (len(columns) + 0.5))
        weights = rarity * counts * (_K1 + 1) / (counts + damping[columns])
        for line, count in askers:
            scores[line, columns] += weights * (1 + np.log(count))
    return scores
