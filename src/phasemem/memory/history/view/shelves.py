"""Which version of each drawer stands in one checkout, and which are former, pruned or another branch's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.memory.capture.belonging import Belonging
from phasemem.memory.capture.survey import Entry, Survey
from phasemem.model import Outline, Phase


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


class PrunedDrawer(NamedTuple):
    shelved: Shelved
    day: str


class FormerVersion(NamedTuple):
    shelved: Shelved
    version: StoredVersion
    #: The day on which the next version was filed, or the drawer was pruned.
    ended_on: str


class _Choice(NamedTuple):
    drawer: Drawer
    source: str | None
    version: StoredVersion
    elsewhere: str | None


#: By reading: its outline, when it was learned, and whether it has facts.
_OUTLINES = Slot[dict[int, tuple[Outline, str, bool]]](dict)


def day_part(timestamp: str) -> str:
    return timestamp[: len("2026-03-01")]


class Shelves:
    def __init__(self, ledger: Ledger, survey: Survey, known_at: str | None) -> None:
        self.ledger = ledger
        self.survey = survey
        self._known_at = known_at
        self._belonging = None
        if survey.checkout:
            self._belonging = Belonging(ledger, survey, survey.checkout)
        #: The ids of the drawers whose files this checkout has.
        self.on_disk = {entry.drawer for entry in survey.entries}
        #: This checkout's drawers, by id.
        self.shelves: dict[str, Shelved] = {}
        #: The drawers that only another branch or worktree has.
        self.elsewhere: dict[str, Shelved] = {}
        #: The drawers that were pruned.
        self.retired: dict[str, PrunedDrawer] = {}
        self._shelve_every_drawer()
        self._retire_pruned_drawers()
        #: `shelves` by the key of their phase. Notes are under the empty key.
        self.by_phase = self._grouped_by_phase()

    @property
    def belonging(self) -> Belonging | None:
        # A view that is kept between requests is handed each request's ledger.
        if self._belonging:
            self._belonging.ledger = self.ledger
        return self._belonging

    def knew(self, learned_at: str) -> bool:
        """Whether what was learned then had been learned by the time that this view shows."""
        return self._known_at is None or learned_at <= self._known_at

    def shelf(self, drawer_id: str | None) -> Shelved | None:
        """A drawer, even one that is pruned or elsewhere."""
        if drawer_id is None:
            return None
        if drawer_id in self.retired:
            return self.retired[drawer_id].shelved
        return self.shelves.get(drawer_id) or self.elsewhere.get(drawer_id)

    def own_versions(self, drawer_id: str) -> list[StoredVersion]:
        """A drawer's versions without other branches' wordings, oldest first."""
        standing = self.shelves[drawer_id].version.reading
        versions = self._known_versions(drawer_id)
        belonging = self.belonging
        if not belonging:
            return list(versions)
        return [version for version in versions if version.reading == standing or not belonging.is_foreign(version)]

    def former_versions(self) -> Iterator[FormerVersion]:
        """Each of this checkout's versions that an edit or a pruning has ended."""
        for shelved in self.shelves.values():
            versions = self.own_versions(shelved.drawer.id)
            successors = [*versions[1:], versions[-1]]
            for version, successor in zip(versions, successors, strict=True):
                if version.reading != shelved.version.reading:
                    yield FormerVersion(shelved, version, day_part(successor.captured_at))
        for pruned in self.retired.values():
            yield FormerVersion(pruned.shelved, pruned.shelved.version, pruned.day)

    @cached_property
    def foreign_shelves(self) -> list[Shelved]:
        """What only other branches and worktrees have: whole drawers, and their wordings of this checkout's."""
        foreign = list(self.elsewhere.values())
        belonging = self.belonging
        if not belonging:
            return foreign
        for drawer_id, shelved in self.shelves.items():
            own_readings = {version.reading for version in self.own_versions(drawer_id)}
            for version in self._known_versions(drawer_id):
                if version.reading not in own_readings:
                    foreign.append(replace(shelved, version=version, elsewhere=belonging.branch_of(version)))
        return foreign

    def _known_versions(self, drawer_id: str) -> list[StoredVersion]:
        versions = self.survey.versions[drawer_id]
        if not self._known_at:
            return versions
        return [version for version in versions if self.knew(version.captured_at)]

    def _shelve_every_drawer(self) -> None:
        choices = sorted(self._choices(), key=lambda choice: (choice.drawer.name, choice.drawer.id))
        outlines = self.ledger.cache[_OUTLINES]
        unread = {choice.version.reading for choice in choices} - outlines.keys()
        outlines.update(self.ledger.readings.outlines(unread))
        for drawer, source, version, elsewhere in choices:
            if version.reading not in outlines:
                continue
            outline, learned_at, has_facts = outlines[version.reading]
            shelved = Shelved(drawer, source, version, outline, learned_at, has_facts, elsewhere)
            if elsewhere:
                self.elsewhere[drawer.id] = shelved
            else:
                self.shelves[drawer.id] = shelved

    def _choices(self) -> Iterator[_Choice]:
        entries = {entry.drawer: entry for entry in self.survey.entries}
        phases = {phase.key: phase for phase in self.survey.phases}
        for drawer_id in self.survey.versions:
            drawer = self.survey.drawers.get(drawer_id)
            versions = self._known_versions(drawer_id)
            if drawer is None or not versions:
                continue
            entry = entries.get(drawer_id)
            source = _source_today(drawer, entry, phases.get(drawer.phase))
            version, elsewhere = self._standing(drawer, versions, entry)
            yield _Choice(drawer, source, version, elsewhere)

    def _standing(
        self, drawer: Drawer, versions: list[StoredVersion], entry: Entry | None
    ) -> tuple[StoredVersion, str | None]:
        """What stands follows the checkout's files, then its history. One that is elsewhere names its branch."""
        for version in versions:
            if entry and version.hash == entry.hash:
                return version, None
        newest = versions[-1]
        is_whole_wings = not drawer.phase or drawer.kind == DrawerKind.DIARY
        if not self._belonging or is_whole_wings:
            return newest, None
        if own := self._belonging.standing(drawer, versions):
            return own, None
        return newest, self._belonging.branch_of(newest)

    def _retire_pruned_drawers(self) -> None:
        for drawer_id, pruning in self.ledger.curation.prunings().items():
            # A drawer whose file this checkout has is not pruned here.
            if drawer_id in self.on_disk or pruning.spared or not self.knew(pruning.at):
                continue
            if drawer_id in self.shelves:
                self.retired[drawer_id] = PrunedDrawer(self.shelves.pop(drawer_id), day_part(pruning.at))

    def _grouped_by_phase(self) -> dict[str, list[Shelved]]:
        grouped = defaultdict(list)
        for shelved in self.shelves.values():
            grouped[shelved.drawer.phase].append(shelved)
        return grouped


def _source_today(drawer: Drawer, entry: Entry | None, phase: Phase | None) -> str | None:
    """Where a drawer's file is; or where it would be, had it moved with its folder."""
    if entry:
        return entry.artifact.source
    if phase and drawer.source and phase.kind in (PhaseKind.PHASE, PhaseKind.QUICK):
        return f"{phase.dir}/{drawer.name}"
    return drawer.source
