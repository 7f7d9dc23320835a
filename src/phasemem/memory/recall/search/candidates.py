"""Find the items and passages that may answer a query, each with what speaks for it."""

from dataclasses import dataclass

import numpy as np

from phasemem.config.layers import DEFAULT_MODEL
from phasemem.embedding.embedder import Embedder, Matrix
from phasemem.files import decode
from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.ranking.table import Flags, Scores, best, lengths_of
from phasemem.memory.recall.search import language
from phasemem.memory.recall.search.passages import Untagger
from phasemem.memory.recall.search.query import Query
from phasemem.memory.recall.search.scope import Scope
from phasemem.memory.recall.search.weights import WEIGHTS
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.text import likeness, words

#: An item that nobody searched for must hold this much of the query, or be this close to it.
_PLAIN_SHARE = 0.4
_PLAIN_COSINE = 0.5
#: A search of less than this part of the wing weighs every row: the wing's nearest may all lie outside it.
_NARROW_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Candidate:
    item: Item
    #: What the words that it shares with the query are worth.
    by_words: float
    #: With the query. It is 0 where the model has no say.
    cosine: float = 0


class Finder:
    def __init__(self, space: Workspace, scope: Scope, query: Query) -> None:
        self._scope = scope
        self._query = query
        self._ledger = scope.view.ledger
        self._reads_only_english = space.settings.model == DEFAULT_MODEL
        rows = scope.rows
        self._in_items = lexical.match(self._ledger, "items", query.keywords, scope.row_serials, lengths_of(rows))
        self._prepared = None
        # To the English model, any two texts of another language are alike.
        if rows and not (self._reads_only_english and query.is_english is False):
            self._prepared = meaning.prepared(space, [query.text], rows[::-1])
        self.notes = self._prepared.notes if self._prepared else []

    @property
    def puts_keywords_first(self) -> bool:
        return self._reads_only_english and language.is_mostly_foreign(self._scope.view)

    @property
    def reader(self) -> Embedder | None:
        """The model, if it has a say in this search."""
        if self.puts_keywords_first and not self._query.is_english:
            return None
        return self._vectors.embedder if self._vectors else None

    def items(self, most: int) -> list[Candidate]:
        found = self._items(most, has_model=self.reader is not None)
        return [each for each in found if each.by_words or self._is_alike(each)]

    def plain_items(self, most: int) -> list[Candidate]:
        """Those that are relevant beyond doubt."""
        return list(filter(self._is_plain, self._items(most, has_model=self._vectors is not None)))

    def passages(self, most: int) -> list[Candidate]:
        scope = self._scope
        matched = lexical.match(self._ledger, "passages", self._query.keywords, scope.passage_serials)
        has_model = self.reader is not None
        by_words = _worth(matched, scope.passages_holding(self._query.names), has_model) * scope.wanted_passages
        places = {int(scope.passage_serials[at]): at for at in best(by_words, most) if by_words[at]}

        texts: dict[int, Untagger] = {}
        found = []
        for serial, (reading, passage) in self._ledger.readings.passages(places).items():
            shelved = scope.shelves[reading]
            if reading not in texts:
                texts[reading] = Untagger(decode(self._ledger.drawers.content(shelved.version.id)))
            text = texts[reading].stretch(passage.start, passage.stop)
            # The index holds the tags too, and they may be all that matched.
            if self._query.words_in(text):
                item = scope.view.passage(shelved, text, passage.line, passage.end_line)
                at = places[serial]
                cosine = has_model * WEIGHTS.passage_cosine * float(matched.shares[at]) ** WEIGHTS.every_word_power
                found.append(Candidate(item, float(by_words[at]), cosine))
        return found

    @property
    def _vectors(self) -> meaning.Meaning | None:
        return self._prepared.meaning if self._prepared else None

    def _items(self, most: int, has_model: bool) -> list[Candidate]:
        rows = self._scope.rows
        names = self._scope.items_holding(self._query.names)
        by_words = _worth(self._in_items, names, has_model) * self._scope.wanted_rows
        positions = {at for at in best(by_words, most).tolist() if by_words[at]}
        cosines = np.zeros(len(rows))
        if has_model and self._prepared and self._vectors:
            positions.update(self._nearest(self._vectors, self._prepared.asked[0], most))
            weighed = sorted(positions)
            found = self._vectors.cosines(self._prepared.asked, [rows[at] for at in weighed])
            cosines[weighed] = np.nan_to_num(found[0])
        weighed = sorted(positions)
        scores = by_words[weighed] + WEIGHTS.meaning * cosines[weighed]
        chosen = [weighed[place] for place in best(scores, most)]
        return [Candidate(rows[at].item, float(by_words[at]), float(cosines[at])) for at in chosen]

    def _nearest(self, vectors: meaning.Meaning, asked: Matrix, most: int) -> list[int]:
        scope = self._scope
        wanted: list[int] = np.flatnonzero(scope.wanted_rows).tolist()
        if len(wanted) < _NARROW_SHARE * len(scope.view.rows):
            return wanted
        nearest = set(vectors.nearest(asked, most))
        return [at for at in wanted if scope.rows[at].gist in nearest]

    def _is_alike(self, candidate: Candidate) -> bool:
        if candidate.cosine < LEAST_COSINE:
            return False
        return not (self._reads_only_english and words.is_english(candidate.item.text) is False)

    def _is_plain(self, candidate: Candidate) -> bool:
        # Counted word by word, since in a young wing the words that it lacks would outweigh all others.
        wanted = likeness.terms(self._query.text)
        is_wordy = len(wanted & likeness.terms(candidate.item.text)) >= max(2, _PLAIN_SHARE * len(wanted))
        if not self._vectors:
            return is_wordy
        return (is_wordy and candidate.cosine >= LEAST_COSINE) or candidate.cosine >= _PLAIN_COSINE


def _worth(matched: lexical.Match, names: Flags, has_model: bool) -> Scores:
    """Keywords count by how much of the query they answer, so that a few stray matches do not bury a paraphrase."""
    scores = matched.scores / matched.whole
    # A text that says the words again and again answers little better than one that says them once.
    scores = np.minimum(scores, 1 + (scores - 1) * WEIGHTS.repeated)
    weight = WEIGHTS.keywords
    if not has_model:
        weight += WEIGHTS.keywords_alone / (float(scores.max(initial=0)) or 1)
    worth: Scores = weight * scores + WEIGHTS.every_word * matched.shares**WEIGHTS.every_word_power
    if len(names):
        worth += WEIGHTS.names * names.mean(axis=0)
    return worth.astype(np.float64)
