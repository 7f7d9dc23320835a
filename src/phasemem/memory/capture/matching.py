"""Pair a checkout's folders with remembered phases, and its files with drawers.

A name is not enough: two folders may share one, and one folder may be archived or renumbered. So shared content
decides first, then the place.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from phasemem.files import decode
from phasemem.kinds import PhaseKind
from phasemem.ledger.tables.drawers import Drawer, Sighting, StoredVersion
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Phase, make_id
from phasemem.patterns import regex
from phasemem.planning.layout import Artifact, Folder

#: As in `03-`, `3.1-` or `12a-`.
_LEADING_NUMBER = regex(r"^[\d.]+[a-z]?-")
_ANY_NUMBER = regex(r"\d+(?:\.\d+)*")


class _Place(IntEnum):
    SAME = 0
    OTHER = 1
    #: Another place, and no file is unchanged either.
    GUESSED = 2


class _Match(NamedTuple):
    """What speaks for a folder being a remembered phase."""

    is_renamed: bool
    shared_files: int
    place: _Place

    @property
    def doubt(self) -> tuple[bool, int, int]:
        """Lower is surer."""
        return self.is_renamed, -self.shared_files, self.place


class _Offer(NamedTuple):
    """Offers sort surest first."""

    doubt: tuple[bool, int, int]
    folder_index: int
    phase_key: str


@dataclass(frozen=True, slots=True)
class _Clues:
    """What one folder's files say of the phase that it is."""

    #: By a phase's key, how many of the files have content that the phase has had.
    shared_files: Counter[str]
    #: The keys of the phases that these very paths were last filed in. None stands for an erased drawer's.
    filed_in: set[str | None]


class Matcher:
    def __init__(
        self,
        space: Workspace,
        remembered: list[Phase],
        drawers: Iterable[Drawer],
        versions: dict[str, list[StoredVersion]],
        sightings: dict[str, Sighting],
        hashes: dict[str, str],
    ) -> None:
        """`sightings` and `hashes` are by source."""
        self._space = space
        self._remembered = {phase.key: phase for phase in remembered}
        self._versions = versions
        self._sightings = sightings
        self._hashes = hashes
        self._phase_of_drawer: dict[str, str] = {}
        self._drawers_of_phase: dict[str, list[Drawer]] = defaultdict(list)
        self._drawers_with_hash: dict[str, set[str]] = defaultdict(set)
        #: By source.
        self._loose: dict[str, Drawer] = {}
        for drawer in drawers:
            self._index(drawer)

    def _index(self, drawer: Drawer) -> None:
        self._phase_of_drawer[drawer.id] = drawer.phase
        self._drawers_of_phase[drawer.phase].append(drawer)
        phase = self._remembered.get(drawer.phase)
        if phase and phase.kind == PhaseKind.FILE and phase.name == drawer.source:
            self._loose[phase.name] = drawer
        for version in self._versions.get(drawer.id, ()):
            self._drawers_with_hash[version.hash].add(drawer.id)
        if drawer.tombstone:
            for erased_hash in drawer.tombstone.split():
                self._drawers_with_hash[erased_hash].add(drawer.id)

    def phases(self, folders: list[Folder]) -> list[Phase]:
        """Each folder's phase, with the key of the remembered one that it is, or with a new key."""
        keys = self._remembered_keys(folders)
        taken = set(self._remembered)
        unknown = [index for index in range(len(folders)) if index not in keys]
        # Archives first, so that a palace filled afresh gives the keys that one which grew up here has.
        unknown.sort(key=lambda index: not folders[index].phase.archived)
        for index in unknown:
            phase = folders[index].phase
            keys[index] = _free_id(taken, phase.kind, phase.workstream, phase.name)
            taken.add(keys[index])
        return [replace(folder.phase, key=keys[index]) for index, folder in enumerate(folders)]

    def drawers(self, folder: Folder, phase: Phase) -> Iterator[tuple[Artifact, str]]:
        """Each of a folder's files with its drawer's id."""
        known = self._drawers_of_phase[phase.key]
        by_name = {drawer.name: drawer.id for drawer in known}
        names_on_disk = {artifact.name for artifact in folder.artifacts}
        spare = [drawer for drawer in known if drawer.name not in names_on_disk]
        for artifact in folder.artifacts:
            if artifact.name in by_name:
                yield artifact, by_name[artifact.name]
            elif renamed := self._under_former_name(artifact, spare):
                spare.remove(renamed)
                yield artifact, renamed.id
            elif loose := self._filed_on_its_own(artifact):
                yield artifact, loose.id
            else:
                yield artifact, _free_id(self._phase_of_drawer, phase.key, artifact.name)

    def _under_former_name(self, artifact: Artifact, spare: list[Drawer]) -> Drawer | None:
        same_content = self._drawers_holding(artifact)
        for drawer in spare:
            if drawer.id in same_content:
                return drawer
        for drawer in spare:
            if without_number(drawer.name) == without_number(artifact.name):
                return drawer
        return None

    def _filed_on_its_own(self, artifact: Artifact) -> Drawer | None:
        """Release 0.1.0 took a phase's other files only when they were named. Such a drawer joins its phase."""
        if artifact.source in self._loose:
            return self._loose.pop(artifact.source)
        # One that was forgotten never joins, and so must be known by its content once its phase has moved.
        same_content = self._drawers_holding(artifact)
        forgotten = (each for each in self._loose.values() if each.id in same_content and each.tombstone)
        return next(forgotten, None) if same_content else None

    def _drawers_holding(self, artifact: Artifact) -> set[str]:
        return self._drawers_with_hash.get(self._hashes[artifact.source], set())

    def _remembered_keys(self, folders: list[Folder]) -> dict[int, str]:
        """By a folder's index. No phase is given to two folders."""
        keys: dict[int, str] = {}
        taken = set()
        for offer in sorted(self._offers(folders)):
            if offer.folder_index not in keys and offer.phase_key not in taken:
                keys[offer.folder_index] = offer.phase_key
                taken.add(offer.phase_key)
        return keys

    def _offers(self, folders: list[Folder]) -> Iterator[_Offer]:
        namesakes = defaultdict(list)
        for phase in self._remembered.values():
            namesakes[without_number(phase.name)].append(phase.key)
        dirs_on_disk = {folder.phase.dir for folder in folders}

        for index, folder in enumerate(folders):
            clues = self._clues(folder)
            for key in {*namesakes[without_number(folder.phase.name)], *clues.shared_files}:
                known = self._remembered.get(key)
                if known is None or known.kind != folder.phase.kind:
                    continue
                if match := self._match(folder, known, clues, has_left=known.dir not in dirs_on_disk):
                    yield _Offer(match.doubt, index, key)

    def _clues(self, folder: Folder) -> _Clues:
        clues = _Clues(shared_files=Counter(), filed_in=set())
        for artifact in folder.artifacts:
            phase_keys = {self._phase_of_drawer[drawer_id] for drawer_id in self._drawers_holding(artifact)}
            clues.shared_files.update(phase_keys)
            if sighting := self._sightings.get(artifact.source):
                clues.filed_in.add(self._phase_of_drawer.get(sighting.drawer))
        return clues

    def _match(self, folder: Folder, known: Phase, clues: _Clues, has_left: bool) -> _Match | None:
        """None when the folder cannot be `known`. `has_left`: there is no folder where that was last seen."""
        phase = folder.phase
        shared_files = clues.shared_files[known.key]
        is_in_place = known.dir == phase.dir or known.key in clues.filed_in
        place = _Place.SAME if is_in_place else _Place.OTHER

        if known.name != phase.name:
            shares_most = shared_files > len(folder.artifacts) / 2
            has_only_a_new_number = shared_files and without_number(known.name) == without_number(phase.name)
            if (shares_most or has_only_a_new_number) and (has_left or is_in_place):
                return _Match(is_renamed=True, shared_files=shared_files, place=place)
            if has_left and not clues.filed_in and self._is_renumbered(folder, known):
                return _Match(is_renamed=True, shared_files=0, place=_Place.GUESSED)
            return None

        is_same_workstream = known.workstream == phase.workstream
        if is_in_place or (shared_files and (has_left or is_same_workstream)):
            return _Match(is_renamed=False, shared_files=shared_files, place=place)
        is_newly_archived = has_left and phase.archived and not known.archived
        if is_newly_archived and is_same_workstream:
            return _Match(is_renamed=False, shared_files=0, place=_Place.GUESSED)
        return None

    def _is_renumbered(self, folder: Folder, known: Phase) -> bool:
        """Whether a folder is `known` under another number, with that number rewritten inside its files too."""
        if without_number(known.name) != without_number(folder.phase.name):
            return False
        if os.path.dirname(known.dir) != os.path.dirname(folder.phase.dir):
            return False
        stored = {_with_numbers_masked(text) for text in self._stored_texts(known)} - {""}
        project = self._space.project
        on_disk = (project.text(project.absolute(artifact.source)) for artifact in folder.artifacts)
        return any(_with_numbers_masked(text) in stored for text in on_disk)

    def _stored_texts(self, phase: Phase) -> Iterator[str]:
        for drawer in self._drawers_of_phase[phase.key]:
            for version in self._versions.get(drawer.id, ()):
                yield decode(self._space.ledger.drawers.content(version.id))


def without_number(name: str) -> str:
    """A file's or folder's name without the phase number in front, which changes when its phase is renumbered."""
    return _LEADING_NUMBER.sub("", name.lower())


def _with_numbers_masked(text: str) -> str:
    return _ANY_NUMBER.sub("0", text.strip())


def _free_id(taken: Container[str], *parts: str) -> str:
    while make_id(*parts) in taken:
        parts = (*parts, "again")
    return make_id(*parts)
