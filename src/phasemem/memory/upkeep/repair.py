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
    wings, count = Wings(space.ledger.database).all(), 0
    for wing in wings:
        ledger = Ledger(space.ledger.database, wing)
        with ledger.transaction():
            drawers = ledger.drawers.all()
            versions = {each.reading: each for held in ledger.drawers.all_versions().values() for each in held}
            outlines = ledger.readings.outlines(versions)
            ledger.keywords.recreate()
            for done, version in enumerate(versions.values(), 1):
                # Whether a wing keeps facts is its own project's setting, not this one's.
                settings = space.settings.model_copy(update={"mirror_kg": outlines[version.reading][2]})
                erase.read_again(replace(space, ledger=ledger, settings=settings), drawers[version.drawer], version)
                space.progress(f"Rebuilding {wing.name}", done, len(versions))
        count += len(versions)
    return Repaired(len(wings), count)
