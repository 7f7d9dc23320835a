"""What is kept from one operation to the next, by a hub or an open `Palace`. All of it can be had again."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from phasemem.ledger import Ledger
from phasemem.ledger.cache import Cache, Slot, T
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
    _cache: Cache = field(default_factory=Cache)

    def peek(self, slot: Slot[T]) -> T:
        """What was kept, before any ledger has said whether it still holds."""
        return self._cache[slot]

    def lend(self, ledger: Ledger) -> int:
        """Give `ledger` what was kept of its wing. Returns its revision."""
        cache = ledger.take_over(self._cache)
        if cache is not self._cache:
            self._cache = cache
            self.tended = None
        return cache.revision
