"""A view's items as columns, so that choosing among 100,000 of them takes no loop in Python."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from phasemem.kinds import Room
from phasemem.memory.history.view import Row, Shelved, View
from phasemem.model import Item

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

#: Stands in for the kind of a diary entry that is on no phase, such as a handoff.
DIARY = "diary"
#: Added to each item's length, so that BM25 does not favour the very shortest.
_LENGTH_PADDING = 40
#: Scores are compared to this many places, so that every machine gives one order.
_DECIMALS = 4


class Table:
    """Get it with `view.derived(Table)`. Each array has one value for each of `view.rows`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.rows = view.rows
        self.serials = serials_of(self.rows)
        self.lengths = lengths_of(self.rows)
        #: The place of its phase; one past the last for a note.
        self.places = np.array([view.place_or_end(row.item.phase_key) for row in self.rows], dtype=np.int64)
        self._kinds = [DIARY if _is_passing_remark(row.item) else row.item.kind for row in self.rows]
        self._masks: dict[tuple[str, ...], Flags] = {}

    def of_kind(self, *kinds: str) -> Flags:
        if kinds not in self._masks:
            self._masks[kinds] = np.array([kind in kinds for kind in self._kinds], dtype=np.bool_)
        return self._masks[kinds]

    @cached_property
    def positions(self) -> dict[str, int]:
        """By an item's id."""
        return {row.item.id: position for position, row in enumerate(self.rows)}

    @cached_property
    def by_gist(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for position, row in enumerate(self.rows):
            holders[row.gist].append(position)
        return dict(holders)

    @cached_property
    def passages(self) -> NDArray[np.int64]:
        return passages_of(self._view, self._view.shelves.values())


def _is_passing_remark(item: Item) -> bool:
    """Of the diary, only a reflection on a phase is of use to a later one."""
    return item.room == Room.DIARY and not item.phase_key


def serials_of(rows: list[Row]) -> NDArray[np.int64]:
    return np.array([row.serial for row in rows], dtype=np.int64)


def lengths_of(rows: list[Row]) -> NDArray[np.int64]:
    return np.array([len(row.item.text) + _LENGTH_PADDING for row in rows], dtype=np.int64)


def passages_of(view: View, shelves: Iterable[Shelved]) -> NDArray[np.int64]:
    """The serial and the reading of each passage of some drawers, one a line."""
    readings = [shelved.version.reading for shelved in shelves]
    return np.array(view.ledger.readings.passage_owners(readings), dtype=np.int64).reshape(-1, 2)


def standard(values: NDArray[np.floating]) -> Scores:
    """Along the last axis: how many standard deviations above the mean."""
    centred = values.astype(np.float64) - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-6))


def best(scores: NDArray[np.floating], most: int) -> Positions:
    """The positions of the highest scores, highest first. Ties go to the earlier position."""
    if len(scores) <= most:
        return np.argsort(-scores, kind="stable")
    above = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return above[np.argsort(-scores[above], kind="stable")[:most]]


def best_first(scores: Scores) -> list[int]:
    """Every position."""
    positions: list[int] = best(scores.round(_DECIMALS), len(scores)).tolist()
    return positions
