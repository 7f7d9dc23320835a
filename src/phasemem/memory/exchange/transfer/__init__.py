"""A wing as versioned JSON Lines, out and in. It names no database's numbers, so any palace can take it."""

from phasemem.memory.exchange.transfer.exporting import export
from phasemem.memory.exchange.transfer.merging import Transferred, take_in

__all__ = ["Transferred", "export", "take_in"]
