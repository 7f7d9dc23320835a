"""Rebuild what is derived, in every wing, from the bytes that the ledger holds."""

from dataclasses import dataclass, replace

from phasemem.ledger import Ledger
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.capture import erase
from phasemem.memory.wing.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Repaired:
    wings: int
    versions: int
    notes: tuple[str, ...] = ()
    #: Where the damaged ledger is kept, if there was one.
    damaged: str | None = None


def rebuild(space: Workspace) -> Repaired:
    """Items, passages, facts and keyword tables. A wing is one transaction, so a reader never sees half of it."""
    database = space.ledger.database
    wings = Wings(database).all()
    versions = 0
    for wing in wings:
        ledger = Ledger(database, wing)
        with ledger.transaction():
            versions += _rebuild_wing(replace(space, ledger=ledger))
    return Repaired(len(wings), versions)


def _rebuild_wing(space: Workspace) -> int:
    """Returns how many texts were read again. Versions that share a reading count as one."""
    ledger = space.ledger
    drawers = ledger.drawers.all()
    by_reading = {version.reading: version for held in ledger.drawers.all_versions().values() for version in held}
    outlines = ledger.readings.outlines(by_reading)
    ledger.keywords.recreate()
    for done, version in enumerate(by_reading.values(), 1):
        # Whether a wing keeps facts is its own project's setting, not this one's.
        settings = space.settings._replace(mirror_kg=outlines[version.reading].has_facts)
        erase.read_again(replace(space, settings=settings), drawers[version.drawer], version)
        space.progress(f"Rebuilding {ledger.wing.name}", done, len(by_reading))
    return len(by_reading)
