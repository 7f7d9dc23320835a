"""File artifacts and notes: verbatim, idempotently, and only past the write guard."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from phasemem import guard, model
from phasemem.deadline import Deadline
from phasemem.errors import Refused, UsageError
from phasemem.files import decode
from phasemem.kinds import DrawerKind, PhaseKind
from phasemem.ledger.tables.drawers import Drawer, Sighting
from phasemem.ledger.tables.provenance import Origin
from phasemem.memory.capture import admission, erase, storing
from phasemem.memory.capture.admission import OptedOut
from phasemem.memory.capture.belonging import Belonging
from phasemem.memory.capture.numbers import writing_time
from phasemem.memory.capture.survey import Entry, Survey, survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Outcome
from phasemem.patterns import regex
from phasemem.planning.layout import is_racy
from phasemem.planning.reader import READER_VERSION
from phasemem.planning.syntax.names import number_key

_ROOM_NAME = regex(r"\w[\w .-]{0,63}")
#: A milestone's numbers are padded to this, so that v1.10 sorts after v1.9.
_PADDED_DIGITS = 9


@dataclass(frozen=True, slots=True)
class _Ready:
    """A file that has been read and may be stored."""

    entry: Entry
    drawer: Drawer
    #: None when the ledger has this content already.
    text: storing.Text | None
    stamp: str


def capture(
    space: Workspace, found: Survey, entries: Iterable[Entry], deadline: Deadline, room: str | None = None
) -> list[Capture]:
    """File `entries`, newest phases first, until the deadline. Then `found` is brought up to date."""
    results = []
    pending = []
    for entry in entries:
        drawer = admission.drawer_for(found, entry, room)
        if found.is_current(entry) and drawer == found.drawers[drawer.id]._replace(source=drawer.source):
            results.append(_result(drawer, "unchanged"))
        else:
            pending.append(entry)
    if pending:
        results += _file_by_phase(space, found, pending, deadline, room)
    if writing_time.note_files(space, found, deadline):
        found.pass_own_write(space)
    return sorted(results, key=lambda result: result.source or "")


def catch_up(space: Workspace, found: Survey, deadline: Deadline) -> list[Capture]:
    """File all that the checkout has and the ledger lacks, whichever hooks did or did not run."""
    entries = [entry for entry in found.entries if not found.is_forgotten(entry)]
    results = capture(space, found, entries, deadline)
    _drop_sightings(space, found)
    _read_stale_again(space, found, deadline)
    return [*results, *admission.barred_folders(found)]


def file_unfollowed(space: Workspace, source: str, kind: str, room: str, content: bytes) -> Capture:
    """File a text whose source is no file of the checkout. Its newest version stands, even one that it had before."""
    ledger = space.ledger
    name = source.rpartition("/")[2]
    drawer = Drawer(id=model.make_id(kind, source), phase="", name=name, kind=kind, room=room, source=source)
    known = ledger.drawers.get(drawer.id)
    if known and known.tombstone is not None:
        return _result(drawer, "unchanged", "it was forgotten")
    versions = ledger.drawers.versions(drawer.id)
    if versions and versions[-1].hash == model.digest(content):
        return _result(drawer, "unchanged")
    try:
        text = storing.prepare(space, drawer, content, ledger.readings.forgotten_items())
    except Refused as refusal:
        if isinstance(refusal, OptedOut) and known:
            erase.erase_drawer(space, survey(space), drawer.id, tombstone=False)
        return admission.refused_drawer(drawer, refusal)
    return _result(drawer, storing.store_as_newest(space, drawer, text))


def save_note(space: Workspace, text: str, room: str, author: str = "", at: str | None = None) -> Capture:
    """File a note. The same words in the same room are the same note. One with `at` was written by someone else."""
    if not text.strip():
        raise UsageError("there is no text to save")
    if refused := room_refusal(room):
        return refused
    room = room_name(room)
    content = text.encode("utf-8", "replace")
    note_id = model.make_id(DrawerKind.NOTE, room, author, decode(content).strip())
    drawer = Drawer(id=note_id, phase="", name=author, kind=DrawerKind.NOTE, room=room, source=None)
    try:
        return _result(drawer, _store_note(space, drawer, content, at))
    except Refused as refusal:
        return admission.refused_drawer(drawer, refusal)


def reason_lines(rationale: str | None, alternatives: Sequence[str]) -> list[str]:
    """The lines under a note that make it a decision. Raises `Refused` if one may not be stored."""
    fields = [("Rationale", rationale or "")]
    fields += [("Alternative", alternative) for alternative in alternatives]
    lines = []
    for name, value in fields:
        # Judged as typed, before it is put on one line.
        if refusal := guard.check(value):
            raise Refused(refusal.reason)
        if value.strip():
            lines.append(f"{name}: {' '.join(value.split())}")
    return lines


def room_refusal(room: str) -> Capture | None:
    """Judged as typed: `room_name` changes the letter case, by which some credentials are known."""
    if credential := guard.credential(room):
        return admission.refused(f"its room's name holds a credential ({credential.kind})")
    return None


def room_name(room: str) -> str:
    name = room.strip().lower()
    if not _ROOM_NAME.fullmatch(name):
        raise UsageError("a room's name is up to 64 letters, digits, spaces and . _ -")
    return name


def _result(drawer: Drawer, outcome: Outcome, reason: str | None = None) -> Capture:
    return Capture(id=drawer.id, source=drawer.source, room=drawer.room, outcome=outcome, reason=reason)


def _store_note(space: Workspace, drawer: Drawer, content: bytes, at: str | None) -> Outcome:
    text = storing.prepare(space, drawer, content)
    numberings = {}
    # Only a note that tells of a change has numbers that matter.
    if at is None and text.digest.outline.changes:
        numberings[drawer.id, text.hash] = {0: writing_time.present_numbering(space)}
    with space.ledger.transaction():
        if space.ledger.drawers.versions(drawer.id):
            return "unchanged"
        space.ledger.provenance.add_numberings(numberings)
        return storing.store(space, drawer, text, at)


def _file_by_phase(
    space: Workspace, found: Survey, entries: list[Entry], deadline: Deadline, room: str | None
) -> list[Capture]:
    """Each phase is one transaction."""
    forgotten = space.ledger.readings.forgotten_items()
    newest_first = sorted(entries, key=_recency, reverse=True)
    results = []
    done = 0
    try:
        for _, group in groupby(newest_first, key=lambda entry: entry.phase.key):
            if deadline.passed:
                break
            of_phase = list(group)
            ready, refused = _read_files(space, found, of_phase, deadline, room, forgotten)
            results += refused
            results += _store_files(space, found, ready)
            done += len(of_phase)
            space.progress("Filing", done, len(entries))
    finally:
        if done:
            found.refresh(space)
    return results


def _recency(entry: Entry) -> tuple[object, ...]:
    phase = entry.phase
    milestone = []
    if phase.archived:
        archive = phase.dir.rpartition("/")[0]
        milestone = [digits.zfill(_PADDED_DIGITS) for digits in re.findall(r"\d+", archive)]
    return phase.kind == PhaseKind.PHASE, not phase.archived, milestone, number_key(phase.number), phase.key


def _read_files(
    space: Workspace, found: Survey, entries: list[Entry], deadline: Deadline, room: str | None, forgotten: set[str]
) -> tuple[list[_Ready], list[Capture]]:
    """The files that may be stored, and the refusals. One that has come to opt out is erased at once."""
    ready = []
    refused = []
    for entry in entries:
        if deadline.passed:
            break
        drawer = admission.drawer_for(found, entry, room)
        stamp = _stamp_to_keep(entry.artifact.stamp)
        text = None
        try:
            if not found.is_stored(entry):
                text = storing.prepare(space, drawer, admission.content_of(space, entry), forgotten)
        except Refused as refusal:
            if isinstance(refusal, OptedOut) and found.versions.get(drawer.id):
                erase.erase_drawer(space, found, drawer.id, tombstone=False)
            refused.append(admission.refused_drawer(drawer, refusal))
        else:
            ready.append(_Ready(entry, drawer, text, stamp))
    return ready, refused


def _stamp_to_keep(stamp: str) -> str:
    """A file that was written this instant gets a stamp that matches none, so that it is hashed again next time."""
    if is_racy(stamp, time.time_ns()):
        return f"{stamp}?"
    return stamp


def _store_files(space: Workspace, found: Survey, files: list[_Ready]) -> list[Capture]:
    if not files:
        return []
    # Before the lock is taken, since it may ask git.
    origin = found.checkout.origin if found.checkout else None
    results = []
    with space.ledger.transaction():
        space.ledger.drawers.put_phase(files[0].entry.phase)
        for file in files:
            if not _was_forgotten_meanwhile(space, found, file.entry):
                results.append(_result(file.drawer, _store_file(space, file, origin)))
    return results


def _was_forgotten_meanwhile(space: Workspace, found: Survey, entry: Entry) -> bool:
    """By another process, since the survey."""
    drawer = space.ledger.drawers.get(entry.drawer)
    return drawer is not None and drawer.tombstone is not None and not found.is_forgotten(entry)


def _store_file(space: Workspace, file: _Ready, origin: Origin | None) -> Outcome:
    entry = file.entry
    content_hash = file.text.hash if file.text else entry.hash
    outcome = storing.store(space, file.drawer, file.text)
    if file.text and origin:
        space.ledger.provenance.add_origin((entry.drawer, content_hash), origin)
    space.ledger.drawers.sight(space.checkout, Sighting(entry.artifact.source, file.stamp, entry.drawer, content_hash))

    last_seen = entry.sighting
    if outcome in ("filed", "updated") or last_seen is None or last_seen.drawer != entry.drawer:
        return outcome
    # The ledger had this content. What counts is whether this checkout's file has changed, as by a revert.
    return "unchanged" if last_seen.hash == content_hash else "updated"


def _drop_sightings(space: Workspace, found: Survey) -> None:
    """Forget the paths that this checkout has no claim to any more."""
    if not found.entries or not found.checkout:
        return
    sources = [*found.gone, *Belonging(space.ledger, found, found.checkout).disowned()]
    if sources:
        with space.ledger.transaction():
            space.ledger.drawers.unsight(space.checkout, sources)


def _read_stale_again(space: Workspace, found: Survey, deadline: Deadline) -> None:
    """For texts that an older reader read, or that lack the facts which are now wanted."""
    stale = space.ledger.readings.stale(READER_VERSION, space.settings.mirror_kg)
    if not stale:
        return
    by_reading = {version.reading: version for versions in found.versions.values() for version in versions}
    for done, reading in enumerate(stale, 1):
        if deadline.passed:
            break
        if version := by_reading.get(reading):
            erase.read_again(space, found.drawers[version.drawer], version)
        space.progress("Reading again", done, len(stale))
    space.warm.lend(space.ledger)
