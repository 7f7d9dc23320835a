"""What is kept from one operation to the next, by a hub or an open `Palace`. All of it can be had again."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from phasemem.ledger import Ledger
from phasemem.planning.layout import Scans

if TYPE_CHECKING:
    from phasemem.embedding.chroma import Chroma


@dataclass(slots=True)
class Warm:
    index: "Chroma | None" = None
    #: Someone embeds and downloads in the background, so an answer need not wait for either.
    has_helper: bool = False
    scans: Scans = field(default_factory=Scans)
    #: The view, and the model, for which background work was last finished.
    tended: object = None
    _wing: tuple[int, int] = (0, 0)
    _revision: int = 0
    _kept: dict[str, Any] = field(default_factory=dict)

    def lend(self, ledger: Ledger) -> int:
        """Give `ledger` what was kept of its wing, unless that may no longer be true. Returns its revision."""
        epoch, revision = ledger.state()
        if (ledger.wing.id, epoch) != self._wing or revision < self._revision:
            self._kept, self.tended = {}, None
        self._wing, self._revision = (ledger.wing.id, epoch), revision
        ledger.epoch, ledger.kept = epoch, self._kept
        return revision
