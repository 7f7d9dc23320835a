"""What an operation that writes to the palace reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from phasemem.model.remembered import Replacement

RULINGS_NAME = "MEMORY-RULINGS.md"
Outcome = Literal["filed", "updated", "moved", "unchanged", "refused"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@dataclass(frozen=True, slots=True)
class Capture:
    """What became of one artifact or note."""

    id: str | None
    source: str | None
    room: str
    outcome: Outcome
    reason: str | None = None


def count_outcomes(results: Sequence[Capture]) -> dict[str, int]:
    return {name: sum(each.outcome == name for each in results) for name in OUTCOMES}


@dataclass(frozen=True, slots=True)
class Withheld:
    """A stored text that an older guard let in, and that today's would refuse."""

    id: str
    source: str | None
    reason: str

    @property
    def line(self) -> str:
        return f"{self.source or 'a text'} ({self.id}): {self.reason}"


@dataclass(frozen=True, slots=True)
class Synced:
    filed: int
    updated: int
    moved: int
    unchanged: int
    refused: int
    embedded: int
    refusals: tuple[Capture, ...]
    notes: tuple[str, ...]
    #: Changes delivered to an official MemPalace, and changes that still wait for it.
    mirrored: int = 0
    unmirrored: int = 0


@dataclass(frozen=True, slots=True)
class Forgotten:
    id: str
    outcome: Literal["forgotten"]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Retired:
    id: str
    source: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Pruned:
    pruned: int
    restored: int
    dry_run: bool
    entries: tuple[Retired, ...]
    #: Finished phases that stay remembered though their folders are gone.
    kept: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Imported:
    applied: bool
    added: int
    unchanged: int
    ended: int


@dataclass(frozen=True, slots=True)
class Curated:
    phase: str | None
    diary: Capture | None
    #: How many facts the phase's LEARNINGS gave, how many tunnels were opened, how many drawers retired.
    learnings: int
    tunnels: int
    pruned: int
    #: Possible reversals, for someone to confirm or dismiss.
    candidates: tuple[Replacement, ...]
    #: Each task that failed, with the cause.
    failed: Mapping[str, str]
    notes: tuple[str, ...]
    #: The folders of the phase, and of the quick tasks and debug notes beside it, that wait for a review.
    unreviewed: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        counts = {
            "learnings": self.learnings,
            "new tunnels": self.tunnels,
            "pruned": self.pruned,
            "possible reversals to confirm": len(self.candidates),
        }
        parts = [f"diary entry {self.diary.outcome}"] if self.diary else []
        parts += [f"{name}: {count}" for name, count in counts.items() if count]
        return f"{self.phase or 'no live phase'}: {'; '.join(parts) or 'nothing to do'}"


@dataclass(frozen=True, slots=True)
class Applied:
    #: How many verdicts were written, and to which file.
    applied: int
    path: str
    #: Those that close or amend something.
    changed: tuple[Replacement, ...] = ()
    notes: tuple[str, ...] = ()
