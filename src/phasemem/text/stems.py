"""The one stemmer: the keyword index's own, so that every comparison of words agrees with search."""

import sqlite3
import threading
from collections.abc import Iterable, Sequence
from functools import cache

from phasemem.patterns import regex

TOKENIZER = "porter unicode61 remove_diacritics 2"
#: Porter's rules are for Latin letters.
_LATIN_WORD = regex(r"[a-z\d\xdf-\u024f]+")
_MOST_REMEMBERED = 200_000

_remembered: dict[str, str] = {}
_lock = threading.Lock()


def index_terms(texts: Sequence[str]) -> list[list[str]]:
    """Each text's terms, exactly as the index would hold them. No text is ever parsed as a query."""
    terms: list[list[str]] = [[] for _ in texts]
    with _lock:
        scratch = _scratch()
        try:
            scratch.executemany("INSERT INTO texts (rowid, words) VALUES (?, ?)", enumerate(texts))
            for term, at in scratch.execute("SELECT term, doc FROM terms"):
                terms[at].append(term)
        finally:
            scratch.rollback()
    return terms


def stems_of(words: Iterable[str]) -> dict[str, str]:
    """Each lower-case word with its stem. Asking for many at once is far faster than for one at a time."""
    stems = {word: _remembered.get(word, "") for word in words}
    new = [word for word, stem in stems.items() if not stem]
    if not new:
        return stems
    stems.update(zip(new, new, strict=True))
    latin = list(filter(_LATIN_WORD.fullmatch, new))
    for word, terms in zip(latin, index_terms(latin), strict=True):
        if len(terms) == 1:
            stems[word] = terms[0]
    if len(_remembered) > _MOST_REMEMBERED:
        _remembered.clear()
    _remembered.update(stems)
    return stems


@cache
def _scratch() -> sqlite3.Connection:
    """An empty index in memory. Whoever uses it holds the lock."""
    scratch = sqlite3.connect(":memory:", check_same_thread=False)
    scratch.execute(f"CREATE VIRTUAL TABLE texts USING fts5(words, tokenize = '{TOKENIZER}', content = '')")
    scratch.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(texts, instance)")
    # The stemmer can cut a non-Latin word inside a character; such a term matches nothing.
    scratch.text_factory = lambda term: term.decode("utf-8", "ignore")
    return scratch
