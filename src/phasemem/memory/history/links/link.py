"""A link from a decision to what changed it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from phasemem.kinds import Judge
from phasemem.model import Item


class Relation(StrEnum):
    #: The old decision no longer stands.
    SUPERSEDES = "supersedes"
    #: It stands, with a part of it changed.
    AMENDS = "amends"
    #: It may have been replaced. This goes on a review sheet, and is never applied.
    CANDIDATE = "candidate"


class Pair(NamedTuple):
    old_id: str
    #: Empty when nothing took the old decision's place.
    new_id: str


@dataclass(frozen=True, slots=True)
class Link:
    relation: Relation
    old: Item
    #: A decision; or the passage that says so, where no decision does; or None when nothing took its place.
    new: Item | None
    #: Where it is said, as a passage. None for a verdict.
    statement: Item | None
    learned_at: str
    #: Of a ruling: its reason, and who made it.
    reason: str = ""
    ruled_by: str = ""
    #: The day of a withdrawal, where that is known.
    day: str = ""

    @property
    def pair(self) -> Pair:
        return Pair(self.old.id, self.new.id if self.new else "")

    @property
    def closes(self) -> bool:
        return self.relation == Relation.SUPERSEDES

    @property
    def is_candidate(self) -> bool:
        return self.relation == Relation.CANDIDATE

    @property
    def is_unconfirmed(self) -> bool:
        return self.ruled_by == Judge.MODEL
