"""For whoever meets an error: the same trouble before, with its cause and its fix."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

from phasemem.memory.capture.digest import GIST_CHARS
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import meaning
from phasemem.memory.ranking.packing import Entry, is_safe
from phasemem.memory.ranking.table import Table
from phasemem.memory.recall.action import output
from phasemem.memory.recall.action.record import FOUND_AFTERWARDS, Record
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text.likeness import spelled
from phasemem.text.stems import stems_of
from phasemem.text.words import FUNCTION_WORDS

MOST_ENTRIES = 3
_TOLD_CHARS = 1200
#: A word, a name such as `SECRET_KEY` or `no-any-return`, or two Chinese characters.
_TOKEN = regex(r"(?=([\u3040-\u9fff]{2}))|([^\W\u3040-\u9fff]++(?:[-.][^\W\u3040-\u9fff]++){0,4})")
_PART = regex(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
#: Every error and every record of one has these, so only as part of a phrase do they tell one from another.
_ANY_FAILURE = frozenset(
    "error errors err failed fails fail failure failures failing exception fatal warning issue fix fixed found "
    "cannot could unable test tests file files line code command run running expected got rule task plan during "
    "verification committed modified py ts js main src exit status call calls called use used using value type "
    "name".split()
)
_SAYS_NOTHING = _ANY_FAILURE | FUNCTION_WORDS
#: As `F401`, `TS2345` or `ECONNREFUSED`.
_ERROR_CODE = regex(r"\b(?:[A-Z]{1,4}\d{3,5}|E(?!RR)[A-Z]{5,14}|ERR_[A-Z_]{4,40})\b")
#: What a shared pair of words adds to the weight of the shared words, where a word that one record has counts 1.
_PAIR = 0.3
#: How many of the best matches by their words are compared by meaning too.
_COMPARED = 40
_BY_MEANING = 2
_NEARLY_BEST = 0.55
# What makes two errors the same trouble. Set on real outputs and real records; docs/benchmarks.md has the figures.
_PARTS_OF_A_LONG_NAME = 4
_MANY_WORDS = 4
_MUCH_WEIGHT = 1.25
_MOST_OF_A_LINE = 0.6
_NOT_UNRELATED = 0.2
_COSINE_WEIGHT = 4
_ENOUGH = 2.65
_ALLOWANCE_FOR_A_DESCRIPTION = 0.45
#: A young project has few records, so each word is taken to be missing from this many more.
_UNSEEN_TROUBLES = 30
_MOST_NAMED = 5


class _Words(NamedTuple):
    single: frozenset[str]
    #: Words that follow one another, as in a message that is quoted.
    pairs: frozenset[tuple[str, str]]
    codes: frozenset[str]


def _words(text: str) -> _Words:
    tokens = [pair or token for pair, token in _TOKEN.findall(text)]
    lowered = [token.lower() for token in tokens if token.lower() not in FUNCTION_WORDS]
    parts = [
        part.lower() for token in tokens if not (token.isalpha() and token.islower()) for part in _PART.findall(token)
    ]
    telling = {word for word in (*lowered, *parts) if len(word) > 1 and word not in _SAYS_NOTHING}
    stems = stems_of([*telling, *lowered])
    single = frozenset(stems[word] for word in telling if not (word.isdigit() and len(word) < 3))
    return _Words(single, frozenset(pairwise(stems[word] for word in lowered)), frozenset(_ERROR_CODE.findall(text)))


class _Known:
    """The words of each trouble on record. Get it with `view.derived(_Known)`."""

    def __init__(self, view: Knowledge) -> None:
        self.troubles = view.derived(Record).troubles
        texts = [f"{item.detail.get('symptom', '')} {item.text}"[:_TOLD_CHARS] for item in self.troubles]
        self.words = list(map(_words, texts))
        self._holders = Counter(chain.from_iterable(words.single for words in self.words))

    def weight(self, words: frozenset[str]) -> float:
        """A word that one record has counts 1, and one that all have, next to nothing."""
        size = len(self.troubles) + _UNSEEN_TROUBLES
        return math.fsum((1 - math.log(self._holders[word] or 1, size)) ** 2 for word in words)


@dataclass(frozen=True, slots=True)
class _Match:
    trouble: Item
    #: By all that it shares with the output, for its length.
    by_words: float
    #: What it shares with the line that is most like it: the words, their weight with that of the pairs, and the pairs.
    shared: frozenset[str]
    weight: float
    pairs: int
    #: That weight's share of the line's.
    share: float
    codes: frozenset[str]
    #: None when there is no model.
    cosine: float | None = None

    @property
    def score(self) -> float:
        return self.by_words + _BY_MEANING * (self.cosine or 0) - 0.1 * (self.trouble.artifact in FOUND_AFTERWARDS)

    def is_the_same_trouble(self, is_described: bool) -> bool:
        """Any two errors share some words, so this takes a code, a long name, many words, or the model's agreement."""
        if self.codes or any(word.count("_") >= _PARTS_OF_A_LONG_NAME - 1 for word in self.shared):
            return True
        # Someone's own words for an error share fewer with the record than its output would.
        allowance = _ALLOWANCE_FOR_A_DESCRIPTION * is_described
        has_many_words = len(self.shared) >= _MANY_WORDS - is_described and self.weight >= _MUCH_WEIGHT - allowance
        if self.cosine is None:
            is_most_of_the_line = len(self.shared) > 1 and self.share >= _MOST_OF_A_LINE
            is_in_order = self.pairs > 0 or is_described
            return (has_many_words or is_most_of_the_line) and is_in_order
        if has_many_words and self.cosine >= _NOT_UNRELATED:
            return True
        return min(self.weight, _MUCH_WEIGHT) + _COSINE_WEIGHT * self.cosine >= _ENOUGH - allowance


def on_error(space: Workspace, view: Knowledge, text: str) -> list[Entry]:
    """At most three, the likeliest first. None when the trouble is new."""
    lines = output.telling_lines(text)
    known = view.derived(_Known)
    matches = sorted(_matches(known, lines), key=lambda match: (-round(match.by_words, 6), match.trouble.id))
    matches = _with_cosines(space, view, lines, matches[:_COMPARED])
    matches.sort(key=lambda match: -round(match.score, 4))
    is_described = output.is_a_description(text)
    sure = [match for match in matches[: 2 * MOST_ENTRIES] if match.is_the_same_trouble(is_described)]
    if not sure:
        return []
    least = min(_NEARLY_BEST * sure[0].score, sure[-1].score)
    near = [match for match in matches if match.score >= least]
    entries = view.derived(Record).folded((match.trouble, _reason(match)) for match in near)
    return list(islice((entry for entry in entries if is_safe(entry.text)), MOST_ENTRIES))


def _matches(known: _Known, lines: list[str]) -> Iterator[_Match]:
    asked = list(map(_words, lines))
    every_word = frozenset[str]().union(*(line.single for line in asked))
    for trouble, told in zip(known.troubles, known.words, strict=True):
        if every_word.isdisjoint(told.single):
            continue
        weight, pairs, line = max(((*_evidence(known, line, told), line) for line in asked), key=lambda each: each[0])
        yield _Match(
            trouble=trouble,
            by_words=(known.weight(every_word & told.single) + _PAIR * pairs) / math.sqrt(len(told.single)),
            shared=_shared(line, told),
            weight=weight,
            pairs=pairs,
            share=(weight - _PAIR * pairs) / known.weight(line.single),
            codes=line.codes & told.codes,
        )


def _shared(line: _Words, told: _Words) -> frozenset[str]:
    """`package.json` is one thing in common, and not three."""
    shared = line.single & told.single
    wholes = [word for word in shared if not word.isalpha()]
    return shared.difference(part for part in shared for whole in wholes if part != whole and part in whole)


def _evidence(known: _Known, line: _Words, told: _Words) -> tuple[float, int]:
    """The weight of what a line shares with a record, and how many pairs of words are in that."""
    shared = _shared(line, told)
    if not shared:
        return 0, 0
    pairs = sum(not shared.isdisjoint(pair) for pair in line.pairs & told.pairs)
    return known.weight(shared) + _PAIR * pairs, pairs


def _with_cosines(space: Workspace, view: Knowledge, lines: list[str], matches: list[_Match]) -> list[_Match]:
    if not matches:
        return []
    table = view.derived(Table)
    rows = [table.rows[table.positions[match.trouble.id]] for match in matches]
    vectors, asked, _ = meaning.prepared(space, [" ".join(lines)[:GIST_CHARS]], rows)
    if vectors is None:
        return matches
    cosines = vectors.cosines(asked, rows)[0].tolist()
    return [
        match if math.isnan(cosine) else replace(match, cosine=cosine)
        for match, cosine in zip(matches, cosines, strict=True)
    ]


def _reason(match: _Match) -> str:
    """In the record's own spelling, since the output may hold what must not be repeated."""
    if match.codes:
        return f"both have the code {', '.join(sorted(match.codes))}"
    spelling = spelled(match.trouble.text)
    words = sorted(spelling[stem] for stem in match.shared if stem in spelling)
    return f"both have the words {', '.join(words[:_MOST_NAMED])}" if words else "it is close in meaning"
