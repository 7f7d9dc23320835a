"""For whoever opens a file or reviews a change: what broke there, and what binds it."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

from phasemem.memory.code.marking import with_former_paths
from phasemem.memory.history.files import Files
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall.action import file_worth
from phasemem.memory.recall.action.page import BINDING, TROUBLE
from phasemem.memory.recall.action.record import Record, is_trouble
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.text import quoting

#: One file's paths from the project's root: the present one, then those that it had.
Paths = Sequence[str]

#: A fault or a decision that is worth less is left out; and one that is worth this much, said unasked.
_LEAST_WORTH = 1.4
_IMPORTANT = 2.2
_MOST_UNASKED = 3
_PATH_CHARS = 60


class _Found(NamedTuple):
    worth: float
    item: Item
    path: str
    #: It is the successor of the decision that names the file.
    is_heir: bool = False


def on_file(space: Workspace, view: Knowledge, source: str) -> dict[str, Iterable[Entry]]:
    record = view.derived(Record)
    faults, decisions = _found(view, with_former_paths(space, [source])[source])
    return {TROUBLE: _of_faults(record, faults), BINDING: _of_decisions(record, decisions)}


def on_change(space: Workspace, view: Knowledge, changed: Sequence[Paths]) -> dict[str, Iterable[Entry]]:
    """Each file's best comes before any file's second best."""
    record = view.derived(Record)
    # git's log does not have a rename that is not yet committed.
    earlier = with_former_paths(space, [paths[-1] for paths in changed])
    of_files = [_found(view, [*paths, *earlier[paths[-1]]]) for paths in changed]
    faults = _in_turn([faults for faults, _ in of_files])
    decisions = _in_turn([decisions for _, decisions in of_files])
    paths = {found.item.id: found.path for found in reversed([*faults, *decisions])}

    def with_its_file(entry: Entry) -> Entry:
        path = paths.get(entry.item.id)
        return replace(entry, text=f"{quoting.excerpt(path, _PATH_CHARS)}: {entry.text}") if path else entry

    return {
        TROUBLE: map(with_its_file, _of_faults(record, faults)),
        BINDING: map(with_its_file, _of_decisions(record, decisions)),
    }


def important_on_file(space: Workspace, view: Knowledge, source: str) -> list[Entry]:
    """What is worth saying to someone who did not ask, best first."""
    record = view.derived(Record)
    paths = with_former_paths(space, [source])[source]
    faults, decisions = ([each for each in found if each.worth >= _IMPORTANT] for found in _found(view, paths))
    entries = zip_longest(_of_faults(record, faults), _of_decisions(record, decisions))
    return list(filter(None, chain.from_iterable(entries)))[:_MOST_UNASKED]


def _of_faults(record: Record, faults: list[_Found]) -> Iterator[Entry]:
    return record.folded((found.item, f"it was met in {found.path}") for found in faults)


def _of_decisions(record: Record, decisions: list[_Found]) -> Iterator[Entry]:
    for found in decisions:
        yield record.entry(found.item, f"it {'replaced one that ' if found.is_heir else ''}names {found.path}")


def _in_turn(of_files: list[list[_Found]]) -> list[_Found]:
    rounds = (sorted(filter(None, one_of_each), key=_lateness) for one_of_each in zip_longest(*of_files))
    return list(chain.from_iterable(rounds))


def _lateness(found: _Found) -> tuple[float, str]:
    return -round(found.worth, 4), found.item.id


def _found(view: Knowledge, paths: Paths) -> tuple[list[_Found], list[_Found]]:
    """A file's faults and the decisions on it, the worthiest first."""
    files = view.derived(Files)
    record = view.derived(Record)
    faults = []
    decisions = []
    names = {posixpath.basename(path) for path in paths}
    for item in {each.id: each for each in (*files.items_listing(paths), *files.items_naming(paths))}.values():
        # The later of two that are otherwise equal is likelier to be true of the file still.
        recency = view.place_of(item) / (len(view.phases) + 1) / 2
        if is_trouble(item) and not item.valid_to:
            faults.append(_Found(file_worth.of_fault(item, paths[0], names) + recency, item, paths[0]))
        elif binding := record.in_force(item):
            worth = file_worth.of_decision(item, paths[0], names) + recency
            decisions.append(_Found(worth, binding, paths[0], is_heir=binding.id != item.id))
    return _worthiest(faults), _worthiest(decisions)


def _worthiest(found: list[_Found]) -> list[_Found]:
    return sorted((each for each in found if each.worth >= _LEAST_WORTH), key=_lateness)
