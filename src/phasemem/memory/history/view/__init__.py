"""A wing as one checkout sees it: the version of each drawer that stands, the phases in their order, and the items."""

from phasemem.memory.history.view.items import Row, View
from phasemem.memory.history.view.shelves import Shelved
from phasemem.memory.history.view.timeline import NO_PHASE

__all__ = ["NO_PHASE", "Row", "Shelved", "View"]
