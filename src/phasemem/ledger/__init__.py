"""The ledger is the truth: all the SQL, and nothing else."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from phasemem.ledger.store import Store
from phasemem.ledger.tables.agents import Agents
from phasemem.ledger.tables.curation import Curation
from phasemem.ledger.tables.drawers import Drawers
from phasemem.ledger.tables.provenance import Provenance
from phasemem.ledger.tables.readings import Readings
from phasemem.ledger.tables.runs import Runs
from phasemem.ledger.tables.sent import Sent
from phasemem.ledger.tables.vectors import Vectors
from phasemem.ledger.tables.wings import Wing

T = TypeVar("T")


class Ledger:
    """One wing's part of a palace's database."""

    def __init__(self, database: Store, wing: Wing) -> None:
        self.database, self.wing = database, wing
        self.epoch = 0
        self.kept: dict[str, Any] = {}
        self.keywords = database.keywords(wing.id)
        self.drawers = Drawers(database, wing.id)
        self.readings = Readings(database, wing.id, self.keywords)
        self.provenance = Provenance(database, wing.id)
        self.vectors = Vectors(database, wing.id)
        self.agents = Agents(database, wing.id)
        self.curation = Curation(database, wing.id)
        self.sent = Sent(database, wing.id)
        self.runs = Runs(database, wing.id)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction(self.wing.id)

    def state(self) -> tuple[int, int]:
        """The wing's epoch and its revision."""
        epoch, revision = self.database.rows("SELECT epoch, revision FROM wings WHERE id = ?", self.wing.id)[0]
        return epoch, revision

    def changed(self) -> None:
        self.database.run("UPDATE wings SET revision = revision + 1 WHERE id = ?", self.wing.id)

    def rewritten(self) -> None:
        """Tell whoever keeps copies of readings or vectors to drop them."""
        self.database.run("UPDATE wings SET revision = revision + 1, epoch = random() WHERE id = ?", self.wing.id)

    def keep(self, name: str, make: Callable[[], T]) -> T:
        """Something derived from this wing that stays true for as long as its epoch does."""
        if name not in self.kept:
            self.kept[name] = make()
        value: T = self.kept[name]
        return value
