"""Which texts may be stored, and what is said of those that may not. Nothing here writes."""

from phasemem import guard
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.deadline import Deadline
from phasemem.errors import Refused
from phasemem.files import decode, read_bytes
from phasemem.kinds import DrawerKind, is_side_record, room_of
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture import erase, written_briefs
from phasemem.memory.capture.survey import Entry, Survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture

MAX_FILE_MB = MAX_FILE_BYTES // 2**20


class OptedOut(Refused):
    """The text asks not to be kept, which goes for its earlier versions too."""


def admit(drawer: Drawer, content: bytes) -> str:
    """The text of `content`. Raises `Refused` if it may not be stored."""
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"it is over {MAX_FILE_MB} MB")
    text = decode(content)
    if written_briefs.is_brief(drawer.name, text):
        raise Refused("it is a brief, and memory never feeds on its own output")
    if refusal := guard.check(text):
        if refusal.opted_out:
            raise OptedOut(refusal.reason)
        raise Refused(refusal.reason)
    if credential := guard.credential(f"{drawer.source} {drawer.name} {drawer.room}"):
        raise Refused(f"its name holds a credential ({credential.kind}); rename it")
    return text


def drawer_for(found: Survey, entry: Entry, room: str | None = None) -> Drawer:
    """The drawer that a file is to be. With no `room`, it stays in the one that it has."""
    artifact = entry.artifact
    known = found.drawers.get(entry.drawer)
    kind = artifact.kind
    if known and is_side_record(kind) and not is_side_record(known.kind) and known.kind != DrawerKind.FILE:
        # It has been cut into items as another kind, and rulings may name those.
        kind = known.kind
    if not room:
        room = known.room if known else room_of(kind)
    return Drawer(
        id=entry.drawer,
        phase=entry.phase.key,
        name=artifact.name,
        kind=kind,
        room=room,
        source=artifact.source,
    )


def content_of(space: Workspace, entry: Entry) -> bytes:
    """Raises `Refused` if the file cannot or may not be read."""
    if entry.artifact.barred:
        raise Refused(entry.artifact.barred)
    try:
        return read_bytes(space.project.absolute(entry.artifact.source), MAX_FILE_BYTES)
    except OSError as error:
        # One with no number comes from `read_bytes` itself, and is worded already.
        if not error.errno:
            raise Refused(error.strerror) from None
        raise Refused(f"it cannot be read: {error.strerror}") from None


def refused(reason: str | None, source: str | None = None, room: str = "") -> Capture:
    return Capture(id=None, source=source, room=room, outcome="refused", reason=reason)


def refused_drawer(drawer: Drawer, refusal: Refused) -> Capture:
    """With its names made safe to print, since they may be the cause."""
    source = guard.printable(drawer.source) if drawer.source else drawer.source
    return refused(str(refusal), source, guard.printable(drawer.room))


def barred_folders(found: Survey) -> list[Capture]:
    return [refused(reason, source) for source, reason in found.layout.barred]


def refusals(space: Workspace, found: Survey, deadline: Deadline) -> list[Capture]:
    """What capture would refuse."""
    results = barred_folders(found)
    for entry in found.unfiled():
        if deadline.passed:
            break
        if refusal := _refusal(space, found, entry):
            results.append(refused_drawer(drawer_for(found, entry), refusal))
    return results


def waiting_sources(found: Survey, refused_files: list[Capture]) -> list[str]:
    """The files that are not in the palace and were not refused, as they may be printed."""
    refused_sources = {result.source for result in refused_files}
    unfiled = [guard.printable(entry.artifact.source) for entry in found.unfiled()]
    return [source for source in unfiled if source not in refused_sources]


def hide_outdated(space: Workspace, found: Survey, only_opted_out: bool = False) -> None:
    """Leave out of `found` the earlier versions of each file whose present text is refused: they may be untrue."""
    for entry in found.unfiled():
        if entry.drawer not in found.versions or not entry.hash:
            continue
        if isinstance(_refusal(space, found, entry), OptedOut if only_opted_out else Refused):
            del found.versions[entry.drawer]
            found.versions.pop(erase.curators_entry(entry.phase.key), None)


def _refusal(space: Workspace, found: Survey, entry: Entry) -> Refused | None:
    from phasemem.planning.syntax import lenient_yaml

    try:
        text = admit(drawer_for(found, entry), content_of(space, entry))
        # Of all the reader's work, only this can refuse a text.
        lenient_yaml.split(text)
    except Refused as refusal:
        return refusal
    return None
