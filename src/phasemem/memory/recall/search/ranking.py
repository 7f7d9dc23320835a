"""Put the candidates of a search in order."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from phasemem.embedding.embedder import Embedder
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.capture.digest import GIST_CHARS, gist
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.recall.search.candidates import Candidate
from phasemem.memory.recall.search.passages import sentences
from phasemem.memory.recall.search.query import Query
from phasemem.memory.recall.search.weights import WEIGHTS
from phasemem.model import Item
from phasemem.text.words import FUNCTION_WORDS

_BY_KIND: dict[str, float] = {
    ItemKind.DECISION: WEIGHTS.decided_or_met,
    ItemKind.PROBLEM: WEIGHTS.decided_or_met,
    ItemKind.SURPRISE: WEIGHTS.decided_or_met,
    ItemKind.NOTE: WEIGHTS.decided_or_met,
    ItemKind.PATTERN: WEIGHTS.pattern,
    ItemKind.REJECTED: WEIGHTS.not_taken,
    ItemKind.PITFALL: WEIGHTS.not_taken,
    ItemKind.PASSAGE: WEIGHTS.passage,
}
_HITS_OF_A_PHASE = 3
#: A note has no phase, and so vouches for itself by this much of its score.
_OWN_SUPPORT = 0.8
#: How many of the best are read again, word by word. Each takes a run of the model.
_REREAD = 10
#: Keeps a word that all the texts answer about equally from telling them apart.
_LEAST_SPREAD = 0.03
_UNWEIGHED = " ".join([*sorted(FUNCTION_WORDS), "? . , ' ` - _"])
_DECIMALS = 4


class Hit(NamedTuple):
    score: float
    item: Item


class Closeness(NamedTuple):
    """How near to the query the nearest of the best candidates comes."""

    word_by_word: float
    cosine: float


class _Weighed(NamedTuple):
    candidate: Candidate
    #: What its kind and its phase add.
    context: float

    @property
    def score(self) -> float:
        return _own_score(self.candidate) + self.context


def at_a_glance(candidates: list[Candidate], query: Query) -> list[Hit]:
    """Best first, with no further run of the model."""
    return [Hit(each.score, each.candidate.item) for each in _in_order(candidates, query)]


def in_full(
    candidates: list[Candidate], query: Query, reader: Embedder | None, puts_keywords_first: bool, rereads: bool
) -> tuple[list[Hit], Closeness | None]:
    """Best first; and their closeness, or None where no model has read them."""
    weighed = _in_order(candidates, query)
    # They keep the scores of the places that they move to, which compare with the rest and with other wings'.
    scores = [each.score for each in weighed]
    closeness = None
    if reader and weighed and rereads:
        weighed[:_REREAD], closeness = _reread(weighed[:_REREAD], query, reader)
    if reader and puts_keywords_first:
        weighed.sort(key=lambda each: -_by_words_alone(each.candidate, query))
    return [Hit(score, each.candidate.item) for score, each in zip(scores, weighed, strict=True)], closeness


def _by_words_alone(candidate: Candidate, query: Query) -> float:
    return candidate.by_words + _prior(candidate.item, query.favoured) if candidate.by_words else -np.inf


def _in_order(candidates: list[Candidate], query: Query) -> list[_Weighed]:
    by_phase = defaultdict(list)
    for candidate in candidates:
        by_phase[candidate.item.phase_key].append(_own_score(candidate))
    support = {key: sum(sorted(scores)[-_HITS_OF_A_PHASE:]) / _HITS_OF_A_PHASE for key, scores in by_phase.items()}

    weighed = []
    for candidate in candidates:
        item = candidate.item
        hits = support[item.phase_key] if item.phase_key else _own_score(candidate) * _OWN_SUPPORT
        context = WEIGHTS.phase * hits + _prior(item, query.favoured)
        weighed.append(_Weighed(candidate, context))
    return sorted(weighed, key=lambda each: _place(each.score, each.candidate.item))


def _place(score: float, item: Item) -> tuple[float, str, int]:
    """The same on every machine."""
    return -round(score, _DECIMALS), item.source or "", item.line


def _own_score(candidate: Candidate) -> float:
    return candidate.by_words + WEIGHTS.meaning * candidate.cosine


def _prior(item: Item, favoured: frozenset[str]) -> float:
    if item.kind in favoured:
        return WEIGHTS.decided_or_met + WEIGHTS.asked_for
    if item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT:
        return WEIGHTS.decided_or_met + WEIGHTS.decided_here
    return _BY_KIND.get(item.kind, 0)


def _reread(weighed: list[_Weighed], query: Query, reader: Embedder) -> tuple[list[_Weighed], Closeness]:
    """Match each word of the query with the likest word of each text. One vector for a whole text blurs that."""
    texts = [_telling_part(each.candidate.item, query) for each in weighed]
    likeness = reader.word_by_word(query.text, texts, unweighed=_UNWEIGHED)
    standing_out = (likeness - likeness.mean(axis=0)) / (likeness.std(axis=0) + _LEAST_SPREAD)

    places = []
    for each, by_meaning in zip(weighed, standing_out.mean(axis=1).tolist(), strict=True):
        score = WEIGHTS.keywords_reread * each.candidate.by_words + WEIGHTS.word_by_word * by_meaning + each.context
        places.append(_place(score, each.candidate.item))
    order = sorted(range(len(weighed)), key=places.__getitem__)

    by_words = float(likeness.mean(axis=1).max())
    cosines = [each.candidate.cosine for each in weighed if each.candidate.item.kind != ItemKind.PASSAGE]
    return [weighed[at] for at in order], Closeness(by_words, max(cosines, default=LEAST_COSINE))


def _telling_part(item: Item, query: Query) -> str:
    """The model reads only a text's opening. Of a passage, it gets what starts at the sentence that matches best."""
    if item.kind != ItemKind.PASSAGE:
        return gist(item)
    parts = sentences(item.text)
    counts = [len(query.words_in(part)) for part in parts]
    return "".join(parts[counts.index(max(counts)) :])[:GIST_CHARS]
