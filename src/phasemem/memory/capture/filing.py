"""File artifacts and notes: verbatim, idempotently, and only past the write guard."""

import re
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby

from phasemem import guard, log, model
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.deadline import Deadline
from phasemem.errors import Refused, UsageError
from phasemem.files import decode, read_bytes
from phasemem.kinds import room_of
from phasemem.ledger.tables.drawers import Drawer, Sighting
from phasemem.ledger.tables.readings import Digest
from phasemem.memory.capture import erase, writing_time
from phasemem.memory.capture.belonging import Belonging
from phasemem.memory.capture.digest import digest
from phasemem.memory.capture.survey import Entry, Survey, survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import BRIEF_NAME, Capture, Outcome
from phasemem.planning.layout import is_racy
from phasemem.planning.reader import READER_VERSION
from phasemem.planning.syntax import lenient_yaml
from phasemem.planning.syntax.names import number_key

_BRIEF_OPENING = re.compile(r"\s*# Memory recall: .*\n\nWing: ")


class _OptedOut(Refused):
    pass


@dataclass(frozen=True, slots=True)
class Text:
    """Content that has passed the guard, ready to be written in one short transaction."""

    content: bytes
    hash: str
    text_hash: str
    digest: Digest


def capture(
    space: Workspace, found: Survey, entries: Iterable[Entry], deadline: Deadline, room: str | None = None
) -> list[Capture]:
    """File `entries`, newest phases first, until the deadline. Then `found` is brought up to date."""
    results, pending = [], []
    for entry in entries:
        drawer = _drawer(found, entry, room)
        if found.is_current(entry) and drawer.room == found.drawers[drawer.id].room:
            results.append(Capture(drawer.id, drawer.source, drawer.room, "unchanged"))
        else:
            pending.append(entry)
    pending.sort(key=_recency, reverse=True)
    forgotten = space.ledger.readings.forgotten_items() if pending else set()
    done = 0
    try:
        for _, group in groupby(pending, key=lambda entry: entry.phase.key):
            if deadline.passed:
                break
            batch = list(group)
            results += _file_phase(space, found, batch, room, forgotten, deadline)
            done += len(batch)
            space.progress("Filing", done, len(pending))
    finally:
        if done:
            space.warm.lend(space.ledger)
            found.refresh(space)
    if found.checkout and writing_time.note_files(space, found, found.checkout, deadline):
        found.refresh(space)
    return sorted(results, key=lambda result: result.source or "")


def catch_up(space: Workspace, found: Survey, deadline: Deadline) -> list[Capture]:
    """File all that the checkout has and the ledger lacks, whichever hooks did or did not run."""
    results = capture(space, found, [e for e in found.entries if not found.is_forgotten(e)], deadline)
    _unsight(space, found)
    stale = space.ledger.readings.stale(READER_VERSION, space.settings.mirror_kg)
    owners = {v.reading: v for versions in found.versions.values() for v in versions} if stale else {}
    for done, reading in enumerate(stale, 1):
        if deadline.passed:
            break
        if version := owners.get(reading):
            erase.read_again(space, found.drawers[version.drawer], version)
        space.progress("Reading again", done, len(stale))
    if stale:
        space.warm.lend(space.ledger)
    return [*results, *barred_folders(found)]


def _unsight(space: Workspace, found: Survey) -> None:
    """Forget the paths that this checkout has no claim to any more."""
    if not (found.entries and found.checkout):
        return
    if sources := [*found.gone, *Belonging(space.ledger, found, found.checkout).disowned()]:
        with space.ledger.transaction():
            space.ledger.drawers.unsight(space.checkout, sources)


def barred_folders(found: Survey) -> list[Capture]:
    return [Capture(None, source, "", "refused", reason) for source, reason in found.layout.barred]


def refusals(space: Workspace, found: Survey, deadline: Deadline) -> list[Capture]:
    """What capture would refuse, found without writing."""
    refused = barred_folders(found)
    for entry in found.unfiled():
        if deadline.passed:
            break
        drawer = _drawer(found, entry, None)
        try:
            lenient_yaml.split(_admitted(drawer, _content(space, entry)))
        except Refused as refusal:
            refused.append(_refused(drawer, refusal))
    return refused


def hide_withdrawn(space: Workspace, found: Survey) -> None:
    """Leave out of `found` the earlier versions of files that now opt out, when capture could not erase them."""
    for entry in found.unfiled():
        if entry.drawer not in found.versions:
            continue
        drawer = _drawer(found, entry, None)
        try:
            _admitted(drawer, _content(space, entry))
        except _OptedOut:
            for name in (drawer.id, erase.curators_entry(drawer.phase)):
                found.versions.pop(name, None)
        except Refused:
            continue


def _recency(entry: Entry) -> tuple[object, ...]:
    phase = entry.phase
    place = [part.zfill(9) for part in re.findall(r"\d+", phase.dir.rpartition("/")[0])] if phase.archived else []
    return phase.kind == "phase", not phase.archived, place, number_key(phase.number), phase.key


def _drawer(found: Survey, entry: Entry, room: str | None) -> Drawer:
    artifact, known = entry.artifact, found.drawers.get(entry.drawer)
    room = room or (known.room if known else room_of(artifact.kind))
    return Drawer(entry.drawer, entry.phase.key, artifact.name, artifact.kind, room, artifact.source)


def _content(space: Workspace, entry: Entry) -> bytes:
    if entry.artifact.barred:
        raise Refused(entry.artifact.barred)
    try:
        return read_bytes(space.project.absolute(entry.artifact.source), MAX_FILE_BYTES)
    except OSError as error:
        raise Refused(f"it cannot be read: {error.strerror}" if error.errno else error.strerror) from None


def _admitted(drawer: Drawer, content: bytes) -> str:
    """The text of `content`, if it may be stored."""
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"it is over {MAX_FILE_BYTES // 2**20} MB")
    text = decode(content)
    if drawer.name.upper() == BRIEF_NAME.upper() or _BRIEF_OPENING.match(text):
        raise Refused("it is a brief, and memory never feeds on its own output")
    if refusal := guard.check(text):
        raise (_OptedOut if refusal.opted_out else Refused)(refusal.reason)
    if refusal := guard.credential(f"{drawer.source} {drawer.name} {drawer.room}"):
        raise Refused(f"its name holds a credential ({refusal.kind}); rename it")
    return text


def prepare(space: Workspace, drawer: Drawer, content: bytes, forgotten: Collection[str] = ()) -> Text:
    text = _admitted(drawer, content)
    return Text(
        content,
        model.digest(content),
        model.digest(text),
        digest(drawer, text, space.settings.mirror_kg, forgotten),
    )


def _refused(drawer: Drawer, refusal: Refused) -> Capture:
    source = drawer.source and guard.printable(drawer.source)
    return Capture(None, source, guard.printable(drawer.room), "refused", str(refusal))


def _file_phase(
    space: Workspace,
    found: Survey,
    entries: list[Entry],
    room: str | None,
    forgotten: set[str],
    deadline: Deadline,
) -> list[Capture]:
    results: list[Capture] = []
    ready: list[tuple[Entry, Drawer, Text | None, str]] = []
    for entry in entries:
        if deadline.passed:
            break
        drawer, stamp = _drawer(found, entry, room), _trusted(entry.artifact.stamp)
        try:
            text = None if found.is_stored(entry) else prepare(space, drawer, _content(space, entry), forgotten)
        except Refused as refusal:
            if isinstance(refusal, _OptedOut) and found.versions.get(drawer.id):
                erase.erase_drawer(space, found, drawer.id, tombstone=False)
            results.append(_refused(drawer, refusal))
        else:
            ready.append((entry, drawer, text, stamp))
    if not ready:
        return results
    origin = found.checkout.origin if found.checkout else None
    with space.ledger.transaction():
        space.ledger.drawers.put_phase(entries[0].phase)
        for entry, drawer, text, stamp in ready:
            known = space.ledger.drawers.get(drawer.id)
            if known and known.tombstone is not None and not found.is_forgotten(entry):
                continue  # Forgotten by another process since the survey.
            held = text.hash if text else entry.hash
            outcome = store(space, drawer, text)
            if text and origin:
                space.ledger.provenance.add_origin((drawer.id, text.hash), origin)
            if entry.sighting and entry.sighting.drawer == drawer.id and outcome != "filed":
                outcome = "unchanged" if entry.sighting.hash == held and outcome != "updated" else "updated"
            space.ledger.drawers.sight(space.checkout, Sighting(entry.artifact.source, stamp, drawer.id, held))
            results.append(Capture(drawer.id, drawer.source, drawer.room, outcome))
    return results


def _trusted(stamp: str) -> str:
    return f"{stamp}?" if is_racy(stamp, time.time_ns()) else stamp


def store(space: Workspace, drawer: Drawer, text: Text | None, at: str | None = None) -> Outcome:
    """Write one drawer inside the caller's transaction. With no `text`, only its place is noted."""
    ledger = space.ledger
    known, versions = ledger.drawers.get(drawer.id), ledger.drawers.versions(drawer.id)
    if known != drawer:
        ledger.drawers.put(drawer)
    if text is None or any(version.hash == text.hash for version in versions):
        return "unchanged" if known == drawer else "moved"
    # Never before the last version, whatever this machine's clock says: the newest is the one that stands.
    now = at or max([log.now(), *(version.captured_at for version in versions)])
    reading = ledger.readings.find(drawer.id, text.text_hash)
    reading = reading or ledger.readings.add(drawer.id, text.text_hash, text.digest, now)
    ledger.drawers.add_version(drawer.id, text.hash, text.content, reading, now)
    return "updated" if versions else "filed"


def file_unfollowed(space: Workspace, source: str, kind: str, room: str, content: bytes) -> Capture:
    """File a text whose source is no file of the checkout. Its newest version stands, even one that it had before."""
    ledger = space.ledger
    drawer = Drawer(model.make_id(kind, source), "", source.rpartition("/")[2], kind, room, source)
    if (known := ledger.drawers.get(drawer.id)) and known.tombstone is not None:
        return Capture(drawer.id, source, room, "unchanged", "it was forgotten")
    if [version.hash for version in ledger.drawers.versions(drawer.id)[-1:]] == [model.digest(content)]:
        return Capture(drawer.id, source, room, "unchanged")
    try:
        ready = prepare(space, drawer, content, ledger.readings.forgotten_items())
    except Refused as refusal:
        if isinstance(refusal, _OptedOut) and known:
            erase.erase_drawer(space, survey(space), drawer.id, tombstone=False)
        return _refused(drawer, refusal)
    with ledger.transaction():
        ledger.drawers.erase_version(drawer.id, ready.hash)
        return Capture(drawer.id, source, room, store(space, drawer, ready))


def room_refusal(room: str) -> Capture | None:
    """Judged as typed: `room_name` changes the letter case, by which some credentials are known."""
    found = guard.credential(room)
    return Capture(None, None, "", "refused", f"its room's name holds a credential ({found.kind})") if found else None


def room_name(room: str) -> str:
    name = room.strip().lower()
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise UsageError("a room's name is up to 64 letters, digits, spaces and . _ -")
    return name


def save_note(space: Workspace, text: str, room: str, author: str = "", at: str | None = None) -> Capture:
    """File a note. The same words in the same room are the same note."""
    if not text.strip():
        raise UsageError("there is no text to save")
    if refused := room_refusal(room):
        return refused
    content, room = text.encode("utf-8", "replace"), room_name(room)
    drawer = Drawer(model.make_id("note", room, author, decode(content).strip()), "", author, "note", room, None)
    try:
        ready = prepare(space, drawer, content)
        # Only a note that tells of a change has numbers that matter. One with a time was written by someone else.
        is_dated_now = at is None and bool(ready.digest.outline.changes)
        numberings = {(drawer.id, ready.hash): {0: writing_time.present_numbering(space)}} if is_dated_now else {}
        with space.ledger.transaction():
            if space.ledger.drawers.versions(drawer.id):
                return Capture(drawer.id, None, room, "unchanged")
            space.ledger.provenance.add_numberings(numberings)
            return Capture(drawer.id, None, room, store(space, drawer, ready, at))
    except Refused as refusal:
        return _refused(drawer, refusal)
