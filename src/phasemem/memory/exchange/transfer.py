"""A wing as versioned JSON Lines, out and in. It names no database's numbers, so any palace can take it."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from phasemem import guard, model
from phasemem.errors import Refused
from phasemem.ledger import Ledger
from phasemem.ledger.tables.agents import StoredHandoff
from phasemem.ledger.tables.curation import Pruning, Verdict
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.provenance import Origin
from phasemem.memory.capture import erase, storing
from phasemem.memory.capture.survey import survey
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Phase

FORMAT, VERSION = "phasemem-export", 1
_Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]


class _Record(BaseModel):
    model_config = ConfigDict(strict=True)


class _Phase(_Record):
    type: Literal["phase"] = "phase"
    key: str
    kind: str
    name: str
    number: str
    workstream: str
    dir: str
    archived: bool


class _Drawer(_Record):
    type: Literal["drawer"] = "drawer"
    id: str
    phase: str
    name: str
    kind: str
    room: str
    source: str | None
    tombstone: str | None


class _Version(_Record):
    type: Literal["version"] = "version"
    drawer: str
    hash: str
    captured_at: _Time
    #: `utf-8`, or `base64` for any other bytes.
    encoding: Literal["utf-8", "base64"]
    content: str
    #: The branch that it was filed on, digests of what its project was known by, and 1 for a linked worktree.
    origin: Origin | None = None
    #: By the line from which each holds: the phases' numbers when it was written, each with a digest of the name.
    numberings: dict[Annotated[int, Field(ge=0, lt=2**31)], list[tuple[str, str]]] = {}


class _Fact(_Record):
    """For other programs to read. An import makes the facts again from the text."""

    type: Literal["fact"] = "fact"
    drawer: str
    hash: str
    item: str | None
    subject: str
    predicate: str
    object: str
    line: int


class _Forgotten(_Record):
    type: Literal["forgotten"] = "forgotten"
    item: str


class _Verdict(_Record):
    type: Literal["verdict"] = "verdict"
    old: str
    new: str
    old_place: str
    new_place: str
    verdict: Literal["supersedes", "amends", "dismissed"]
    at: _Time


class _Pruning(_Record):
    type: Literal["pruning"] = "pruning"
    drawer: str
    batch: int
    reason: str
    at: _Time
    spared: int


class _Work(_Record):
    summary: str
    paths: list[str]
    blockers: list[str]
    next_steps: list[str]
    priority: Literal["high", "normal", "low"]


class _Handoff(_Record):
    type: Literal["handoff"] = "handoff"
    id: str
    sender: str
    recipient: str | None
    state: Literal["pending", "accepted", "completed", "cancelled"]
    body: _Work
    pushed: float = Field(ge=0, lt=1e11)
    expires: float = Field(ge=0, lt=1e11)


class _End(_Record):
    """So that a file which was cut short or altered is known."""

    type: Literal["end"] = "end"
    records: int
    sha256: str


_Any = _Phase | _Drawer | _Version | _Fact | _Forgotten | _Verdict | _Pruning | _Handoff | _End


@dataclass(frozen=True, slots=True)
class Transferred:
    applied: bool
    #: How many of each type of record are new here, and how many this wing already has.
    added: dict[str, int]
    unchanged: dict[str, int]
    refusals: tuple[Capture, ...]


def export(ledger: Ledger) -> Iterator[str]:
    # All at once: a snapshot left open for a slow reader would time out, and would swallow the caller's own writes.
    with ledger.database.snapshot():
        # In ASCII, since some readers take U+2028 and its like for line ends.
        lines = [json.dumps(record.model_dump()) + "\n" for record in _records(ledger)]
    end = _End(records=len(lines), sha256=_checksum(lines))
    return iter([json.dumps({"type": FORMAT, "version": VERSION}) + "\n", *lines, json.dumps(end.model_dump()) + "\n"])


def _checksum(lines: Iterable[str]) -> str:
    hashed = hashlib.sha256()
    for line in lines:
        hashed.update(f"{line.strip()}\n".encode("utf-8", "replace"))
    return hashed.hexdigest()


def _records(ledger: Ledger) -> Iterator[_Record]:
    for phase in ledger.drawers.phases():
        yield _Phase(**{name: getattr(phase, name) for name in _Phase.model_fields if name != "type"})
    drawers = ledger.drawers.all()
    yield from (_Drawer(**drawer._asdict()) for drawer in drawers.values())
    yield from (_Forgotten(item=item) for item in sorted(ledger.readings.forgotten_items()))
    versions = [version for held in ledger.drawers.all_versions().values() for version in held]
    # Within one second, only the order of a drawer's versions and of notes means anything.
    versions.sort(key=lambda v: (v.captured_at, "" if drawers[v.drawer].kind == "note" else v.drawer, v.id))
    origins, written = ledger.provenance.origins(), ledger.provenance.numberings()
    for version in versions:
        content, place = ledger.drawers.content(version.id), {"drawer": version.drawer, "hash": version.hash}
        try:
            body = {"encoding": "utf-8", "content": content.decode()}
        except UnicodeDecodeError:
            body = {"encoding": "base64", "content": base64.b64encode(content).decode()}
        key = (version.drawer, version.hash)
        numberings = {line: sorted(numbering) for line, numbering in sorted(written.get(key, {}).items())}
        provenance = {"origin": origins.get(key), "numberings": numberings}
        yield _Version.model_validate({**place, "captured_at": version.captured_at, **body, **provenance})
        triples = sorted(
            (triple for _, triple in ledger.readings.facts([version.reading])), key=lambda t: (t.line, t[1:])
        )
        yield from (_Fact.model_validate(place | triple._asdict()) for triple in triples)
    yield from (_Verdict(**verdict._asdict()) for verdict in ledger.curation.verdicts())
    yield from (_Pruning(**pruning._asdict()) for _, pruning in sorted(ledger.curation.prunings().items()))
    for handoff in ledger.agents.handoffs():
        yield _Handoff.model_validate(handoff._asdict() | {"body": _Work.model_validate_json(handoff.body)})


def _parsed(lines: Iterable[str]) -> list[_Any]:
    """The whole file is checked before any of it is written."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    try:
        head = json.loads(next(numbered)[1])
        version = head["version"] if head["type"] == FORMAT else None
    except (StopIteration, ValueError, KeyError, TypeError, RecursionError):
        version = None
    if type(version) is not int or version < 1:
        raise Refused("that is not a phasemem export; make one with phasemem export")
    if version > VERSION:
        raise Refused(f"the export has the newer version {version}, and this phasemem reads up to {VERSION}; upgrade")
    adapter: TypeAdapter[_Any] = TypeAdapter(Annotated[_Any, Field(discriminator="type")])
    records, texts, phases, drawers = [], [], {""}, set()
    for number, line in numbered:
        try:
            record = adapter.validate_json(line)
            if isinstance(record, _Phase):
                phases.add(record.key)
            elif isinstance(record, _Drawer):
                drawers.add(record.id)
            if isinstance(record, _Drawer) and record.phase not in phases:
                raise ValueError
            if isinstance(record, _Version) and (
                record.drawer not in drawers or model.digest(_bytes(record)) != record.hash
            ):
                raise ValueError
        except (ValidationError, ValueError):
            raise Refused(f"line {number} of the export is damaged; nothing was imported") from None
        # A version's text passes the guard when it is filed, and a fact is not stored.
        stored = {} if isinstance(record, _Fact) else record.model_dump(exclude={"content", "hash", "numberings"})
        if refusal := guard.credential(_words(stored)):
            raise Refused(f"line {number} of the export holds a credential ({refusal.kind}); nothing was imported")
        records.append(record)
        texts.append(line)
    if not (records and isinstance(end := records.pop(), _End) and end.records == len(records)):
        raise Refused("the export is cut short, or lines are missing from it; nothing was imported")
    if end.sha256 != _checksum(texts[:-1]):
        raise Refused("the export is damaged or was edited: its checksum differs; nothing was imported")
    return records


def _words(value: object) -> str:
    """Every value as it would be stored: JSON's escapes would hide a credential from the guard."""
    if isinstance(value, dict | list | tuple):
        return "\n".join(map(_words, value.values() if isinstance(value, dict) else value))
    return str(value)


def _bytes(version: _Version) -> bytes:
    return (
        base64.b64decode(version.content, validate=True) if version.encoding == "base64" else version.content.encode()
    )


def take_in(space: Workspace, lines: Iterable[str], apply: bool) -> Transferred:
    """Add what this wing lacks. What either side has forgotten stays forgotten; all else that the wing has stays."""
    records, ledger = _parsed(lines), space.ledger
    drawers = ledger.drawers.all()
    held = {(each.drawer, each.hash): each for versions in ledger.drawers.all_versions().values() for each in versions}
    has: dict[str, set[object]] = {
        "phase": {phase.key for phase in ledger.drawers.phases()},
        "drawer": set(drawers),
        "version": set(held),
        "forgotten": set(ledger.readings.forgotten_items()),
        "verdict": {(verdict.old, verdict.new) for verdict in ledger.curation.verdicts()},
        "pruning": set(ledger.curation.prunings()),
        "handoff": {handoff.id for handoff in ledger.agents.handoffs()},
    }
    forgotten = {*ledger.readings.forgotten_items(), *(r.item for r in records if isinstance(r, _Forgotten))}
    theirs = {r.id: Drawer(**r.model_dump(exclude={"type"})) for r in records if isinstance(r, _Drawer)}
    added, unchanged, refusals = Counter[str](), Counter[str](), []
    # A hook may have filed here, before the import, what was forgotten there.
    buried = [d.id for d in drawers.values() if d.tombstone is None and theirs.get(d.id, d).tombstone is not None]
    dropped = sorted(forgotten - has["forgotten"])
    # The curator's entries there may quote what was forgotten only here. Catch-up writes them again without it.
    if has["forgotten"] - {r.item for r in records if isinstance(r, _Forgotten)} or any(
        each.tombstone is not None and theirs.get(each.id, each).tombstone is None for each in drawers.values()
    ):
        stale = {d.id for d in theirs.values() if d.id == erase.curators_entry(d.phase) and d.tombstone is None}
        records = [r for r in records if not isinstance(r, _Drawer | _Version) or _drawer_id(r) not in stale]
    if buried:
        added["tombstone"] = len(buried)
    if apply and (buried or dropped):
        found = survey(space)
        for drawer_id in buried:
            erase.erase_drawer(space, found, drawer_id, tombstone=True)
        for item_id in dropped:
            erase.erase_item_by_id(space, found, item_id)
        # Forgetting also takes away the curator's entries that quoted it.
        drawers = ledger.drawers.all()
        held = {key: version for key, version in held.items() if version.drawer in drawers}
        has |= {"drawer": set(drawers), "version": set(held)}
    for done, record in enumerate(records, 1):
        if isinstance(record, _Fact | _End):
            continue
        is_new = _identity(record) not in has[record.type]
        has[record.type].add(_identity(record))
        if isinstance(record, _Version):
            drawer = drawers.get(record.drawer) or theirs[record.drawer]
            is_new = is_new and drawer.tombstone is None
            try:
                if is_new:
                    _add_version(space, drawer, record, forgotten, apply)
                elif apply and (ours := held.get((record.drawer, record.hash))):
                    _backdate(ledger, ours, record.captured_at)
            except Refused as refusal:
                refusals.append(Capture(None, drawer.source or drawer.id, "", "refused", str(refusal)))
                continue
        elif is_new and apply:
            _add(space, record)
        (added if is_new else unchanged)[record.type] += 1
        space.progress("Importing", done, len(records))
    return Transferred(apply, dict(added), dict(unchanged), tuple(refusals))


def _drawer_id(record: _Drawer | _Version) -> str:
    return record.id if isinstance(record, _Drawer) else record.drawer


def _identity(record: _Any) -> object:
    if isinstance(record, _Version | _Verdict):
        return (record.drawer, record.hash) if isinstance(record, _Version) else (record.old, record.new)
    return next(getattr(record, name) for name in ("key", "id", "item", "drawer") if hasattr(record, name))


def _add_version(space: Workspace, drawer: Drawer, record: _Version, forgotten: set[str], apply: bool) -> None:
    ready = storing.prepare(space, drawer, _bytes(record), forgotten)
    if apply:
        with space.ledger.transaction():
            storing.store(space, drawer, ready, record.captured_at)
            key = (record.drawer, record.hash)
            if record.origin:
                space.ledger.provenance.add_origin(key, record.origin)
            numberings = {line: frozenset(pairs) for line, pairs in record.numberings.items()}
            space.ledger.provenance.add_numberings({key: numberings})


def _backdate(ledger: Ledger, version: StoredVersion, at: str) -> None:
    if at < version.captured_at:
        with ledger.transaction():
            ledger.drawers.backdate(version, at)


def _add(space: Workspace, record: _Any) -> None:
    ledger, values = space.ledger, record.model_dump(exclude={"type"})
    with ledger.transaction():
        if isinstance(record, _Phase):
            ledger.drawers.put_phase(Phase(**values))
        elif isinstance(record, _Drawer):
            ledger.drawers.put(Drawer(**values))
        elif isinstance(record, _Verdict):
            ledger.curation.rule(Verdict(**values))
        elif isinstance(record, _Pruning):
            ledger.curation.put_prunings([Pruning(**values)])
        elif isinstance(record, _Handoff):
            ledger.agents.put_handoff(StoredHandoff(**values)._replace(body=json.dumps(values["body"])))
