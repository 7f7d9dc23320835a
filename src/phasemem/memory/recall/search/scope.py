"""What one search looks through, and which of that it may return."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from phasemem.errors import UsageError
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Row, Shelved
from phasemem.memory.ranking import lexical
from phasemem.memory.ranking.lexical import Numbers
from phasemem.memory.ranking.table import Flags, Table, passages_of, serials_of
from phasemem.memory.recall.search.query import Word
from phasemem.model import Item


def kind_named(name: str) -> ItemKind:
    try:
        return ItemKind(name.strip().lower())
    except ValueError:
        raise UsageError(f"there is no such kind of item; give one of {', '.join(sorted(ItemKind))}") from None


class Scope:
    """A room or a kind narrows the hits only: how rare a word is, is judged by the whole wing."""

    def __init__(self, moment: Moment, history: bool, room: str | None, kind: ItemKind | None) -> None:
        self.moment = moment
        self.view = moment.view
        self.history = history
        self._room = room
        self._kind = kind

    def has_ended(self, item: Item) -> bool:
        """Whether it is left out for that."""
        return not self.history and self.moment.has_ended(item)

    def is_of_kind(self, item: Item) -> bool:
        return self._kind in (None, item.kind)

    def wants(self, item: Item) -> bool:
        if not self.is_of_kind(item):
            return False
        return not self._room or self._room in (item.room, self.view.survey.drawers[item.drawer or ""].room)

    def items_holding(self, words: Sequence[Word]) -> Flags:
        """Whether each word (a line) is in each of `rows` (a column)."""
        return self._holding("items", self.row_serials, words)

    def passages_holding(self, words: Sequence[Word]) -> Flags:
        return self._holding("passages", self.passage_serials, words)

    def _holding(self, corpus: str, serials: Numbers, words: Sequence[Word]) -> Flags:
        terms = sorted({term for word in words for spelling in word.spellings for term in spelling})
        of_terms = lexical.holders(self.view.ledger, corpus, terms, serials)
        of_words = np.zeros((len(words), len(serials)), dtype=np.bool_)
        for line, word in enumerate(words):
            for spelling in word.spellings:
                of_words[line] |= of_terms[list(map(terms.index, spelling))].all(axis=0)
        return of_words

    @cached_property
    def rows(self) -> list[Row]:
        """With those that were replaced, which lead to their successors."""
        view = self.view
        moment = self.moment
        rows = [*view.rows, *view.former_rows] if self.history or moment.day else view.rows
        if self.history:
            rows = [*rows, *view.foreign_rows]
        if not moment.is_now:
            rows = [row for row in rows if moment.admits(row.item, self.history or row.item.id in view.endings)]
        return rows

    @cached_property
    def row_serials(self) -> Numbers:
        return serials_of(self.rows)

    @cached_property
    def wanted_rows(self) -> Flags:
        if not (self._room or self._kind):
            return np.ones(len(self.rows), dtype=np.bool_)
        return np.array([self.wants(row.item) for row in self.rows], dtype=np.bool_)

    @cached_property
    def shelves(self) -> dict[int, Shelved]:
        """By reading. A diary entry repeats its phase's items, so it is searched only when its room is asked for."""
        shelves = [*self.view.shelves.values(), *self._foreign_shelves]
        shelves = [each for each in shelves if each.drawer.kind != DrawerKind.DIARY or each.drawer.room == self._room]
        if not self.moment.is_now:
            shelves = [shelved for shelved in shelves if self.moment.has_begun(self.view.as_a_whole(shelved))]
        return {shelved.version.reading: shelved for shelved in shelves}

    @property
    def passage_serials(self) -> Numbers:
        return self._passages[:, 0]

    @cached_property
    def wanted_passages(self) -> Flags:
        if self._kind not in (None, ItemKind.PASSAGE):
            return np.zeros(len(self._passages), dtype=np.bool_)
        readings = [reading for reading, each in self.shelves.items() if self._room in (None, each.drawer.room)]
        return np.isin(self._passages[:, 1], readings)

    @cached_property
    def _passages(self) -> NDArray[np.int64]:
        passages = np.concatenate([self.view.derived(Table).passages, passages_of(self.view, self._foreign_shelves)])
        searched: NDArray[np.int64] = passages[np.isin(passages[:, 1], list(self.shelves))]
        return searched

    @property
    def _foreign_shelves(self) -> list[Shelved]:
        return list(self.view.elsewhere.values()) if self.history else []
