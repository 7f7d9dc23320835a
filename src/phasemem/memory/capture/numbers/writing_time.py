"""Note how the phases were numbered when each version was written. `renumbering` reads its numbers by that.

Usually that is how they are numbered as it is filed. Its words may be older, though: an edit keeps most of them, and a
new palace meets a whole history at once. Earlier versions and git show that; failing those, the artifacts' own titles.
"""

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from phasemem.checkout.commits import Commits
from phasemem.checkout.repository import GitFailed, GitTooSlow
from phasemem.deadline import Deadline
from phasemem.files import decode
from phasemem.kinds import ARTIFACTS, DrawerKind, PhaseKind
from phasemem.ledger.tables.drawers import StoredVersion
from phasemem.ledger.tables.provenance import Numberings, VersionKey
from phasemem.memory.capture.numbers import revisions
from phasemem.memory.capture.numbers.renumbering import Today
from phasemem.memory.capture.numbers.revisions import Revision
from phasemem.memory.capture.survey import Entry, Survey
from phasemem.memory.wing.checkout import Checkout
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Numbering, Outline, Phase
from phasemem.planning import numbering
from phasemem.planning.syntax import references
from phasemem.planning.syntax.names import number_key
from phasemem.text.labels import LABEL
from phasemem.text.likeness import overlap

#: The kinds of artifact whose phase numbers are followed.
_FOLLOWED_KINDS = frozenset(kind.name for kind in ARTIFACTS if kind.has_links or kind.states_changes)
#: A passage that keeps its numbers and this share of its words has been reworded, and not written anew.
_REWORDED_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class _Wording:
    """A file's text from before a renumbering."""

    text: str
    numberings: Numberings

    def numbering_at(self, line: int) -> Numbering:
        return self.numberings[max(first for first in self.numberings if first <= line)]


class _OldPassage(NamedTuple):
    text: str
    numbering: Numbering


class _OutdatedRevision(NamedTuple):
    drawer: str
    blob: str
    numbering: Numbering


class _Titles(NamedTuple):
    """How one milestone's CONTEXTs number its phases. It is empty where they all agree with their folders."""

    numbering: Numbering
    #: The date of the last one that does not agree.
    last_day: str


def note_files(space: Workspace, found: Survey, deadline: Deadline) -> bool:
    """For the checkout's files and the wing's notes that have no numbering yet. True when there were any."""
    if found.checkout is None:
        return False
    noted = space.ledger.provenance.numbered_versions()
    unnoted = [entry for entry in found.entries if (entry.drawer, entry.hash) not in noted]
    entries = [entry for entry in unnoted if _is_followed(entry) and found.is_stored(entry)]
    notes = [note for note in _notes(found) if (note.drawer, note.hash) not in noted]
    if deadline.passed or not (entries or notes):
        return False

    dater = _Dater(space, found, found.checkout, deadline)
    try:
        numberings = {**dater.of_files(entries), **dater.of_notes(notes)}
    except GitTooSlow:
        return False  # The next run has more time, and `sync` has all that it needs.
    with space.ledger.transaction():
        space.ledger.provenance.add_numberings(numberings)
    return True


def present_numbering(space: Workspace) -> Numbering:
    """For a note that is being written."""
    today = Today(space.warm.scans.scan(space.project).phases, Checkout(space).planned)
    return today.around(note_speaker(space.project.workstream))


def note_speaker(workstream: str) -> Phase:
    """Stands in for the phase that a note does not have."""
    return Phase(name="", dir="", kind="note", workstream=workstream)


def _is_followed(entry: Entry) -> bool:
    return entry.phase.kind in (PhaseKind.PHASE, PhaseKind.QUICK) and entry.artifact.kind in _FOLLOWED_KINDS


def _notes(found: Survey) -> Iterator[StoredVersion]:
    for drawer_id, versions in found.versions.items():
        if found.drawers[drawer_id].kind == DrawerKind.NOTE:
            yield versions[-1]


class _Dater:
    def __init__(self, space: Workspace, found: Survey, checkout: Checkout, deadline: Deadline) -> None:
        self._ledger = space.ledger
        self._project = space.project
        self._found = found
        self._today = Today(found.phases, checkout.planned)
        self._commits = checkout.commits(deadline) if checkout.repository.exists else None
        self._noted = space.ledger.provenance.numberings()
        self._titles_in = cache(self._read_titles)

    def of_files(self, entries: Sequence[Entry]) -> dict[VersionKey, Numberings]:
        committed: dict[str, list[_Wording]] = {}
        if self._commits and entries:
            with _unless_git_fails():
                committed = self._committed_before_renumbering(self._commits, entries)
        return {(entry.drawer, entry.hash): self._of_file(entry, committed.get(entry.drawer, [])) for entry in entries}

    def of_notes(self, notes: Sequence[StoredVersion]) -> dict[VersionKey, Numberings]:
        """These came from a teammate or an export, and only their time says what they knew."""
        speaker = note_speaker(self._project.workstream)
        numberings: dict[VersionKey, Numberings] = {}
        for note in notes:
            then = None
            if self._commits and self._outline(note).changes:
                with _unless_git_fails():
                    then = self._numbering_in_git(self._commits, note.captured_at)
            numberings[note.drawer, note.hash] = {0: then or self._today.around(speaker)}
        return numberings

    def _of_file(self, entry: Entry, committed: list[_Wording]) -> Numberings:
        present = self._today.around(entry.phase)
        versions = self._found.versions[entry.drawer]
        noted = [version for version in versions if (version.drawer, version.hash) in self._noted]
        earlier = [*committed, *self._filed_before_renumbering(entry.phase, noted)]
        if earlier:
            return _by_passage(self._text(self._version(entry)), earlier, present)
        if noted:
            return {0: present}
        return {0: self._shown_by_titles(entry) or present}

    def _is_outdated(self, speaker: Phase, then: Numbering) -> bool:
        return bool(numbering.moves(then, self._today.places(speaker)))

    def _numbering_in_git(self, commits: Commits, time: str) -> Numbering | None:
        commit = commits.last_before(time)
        if not commit:
            return None
        return revisions.numberings_at(commits, self._project, self._project.workstream, [commit])[commit]

    def _committed_before_renumbering(self, commits: Commits, entries: Sequence[Entry]) -> dict[str, list[_Wording]]:
        """By drawer, oldest first."""
        outdated = list(self._outdated_revisions(commits, entries))
        if not outdated:
            return {}
        contents = commits.blobs(revision.blob for revision in outdated)
        wordings = defaultdict(list)
        for revision in outdated:
            text = decode(contents.get(revision.blob, b""))
            wordings[revision.drawer].append(_Wording(text, {0: revision.numbering}))
        return wordings

    def _outdated_revisions(self, commits: Commits, entries: Sequence[Entry]) -> Iterator[_OutdatedRevision]:
        on_disk = {entry.artifact.source for entry in self._found.entries}
        traced = revisions.revisions_of(commits, [entry.artifact.source for entry in entries], on_disk)
        by_workstream: dict[str, list[tuple[Entry, Revision]]] = defaultdict(list)
        for entry in entries:
            for revision in traced.get(entry.artifact.source, ()):
                by_workstream[entry.phase.workstream].append((entry, revision))

        for workstream, pairs in by_workstream.items():
            commit_ids = [revision.commit for _, revision in pairs]
            numberings = revisions.numberings_at(commits, self._project, workstream, commit_ids)
            for entry, revision in pairs:
                then = numberings[revision.commit]
                if self._is_outdated(entry.phase, then):
                    yield _OutdatedRevision(entry.drawer, revision.blob, then)

    def _filed_before_renumbering(self, speaker: Phase, versions: list[StoredVersion]) -> Iterator[_Wording]:
        for version in versions:
            numberings = self._noted[version.drawer, version.hash]
            if any(self._is_outdated(speaker, then) for then in numberings.values()):
                yield _Wording(self._text(version), numberings)

    def _shown_by_titles(self, entry: Entry) -> Numbering | None:
        """A CONTEXT that calls itself phase 4 in folder 03 was written before a renumbering, as were older files."""
        phase = entry.phase
        if phase.kind != PhaseKind.PHASE:
            return None
        titles = self._titles_in(posixpath.dirname(phase.dir))
        if titles.numbering and self._is_outdated(phase, titles.numbering) and self._is_as_old_as(titles, entry):
            return titles.numbering
        return None

    def _is_as_old_as(self, titles: _Titles, entry: Entry) -> bool:
        """By the number that the file gives its own phase, where that has moved; else by its date."""
        version = self._version(entry)
        number, name = numbering.pair_of(entry.phase.name)
        if (number, name) not in titles.numbering:
            stated = numbering.stated_number(self._text(version))
            if stated:
                return stated != number
        day = self._outline(version).date
        if not day:
            return False
        return day <= titles.last_day

    def _read_titles(self, milestone_folder: str) -> _Titles:
        pairs = set()
        days_of_renumbered = []
        for entry in self._contexts_in(milestone_folder):
            version = self._version(entry)
            stated = numbering.stated_number(self._text(version))
            if not stated:
                continue
            number, name = numbering.pair_of(entry.phase.name)
            if stated != number:
                days_of_renumbered.append(self._outline(version).date or "")
            elif days_of_renumbered:
                # All that follow a renumbered phase moved with it, so one that agrees with its folder is newer.
                continue
            pairs.add((stated, name))
        if not days_of_renumbered:
            return _Titles(frozenset(), "")
        return _Titles(numbering.with_gaps_filled(frozenset(pairs)), max(days_of_renumbered))

    def _contexts_in(self, milestone_folder: str) -> list[Entry]:
        """The stored ones, in the order of their phases."""
        contexts = []
        for entry in self._found.entries:
            if entry.artifact.kind != DrawerKind.CONTEXT or entry.phase.kind != PhaseKind.PHASE:
                continue
            if posixpath.dirname(entry.phase.dir) == milestone_folder and self._found.is_stored(entry):
                contexts.append(entry)
        return sorted(contexts, key=lambda entry: number_key(entry.phase.number))

    def _version(self, entry: Entry) -> StoredVersion:
        return next(version for version in self._found.versions[entry.drawer] if version.hash == entry.hash)

    def _text(self, version: StoredVersion) -> str:
        return decode(self._ledger.drawers.content(version.id))

    def _outline(self, version: StoredVersion) -> Outline:
        outline, _, _ = self._ledger.readings.outlines([version.reading])[version.reading]
        return outline


@contextlib.contextmanager
def _unless_git_fails() -> Iterator[None]:
    """Where git cannot answer at all, as in a partial clone, the other signs must do."""
    try:
        yield
    except GitTooSlow:
        raise
    except GitFailed:
        return


def _by_passage(text: str, earlier: Sequence[_Wording], present: Numbering) -> Numberings:
    """Each passage was written under the numbering of the oldest wording that has it."""
    old_passages = _passages_by_numbers(earlier)
    # By the line on which a run of passages with one numbering starts.
    runs: dict[int, Numbering] = {}
    previous = None
    for line, passage in references.passages(text):
        numbers = _numbers_in(passage)
        if not numbers:
            continue
        alike = (old.numbering for old in old_passages[numbers] if _is_same_passage(old.text, passage))
        then = next(alike, present)
        if then != previous:
            runs[line] = then
            previous = then

    # What has no line, such as a list of required phases, is read as the oldest of the text is.
    oldest = next((then for then in runs.values() if then != present), present)
    if len(runs) > 1:
        return {0: oldest} | runs
    return {0: oldest}


def _passages_by_numbers(wordings: Sequence[_Wording]) -> dict[tuple[str, ...], list[_OldPassage]]:
    """Oldest first, as `wordings` are."""
    passages = defaultdict(list)
    seen_texts = set()
    for wording in wordings:
        if wording.text in seen_texts:
            continue
        seen_texts.add(wording.text)
        for line, passage in references.passages(wording.text):
            passages[_numbers_in(passage)].append(_OldPassage(passage, wording.numbering_at(line)))
    return passages


def _is_same_passage(old: str, new: str) -> bool:
    return old == new or overlap(old, new) >= _REWORDED_SHARE


def _numbers_in(passage: str) -> tuple[str, ...]:
    """A label in front, such as `D-03` or `2.`, is left out: a passage keeps its meaning when that changes."""
    without_label = re.sub(rf"^\W*(?:{LABEL}|\d+\.)", "", passage)
    return tuple(re.findall(r"\d+", without_label))
