"""The ledger is the truth: all the SQL, and nothing else."""

from contextlib import AbstractContextManager

from phasemem.ledger.curation import Curation
from phasemem.ledger.database import Database
from phasemem.ledger.drawers import Drawers
from phasemem.ledger.keywords import Keywords
from phasemem.ledger.readings import Readings
from phasemem.ledger.runs import Runs
from phasemem.ledger.vectors import Vectors
from phasemem.ledger.wings import Wing


class Ledger:
    """One wing's part of a palace's database."""

    def __init__(self, database: Database, wing: Wing) -> None:
        self.database, self.wing = database, wing
        self.keywords = Keywords(database, wing.id)
        self.drawers = Drawers(database, wing.id)
        self.readings = Readings(database, wing.id, self.keywords)
        self.vectors = Vectors(database, wing.id)
        self.curation = Curation(database, wing.id)
        self.runs = Runs(database, wing.id)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def revision(self) -> int:
        return int(self.database.value("SELECT revision FROM wings WHERE id = ?", self.wing.id))

    def changed(self) -> None:
        self.database.run("UPDATE wings SET revision = revision + 1 WHERE id = ?", self.wing.id)
