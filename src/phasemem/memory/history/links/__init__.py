"""Which decision replaced or amended which: as artifacts state it, as someone ruled, or as a guess."""

from phasemem.memory.history.links.link import Link, Relation

__all__ = ["Link", "Relation"]
