"""What a question to the palace gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from phasemem.model.code import CodeCommit
from phasemem.model.public import INNER
from phasemem.model.remembered import Citation, Item, Replacement, Version

BRIEF_NAME = "MEMORY-RECALL.md"


@dataclass(frozen=True, slots=True)
class Why:
    item: Item
    status: Literal["standing", "amended", "superseded", "retired", "elsewhere"]
    #: All that it replaced, itself, and all that replaced it, oldest first.
    chain: tuple[Item, ...]
    replaces: tuple[Replacement, ...]
    replaced_by: tuple[Replacement, ...]
    cited_by: tuple[Citation, ...]
    #: After a ruling: what kept it from being shared or mirrored.
    notes: tuple[str, ...] = ()
    #: After a ruling: the file that now holds it, which is to be committed.
    path: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Literal["superseded", "amended", "problem", "deferred"]
    message: str
    #: The place in the plan.
    source: str
    line: int
    #: Of `item`, which is what the finding rests on.
    citation: str
    item: Item
    replaced_by: Item | None = None


@dataclass(frozen=True, slots=True)
class Shown:
    """A drawer, or one item of it, with the drawer's versions."""

    id: str
    kind: str
    text: str
    source: str | None
    room: str
    phase: str | None
    drawer: str | None
    versions: tuple[Version, ...]
    item: Item | None = None
    items: tuple[Item, ...] = ()
    content: bytes = field(default=b"", metadata=INNER)


@dataclass(frozen=True, slots=True)
class RelatedPhase:
    dir: str
    title: str


@dataclass(frozen=True, slots=True)
class BriefEntry:
    #: As the brief has it, without its last citation.
    text: str
    item: Item
    #: The other items that it quotes, such as what replaced `item`.
    also: tuple[Item, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class BriefSection:
    name: str
    title: str
    entries: tuple[BriefEntry, ...]


@dataclass(frozen=True, slots=True)
class Recall:
    status: Literal["ok", "degraded", "unavailable"]
    #: The file that was written, from the project's root. None for a topic or a phase with no folder.
    path: str | None
    text: str
    items: tuple[Item, ...]
    phases: tuple[RelatedPhase, ...]
    wing: str
    left_out: int = 0
    #: Why the status is not `ok`, and whatever else the reader should know.
    notes: tuple[str, ...] = ()
    phase: str | None = None
    #: Why each item was chosen, by its id.
    reasons: Mapping[str, str] = field(default_factory=dict)
    #: What `text` was rendered from.
    sections: tuple[BriefSection, ...] = field(default=(), metadata=INNER)
    #: Those outside any phase or quick task that changed the files which the phase builds on.
    outside_commits: tuple[CodeCommit, ...] = ()


@dataclass(frozen=True, slots=True)
class Hits:
    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()
    #: How many ended items matched as well as these, and were left out.
    hidden: int = 0


@dataclass(frozen=True, slots=True)
class SheetPair:
    old: Item
    #: The new items that are nearest to it, best first.
    new: tuple[Item, ...]
    #: The passage that seems to take it back, if one does.
    statement: Item | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    """The earlier decisions that a phase most likely changes, for someone to rule on."""

    phase: str
    #: Empty when there is nothing to rule on.
    text: str
    pairs: tuple[SheetPair, ...] = ()
    #: How many more were close enough to matter, and did not fit.
    left_out: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Backlog:
    #: What nobody has reviewed as it now reads, newest first.
    phases: tuple[RelatedPhase, ...]
    #: About what a model would read and write to review it all.
    tokens: int


@dataclass(frozen=True, slots=True)
class WakeUp:
    wing: str
    text: str
    items: tuple[Item, ...]
