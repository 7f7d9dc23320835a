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

from phasemem.checkout.repository import GitFailed, GitTooSlow
from phasemem.deadline import Deadline
from phasemem.files import decode
from phasemem.kinds import ARTIFACTS
from phasemem.ledger.tables.drawers import StoredVersion
from phasemem.ledger.tables.provenance import Numberings, VersionKey
from phasemem.memory.capture import revisions
from phasemem.memory.capture.renumbering import Today
from phasemem.memory.capture.survey import Entry, Survey
from phasemem.memory.wing.checkout import Checkout
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Numbering, Phase
from phasemem.planning import numbering
from phasemem.planning.syntax import references
from phasemem.planning.syntax.names import number_key
from phasemem.text.labels import LABEL
from phasemem.text.likeness import overlap

#: The kinds of artifact whose phase numbers are followed.
_KINDS = frozenset(kind.name for kind in ARTIFACTS if kind.has_links or kind.states_changes)
#: A passage that keeps its numbers and this much of its words has been reworded, and not written anew.
_REWORDED = 0.6


@dataclass(frozen=True, slots=True)
class _Wording:
    """A file's text from before a renumbering."""

    text: str
    numberings: Numberings


def note_files(space: Workspace, found: Survey, checkout: Checkout, deadline: Deadline) -> bool:
    """For the checkout's files and the wing's notes that have no numbering yet. True when there were any."""
    noted = space.ledger.provenance.numbered_versions()
    entries = [
        entry
        for entry in found.entries
        if entry.phase.kind in ("phase", "quick") and entry.artifact.kind in _KINDS
        if (entry.drawer, entry.hash) not in noted and found.is_stored(entry)
    ]
    notes = [
        versions[-1]
        for name, versions in found.versions.items()
        if found.drawers[name].kind == "note" and (name, versions[-1].hash) not in noted
    ]
    if deadline.passed or not (entries or notes):
        return False
    dater = _Dater(space, found, checkout, deadline)
    try:
        numberings = dater.of_files(entries) | dater.of_notes(notes)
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
    return Phase("", "", "note", workstream=workstream)


class _Dater:
    def __init__(self, space: Workspace, found: Survey, checkout: Checkout, deadline: Deadline) -> None:
        self._ledger = space.ledger
        self._project = space.project
        self._found = found
        self._today = Today(found.phases, checkout.planned)
        self._commits = checkout.commits(deadline) if checkout.repository.exists else None
        self._stored = space.ledger.provenance.numberings()
        self._by_titles = cache(self._numbering_by_titles)

    def of_files(self, entries: Sequence[Entry]) -> dict[VersionKey, Numberings]:
        committed = self._committed(entries)
        found = {}
        for entry in entries:
            present = self._today.around(entry.phase)
            versions = self._found.versions[entry.drawer]
            filed = [each for each in versions if (each.drawer, each.hash) in self._stored]
            earlier = [*committed.get(entry.drawer, ()), *self._filed_before_renumbering(entry.phase, filed)]
            if earlier:
                numberings = _by_passage(self._text(self._version(entry)), earlier, present)
            else:
                numberings = {0: (None if filed else self._shown_by_titles(entry)) or present}
            found[entry.drawer, entry.hash] = numberings
        return found

    def of_notes(self, notes: Sequence[StoredVersion]) -> dict[VersionKey, Numberings]:
        """These came from a teammate or an export, and only their time says what they knew."""
        speaker = note_speaker(self._project.workstream)
        outlines = self._ledger.readings.outlines({note.reading for note in notes})
        found: dict[VersionKey, Numberings] = {}
        for note in notes:
            then = None
            if self._commits and outlines[note.reading][0].changes:
                with _unless_git_fails():
                    commit = self._commits.last_before(note.captured_at)
                    at = revisions.numberings_at(
                        self._commits, self._project, speaker.workstream, filter(None, [commit])
                    )
                    then = at.get(commit)
            found[note.drawer, note.hash] = {0: then or self._today.around(speaker)}
        return found

    def _is_outdated(self, speaker: Phase, then: Numbering) -> bool:
        return bool(numbering.moves(then, self._today.places(speaker)))

    def _committed(self, entries: Sequence[Entry]) -> dict[str, list[_Wording]]:
        """By drawer, the revisions that were committed before a renumbering, oldest first."""
        if not (self._commits and entries):
            return {}
        with _unless_git_fails():
            on_disk = {entry.artifact.source for entry in self._found.entries}
            traced = revisions.revisions_of(self._commits, [entry.artifact.source for entry in entries], on_disk)
            outdated = []
            for workstream in {entry.phase.workstream for entry in entries}:
                pairs = [
                    (entry, revision)
                    for entry in entries
                    if entry.phase.workstream == workstream
                    for revision in traced.get(entry.artifact.source, ())
                ]
                at = revisions.numberings_at(self._commits, self._project, workstream, (r.commit for _, r in pairs))
                outdated += [
                    (e.drawer, r.blob, at[r.commit]) for e, r in pairs if self._is_outdated(e.phase, at[r.commit])
                ]
            contents = self._commits.blobs(blob for _, blob, _ in outdated) if outdated else {}
            wordings = defaultdict(list)
            for drawer, blob, then in outdated:
                wordings[drawer].append(_Wording(decode(contents.get(blob, b"")), {0: then}))
            return wordings
        return {}

    def _filed_before_renumbering(self, speaker: Phase, versions: list[StoredVersion]) -> Iterator[_Wording]:
        for version in versions:
            numberings = self._stored[version.drawer, version.hash]
            if any(self._is_outdated(speaker, then) for then in numberings.values()):
                yield _Wording(self._text(version), numberings)

    def _shown_by_titles(self, entry: Entry) -> Numbering | None:
        """A CONTEXT that calls itself phase 4 in folder 03 was written before a renumbering, as were older files."""
        phase = entry.phase
        then, last_day = self._by_titles(posixpath.dirname(phase.dir))
        if phase.kind != "phase" or not then or not self._is_outdated(phase, then):
            return None
        version = self._version(entry)
        own_pair = numbering.pair_of(phase.name)
        if own_pair not in then and (stated := numbering.stated_number(self._text(version))):
            return then if stated != own_pair[0] else None
        day = self._day(version)
        return then if day and day <= last_day else None

    def _numbering_by_titles(self, folder: str) -> tuple[Numbering, str]:
        """How one milestone's CONTEXTs number its phases, and the day of the last one that has another number."""
        contexts = [
            entry
            for entry in self._found.entries
            if entry.artifact.kind == "context" and posixpath.dirname(entry.phase.dir) == folder
            if entry.phase.kind == "phase" and self._found.is_stored(entry)
        ]
        pairs = set()
        days = []
        for entry in sorted(contexts, key=lambda entry: number_key(entry.phase.number)):
            number, name = numbering.pair_of(entry.phase.name)
            stated = numbering.stated_number(self._text(self._version(entry)))
            if stated and stated != number:
                pairs.add((stated, name))
                days.append(self._day(self._version(entry)))
            elif stated and not days:
                # All that follow a renumbered phase moved with it, so one that agrees with its folder is newer.
                pairs.add((stated, name))
        if not days:
            return frozenset(), ""
        return numbering.with_gaps_filled(frozenset(pairs)), max(days)

    def _version(self, entry: Entry) -> StoredVersion:
        return next(version for version in self._found.versions[entry.drawer] if version.hash == entry.hash)

    def _text(self, version: StoredVersion) -> str:
        return decode(self._ledger.drawers.content(version.id))

    def _day(self, version: StoredVersion) -> str:
        return self._ledger.readings.outlines([version.reading])[version.reading][0].date or ""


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
    known = defaultdict(list)
    for wording in {each.text: each for each in reversed(earlier)}.values():
        starts = sorted(wording.numberings)
        for line, passage in references.passages(wording.text):
            then = wording.numberings[max(start for start in starts if start <= line)]
            known[_numbers_in(passage)].append((earlier.index(wording), passage, then))
    runs: dict[int, Numbering] = {}
    last = None
    for line, passage in references.passages(text):
        if numbers := _numbers_in(passage):
            alike = (each for each in known[numbers] if each[1] == passage or overlap(each[1], passage) >= _REWORDED)
            then = min(alike, key=lambda each: each[0], default=(0, "", present))[2]
            if then != last:
                runs[line] = last = then
    # What has no line, such as a list of required phases, is read as the oldest of the text is.
    oldest = next((then for then in runs.values() if then != present), present)
    return {0: oldest} | runs if len(runs) > 1 else {0: oldest}


def _numbers_in(passage: str) -> tuple[str, ...]:
    """Those in front are left out, since a passage keeps its meaning when its own label changes."""
    return tuple(re.findall(r"\d+", re.sub(rf"^\W*(?:{LABEL}|\d+\.)", "", passage)))
