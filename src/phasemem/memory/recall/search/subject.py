"""Whether a wing has anything on a query's subject. Some text is always the best match, however poor it is."""

from typing import NamedTuple

import numpy as np

from phasemem.config.layers import DEFAULT_MODEL
from phasemem.memory.recall.search.query import Query
from phasemem.memory.recall.search.ranking import Closeness
from phasemem.memory.recall.search.scope import Scope

#: With fewer items and passages than this, a wing lacks most words of any question, and few match by chance.
_YOUNG_SIZE = 300
_YOUNG_SHARE = 1 / 3
#: Where little can be asked of the words, this closeness in meaning will do.
_SOME_CLOSENESS = 0.33
#: Of a list of keywords, this much is enough. Whoever types one seldom expects them all.
_LIST_SHARE = 0.5
#: Fewer words than this meet in some text of any wing.
_LEAST_TOGETHER = 2.5
#: More than this many count whatever else the query has, such as the paths in a pasted error.
_BEYOND_CHANCE = 4
#: How close in meaning a text must come, less so much for each word that speaks for the subject, up to a few.
_CLOSENESS = 0.5
_CLOSENESS_A_WORD = 0.04
_MOST_WORDS_COUNTED = 4
#: A text this close as a whole needs no word in common.
_PARAPHRASE_COSINE = 0.45
#: To the multilingual model all texts are somewhat closer. Other models are taken to be like it.
_CLOSER_IN_OTHER_MODELS = 0.05


class Evidence(NamedTuple):
    """The first three are counts of the query's words."""

    asked: float
    #: The most that any one text holds.
    together: float
    #: Those that the wing never uses.
    unknown: float
    #: Some text holds one of the query's identifiers.
    has_name: bool
    #: How many items and passages the wing has.
    size: int

    @property
    def is_whole(self) -> bool:
        """One text holds all of the query's words."""
        return self.together == self.asked > 0


def is_known(found: Evidence, query: Query, nearest: Closeness | None, model: str) -> bool:
    """`nearest` is None where no model has a say."""
    if not found.asked:
        return False
    if found.has_name or found.is_whole:
        return True
    closeness = (nearest.word_by_word + nearest.cosine) / 2 if nearest else None
    if found.size < _YOUNG_SIZE:
        return _is_known_to_a_young_wing(found, query, closeness)
    if not query.is_sentence and found.together >= _LIST_SHARE * found.asked:
        return closeness is None or closeness >= _SOME_CLOSENESS
    if nearest is None or closeness is None:
        return _is_known_by_words(found)

    words_for_it = min(max(found.together - found.unknown, 0), _MOST_WORDS_COUNTED)
    needed = _CLOSENESS - _CLOSENESS_A_WORD * words_for_it
    if model != DEFAULT_MODEL:
        return closeness >= needed + _CLOSER_IN_OTHER_MODELS
    return closeness >= needed or nearest.cosine >= _PARAPHRASE_COSINE


def _is_known_to_a_young_wing(found: Evidence, query: Query, closeness: float | None) -> bool:
    if found.together and not query.is_sentence:
        return True
    if closeness is not None:
        return closeness >= _SOME_CLOSENESS
    return found.together >= min(_YOUNG_SHARE * found.asked, _LEAST_TOGETHER)


def _is_known_by_words(found: Evidence) -> bool:
    if found.together >= _LEAST_TOGETHER:
        return found.together > min(found.unknown, _BEYOND_CHANCE)
    if found.asked < _LEAST_TOGETHER:
        return found.together >= _LIST_SHARE * found.asked
    return not found.unknown and found.together >= found.asked - 1


def evidence(scope: Scope, query: Query) -> Evidence:
    words = [*query.words, *query.names]
    holders = np.concatenate([scope.items_holding(words), scope.passages_holding(words)], axis=1)
    wanted = np.concatenate([scope.wanted_rows, scope.wanted_passages])
    of_words = holders[: len(query.words)]
    of_names = holders[len(query.words) :]
    weights = np.array([word.weight for word in query.words], dtype=np.float32)
    return Evidence(
        asked=float(weights.sum()),
        together=float((weights @ of_words[:, wanted]).max(initial=0)),
        unknown=float(weights[~of_words.any(axis=1)].sum()),
        has_name=bool(of_names[:, wanted].any()),
        size=len(wanted),
    )
