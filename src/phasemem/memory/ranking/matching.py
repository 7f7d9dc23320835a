"""How well items match a question: by keywords and by meaning, with the whole of it and with its best part."""

from dataclasses import dataclass

import numpy as np

from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.table import Flags, Positions, Scores, Table, standard
from phasemem.memory.wing.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Matches:
    """Each array has a value for each item, in standard deviations."""

    #: With the whole question, then with its best part.
    by_words: list[Scores]
    #: With its goal, then with its best part. Empty when there is no model.
    by_meaning: list[Scores]
    #: The item shares a word, or is close in meaning.
    is_related: Flags
    #: What fell short.
    notes: list[str]
    #: By stem, how rare each of the question's words is among the items, from 0 to 1.
    rarities: dict[str, float]
    #: Its cosine with the nearest part of the question, and that part's index. None when there is no model.
    closeness: Scores | None = None
    nearest_parts: Positions | None = None

    @property
    def every(self) -> list[Scores]:
        return [*self.by_words, *self.by_meaning]


def match(space: Workspace, table: Table, question: Question, pool: Positions) -> Matches:
    serials = table.serials[pool]
    keywords, rarities = lexical.bm25_with_rarities(
        space.ledger, "items", question.queries, serials, table.lengths[pool]
    )
    by_words = [standard(keywords[0]), standard(standard(keywords[1:]).max(axis=0))]
    shares_a_word = keywords[0] > 0

    rows = [table.rows[position] for position in pool.tolist()]
    vectors, queries, notes = meaning.prepared(space, question.parts, rows[::-1])
    if vectors is None:
        return Matches(by_words, [], shares_a_word, notes, rarities)
    cosines = vectors.cosines(queries, rows)
    lacks_vector = np.isnan(cosines[0])
    if lacks_vector.all():
        return Matches(by_words, [], shares_a_word, notes, rarities)
    cosines[:, lacks_vector] = cosines[:, ~lacks_vector].mean(axis=1, keepdims=True)
    closest = cosines.max(axis=0)
    by_meaning = [standard(cosines[0]), standard(closest)]
    is_related = shares_a_word | (closest >= LEAST_COSINE)
    return Matches(
        by_words, by_meaning, is_related, notes, rarities, closest.astype(np.float64), cosines.argmax(axis=0)
    )
