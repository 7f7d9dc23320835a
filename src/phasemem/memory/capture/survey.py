"""Compare a checkout's files with the ledger, without writing: which drawer each file is, and what is new."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.files import decode, read_bytes
from phasemem.ledger.tables.drawers import Drawer, Sighting, StoredVersion
from phasemem.memory.wing.checkout import Checkout
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Phase, digest, make_id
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
    sighting: Sighting | None


@dataclass(slots=True)
class Survey:
    layout: Layout
    #: The checkout's phases, each with its key.
    phases: list[Phase]
    entries: list[Entry]
    #: Paths that this checkout once had, whose drawers have since moved or been erased.
    gone: list[str]
    remembered: list[Phase]
    drawers: dict[str, Drawer]
    versions: dict[str, list[StoredVersion]]
    #: Drawers whose files this checkout once had, and now has nowhere.
    departed: frozenset[str] = frozenset()
    #: The files outside the scanned places that are followed.
    loose: tuple[Folder, ...] = ()
    #: The wing's revision that `remembered`, `drawers` and `versions` show.
    revision: int = 0
    #: None for a wing that is looked at from another project.
    checkout: Checkout | None = None
    #: By drawer, what this checkout's file held when it was last filed.
    sightings: dict[str, Sighting] = field(default_factory=dict)

    def refresh(self, space: Workspace) -> None:
        """Take in what has been written to the ledger since the survey."""
        with space.ledger.database.snapshot():
            self.drawers, self.versions = space.ledger.drawers.all(), space.ledger.drawers.all_versions()
            self.remembered, self.revision = space.ledger.drawers.phases(), space.ledger.state()[1]

    def is_stored(self, entry: Entry) -> bool:
        return any(version.hash == entry.hash for version in self.versions.get(entry.drawer, ()))

    def is_forgotten(self, entry: Entry) -> bool:
        drawer = self.drawers.get(entry.drawer)
        return drawer is not None and drawer.tombstone is not None

    def is_current(self, entry: Entry) -> bool:
        """Whether capture has nothing to do or note for this file."""
        return entry.sighting == (
            entry.artifact.source,
            entry.artifact.stamp,
            entry.drawer,
            entry.hash,
        ) and self.is_stored(entry)

    def unfiled(self) -> list[Entry]:
        return [entry for entry in self.entries if not self.is_stored(entry) and not self.is_forgotten(entry)]


def survey(
    space: Workspace, named: Iterable[str] = (), scanned: Layout | None = None, kind: str | None = None
) -> Survey:
    """`named` are files to take in wherever they are, as of `kind`; such a file is followed from then on."""
    found = scanned or space.warm.scans.scan(space.project)
    with space.ledger.database.snapshot():
        revision = space.warm.lend(space.ledger)
        remembered, drawers = space.ledger.drawers.phases(), space.ledger.drawers.all()
        sightings = space.ledger.drawers.sightings(space.checkout)
        versions = space.ledger.drawers.all_versions()
    known = {artifact.source for folder in found.folders for artifact in folder.artifacts}
    loose = loose_files(space, remembered, drawers, known, dict.fromkeys(named, kind))
    checkout = Checkout(space)
    folders = [*_without_leftovers(found.folders, checkout), *loose]
    hashes = {a.source: _hash(space, a, sightings.get(a.source)) for folder in folders for a in folder.artifacts}

    matcher = _Matcher(space, remembered, list(drawers.values()), versions, sightings, hashes)
    phases, entries = matcher.phases(folders), []
    for folder, phase in zip(folders, phases, strict=True):
        for artifact, drawer in matcher.drawers(folder, phase):
            entries.append(Entry(artifact, phase, drawer, hashes[artifact.source], sightings.get(artifact.source)))
    missing = [sighting for source, sighting in sightings.items() if source not in hashes]
    departed = frozenset(each.drawer for each in missing if each.drawer in versions) - {e.drawer for e in entries}
    gone = [each.source for each in missing if each.drawer not in departed]
    # A drawer's present place comes last, and so wins over one that it has left.
    by_drawer = {each.drawer: each for each in (*missing, *(entry.sighting for entry in entries)) if each}
    return Survey(
        found,
        phases,
        entries,
        gone,
        remembered,
        drawers,
        versions,
        departed,
        loose,
        revision,
        checkout,
        by_drawer,
    )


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


def loose_files(
    space: Workspace,
    remembered: list[Phase],
    drawers: dict[str, Drawer],
    scanned: Container[str] = (),
    named: dict[str, str | None] | None = None,
) -> tuple[Folder, ...]:
    """A file keeps the kind that it was first filed as."""
    project = space.project
    followed = {p.key: p.dir for p in remembered if p.kind == "file" and os.path.lexists(project.absolute(p.dir))}
    kinds = dict(named or {})
    kinds |= (
        {followed[each.phase]: each.kind for each in drawers.values() if each.phase in followed} if followed else {}
    )
    return tuple(layout.loose_file(project, each, kinds[each]) for each in sorted(kinds) if each not in scanned)


def _hash(space: Workspace, artifact: Artifact, sighting: Sighting | None) -> str:
    if artifact.barred:
        return ""
    if sighting and sighting.stamp == artifact.stamp:
        return sighting.hash
    try:
        return digest(read_bytes(space.project.absolute(artifact.source), MAX_FILE_BYTES))
    except OSError:
        return ""


class _Matcher:
    """Pairs folders with remembered phases. A name is not enough: two folders may share one, and one
    folder may be archived or renumbered. So shared content decides first, then the place."""

    def __init__(
        self,
        space: Workspace,
        remembered: list[Phase],
        drawers: list[Drawer],
        versions: dict[str, list[StoredVersion]],
        sightings: dict[str, Sighting],
        hashes: dict[str, str],
    ) -> None:
        self.remembered = {phase.key: phase for phase in remembered}
        self.space, self.versions, self.sightings, self.hashes = space, versions, sightings, hashes
        self.phase_of = {drawer.id: drawer.phase for drawer in drawers}
        self.drawers_of: dict[str, list[Drawer]] = defaultdict(list)
        self.holders: dict[str, set[str]] = defaultdict(set)
        for drawer in drawers:
            self.drawers_of[drawer.phase].append(drawer)
            for held in (*(v.hash for v in versions.get(drawer.id, ())), *(drawer.tombstone or "").split()):
                self.holders[held].add(drawer.id)

    def phases(self, folders: list[Folder]) -> list[Phase]:
        namesakes = defaultdict(list)
        for phase in self.remembered.values():
            namesakes[without_number(phase.name)].append(phase.key)
        on_disk = {folder.phase.dir for folder in folders}
        offers = [
            (rank, at, key)
            for at, folder in enumerate(folders)
            for rank, key in self._offers(folder, namesakes[without_number(folder.phase.name)], on_disk)
        ]
        keys: dict[int, str] = {}
        taken: set[str] = set()
        for _, at, key in sorted(offers):
            if at not in keys and key not in taken:
                keys[at] = key
                taken.add(key)
        taken |= set(self.remembered)
        # Archives first, so that a palace filled afresh gives the keys that one which grew up here has.
        for at in sorted(set(range(len(folders))) - set(keys), key=lambda at: (not folders[at].phase.archived, at)):
            phase = folders[at].phase
            keys[at] = _free_id(taken, phase.kind, phase.workstream, phase.name)
            taken.add(keys[at])
        return [replace(folder.phase, key=keys[at]) for at, folder in enumerate(folders)]

    def _offers(
        self, folder: Folder, namesakes: list[str], on_disk: set[str]
    ) -> Iterator[tuple[tuple[int, int, int], str]]:
        """The remembered phases that a folder may be, each with a rank: lower is surer."""
        found = folder.phase
        shared: Counter[str] = Counter()
        seen_as = set()
        for artifact in folder.artifacts:
            shared.update({self.phase_of[drawer] for drawer in self.holders.get(self.hashes[artifact.source], ())})
            if sighting := self.sightings.get(artifact.source):
                seen_as.add(self.phase_of.get(sighting.drawer))
        for key in {*namesakes, *shared}:
            known = self.remembered.get(key)
            if known is None or known.kind != found.kind:
                continue
            in_place = known.dir == found.dir or key in seen_as
            has_left = known.dir not in on_disk
            if known.name != found.name:
                if shared[key] * 2 > len(folder.artifacts) and (has_left or in_place):
                    yield (1, -shared[key], not in_place), key
                elif has_left and not seen_as and self._is_renumbered(folder, known):
                    yield (1, 0, 2), key
            elif in_place or (shared[key] and (has_left or known.workstream == found.workstream)):
                yield (0, -shared[key], not in_place), key
            elif has_left and not known.archived and found.archived and known.workstream == found.workstream:
                yield (0, 0, 2), key

    def _is_renumbered(self, folder: Folder, known: Phase) -> bool:
        """Whether a folder is `known` under another number, with that number rewritten inside its files too."""
        found = folder.phase
        if (without_number(known.name), os.path.dirname(known.dir)) != (
            without_number(found.name),
            os.path.dirname(found.dir),
        ):
            return False
        project, drawers = self.space.project, self.space.ledger.drawers
        versions = [version for drawer in self.drawers_of[known.key] for version in self.versions.get(drawer.id, ())]
        stored = {_unnumbered(decode(drawers.content(version.id))) for version in versions} - {""}
        return any(_unnumbered(project.text(project.absolute(each.source))) in stored for each in folder.artifacts)

    def drawers(self, folder: Folder, phase: Phase) -> Iterator[tuple[Artifact, str]]:
        known = {drawer.name: drawer.id for drawer in self.drawers_of[phase.key]}
        names = {artifact.name for artifact in folder.artifacts}
        spare = {drawer.id: drawer for drawer in self.drawers_of[phase.key] if drawer.name not in names}
        for artifact in folder.artifacts:
            if artifact.name in known:
                yield artifact, known[artifact.name]
                continue
            holders = self.holders.get(self.hashes[artifact.source], ())
            renamed = [key for key in spare if key in holders]
            renamed = renamed or [
                key for key, old in spare.items() if without_number(old.name) == without_number(artifact.name)
            ]
            yield (
                artifact,
                spare.pop(renamed[0]).id if renamed else _free_id(self.phase_of, phase.key, artifact.name),
            )


def without_number(name: str) -> str:
    """A file's or folder's name without the phase number in front, which changes when its phase is renumbered."""
    return re.sub(r"^[\d.]+[a-z]?-", "", name.lower())


def _unnumbered(text: str) -> str:
    return re.sub(r"\d+(?:\.\d+)*", "0", text.strip())


def _free_id(taken: Container[str], *parts: str) -> str:
    while (name := make_id(*parts)) in taken:
        parts = (*parts, "again")
    return name
