"""What each signal of a search is worth."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SearchWeights:
    """Rounded from a fit to questions on real histories; docs/benchmarks.md has the method."""

    keywords: float = 5.5
    #: The part that counts of a keyword score beyond that for each word once.
    repeated: float = 0.25
    #: Where no model has a say, the best keyword match counts for this much more, however poor it is.
    keywords_alone: float = 4.0
    every_word: float = 8.0
    #: A share of the query's words counts as "every word" to this power, so only when it is nearly all.
    every_word_power: int = 6
    #: For a text that holds the identifiers of the query.
    names: float = 5.0
    meaning: float = 11.0
    #: A passage has no vector. One that has every word of the query is taken to be this close to it.
    passage_cosine: float = 0.6
    #: For the best few, in place of `meaning`: how well they answer each word of the query, in standard deviations.
    word_by_word: float = 4.0
    #: That signal covers the keywords too, which then keep this part of their worth.
    keywords_reread: float = 0.5

    #: A hit is likelier the answer when its phase has other good hits.
    phase: float = 0.4

    #: People ask what was decided and what went wrong. Other kinds get nothing.
    decided_or_met: float = 2.5
    #: On top of that, for a CONTEXT's decision: it is where the thing was decided.
    decided_here: float = 0.8
    pattern: float = 0.8
    #: A rejected option or a pitfall that was not asked for. It shares its words with what was chosen or met.
    not_taken: float = -2.0
    passage: float = -4.0
    #: For a kind that the query's wording asks for.
    asked_for: float = 2.5


WEIGHTS = SearchWeights()
