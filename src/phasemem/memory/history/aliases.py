"""The ids that other palaces give the same drawers and items.

An id follows from the names that a phase's folder and file had when a palace first saw them. So two clones that met a
phase on either side of a renumbering know it by two sets of ids, and each must understand the other's rulings.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import product

from phasemem.ledger import Ledger
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture.digest import item_id
from phasemem.memory.capture.survey import Survey
from phasemem.model import Phase, make_id
from phasemem.planning import numbering
from phasemem.planning.syntax import names

#: Between a phase's first number and its last, the numbers that it may have had on the way.
_MOST_STEPS = 6


class Aliases:
    def __init__(self, ledger: Ledger, found: Survey) -> None:
        self._ledger = ledger
        self._found = found

    def drawer(self, foreign: str) -> str | None:
        return self._drawers.get(foreign)

    def item(self, foreign: str) -> str | None:
        return self._items.get(foreign)

    @cached_property
    def _drawers(self) -> dict[str, str]:
        found = self._found
        written = self._ledger.provenance.numberings()
        by_phase: dict[str, list[Drawer]] = defaultdict(list)
        for drawer in found.drawers.values():
            by_phase[drawer.phase].append(drawer)
        phases = {phase.key: phase for phase in (*found.remembered, *found.phases)}
        aliases: dict[str, str] = {}
        for phase in phases.values():
            if phase.kind != "phase" or not phase.number:
                continue
            drawers = by_phase[phase.key]
            versions = [(each.id, version.hash) for each in drawers for version in found.versions.get(each.id, ())]
            seen = {then for version in versions for then in written.get(version, {}).values()}
            name = numbering.pair_of(phase.name)[1]
            former = {number for then in seen for number, each in then if each == name}
            for drawer in drawers:
                aliases |= dict.fromkeys(_drawer_ids(phase, drawer, former, phases), drawer.id)
        return {foreign: own for foreign, own in aliases.items() if foreign not in found.drawers}

    @cached_property
    def _items(self) -> dict[str, str]:
        aliases = {}
        foreign_ids = defaultdict(list)
        for foreign, own in self._drawers.items():
            foreign_ids[own].append(foreign)
        for own, others in foreign_ids.items():
            drawer = self._found.drawers[own]
            readings = {version.reading for version in self._found.versions.get(own, ())}
            for stored, foreign in product(self._ledger.readings.items(readings), others):
                aliases[item_id(drawer._replace(id=foreign), stored.excerpt)] = stored.id
        return aliases


def _drawer_ids(phase: Phase, drawer: Drawer, former: set[str], known_keys: Container[str]) -> Iterator[str]:
    """The folder and the file may each have been first seen under any of the phase's numbers."""
    numbers = _all_between({numbering.plain(phase.number), *former})
    spellings = [_spelled_like(phase.number, number) for number in numbers]
    for of_folder, of_file in product(spellings, repeat=2):
        key = make_id(phase.kind, phase.workstream, phase.name.replace(phase.number, of_folder, 1))
        if key == phase.key or key not in known_keys:
            yield make_id(key, re.sub(rf"^{names.NUMBER}(?=-)", of_file, drawer.name))


def _all_between(numbers: set[str]) -> set[str]:
    whole = [int(number) for number in numbers if number.isdigit()]
    if not whole or max(whole) - min(whole) > _MOST_STEPS:
        return numbers
    return numbers | set(map(str, range(min(whole), max(whole))))


def _spelled_like(model: str, number: str) -> str:
    """GSD pads a number to two digits, and writes its letter as a capital."""
    width = 1 if re.match(r"\d(?!\d)", model) else 2
    return re.sub(r"^\d+", lambda digits: digits[0].zfill(width), number).upper()
