"""A wing as one checkout sees it: the version of each drawer that stands, and phases in their order."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self, TypeVar

from phasemem.ledger import Ledger
from phasemem.ledger.drawers import Drawer, StoredVersion
from phasemem.ledger.readings import StoredItem
from phasemem.memory.survey import Survey
from phasemem.model import Excerpt, Item, Outline, Phase
from phasemem.planning import names
from phasemem.planning.directory import Directory
from phasemem.planning.order import in_order

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Shelved:
    """A drawer with the version of it that stands."""

    drawer: Drawer
    source: str | None
    version: StoredVersion
    outline: Outline
    learned_at: str
    has_facts: bool


@dataclass(frozen=True, slots=True)
class Row:
    """An item with its keys in the keyword and vector indexes."""

    item: Item
    serial: int
    gist: str


class View:
    def __init__(self, ledger: Ledger, found: Survey, known_at: str | None = None) -> None:
        """With `known_at`, the wing as the palace knew it at that time."""
        self.ledger, self.survey, self._known_at = ledger, found, known_at
        self._derived: dict[object, Any] = {}
        self._on_disk = {entry.drawer for entry in found.entries}
        self.shelves = self._shelves()
        #: Pruned drawers, with the day of it. One whose file this checkout has is not pruned here.
        self.retired = {
            name: (self.shelves.pop(name), pruning.at[:10])
            for name, pruning in ledger.curation.prunings().items()
            if name in self.shelves and name not in self._on_disk and not pruning.spared and self.knew(pruning.at)
        }
        self.by_phase: dict[str, list[Shelved]] = defaultdict(list)
        for shelved in self.shelves.values():
            self.by_phase[shelved.drawer.phase].append(shelved)
        present = {phase.key for phase in found.phases}
        held = {*self.by_phase, *(shelved.drawer.phase for shelved, _ in self.retired.values())}
        absent = [replace(p, present=False) for p in found.remembered if p.key not in present and p.key in held]
        self.phases = in_order(map(self._described, [*found.phases, *absent]))
        self.position = {phase.key: at for at, phase in enumerate(self.phases)}

    def _shelves(self) -> dict[str, Shelved]:
        """What stands follows the checkout's files; where it lacks the file, the newest version does."""
        found = self.survey
        entries = {entry.drawer: entry for entry in found.entries}
        folders = {phase.key: phase for phase in found.phases}
        chosen = []
        for name in found.versions:
            if (drawer := found.drawers.get(name)) is None or not (versions := self._versions(name)):
                continue
            by_hash, entry, folder = (
                {v.hash: v for v in versions},
                entries.get(name),
                folders.get(drawer.phase),
            )
            version, source = versions[-1], drawer.source
            if entry:
                last_seen = by_hash.get(entry.sighting.hash) if entry.sighting else None
                version, source = by_hash.get(entry.hash) or last_seen or version, entry.artifact.source
            elif folder and source and folder.kind in ("phase", "quick"):
                source = f"{folder.dir}/{drawer.name}"
            chosen.append((drawer, source, version))
        outlines: dict[int, tuple[Outline, str, bool]] = self.ledger.keep("outlines", dict)
        outlines |= self.ledger.readings.outlines({version.reading for _, _, version in chosen} - outlines.keys())
        chosen.sort(key=lambda each: (each[0].name, each[0].id))
        return {d.id: Shelved(d, source, v, *outlines[v.reading]) for d, source, v in chosen if v.reading in outlines}

    def derived(self, make: Callable[[Self], T]) -> T:
        """`make(self)`, worked out once for as long as this view is kept."""
        if make not in self._derived:
            self._derived[make] = make(self)
        value: T = self._derived[make]
        return value

    def knew(self, learned_at: str) -> bool:
        return self._known_at is None or learned_at <= self._known_at

    def _versions(self, drawer: str) -> list[StoredVersion]:
        versions = self.survey.versions[drawer]
        return [each for each in versions if self.knew(each.captured_at)] if self._known_at else versions

    def shelf(self, drawer: str | None) -> Shelved | None:
        """A drawer, even a pruned one."""
        return self.shelves.get(drawer or "") or (self.retired[drawer][0] if drawer in self.retired else None)

    def _described(self, phase: Phase) -> Phase:
        shelves = sorted(self.by_phase[phase.key], key=lambda each: each.drawer.kind != "context")
        dated = [(each.drawer.kind != "context", each.outline.date) for each in shelves if each.outline.date]
        titles = (each.outline.title for each in shelves if each.drawer.kind in ("context", "debug"))
        return replace(
            phase,
            title=next(filter(None, titles), "") or names.title_of(phase.name),
            date=phase.date or (min(dated)[1] if dated else None),
            finished=phase.finished or any(each.drawer.kind == "summary" for each in shelves),
        )

    def phase(self, key: str) -> Phase | None:
        return self.phases[self.position[key]] if key in self.position else None

    def at_folder(self, folder: str) -> Phase | None:
        return next((phase for phase in self.phases if phase.dir == folder and phase.present), None)

    @cached_property
    def written(self) -> list[Row]:
        """The items of the standing versions as their files have them: phase by phase, then notes."""
        keys = [*(phase.key for phase in self.phases), ""]
        # All that goes into a drawer's rows. Making them is slow, and most are the same as last time.
        makings = {
            (each.version.reading, each.source, each.drawer, self.cite(each, ""), self._about(each)): each
            for key in keys
            for each in self.by_phase.get(key, ())
        }
        last: dict[object, list[Row]] = self.ledger.kept.get("rows", {})
        made = {making: last.get(making, []) for making in makings}
        new = {making[0]: making for making in makings if making not in last}
        for stored in self.ledger.readings.items(new):
            made[new[stored.reading]].append(self._row(makings[new[stored.reading]], stored))
        self.ledger.kept["rows"] = made
        return [row for rows in made.values() for row in rows]

    def _about(self, shelved: Shelved) -> tuple[str | None, str, bool]:
        """The name of a drawer's phase and of its wing, and whether its file is there."""
        phase = self.phase(shelved.drawer.phase)
        is_present = shelved.drawer.id in self._on_disk or not (phase and shelved.source)
        return phase.name if phase and phase.kind != "file" else None, self.ledger.wing.name, is_present

    @cached_property
    def rows(self) -> list[Row]:
        return self.written

    @cached_property
    def items(self) -> dict[str, Item]:
        return {row.item.id: row.item for row in self.rows}

    @cached_property
    def _written_by_phase(self) -> dict[str, list[Item]]:
        grouped = defaultdict(list)
        for row in self.written:
            grouped[row.item.phase_key].append(row.item)
        return grouped

    def written_of(self, phase_key: str) -> list[Item]:
        return self._written_by_phase.get(phase_key, [])

    def items_of(self, phase: Phase) -> list[Item]:
        return [self.items[item.id] for item in self.written_of(phase.key)]

    def place_for(self, phase: Phase) -> int:
        """A phase's place in the order; for one that has no folder yet, the place that it will take."""
        if phase.key in self.position:
            return self.position[phase.key]
        later = (
            at
            for at, p in enumerate(self.phases)
            if p.kind == "phase" and not p.archived and p.workstream == phase.workstream
            if names.rank_of(p) > names.rank_of(phase) and not (p.finished and names.is_backlog(p))
        )
        return next(later, len(self.phases))

    def place_of(self, item: Item) -> int:
        """Its phase's place. A note comes after every phase that had begun by its day."""
        if item.phase_key in self.position:
            return self.position[item.phase_key]
        return bisect_right(self._days, item.valid_from or "9999")

    def day_of(self, item: Item) -> str:
        """Its date; for an undated item, the last date before it; empty when there is none."""
        return item.valid_from or (self._days[self.position[item.phase_key]] if item.phase_key in self.position else "")

    @cached_property
    def _days(self) -> list[str]:
        return list(accumulate((phase.date or "" for phase in self.phases), max))

    @cached_property
    def former_rows(self) -> list[Row]:
        """The items that an edit or a pruning took away, each ended on the day of that."""
        former: dict[str, Row] = {}
        for shelved, version, ended in self.former_versions():
            for stored in self.ledger.readings.items([version.reading]):
                if stored.id not in self.items:
                    row = self._row(shelved, stored)
                    former[stored.id] = replace(
                        row, item=replace(row.item, valid_to=max(ended, row.item.valid_from or ""))
                    )
        return list(former.values())

    def former_versions(self) -> Iterator[tuple[Shelved, StoredVersion, str]]:
        """Each version that does not stand, with the day on which the next one was filed."""
        for shelved in self.shelves.values():
            versions = self._versions(shelved.drawer.id)
            for version, following in zip(versions, [*versions[1:], versions[-1]], strict=True):
                if version.reading != shelved.version.reading:
                    yield shelved, version, following.captured_at[:10]
        for shelved, day in self.retired.values():
            yield shelved, shelved.version, day

    def date_of(self, shelved: Shelved) -> str | None:
        phase = self.phase(shelved.drawer.phase)
        return shelved.outline.date or (phase.date if phase else shelved.learned_at[:10])

    def cite(self, shelved: Shelved, name: str) -> str:
        phase = self.phase(shelved.drawer.phase)
        place = phase.short_name if phase else shelved.drawer.kind
        if phase and shelved.drawer.kind in ("document", "instructions"):
            place = phase.name.rpartition("/")[2][:60]
        is_gone = phase and not phase.present and phase.kind == "phase" and self._on_disk
        date = None if shelved.drawer.kind == "graph" else self.date_of(shelved)
        return ", ".join(filter(None, (place, name, date, "folder gone" if is_gone else None)))

    def item(self, shelved: Shelved, name: str, found: Excerpt) -> Item:
        drawer, (phase, wing, is_present) = shelved.drawer, self._about(shelved)
        return Item(
            id=name,
            kind=found.kind,
            text=found.text,
            source=shelved.source,
            line=found.line,
            phase=phase,
            valid_from=self.date_of(shelved),
            label=found.label,
            heading=found.heading,
            room="problems" if found.kind == "problem" else drawer.room,
            drawer=drawer.id,
            wing=wing,
            citation=self.cite(shelved, name),
            present=is_present,
            scope="user" if drawer.kind == "instructions" and not drawer.phase else "project",
            end_line=found.end_line,
            phase_key=drawer.phase,
            artifact=drawer.kind,
            detail=found.detail,
        )

    def _row(self, shelved: Shelved, stored: StoredItem) -> Row:
        return Row(self.item(shelved, stored.id, stored.excerpt), stored.serial, stored.gist)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.phases)

    def numbered(self, number: str) -> list[Phase]:
        return self.directory.named(number)

    def meant(self, number: str, speaker: Phase, ahead: bool = False) -> Phase | None:
        """The phase that `speaker` means by a number: the nearest behind it (or ahead), in its own workstream first."""
        here = self.position.get(speaker.key, len(self.phases))
        side = [p for p in self.numbered(number) if (self.position[p.key] - here) * (1 if ahead else -1) >= 0]
        return min(
            side,
            key=lambda p: (p.workstream != speaker.workstream, abs(self.position[p.key] - here)),
            default=None,
        )
