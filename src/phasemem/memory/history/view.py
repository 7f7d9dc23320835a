"""A wing as one checkout sees it: the version of each drawer that stands, and phases in their order."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self, TypeVar

from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.readings import StoredItem
from phasemem.memory.capture.belonging import Belonging
from phasemem.memory.capture.renumbering import REMOVED, UNCHANGED, Renumbering, Today
from phasemem.memory.capture.survey import Entry, Survey
from phasemem.memory.capture.writing_time import note_speaker
from phasemem.model import Excerpt, Item, Outline, Phase
from phasemem.planning.directory import Directory
from phasemem.planning.order import in_order
from phasemem.planning.syntax import names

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
    #: The branch that has this version, where this checkout's history does not.
    elsewhere: str | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """An item with its keys in the keyword and vector indexes."""

    item: Item
    serial: int
    gist: str


#: By reading: its outline, when it was learned, and whether it has facts.
_OUTLINES = Slot[dict[int, tuple[Outline, str, bool]]](dict)
#: The last view's rows, by all that went into making them.
_ROWS = Slot[dict[object, list[Row]]](dict)


class View:
    def __init__(self, ledger: Ledger, found: Survey, known_at: str | None = None) -> None:
        """With `known_at`, the wing as the palace knew it at that time."""
        self.ledger, self.survey, self._known_at = ledger, found, known_at
        self._derived: dict[object, Any] = {}
        self._belonging = Belonging(ledger, found, found.checkout) if found.checkout else None
        self._on_disk = {entry.drawer for entry in found.entries}
        self._remembered = {phase.key: phase for phase in found.remembered}
        every = self._shelves()
        self.shelves = {name: shelved for name, shelved in every.items() if not shelved.elsewhere}
        #: The drawers that only another branch or worktree has.
        self.elsewhere = {name: shelved for name, shelved in every.items() if shelved.elsewhere}
        #: Pruned drawers, with the day of it. One whose file this checkout has is not pruned here.
        self.retired = {
            name: (self.shelves.pop(name), pruning.at[:10])
            for name, pruning in ledger.curation.prunings().items()
            if name in self.shelves and name not in self._on_disk and not pruning.spared and self.knew(pruning.at)
        }
        self.by_phase = _by_phase(self.shelves.values())
        self.phases = in_order(map(self._described, [*found.phases, *self._absent_phases()]))
        self.position = {phase.key: at for at, phase in enumerate(self.phases)}
        self._renumberings = self._renumbered()
        for name, renumbering in self._renumberings.items():
            self.shelves[name] = replace(self.shelves[name], outline=renumbering.outline(self.shelves[name].outline))
        if self._renumberings:
            self.by_phase = _by_phase(self.shelves.values())

    @property
    def belonging(self) -> Belonging | None:
        if self._belonging:
            self._belonging.ledger = self.ledger
        return self._belonging

    def _shelves(self) -> dict[str, Shelved]:
        found = self.survey
        entries = {entry.drawer: entry for entry in found.entries}
        folders = {phase.key: phase for phase in found.phases}
        chosen = []
        for name in found.versions:
            if (drawer := found.drawers.get(name)) is None or not (versions := self._versions(name)):
                continue
            entry, folder, source = entries.get(name), folders.get(drawer.phase), drawer.source
            if entry:
                source = entry.artifact.source
            elif folder and source and folder.kind in ("phase", "quick"):
                source = f"{folder.dir}/{drawer.name}"
            chosen.append((drawer, source, *self._standing(drawer, versions, entry)))
        outlines = self.ledger.cache[_OUTLINES]
        outlines |= self.ledger.readings.outlines({version.reading for _, _, version, _ in chosen} - outlines.keys())
        chosen.sort(key=lambda each: (each[0].name, each[0].id))
        return {
            drawer.id: Shelved(drawer, source, version, *outlines[version.reading], branch)
            for drawer, source, version, branch in chosen
            if version.reading in outlines
        }

    def _standing(
        self, drawer: Drawer, versions: list[StoredVersion], entry: Entry | None
    ) -> tuple[StoredVersion, str | None]:
        """What stands follows the checkout's files, then its history. One that is elsewhere names its branch."""
        if on_disk := next((version for version in versions if entry and version.hash == entry.hash), None):
            return on_disk, None
        if not self._belonging or not drawer.phase or drawer.kind == "diary":
            return versions[-1], None
        if own := self._belonging.standing(drawer, versions):
            return own, None
        return versions[-1], self._belonging.branch_of(versions[-1])

    def _absent_phases(self) -> list[Phase]:
        """The phases that this checkout once had. The diary is the whole wing's, so an entry does not show that."""
        own = [*self.shelves.values(), *(shelved for shelved, _ in self.retired.values())]
        held = {shelved.drawer.phase for shelved in own}
        held -= {shelved.drawer.phase for shelved in self.elsewhere.values()}
        held |= {shelved.drawer.phase for shelved in own if shelved.drawer.kind != "diary"}
        held -= {phase.key for phase in self.survey.phases}
        return [replace(phase, present=False) for phase in self.survey.remembered if phase.key in held]

    def _renumbered(self) -> dict[str, Renumbering]:
        """For each drawer whose text is older than a renumbering, how to read its numbers."""
        checkout = self.survey.checkout
        today = Today(self.phases, checkout.planned if checkout else lambda _: frozenset())
        written = self.ledger.provenance.numberings()
        of_notes = note_speaker(checkout.project.workstream if checkout else "")
        found = {}
        for name, shelved in self.shelves.items():
            numberings = written.get((name, shelved.version.hash))
            speaker = self.phase(shelved.drawer.phase) or of_notes
            if numberings and (renumbering := today.renumbering(speaker, numberings)):
                found[name] = renumbering
        return found

    def numbers_in(self, drawer: str | None) -> Renumbering:
        """How to read the phase numbers in a drawer's text. Its outline has today's numbers already."""
        return self._renumberings.get(drawer or "", UNCHANGED)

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
        """A drawer, even one that is pruned or elsewhere."""
        if drawer in self.retired:
            return self.retired[drawer][0]
        return self.shelves.get(drawer or "") or self.elsewhere.get(drawer or "")

    def own_versions(self, drawer: str) -> list[StoredVersion]:
        """A drawer's versions without other branches' wordings, oldest first."""
        shelved, belonging = self.shelves[drawer], self.belonging
        return [
            version
            for version in self._versions(drawer)
            if version.reading == shelved.version.reading or not (belonging and belonging.is_foreign(version))
        ]

    def phase_of(self, shelved: Shelved) -> Phase | None:
        """A drawer's phase, even one that only another branch has."""
        return self.phase(shelved.drawer.phase) or self._remembered.get(shelved.drawer.phase)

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
        last = self.ledger.cache[_ROWS]
        made: dict[object, list[Row]] = {making: last.get(making, []) for making in makings}
        new = {making[0]: making for making in makings if making not in last}
        for stored in self.ledger.readings.items(new):
            made[new[stored.reading]].append(self._row(makings[new[stored.reading]], stored))
        self.ledger.cache[_ROWS] = made
        return [row for rows in made.values() for row in rows]

    def _about(self, shelved: Shelved) -> tuple[str | None, str, bool]:
        """The name of a drawer's phase and of its wing, and whether its file is there."""
        phase = self.phase_of(shelved)
        is_present = (shelved.drawer.id in self._on_disk and not shelved.elsewhere) or not (phase and shelved.source)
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
            versions = self.own_versions(shelved.drawer.id)
            for version, following in zip(versions, [*versions[1:], versions[-1]], strict=True):
                if version.reading != shelved.version.reading:
                    yield shelved, version, following.captured_at[:10]
        for shelved, day in self.retired.values():
            yield shelved, shelved.version, day

    @cached_property
    def foreign_shelves(self) -> list[Shelved]:
        """What only other branches and worktrees have: whole drawers, and their wordings of this checkout's."""
        found = list(self.elsewhere.values())
        belonging = self.belonging
        for name, shelved in self.shelves.items() if belonging else ():
            own = {version.reading for version in self.own_versions(name)}
            for version in self._versions(name):
                if belonging and version.reading not in own:
                    found.append(replace(shelved, version=version, elsewhere=belonging.branch_of(version)))
        return found

    @cached_property
    def foreign_rows(self) -> list[Row]:
        shelves = {shelved.version.reading: shelved for shelved in self.foreign_shelves}
        known = {*self.items, *(row.item.id for row in self.former_rows)}
        stored = {each.id: each for each in self.ledger.readings.items(shelves) if each.id not in known}
        return [self._row(shelves[each.reading], each) for each in stored.values()]

    def date_of(self, shelved: Shelved) -> str | None:
        phase = self.phase(shelved.drawer.phase)
        return shelved.outline.date or (phase.date if phase else shelved.learned_at[:10])

    def cite(self, shelved: Shelved, name: str) -> str:
        phase = self.phase_of(shelved)
        place = phase.short_name if phase else shelved.drawer.kind
        if phase and shelved.drawer.kind in ("document", "instructions"):
            place = phase.name.rpartition("/")[2][:60]
        is_gone = phase and not phase.present and phase.kind == "phase" and self._on_disk
        date = None if shelved.drawer.kind == "graph" else self.date_of(shelved)
        remark = f"on branch {shelved.elsewhere}" if shelved.elsewhere else "folder gone" if is_gone else None
        return ", ".join(filter(None, (place, name, date, remark)))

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
            elsewhere=shelved.elsewhere,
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
        return [] if number == REMOVED else self.directory.named(number)

    def meant(self, number: str, speaker: Phase, ahead: bool = False) -> Phase | None:
        """The phase that `speaker` means by a number: the nearest behind it (or ahead), in its own workstream first."""
        here = self.position.get(speaker.key, len(self.phases))
        side = [p for p in self.numbered(number) if (self.position[p.key] - here) * (1 if ahead else -1) >= 0]
        # A phase that was removed has handed its number on.
        heirs = {posixpath.dirname(p.dir) for p in self.numbered(number) if p.present and speaker.present}
        return min(
            (p for p in side if p.present or posixpath.dirname(p.dir) not in heirs),
            key=lambda p: (p.workstream != speaker.workstream, abs(self.position[p.key] - here)),
            default=None,
        )


def _by_phase(shelves: Iterable[Shelved]) -> dict[str, list[Shelved]]:
    grouped = defaultdict(list)
    for shelved in shelves:
        grouped[shelved.drawer.phase].append(shelved)
    return grouped
