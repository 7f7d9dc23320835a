"""The view itself: the standing drawers, put in the order of their phases and read out as items."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind, Room, is_side_record
from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.drawers import Drawer
from phasemem.ledger.tables.readings import StoredItem
from phasemem.memory.capture.former_ids import FORMERLY
from phasemem.memory.capture.numbers.renumbering import UNCHANGED, Renumbering
from phasemem.memory.capture.survey import Survey
from phasemem.memory.history.view import phases
from phasemem.memory.history.view.shelves import Shelved, Shelves, day_part
from phasemem.memory.history.view.timeline import Timeline
from phasemem.model import Excerpt, Item, Phase

T = TypeVar("T")

_CITED_BY_FILE_NAME = (DrawerKind.DOCUMENT, DrawerKind.INSTRUCTIONS)
_FILE_NAME_CHARS = 60
_PROBLEM, _PROBLEMS = ItemKind.PROBLEM.value, Room.PROBLEMS.value


class Row(NamedTuple):
    """An item with its keys in the keyword and vector indexes."""

    item: Item
    serial: int
    gist: str


class _Inputs(NamedTuple):
    """All that goes into a drawer's rows."""

    reading: int
    source: str | None
    drawer: Drawer
    citation: str
    phase_name: str | None
    wing: str
    is_present: bool


#: The last view's rows. Making them is slow, and most are the same from one view to the next.
_ROWS = Slot[dict[_Inputs, list[Row]]](dict)


class View(Shelves, Timeline):
    def __init__(self, ledger: Ledger, found: Survey, known_at: str | None = None) -> None:
        """With `known_at`, the wing as the palace knew it at that time."""
        Shelves.__init__(self, ledger, found, known_at)
        Timeline.__init__(self, phases.described_in_order(self))
        self._derived: dict[object, Any] = {}
        self._remembered_phases = {phase.key: phase for phase in found.remembered}
        self._renumberings = phases.renumberings(self, self)
        self._renumber_outlines()

    def _renumber_outlines(self) -> None:
        if not self._renumberings:
            return
        for drawer_id, renumbering in self._renumberings.items():
            shelved = self.shelves[drawer_id]
            self.shelves[drawer_id] = replace(shelved, outline=renumbering.outline(shelved.outline))
        self.by_phase = self._grouped_by_phase()

    def numbers_in(self, drawer_id: str | None) -> Renumbering:
        """How to read the phase numbers in a drawer's text. Its outline has today's numbers already."""
        return self._renumberings.get(drawer_id or "", UNCHANGED)

    def derived(self, make: Callable[[Self], T]) -> T:
        """`make(self)`, worked out once for as long as this view is kept."""
        if make not in self._derived:
            self._derived[make] = make(self)
        value: T = self._derived[make]
        return value

    @cached_property
    def written(self) -> list[Row]:
        """The items of the standing versions as their files have them: phase by phase, then notes."""
        shelves: dict[_Inputs, Shelved] = {}
        for phase_key in (*(phase.key for phase in self.phases), ""):
            for shelved in self.by_phase.get(phase_key, ()):
                shelves[self._inputs(shelved)] = shelved
        last_time = self.ledger.cache[_ROWS]
        rows = {inputs: last_time.get(inputs, []) for inputs in shelves}
        to_make = {inputs.reading: inputs for inputs in shelves if inputs not in last_time}
        makers = {reading: self._maker(shelves[inputs]) for reading, inputs in to_make.items()}
        for stored in self.ledger.readings.items(to_make):
            item = makers[stored.reading](stored.id, stored.excerpt)
            rows[to_make[stored.reading]].append(Row(item, stored.serial, stored.gist))
        self.ledger.cache[_ROWS] = rows
        return [row for drawer_rows in rows.values() for row in drawer_rows]

    @cached_property
    def rows(self) -> list[Row]:
        """`written`, with whatever this view knows to have become of each item."""
        return self.written

    @cached_property
    def items(self) -> dict[str, Item]:
        """The items of `rows`, by id."""
        return {row.item.id: row.item for row in self.rows}

    @property
    def rooms(self) -> list[str]:
        """Those that hold a drawer or an item."""
        return sorted({each.drawer.room for each in self.shelves.values()} | {row.item.room for row in self.rows})

    @cached_property
    def heirs(self) -> dict[str, Item]:
        """By an id that an earlier release gave: the item that has its words, or the first of them."""
        heirs: dict[str, Item] = {}
        for row in self.written:
            for former_id in row.item.detail.get(FORMERLY, ()):
                heirs.setdefault(former_id, row.item)
        return heirs

    @cached_property
    def _written_by_phase(self) -> dict[str, list[Item]]:
        grouped = defaultdict(list)
        for row in self.written:
            grouped[row.item.phase_key].append(row.item)
        return grouped

    def written_of(self, phase_key: str) -> list[Item]:
        return self._written_by_phase.get(phase_key, [])

    def written_in(self, shelved: Shelved) -> list[Item]:
        return [item for item in self.written_of(shelved.drawer.phase) if item.drawer == shelved.drawer.id]

    def items_of(self, phase: Phase) -> list[Item]:
        return [self.items[item.id] for item in self.written_of(phase.key)]

    @cached_property
    def former_rows(self) -> list[Row]:
        """The items that an edit or a pruning took away, each ended on the day of that."""
        rows: dict[str, Row] = {}
        for former in self.former_versions():
            for stored in self.ledger.readings.items([former.version.reading]):
                if stored.id in self.items:
                    continue
                row = self._row(former.shelved, stored)
                valid_to = max(former.ended_on, row.item.valid_from or "")
                rows[stored.id] = row._replace(item=replace(row.item, valid_to=valid_to))
        return list(rows.values())

    @cached_property
    def foreign_rows(self) -> list[Row]:
        """The items that only other branches and worktrees have."""
        shelves = {shelved.version.reading: shelved for shelved in self.foreign_shelves}
        own_ids = self.items.keys() | {row.item.id for row in self.former_rows}
        foreign = {stored.id: stored for stored in self.ledger.readings.items(shelves) if stored.id not in own_ids}
        return [self._row(shelves[stored.reading], stored) for stored in foreign.values()]

    def shelf_of(self, item: Item) -> Shelved:
        """The drawer of an item that this checkout has."""
        return self.shelves[item.drawer or ""]

    def phase_of(self, shelved: Shelved) -> Phase | None:
        """A drawer's phase, even one that only another branch has."""
        return self.phase(shelved.drawer.phase) or self._remembered_phases.get(shelved.drawer.phase)

    def date_of(self, shelved: Shelved) -> str | None:
        if shelved.outline.date:
            return shelved.outline.date
        if phase := self.phase(shelved.drawer.phase):
            return phase.date
        return day_part(shelved.learned_at)

    def cite(self, shelved: Shelved, item_id: str) -> str:
        """As in `phase 03, bxkzgjjd3m, 2026-03-02`."""
        before_id, after_id = self._around_id(shelved)
        return ", ".join(filter(None, (before_id, item_id, after_id)))

    def _around_id(self, shelved: Shelved) -> tuple[str, str]:
        phase = self.phase_of(shelved)
        parts: list[str | None] = []
        if shelved.drawer.kind != DrawerKind.GRAPH:
            parts.append(self.date_of(shelved))
        if shelved.elsewhere:
            parts.append(f"on branch {shelved.elsewhere}")
        elif phase and not phase.present and phase.kind == PhaseKind.PHASE and self.on_disk:
            parts.append("folder gone")
        return _cited_as(shelved.drawer, phase), ", ".join(filter(None, parts))

    def item(self, shelved: Shelved, item_id: str, excerpt: Excerpt) -> Item:
        """An excerpt of a drawer, with all that the drawer and its phase add to it."""
        return self._maker(shelved)(item_id, excerpt)

    def _maker(self, shelved: Shelved) -> Callable[[str, Excerpt], Item]:
        """What all the items of a drawer share is worked out once."""
        drawer = shelved.drawer
        phase = self.phase_of(shelved)
        phase_name = _shown_name(phase)
        date = self.date_of(shelved)
        before_id, after_id = self._around_id(shelved)
        wing = self.ledger.wing.name
        is_present = self._is_present(shelved, phase)
        scope = "user" if not drawer.phase and drawer.kind == DrawerKind.INSTRUCTIONS else "project"

        def make(item_id: str, excerpt: Excerpt) -> Item:
            return Item(
                id=item_id,
                kind=excerpt.kind,
                text=excerpt.text,
                source=shelved.source,
                line=excerpt.line,
                phase=phase_name,
                valid_from=date,
                label=excerpt.label,
                heading=excerpt.heading,
                room=_PROBLEMS if excerpt.kind == _PROBLEM else drawer.room,
                drawer=drawer.id,
                wing=wing,
                citation=", ".join(filter(None, (before_id, item_id, after_id))),
                present=is_present,
                scope=scope,
                elsewhere=shelved.elsewhere,
                end_line=excerpt.end_line,
                phase_key=drawer.phase,
                artifact=drawer.kind,
                detail=excerpt.detail,
            )

        return make

    def passage(self, shelved: Shelved, text: str, line: int, end_line: int, cited_line: int | None = None) -> Item:
        """Some lines of a drawer as an item. Its id is the drawer's, with its first line or else `cited_line`."""
        excerpt = Excerpt(ItemKind.PASSAGE.value, text, line, end_line)
        return self.item(shelved, f"{shelved.drawer.id}:{cited_line or line}", excerpt)

    def as_a_whole(self, shelved: Shelved, line: int = 1) -> Item:
        """A drawer as an item with no id and no words, for asking when it began and where it is."""
        return self.item(shelved, "", Excerpt(ItemKind.PASSAGE.value, "", line, line))

    def _row(self, shelved: Shelved, stored: StoredItem) -> Row:
        return Row(self.item(shelved, stored.id, stored.excerpt), stored.serial, stored.gist)

    def _inputs(self, shelved: Shelved) -> _Inputs:
        phase = self.phase_of(shelved)
        return _Inputs(
            reading=shelved.version.reading,
            source=shelved.source,
            drawer=shelved.drawer,
            citation=self.cite(shelved, ""),
            phase_name=_shown_name(phase),
            wing=self.ledger.wing.name,
            is_present=self._is_present(shelved, phase),
        )

    def _is_present(self, shelved: Shelved, phase: Phase | None) -> bool:
        """False only for a drawer that should have a file in this checkout, and has none."""
        if not (phase and shelved.source):
            return True
        return shelved.drawer.id in self.on_disk and not shelved.elsewhere


def _shown_name(phase: Phase | None) -> str | None:
    if phase is None or phase.kind == PhaseKind.FILE:
        return None
    return phase.name


def _cited_as(drawer: Drawer, phase: Phase | None) -> str:
    if phase is None:
        return drawer.kind
    if drawer.kind == DrawerKind.TODO:
        return drawer.kind
    if drawer.kind in _CITED_BY_FILE_NAME or (phase.kind == PhaseKind.FILE and is_side_record(drawer.kind)):
        return phase.name.rpartition("/")[2][:_FILE_NAME_CHARS]
    return phase.short_name
