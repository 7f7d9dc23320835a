"""The records of an export, one to a line. Their fields are the format: renaming one changes it."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from phasemem.ledger.tables.provenance import Origin, VersionKey

#: The `type` and the `version` on an export's first line.
FORMAT = "phasemem-export"
VERSION = 1

_Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
#: Seconds since 1970, within the years that a date can be shown for.
_Seconds = Annotated[float, Field(ge=0, lt=1e11)]
_Line = Annotated[int, Field(ge=0, lt=2**31)]


class Record(BaseModel):
    model_config = ConfigDict(strict=True)


class PhaseRecord(Record):
    type: Literal["phase"] = "phase"
    key: str
    kind: str
    name: str
    number: str
    workstream: str
    dir: str
    archived: bool


class DrawerRecord(Record):
    type: Literal["drawer"] = "drawer"
    id: str
    phase: str
    name: str
    kind: str
    room: str
    source: str | None
    tombstone: str | None


class VersionRecord(Record):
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
    numberings: dict[_Line, list[tuple[str, str]]] = {}

    @property
    def key(self) -> VersionKey:
        return self.drawer, self.hash

    def as_bytes(self) -> bytes:
        """The content as it was filed. Raises `ValueError` when it is not what `encoding` says."""
        if self.encoding == "base64":
            return base64.b64decode(self.content, validate=True)
        return self.content.encode()


class FactRecord(Record):
    """For other programs to read. An import makes the facts again from the text."""

    type: Literal["fact"] = "fact"
    drawer: str
    hash: str
    item: str | None
    subject: str
    predicate: str
    object: str
    line: int


class ForgottenRecord(Record):
    type: Literal["forgotten"] = "forgotten"
    item: str


class VerdictRecord(Record):
    type: Literal["verdict"] = "verdict"
    old: str
    new: str
    old_place: str
    new_place: str
    verdict: Literal["supersedes", "amends", "dismissed"]
    at: _Time


class PruningRecord(Record):
    type: Literal["pruning"] = "pruning"
    drawer: str
    batch: int
    reason: str
    at: _Time
    spared: int


class Work(Record):
    summary: str
    paths: list[str]
    blockers: list[str]
    next_steps: list[str]
    priority: Literal["high", "normal", "low"]


class HandoffRecord(Record):
    type: Literal["handoff"] = "handoff"
    id: str
    sender: str
    recipient: str | None
    state: Literal["pending", "accepted", "completed", "cancelled"]
    body: Work
    pushed: _Seconds
    expires: _Seconds


class EndRecord(Record):
    """So that a file which was cut short or altered is known."""

    type: Literal["end"] = "end"
    records: int
    sha256: str


AnyRecord = (
    PhaseRecord
    | DrawerRecord
    | VersionRecord
    | FactRecord
    | ForgottenRecord
    | VerdictRecord
    | PruningRecord
    | HandoffRecord
    | EndRecord
)


def checksum(lines: Iterable[str]) -> str:
    """A digest of the lines between the first and the last, whatever line ends they were given on the way."""
    hashed = hashlib.sha256()
    for line in lines:
        hashed.update(f"{line.strip()}\n".encode("utf-8", "replace"))
    return hashed.hexdigest()
