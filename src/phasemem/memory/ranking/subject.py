"""What a text has in common with a question: rare words, files and names of code."""

import math
from collections.abc import Mapping

from phasemem.memory.ranking.question import Question
from phasemem.model import Item
from phasemem.text.code_names import names_in
from phasemem.text.likeness import terms

#: A word of this rarity is in about one item of fifty, in a history of usual length.
_RARE = 0.5
_MOST_TELLING = 4
_NAMES_WITHIN_CHARS = 1500


class Subject:
    def __init__(self, question: Question, rarities: Mapping[str, float]) -> None:
        self._words = question.words
        self._names = question.names
        self._rarities = {stem: rarity for stem, rarity in rarities.items() if stem in self._words}

    def bearing(self, text: str) -> float:
        """How many rare words `text` shares with the question, the rarest counting for most."""
        rarities = (self._rarities[stem] for stem in terms(text) & self._rarities.keys())
        return math.fsum(rarity for rarity in rarities if rarity >= _RARE)

    def share_of_question(self, text: str) -> float:
        """How much of the question `text` holds, with rare words counting for more."""
        asked = sum(self._rarities.get(stem, 1) for stem in self._words)
        return sum(self._rarities[stem] for stem in self._shared(text)) / (asked or 1)

    def telling_words(self, text: str) -> list[str]:
        """The rare words that `text` shares, as the question spells them; or else the least common ones."""
        shared = self._shared(text)
        rare = [stem for stem in shared if self._rarities[stem] >= _RARE]
        return [self._words[stem] for stem in (rare or shared)[:_MOST_TELLING]]

    def shared_names(self, item: Item) -> list[str]:
        files = " ".join(item.detail.get("files", ()))
        return sorted(self._names & (names_in(item.text[:_NAMES_WITHIN_CHARS]) | names_in(files)))

    def _shared(self, text: str) -> list[str]:
        """Rarest first."""
        return sorted(terms(text) & self._rarities.keys(), key=lambda stem: (-self._rarities[stem], stem))
