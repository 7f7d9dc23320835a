"""Read an export into records. The whole file is checked before any of it is written."""

import json
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field, TypeAdapter

from phasemem import guard, model
from phasemem.errors import Refused
from phasemem.memory.exchange.transfer.records import (
    FORMAT,
    VERSION,
    AnyRecord,
    DrawerRecord,
    EndRecord,
    FactRecord,
    PhaseRecord,
    VersionRecord,
    checksum,
)


def read(lines: Iterable[str]) -> list[AnyRecord]:
    """The records between the head and the end. Raises `Refused` unless all of them are sound."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    _, head = next(numbered, (0, ""))
    _check_head(head)

    parser = _Parser()
    records = []
    texts = []
    for number, line in numbered:
        try:
            record = parser.parse(line)
        except ValueError:
            raise Refused(f"line {number} of the export is damaged; nothing was imported") from None
        if refusal := guard.credential(_words_to_guard(record)):
            raise Refused(f"line {number} of the export holds a credential ({refusal.kind}); nothing was imported")
        records.append(record)
        texts.append(line)

    end = records.pop() if records else None
    if not isinstance(end, EndRecord) or end.records != len(records):
        raise Refused("the export is cut short, or lines are missing from it; nothing was imported")
    if end.sha256 != checksum(texts[:-1]):
        raise Refused("the export is damaged or was edited: its checksum differs; nothing was imported")
    return records


def _check_head(line: str) -> None:
    try:
        head = json.loads(line)
        version = head["version"] if head["type"] == FORMAT else None
    except (ValueError, KeyError, TypeError, RecursionError):
        version = None
    # Not `isinstance`, which would take `true` for a number.
    if type(version) is not int or version < 1:
        raise Refused("that is not a phasemem export; make one with phasemem export")
    if version > VERSION:
        raise Refused(f"the export has the newer version {version}, and this phasemem reads up to {VERSION}; upgrade")


class _Parser:
    """Parses one line after another, and checks that each refers only to what came before it."""

    def __init__(self) -> None:
        self._adapter: TypeAdapter[AnyRecord] = TypeAdapter(Annotated[AnyRecord, Field(discriminator="type")])
        # A note belongs to no phase, which is written as the empty key.
        self._phases = {""}
        self._drawers: set[str] = set()

    def parse(self, line: str) -> AnyRecord:
        """Raises `ValueError`, of which pydantic's own error is one, for a damaged line."""
        record = self._adapter.validate_json(line)
        if isinstance(record, PhaseRecord):
            self._phases.add(record.key)
        elif isinstance(record, DrawerRecord):
            if record.phase not in self._phases:
                raise ValueError("the drawer's phase is missing")
            self._drawers.add(record.id)
        elif isinstance(record, VersionRecord):
            if record.drawer not in self._drawers:
                raise ValueError("the version's drawer is missing")
            if model.digest(record.as_bytes()) != record.hash:
                raise ValueError("the version's content has changed")
        return record


def _words_to_guard(record: AnyRecord) -> str:
    # A version's text passes the guard when it is filed, and a fact is not stored.
    if isinstance(record, FactRecord):
        return ""
    return _flattened(record.model_dump(exclude={"content", "hash", "numberings"}))


def _flattened(value: object) -> str:
    """Every value as it would be stored: JSON's escapes would hide a credential from the guard."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "\n".join(map(_flattened, value))
    return str(value)
