"""Write a wing out as an export."""

import base64
import json
from collections.abc import Iterator, Mapping

from phasemem.kinds import DrawerKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.provenance import Numberings, Origin
from phasemem.memory.capture import screening
from phasemem.memory.exchange.transfer import records
from phasemem.model import as_json


def export(ledger: Ledger) -> Iterator[str]:
    """The export's lines: a head, the wing's records, and an end that vouches for them."""
    # All at once: a snapshot left open for a slow reader would time out, and would swallow the caller's own writes.
    with ledger.database.snapshot():
        lines = [_line(record.model_dump()) for record in _records(ledger)]
        left_out = screening.withheld(ledger)
    head: dict[str, object] = {"type": records.FORMAT, "version": records.VERSION}
    if left_out:
        head["withheld"] = as_json(left_out)
    end = records.EndRecord(records=len(lines), sha256=records.checksum(lines))
    return iter([_line(head), *lines, _line(end.model_dump())])


def _line(fields: Mapping[str, object]) -> str:
    # In ASCII, since some readers take U+2028 and its like for line ends.
    return json.dumps(fields, ensure_ascii=True) + "\n"


def _records(ledger: Ledger) -> Iterator[records.Record]:
    """Every record, each after those that it refers to."""
    phase_fields = [name for name in records.PhaseRecord.model_fields if name != "type"]
    for phase in ledger.drawers.phases():
        yield records.PhaseRecord(**{name: getattr(phase, name) for name in phase_fields})
    drawers = ledger.drawers.all()
    versions, withheld = screening.screened(ledger, drawers)
    wholly_withheld = {each.id for each in withheld} - versions.keys()
    for drawer in drawers.values():
        if drawer.id not in wholly_withheld:
            yield records.DrawerRecord(**drawer._asdict())
    for item in sorted(ledger.readings.forgotten_items()):
        yield records.ForgottenRecord(item=item)

    origins = ledger.provenance.origins()
    numberings = ledger.provenance.numberings()
    for version in _in_order(versions, drawers):
        key = (version.drawer, version.hash)
        content = ledger.drawers.content(version.id)
        yield _version_record(version, content, origins.get(key), numberings.get(key, {}))
        yield from _fact_records(ledger, version)

    for verdict in ledger.curation.verdicts():
        yield records.VerdictRecord(**verdict._asdict())
    for _, pruning in sorted(ledger.curation.prunings().items()):
        yield records.PruningRecord(**pruning._asdict())
    for handoff in ledger.agents.handoffs():
        if screening.of_handoff(handoff):
            continue
        work = records.Work.model_validate_json(handoff.body)
        yield records.HandoffRecord.model_validate(handoff._asdict() | {"body": work})


def _in_order(by_drawer: screening.Versions, drawers: Mapping[str, Drawer]) -> list[StoredVersion]:
    def position(version: StoredVersion) -> tuple[str, str, int]:
        # Within one second, only the order of a drawer's versions and of notes means anything.
        is_note = drawers[version.drawer].kind == DrawerKind.NOTE
        return version.captured_at, "" if is_note else version.drawer, version.id

    return sorted((version for versions in by_drawer.values() for version in versions), key=position)


def _version_record(
    version: StoredVersion, content: bytes, origin: Origin | None, numberings: Numberings
) -> records.VersionRecord:
    try:
        body = {"encoding": "utf-8", "content": content.decode()}
    except UnicodeDecodeError:
        body = {"encoding": "base64", "content": base64.b64encode(content).decode()}
    return records.VersionRecord.model_validate(
        {
            "drawer": version.drawer,
            "hash": version.hash,
            "captured_at": version.captured_at,
            **body,
            "origin": origin,
            "numberings": {line: sorted(numbering) for line, numbering in sorted(numberings.items())},
        }
    )


def _fact_records(ledger: Ledger, version: StoredVersion) -> Iterator[records.FactRecord]:
    triples = [triple for _, triple in ledger.readings.facts([version.reading])]
    triples.sort(key=lambda triple: (triple.line, triple.subject, triple.predicate, triple.object))
    for triple in triples:
        yield records.FactRecord(drawer=version.drawer, hash=version.hash, **triple._asdict())
