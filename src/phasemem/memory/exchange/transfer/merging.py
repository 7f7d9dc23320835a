"""Add an export to a wing. In this module "ours" is what the wing has, and "theirs" is what the export has."""

import json
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from phasemem.errors import Refused
from phasemem.kinds import PhaseKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.agents import StoredHandoff
from phasemem.ledger.tables.curation import Pruning, Verdict
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture import erase, storing
from phasemem.memory.capture.survey import survey
from phasemem.memory.exchange.transfer import checking
from phasemem.memory.exchange.transfer.records import (
    AnyRecord,
    DrawerRecord,
    EndRecord,
    FactRecord,
    ForgottenRecord,
    HandoffRecord,
    PhaseRecord,
    PruningRecord,
    VerdictRecord,
    VersionRecord,
)
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, Phase

#: The records that stand for something in the ledger.
_Stored = PhaseRecord | DrawerRecord | VersionRecord | ForgottenRecord | VerdictRecord | PruningRecord | HandoffRecord


@dataclass(frozen=True, slots=True)
class Transferred:
    applied: bool
    #: How many of each type of record are new here, and how many this wing already has.
    added: dict[str, int]
    unchanged: dict[str, int]
    refusals: tuple[Capture, ...]


def take_in(space: Workspace, lines: Iterable[str], apply: bool) -> Transferred:
    """Add what this wing lacks. What either side has forgotten stays forgotten; all else that the wing has stays."""
    return _Merge(space, checking.read(lines), apply).run()


class _Merge:
    """One import. Without `apply` it counts and refuses in the same way, and writes nothing."""

    def __init__(self, space: Workspace, records: list[AnyRecord], apply: bool) -> None:
        self._space = space
        self._ledger = ledger = space.ledger
        self._records = records
        self._apply = apply

        self._our_drawers = ledger.drawers.all()
        self._our_versions = {
            (version.drawer, version.hash): version
            for versions in ledger.drawers.all_versions().values()
            for version in versions
        }
        self._forgotten_here = ledger.readings.forgotten_items()
        self._their_drawers = {
            record.id: Drawer(**record.model_dump(exclude={"type"}))
            for record in records
            if isinstance(record, DrawerRecord)
        }
        self._forgotten_there = {record.item for record in records if isinstance(record, ForgottenRecord)}
        self._forgotten = self._forgotten_here | self._forgotten_there
        #: For each type of record, the identities of those that the wing has, or has been given by now.
        self._known: dict[str, set[Hashable]] = {
            "phase": {phase.key for phase in ledger.drawers.phases()},
            "drawer": set(self._our_drawers),
            "version": set(self._our_versions),
            "forgotten": set(self._forgotten_here),
            "verdict": {(verdict.old, verdict.new) for verdict in ledger.curation.verdicts()},
            "pruning": set(ledger.curation.prunings()),
            "handoff": {handoff.id for handoff in ledger.agents.handoffs()},
        }

    def run(self) -> Transferred:
        added = Counter[str]()
        unchanged = Counter[str]()
        refusals = []
        records = self._without_stale_diary_entries()

        # A hook may have filed here, before the import, what was forgotten there.
        buried = _buried_only_in(self._their_drawers, self._our_drawers)
        if buried:
            added["tombstone"] = len(buried)
        if self._apply:
            self._forget(buried, sorted(self._forgotten_there - self._forgotten_here))

        for done, record in enumerate(records, 1):
            if isinstance(record, FactRecord | EndRecord):
                continue
            is_new = self._note_as_known(record)
            if isinstance(record, VersionRecord):
                drawer = self._our_drawers.get(record.drawer) or self._their_drawers[record.drawer]
                is_new = is_new and drawer.tombstone is None
                try:
                    self._merge_version(drawer, record, is_new)
                except Refused as refusal:
                    refusals.append(Capture(None, drawer.source or drawer.id, "", "refused", str(refusal)))
                    continue
            elif is_new and self._apply:
                _add_row(self._ledger, record)
            # A file outside every phase has a phase's record too, and is counted as its drawer alone.
            if not (isinstance(record, PhaseRecord) and record.kind == PhaseKind.FILE):
                tally = added if is_new else unchanged
                tally[record.type] += 1
            self._space.progress("Importing", done, len(records))
        return Transferred(self._apply, dict(added), dict(unchanged), tuple(refusals))

    def _without_stale_diary_entries(self) -> list[AnyRecord]:
        """The curator's entries there may quote what was forgotten only here. Catch-up writes them again without it."""
        items_forgotten_only_here = self._forgotten_here - self._forgotten_there
        if not items_forgotten_only_here and not _buried_only_in(self._our_drawers, self._their_drawers):
            return self._records
        stale = {
            drawer.id
            for drawer in self._their_drawers.values()
            if drawer.id == erase.curators_entry(drawer.phase) and drawer.tombstone is None
        }
        return [record for record in self._records if _drawer_filed_by(record) not in stale]

    def _forget(self, drawer_ids: list[str], item_ids: list[str]) -> None:
        if not drawer_ids and not item_ids:
            return
        found = survey(self._space)
        for drawer_id in drawer_ids:
            erase.erase_drawer(self._space, found, drawer_id, tombstone=True)
        for item_id in item_ids:
            erase.erase_item_by_id(self._space, found, item_id)
        # Forgetting also takes away the curator's entries that quoted it.
        self._our_drawers = self._ledger.drawers.all()
        self._our_versions = {
            key: version for key, version in self._our_versions.items() if version.drawer in self._our_drawers
        }
        self._known["drawer"] = set(self._our_drawers)
        self._known["version"] = set(self._our_versions)

    def _note_as_known(self, record: _Stored) -> bool:
        """Returns whether it was unknown until now."""
        known = self._known[record.type]
        identity = _identity(record)
        is_new = identity not in known
        known.add(identity)
        return is_new

    def _merge_version(self, drawer: Drawer, record: VersionRecord, is_new: bool) -> None:
        if is_new:
            self._add_version(drawer, record)
            return
        ours = self._our_versions.get(record.key)
        if self._apply and ours and record.captured_at < ours.captured_at:
            with self._ledger.transaction():
                self._ledger.drawers.backdate(ours, record.captured_at)

    def _add_version(self, drawer: Drawer, record: VersionRecord) -> None:
        # A dry run prepares it too, since that is where the guard refuses a text.
        ready = storing.prepare(self._space, drawer, record.as_bytes(), self._forgotten)
        if not self._apply:
            return
        numberings = {line: frozenset(pairs) for line, pairs in record.numberings.items()}
        with self._ledger.transaction():
            storing.store(self._space, drawer, ready, record.captured_at)
            if record.origin:
                self._ledger.provenance.add_origin(record.key, record.origin)
            self._ledger.provenance.add_numberings({record.key: numberings})


def _buried_only_in(one_side: dict[str, Drawer], other_side: dict[str, Drawer]) -> list[str]:
    """The drawers that both sides have, and that only the first has forgotten."""
    return [
        drawer.id
        for drawer in other_side.values()
        if drawer.tombstone is None and one_side.get(drawer.id, drawer).tombstone is not None
    ]


def _drawer_filed_by(record: AnyRecord) -> str | None:
    if isinstance(record, DrawerRecord):
        return record.id
    if isinstance(record, VersionRecord):
        return record.drawer
    return None


def _identity(record: _Stored) -> Hashable:
    """What tells it from the other records of its type."""
    match record:
        case PhaseRecord() | VersionRecord():
            return record.key
        case DrawerRecord() | HandoffRecord():
            return record.id
        case ForgottenRecord():
            return record.item
        case PruningRecord():
            return record.drawer
        case VerdictRecord():
            return record.old, record.new


def _add_row(ledger: Ledger, record: _Stored) -> None:
    """Store a record that is one row. A forgotten item needs nothing here, since erasing it made its row."""
    values = record.model_dump(exclude={"type"})
    with ledger.transaction():
        match record:
            case PhaseRecord():
                ledger.drawers.put_phase(Phase(**values))
            case DrawerRecord():
                ledger.drawers.put(Drawer(**values))
            case VerdictRecord():
                ledger.curation.rule(Verdict(**values))
            case PruningRecord():
                ledger.curation.put_prunings([Pruning(**values)])
            case HandoffRecord():
                values["body"] = json.dumps(values["body"])
                ledger.agents.put_handoff(StoredHandoff(**values))
