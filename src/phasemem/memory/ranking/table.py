"""A view's items as columns, so that choosing among 100,000 of them takes no loop in Python."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from phasemem.memory.history.view import Shelved, View

Scores = NDArray[np.float64]


class Table:
    """Get it with `view.derived(Table)`. Each array has one value for each of `view.rows`."""

    def __init__(self, view: View) -> None:
        self._view, self.rows = view, view.rows
        items = [row.item for row in self.rows]
        self.serials = np.array([row.serial for row in self.rows], dtype=np.int64)
        self.lengths = np.array([len(item.text) for item in items], dtype=np.int64) + 40
        #: The place of its phase; one past the last for a note.
        self.places = np.array([view.position.get(item.phase_key, len(view.phases)) for item in items], dtype=np.int64)
        self._kinds = [item.kind if item.room != "diary" else "diary" for item in items]
        self._masks: dict[tuple[str, ...], NDArray[np.bool_]] = {}

    def of_kind(self, *kinds: str) -> NDArray[np.bool_]:
        if kinds not in self._masks:
            self._masks[kinds] = np.array([kind in kinds for kind in self._kinds], dtype=np.bool_)
        return self._masks[kinds]

    @cached_property
    def at(self) -> dict[str, int]:
        return {row.item.id: at for at, row in enumerate(self.rows)}

    @cached_property
    def by_gist(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for at, row in enumerate(self.rows):
            holders[row.gist].append(at)
        return dict(holders)

    @cached_property
    def passages(self) -> NDArray[np.int64]:
        return passages_of(self._view, self._view.shelves.values())


def passages_of(view: View, shelves: Iterable[Shelved]) -> NDArray[np.int64]:
    """The serial and the reading of each passage of some drawers, one a line."""
    readings = [shelved.version.reading for shelved in shelves]
    return np.array(view.ledger.readings.passage_owners(readings), dtype=np.int64).reshape(-1, 2)


def standard(values: NDArray[np.floating]) -> Scores:
    """Along the last axis: how many standard deviations above the mean."""
    centred = values.astype(np.float64) - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-6))


def best(scores: NDArray[np.floating], most: int) -> NDArray[np.intp]:
    """The positions of the highest scores, highest first. Ties go to the earlier position."""
    if len(scores) <= most:
        return np.argsort(-scores, kind="stable")
    above = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return above[np.argsort(-scores[above], kind="stable")[:most]]
