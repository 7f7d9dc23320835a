"""Compare a checkout's files with the ledger, without writing: which drawer each file is, and what is new.

A request takes one survey and passes it on. After a write, `Survey.refresh` reads the ledger again, and no file.
"""

import os
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.files import read_bytes
from phasemem.kinds import PhaseKind
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.drawers import Drawer, Sighting, StoredVersion
from phasemem.memory.capture import screening
from phasemem.memory.capture.matching import Matcher, without_number
from phasemem.memory.wing.checkout import Checkout
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Phase, Withheld, digest
from phasemem.planning import layout, numbering
from phasemem.planning.layout import Artifact, Folder, Layout


@dataclass(frozen=True, slots=True)
class Entry:
    """One file of the checkout."""

    artifact: Artifact
    phase: Phase
    drawer: str
    #: The hash of the file as it is now; empty when it cannot be read.
    hash: str
    #: What was at this path when it was last filed.
    sighting: Sighting | None


class _Stored(NamedTuple):
    """What the ledger held at one revision."""

    revision: int
    phases: list[Phase]
    drawers: dict[str, Drawer]
    versions: dict[str, list[StoredVersion]]
    withheld: list[Withheld]


_STORED = Slot[_Stored | None](lambda: None)


@dataclass(slots=True)
class Survey:
    layout: Layout
    #: The checkout's phases, each with its key.
    phases: list[Phase]
    entries: list[Entry]
    #: Paths that this checkout once had, whose drawers have since moved or been erased.
    gone: list[str]
    #: The phases that the ledger has.
    remembered: list[Phase]
    drawers: dict[str, Drawer]
    #: By drawer, oldest first. Those that are withheld are not among them.
    versions: dict[str, list[StoredVersion]]
    #: Drawers whose files this checkout once had, and now has nowhere.
    departed: frozenset[str] = frozenset()
    #: By path, the kinds of the files outside the scanned places that are followed; and those that are there.
    followed: dict[str, str | None] = field(default_factory=dict)
    loose: tuple[Folder, ...] = ()
    #: The wing's revision that `remembered`, `drawers` and `versions` show.
    revision: int = 0
    #: None for a wing that is looked at from another project.
    checkout: Checkout | None = None
    #: By drawer, what this checkout's file held when it was last filed.
    sightings: dict[str, Sighting] = field(default_factory=dict)
    withheld: list[Withheld] = field(default_factory=list)

    def refresh(self, space: Workspace) -> None:
        """Take in what has been written to the ledger since, and drop from the cache what that made untrue."""
        ledger = space.ledger
        with ledger.database.snapshot():
            self.revision = space.warm.lend(ledger)
            stored = ledger.cache[_STORED]
            if stored is None or stored.revision != self.revision:
                drawers = ledger.drawers.all()
                stored = _Stored(self.revision, ledger.drawers.phases(), drawers, *screening.screened(ledger, drawers))
                ledger.cache[_STORED] = stored
        self.remembered, self.drawers, self.withheld = stored.phases, stored.drawers, stored.withheld
        # A survey may hide some of them.
        self.versions = dict(stored.versions)

    def pass_own_write(self, space: Workspace) -> None:
        """After one write to a table that a survey does not hold. Unless another came too, nothing need be read."""
        stored = space.ledger.cache[_STORED]
        if stored and stored.revision == self.revision == space.ledger.state().revision - 1:
            space.ledger.cache[_STORED] = stored._replace(revision=self.revision + 1)
        self.refresh(space)

    def refreshed(self, space: Workspace) -> "Survey":
        """A copy that has taken in what was written since."""
        copy = replace(self)
        copy.refresh(space)
        return copy

    def with_withheld(self, space: Workspace) -> "Survey":
        """For whoever names such a text: they must see it to save what else it says, and to forget it."""
        return replace(self, versions=space.ledger.drawers.all_versions()) if self.withheld else self

    def is_stored(self, entry: Entry) -> bool:
        return any(version.hash == entry.hash for version in self.versions.get(entry.drawer, ()))

    def is_forgotten(self, entry: Entry) -> bool:
        drawer = self.drawers.get(entry.drawer)
        return drawer is not None and drawer.tombstone is not None

    def is_current(self, entry: Entry) -> bool:
        """Whether capture has nothing to do or note for this file."""
        as_it_is = Sighting(entry.artifact.source, entry.artifact.stamp, entry.drawer, entry.hash)
        return entry.sighting == as_it_is and self.is_stored(entry)

    def unfiled(self) -> list[Entry]:
        return [entry for entry in self.entries if not self.is_stored(entry) and not self.is_forgotten(entry)]

    def entries_of(self, phase: Phase, kinds: Container[str] | None = None) -> list[Entry]:
        """A phase's files, of `kinds` alone if given, without those that were forgotten."""
        return [entry for entry in self.entries if entry.phase.dir == phase.dir and self._is_wanted(entry, kinds)]

    def entries_at(self, sources: Collection[str], kinds: Container[str] | None = None) -> list[Entry]:
        """The named files, even forgotten ones; and what is in the named folders, as `entries_of` would choose it."""
        folders = tuple(f"{source}/".removeprefix("./") for source in sources)
        chosen = []
        for entry in self.entries:
            source = entry.artifact.source
            if source in sources or (source.startswith(folders) and self._is_wanted(entry, kinds)):
                chosen.append(entry)
        return chosen

    def _is_wanted(self, entry: Entry, kinds: Container[str] | None) -> bool:
        if self.is_forgotten(entry):
            return False
        return kinds is None or entry.artifact.kind in kinds


def survey(
    space: Workspace, named: Collection[str] = (), scanned: Layout | None = None, kind: str | None = None
) -> Survey:
    """`named` are files to take in wherever they are, as of `kind`; such a file is followed from then on."""
    scanned = scanned or space.warm.scans.scan(space.project)
    checkout = Checkout(space)
    found = Survey(scanned, phases=[], entries=[], gone=[], remembered=[], drawers={}, versions={}, checkout=checkout)
    with space.ledger.database.snapshot():
        found.refresh(space)
        sightings = space.ledger.drawers.sightings(space.checkout)

    scanned_sources = {artifact.source for folder in scanned.folders for artifact in folder.artifacts}
    kinds = dict.fromkeys(named, kind) | _followed(found)
    found.followed = {source: kinds[source] for source in sorted(kinds.keys() - scanned_sources)}
    found.loose = loose_files(space, found, named)
    folders = [*_without_leftovers(scanned.folders, checkout), *found.loose]
    _match_files(space, found, folders, sightings)
    _note_missing_files(found, sightings)
    return found


def _followed(found: Survey) -> dict[str, str]:
    """By path, the kind of each file that was filed on its own. A file keeps the kind that it was first filed as."""
    paths = {phase.key: phase.dir for phase in found.remembered if phase.kind == PhaseKind.FILE}
    return {paths[drawer.phase]: drawer.kind for drawer in found.drawers.values() if drawer.phase in paths}


def loose_files(space: Workspace, found: Survey, named: Container[str] = ()) -> tuple[Folder, ...]:
    """The followed files that are still there, and the `named` ones, as they are on disk now."""
    project = space.project
    there = [source for source in found.followed if source in named or os.path.lexists(project.absolute(source))]
    return tuple(layout.loose_file(project, source, found.followed[source]) for source in there)


def _without_leftovers(folders: Sequence[Folder], checkout: Checkout) -> list[Folder]:
    """A brief that git does not track keeps a phase's old folder there, when a pull or a switch renumbers the phase."""

    def place(folder: Folder) -> tuple[str, str]:
        return os.path.dirname(folder.phase.dir), without_number(folder.phase.name)

    inhabited = {place(folder) for folder in folders if folder.artifacts}

    def is_leftover(folder: Folder) -> bool:
        if folder.artifacts or place(folder) not in inhabited:
            return False
        return numbering.pair_of(folder.phase.name) not in checkout.planned(folder.phase.workstream)

    return [folder for folder in folders if not is_leftover(folder)]


def _match_files(space: Workspace, found: Survey, folders: list[Folder], sightings: dict[str, Sighting]) -> None:
    """Fill in `phases` and `entries`."""
    artifacts = [artifact for folder in folders for artifact in folder.artifacts]
    hashes = {artifact.source: _hash(space, artifact, sightings.get(artifact.source)) for artifact in artifacts}
    matcher = Matcher(space, found.remembered, found.drawers.values(), found.versions, sightings, hashes)
    found.phases = matcher.phases(folders)
    for folder, phase in zip(folders, found.phases, strict=True):
        for artifact, drawer_id in matcher.drawers(folder, phase):
            source = artifact.source
            found.entries.append(Entry(artifact, phase, drawer_id, hash=hashes[source], sighting=sightings.get(source)))


def _hash(space: Workspace, artifact: Artifact, sighting: Sighting | None) -> str:
    if artifact.barred:
        return ""
    if sighting and sighting.stamp == artifact.stamp:
        return sighting.hash
    try:
        return digest(read_bytes(space.project.absolute(artifact.source), MAX_FILE_BYTES))
    except OSError:
        return ""


def _note_missing_files(found: Survey, sightings: dict[str, Sighting]) -> None:
    """Fill in `departed`, `gone` and `sightings`."""
    present_sources = {entry.artifact.source for entry in found.entries}
    present_drawers = {entry.drawer for entry in found.entries}
    missing = [sighting for source, sighting in sightings.items() if source not in present_sources]

    still_stored = frozenset(sighting.drawer for sighting in missing if sighting.drawer in found.versions)
    found.departed = still_stored - present_drawers
    found.gone = [sighting.source for sighting in missing if sighting.drawer not in found.departed]

    found.sightings = {sighting.drawer: sighting for sighting in missing}
    # A drawer's present place wins over one that it has left.
    found.sightings |= {entry.sighting.drawer: entry.sighting for entry in found.entries if entry.sighting}
