"""What the ledger has to share, and what it has shared so far."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from phasemem.files import decode
from phasemem.kinds import DrawerKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.capture.survey import Survey
from phasemem.memory.exchange.sharing.things import FIELDS, Kind, Thing, state_of, to_the_second
from phasemem.model import Phase

#: Our name in the ledger's table of what was sent where.
_TARGET = "git"


@dataclass(frozen=True, slots=True)
class Holdings:
    #: By key, the things as the ledger has them.
    things: dict[str, Thing]
    #: By key, what was last shared of each thing: its state, and its time as the handle.
    marks: dict[str, Mark]

    def changed_since_shared(self) -> set[str]:
        return {key for key, mark in self.marks.items() if mark.state != state_of(self.things.get(key))}


class PhaseName(NamedTuple):
    """What every clone can know a phase by."""

    phase: str
    workstream: str
    #: Its place among the phases with that name and workstream, from "1".
    nth: str


def read(ledger: Ledger, found: Survey) -> Holdings:
    with ledger.database.snapshot():
        things = {thing.key: thing for thing in (*_in_drawers(ledger, found), *_rulings(ledger))}
        return Holdings(things, ledger.sent.to(_TARGET))


def mark_as_shared(ledger: Ledger, thing: Thing) -> None:
    ledger.sent.put(_TARGET, thing.key, Mark(thing.state, thing.at))


def phases_by_name(ledger: Ledger, found: Survey) -> dict[PhaseName, Phase]:
    known = {phase.key: phase for phase in (*found.phases, *ledger.drawers.phases())}
    namesakes: dict[tuple[str, str], list[Phase]] = defaultdict(list)
    for phase in sorted(known.values(), key=_oldest_first):
        namesakes[phase.name, phase.workstream].append(phase)
    return {
        PhaseName(phase.name, phase.workstream, str(nth)): phase
        for phases in namesakes.values()
        for nth, phase in enumerate(phases, 1)
    }


def _oldest_first(phase: Phase) -> tuple[bool, int, str]:
    # By length first, so that v9 comes before v10.
    return not phase.archived, len(phase.dir), phase.dir


def _in_drawers(ledger: Ledger, found: Survey) -> Iterator[Thing]:
    names = {phase.key: name for name, phase in phases_by_name(ledger, found).items()}
    versions = ledger.drawers.all_versions()
    for drawer in ledger.drawers.all().values():
        if drawer.tombstone is not None:
            yield Thing(Kind.TOMBSTONE, {"drawer": drawer.id}, drawer=drawer.id)
        elif drawer.kind in (DrawerKind.NOTE, DrawerKind.DIARY) and drawer.id in versions:
            if drawer.kind == DrawerKind.DIARY:
                about = {"agent": drawer.name, **names[drawer.phase]._asdict()}
            else:
                about = {"room": drawer.room, "author": drawer.name}
            version = versions[drawer.id][-1]
            # The fraction keeps the order of what was written within one second.
            at = f"{to_the_second(version.captured_at)}.{version.id % 10**6:06}Z"
            text = decode(ledger.drawers.content(version.id))
            yield Thing(Kind(drawer.kind), about, text, at, drawer=drawer.id)


def _rulings(ledger: Ledger) -> Iterator[Thing]:
    for item in ledger.readings.forgotten_items():
        yield Thing(Kind.FORGOTTEN, {"item": item})
    for verdict in ledger.curation.verdicts():
        about = {name: getattr(verdict, name) for name in FIELDS[Kind.VERDICT]}
        yield Thing(Kind.VERDICT, about, at=f"{to_the_second(verdict.at)}.000000Z")
