"""What the tables of one wing share. A write that alters what a view shows says so itself, so no caller can forget."""

from phasemem.ledger.store import Store


class WingTable:
    def __init__(self, database: Store, wing: int) -> None:
        self._db = database
        self._wing = wing

    def _changed(self) -> None:
        """Whoever keeps a view of the wing must make it again."""
        self._db.run("UPDATE wings SET revision = revision + 1 WHERE id = ?", self._wing)

    def _rewritten(self) -> None:
        """Whoever keeps copies of readings or vectors must drop them too."""
        self._db.run("UPDATE wings SET revision = revision + 1, epoch = random() WHERE id = ?", self._wing)
