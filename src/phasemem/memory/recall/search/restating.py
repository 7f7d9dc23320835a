"""Trace a hit that only says something again, as a SUMMARY, a PLAN or STATE.md does, to the item that said it first."""

import re
from dataclasses import replace
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.recall.search.passages import sentences
from phasemem.memory.recall.search.query import Query
from phasemem.memory.recall.search.scope import Scope
from phasemem.model import Item
from phasemem.text.likeness import terms
from phasemem.text.repeats import Said

#: A sentence says an item again when it has this share of the shorter one's words, and this many.
_SHARED = 0.7
_LEAST_SHARED_WORDS = 3
_COPIED_KINDS = (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.DELIVERY)
_LEFT_OUT = " …"


class Originals:
    def __init__(self, scope: Scope, query: Query, matches: list[Item]) -> None:
        self._scope = scope
        self._query = query
        self._items = [item for item in matches if item.kind != ItemKind.PASSAGE]

    def in_place_of(self, match: Item) -> list[Item]:
        """What to give for a match: itself, its original, or both where it adds some of what was asked."""
        if match.kind == ItemKind.PASSAGE:
            return self._for_passage(match)
        if match.kind not in _COPIED_KINDS or _is_decided_here(match):
            return [match]
        original = self._deciding(match)
        if original is None or not self._words(match) <= self._words(original):
            return [match]
        return [original]

    def _words(self, item: Item) -> frozenset[int]:
        return self._query.words_in(f"{item.heading}\n{item.text}")

    def _deciding(self, copy: Item) -> Item | None:
        """The CONTEXT's decision that `copy` repeats. Only PROJECT.md speaks for more phases than its own."""
        said = Said()
        for item in filter(_is_decided_here, self._items):
            is_same_work = item.phase_key == copy.phase_key or copy.artifact == DrawerKind.PROJECT
            if is_same_work and item.elsewhere == copy.elsewhere:
                said.add(item)
        return said.earlier(copy)

    def _for_passage(self, passage: Item) -> list[Item]:
        parts = sentences(passage.text)
        asked = [self._query.words_in(part) for part in parts]
        closed = self._closed_for(passage)
        ended = [self._ended_in(part, closed) for part in parts]
        most = max(map(len, asked))

        # The sentences that match best are why it was found. The rest only came along.
        originals = []
        has_own_point = False
        for part, words, its_ended in zip(parts, asked, ended, strict=True):
            if len(words) < most:
                continue
            original = its_ended or self._standing_in(replace(passage, text=part))
            if original and (its_ended or words <= self._words(original)):
                originals.append(original)
            else:
                has_own_point = True
        if not has_own_point:
            return [
                original for original in originals if self._scope.has_ended(original) or self._scope.wants(original)
            ]
        kept = [_LEFT_OUT if its_ended else part for part, its_ended in zip(parts, ended, strict=True)]
        text = re.sub(f"(?:{_LEFT_OUT})+", _LEFT_OUT, "".join(kept)).strip() if any(ended) else passage.text
        return [*originals, replace(passage, text=text)]

    def _standing_in(self, sentence: Item) -> Item | None:
        said = Said()
        for item in sorted(self._items, key=lambda item: not _is_decided_here(item)):
            if item.elsewhere == sentence.elsewhere and not self._scope.has_ended(item):
                said.add(item)
        return said.earlier(sentence)

    def _ended_in(self, sentence: str, closed: list[Item]) -> Item | None:
        """The one of `closed` that a sentence says again, unless something that stands is as like it."""
        words = terms(sentence)
        if len(words) < _LEAST_SHARED_WORDS:
            return None
        likest = max(closed, key=lambda item: _likeness(words, item), default=None)
        if likest is None or not _likeness(words, likest):
            return None
        view = self._scope.view
        successor = view.latest(likest)
        if successor and successor.id != likest.id and _is_nearer(sentence, successor, likest):
            return None
        return likest

    def _closed_for(self, passage: Item) -> list[Item]:
        """A decision ends wherever it is said, and all else in its own file: another may tell of a promise kept."""
        return [item for item in self._ended if item.kind == ItemKind.DECISION or item.drawer == passage.drawer]

    @cached_property
    def _ended(self) -> list[Item]:
        scope = self._scope
        closed = [scope.view.items[item_id] for item_id in scope.view.endings if item_id in scope.view.items]
        return sorted(filter(scope.has_ended, closed), key=lambda item: not _is_decided_here(item))


def _is_decided_here(item: Item) -> bool:
    return item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT


def _likeness(words: frozenset[str], item: Item) -> int:
    """How many words they share; 0 when that is too few."""
    its_words = terms(item.text)
    shared = len(words & its_words)
    least = max(min(_LEAST_SHARED_WORDS, len(its_words)), _SHARED * min(len(words), len(its_words)), 2)
    return shared if shared >= least else 0


def _is_nearer(sentence: str, successor: Item, ended: Item) -> bool:
    """Judged by what tells the two apart, which may be no more than a number."""

    def marks(text: str) -> frozenset[str]:
        return terms(text) | frozenset(re.findall(r"(?<![\w-])\d+", text))

    own = marks(sentence)
    new = marks(successor.text)
    old = marks(ended.text)
    return len(own & new - old) > len(own & old - new)
