"""The ledger is the truth: all the SQL, and nothing else."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from phasemem.ledger.cache import Cache
from phasemem.ledger.store import Store
from phasemem.ledger.tables.agents import Agents
from phasemem.ledger.tables.code_answers import CodeAnswers
from phasemem.ledger.tables.curation import Curation
from phasemem.ledger.tables.drawers import Drawers
from phasemem.ledger.tables.provenance import Provenance
from phasemem.ledger.tables.readings import Readings
from phasemem.ledger.tables.runs import Runs
from phasemem.ledger.tables.screenings import Screenings
from phasemem.ledger.tables.sent import Sent
from phasemem.ledger.tables.table import WingTable
from phasemem.ledger.tables.vectors import Vectors
from phasemem.ledger.tables.wings import Wing


class WingState(NamedTuple):
    #: Drawn anew when rows are rewritten or erased.
    epoch: int
    #: Rises with each change.
    revision: int


class Ledger(WingTable):
    """One wing's part of a palace's database."""

    def __init__(self, database: Store, wing: Wing) -> None:
        super().__init__(database, wing.id)
        self.database = database
        self.wing = wing
        self.cache = Cache()
        self.keywords = database.keywords(wing.id)
        self.drawers = Drawers(database, wing.id)
        self.readings = Readings(database, wing.id, self.keywords)
        self.provenance = Provenance(database, wing.id)
        self.vectors = Vectors(database, wing.id)
        self.agents = Agents(database, wing.id)
        self.curation = Curation(database, wing.id)
        self.screenings = Screenings(database, wing.id)
        self.sent = Sent(database, wing.id)
        self.code_answers = CodeAnswers(database, wing.id)
        self.runs = Runs(database, wing.id)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction(self.wing.id)

    def state(self) -> WingState:
        rows = self.database.rows("SELECT epoch, revision FROM wings WHERE id = ?", self.wing.id)
        return WingState._make(rows[0])

    def take_over(self, cache: Cache) -> Cache:
        """Go on with what an earlier operation kept, as far as that is still true. Returns the cache now in use."""
        state = self.state()
        self.cache = cache.following(self.wing.id, state.epoch, state.revision)
        return self.cache

    def purge(self) -> None:
        """Clear the indexes of what has been erased, here and in every cache."""
        self.vectors.drop_unused()
        self.keywords.purge()
        self.code_answers.clear()
        self._rewritten()
