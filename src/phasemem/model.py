"""The values that pass between the layers, and the recipe for their ids."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

Outcome = Literal["filed", "updated", "moved", "unchanged", "refused"]
OUTCOMES: tuple[Outcome, ...] = ("filed", "updated", "moved", "unchanged", "refused")
BRIEF_NAME = "MEMORY-RECALL.md"
RULINGS_NAME = "MEMORY-RULINGS.md"

#: Which phase had which number at some time: pairs of a number and the digest of a name.
Numbering = frozenset[tuple[str, str]]
#: Marks a field that is no part of the public JSON.
_INNER = {"inner": True}


def make_id(*parts: str) -> str:
    """A short id that depends on `parts` alone, so that every palace gives one thing the same id."""
    hashed = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).digest()
    return base64.b32encode(hashed[:10]).decode().lower()[:10]


def digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode("utf-8", "replace") if isinstance(content, str) else content).hexdigest()


def as_json(value: object) -> Any:
    """A result as plain lists and dicts: what `--json` prints."""
    if is_dataclass(value) and not isinstance(value, type):
        return {f.name: as_json(getattr(value, f.name)) for f in fields(value) if not f.metadata.get("inner")}
    if isinstance(value, Mapping):
        return {key: as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(entry) for entry in value]
    return value


@dataclass(frozen=True, slots=True)
class Excerpt:
    """An item as the reader cuts it from a text, before it belongs to a drawer."""

    kind: str
    text: str
    line: int
    end_line: int
    label: str = ""
    heading: str = ""
    #: For a problem: `title`, `issue`, `fix`, `files`. For a restated decision: `carried`.
    detail: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Reference:
    """A decision's id as some text mentions it, with the phase that the text gives it, if any."""

    label: str
    phase: str
    line: int
    #: `tight`: the phase stands beside the id. `loose`: elsewhere in the passage. `range`: inside D-01..D-09.
    bond: str = "tight"


#: How much of a decision a statement takes back. `vague`: it is unclear, or which decision is meant is.
Extent = Literal["whole", "part", "vague"]


@dataclass(frozen=True, slots=True)
class Change:
    """A statement that something earlier no longer holds, as its text words it."""

    extent: Extent
    line: int
    quote: str
    old: tuple[Reference, ...] = ()
    #: What replaces it, if the text names that; else the decision that the statement is part of does.
    new: tuple[Reference, ...] = ()
    #: The statement is a mark on the old decision itself.
    of_itself: bool = False
    #: As in "the old D-05", which is not this file's D-05.
    called_old: bool = False
    #: Phases named without a decision: the old one's where `old` is empty, else the new one's.
    phases: tuple[str, ...] = ()
    requirement: str = ""


@dataclass(frozen=True, slots=True)
class Quoted:
    """An item as a rulings file names it. Its words and its phase's name find it where its id has changed."""

    #: Its phase's name without the number. With no `words`, whatever a person typed, such as `3 D-02`.
    phase: str = ""
    words: str = ""
    id: str = ""


@dataclass(frozen=True, slots=True)
class RulingLine:
    """One line of a rulings file."""

    verdict: str
    old: Quoted
    new: Quoted | None
    by: str
    reason: str = ""
    #: For a withdrawal, its day.
    day: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class Outline:
    """What an artifact says as a whole."""

    title: str = ""
    date: str | None = None
    requires: tuple[str, ...] = ()
    affects: tuple[str, ...] = ()
    #: The phases that it names, once for each mention.
    mentions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    #: What the reader could not read, as opposed to what the artifact does not have.
    unread: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    #: It holds the markers of an unfinished merge.
    is_in_conflict: bool = False
    #: Of a rulings file: its lines, and a mark for each item that has been reviewed.
    rulings: tuple[RulingLine, ...] = ()
    reviewed: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    outline: Outline
    excerpts: tuple[Excerpt, ...] = ()
    #: Its characters or lines had to be put in order first.
    was_tidied: bool = False


@dataclass(frozen=True, slots=True)
class Phase:
    """A phase's folder; or, by `kind`, a `quick` task, a `debug` note or a loose `file`."""

    name: str
    dir: str
    kind: str = "phase"
    number: str = ""
    workstream: str = ""
    archived: bool = False
    title: str = ""
    date: str | None = None
    finished: bool = False
    #: False when the palace remembers the phase but this checkout has no such folder.
    present: bool = True
    key: str = field(default="", metadata=_INNER)

    @property
    def short_name(self) -> str:
        if self.kind != "phase":
            return f"{self.kind} {self.number}".strip()
        return f"phase {self.workstream}/{self.number}" if self.workstream else f"phase {self.number or self.name}"


@dataclass(frozen=True, slots=True)
class Amendment:
    """The words that changed a part of a decision."""

    id: str
    text: str
    citation: str
    #: What a ruling gave as its reason, and who made it: `person` or `model`. Empty where an artifact states it.
    reason: str = ""
    ruled_by: str = ""


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    kind: str
    text: str
    source: str | None
    line: int
    phase: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None
    superseded_by: str | None = None
    label: str = ""
    heading: str = ""
    room: str = ""
    drawer: str | None = None
    wing: str = ""
    #: `palace`; `native` for what GSD's own files say; `mempalace` for what an official MemPalace does.
    origin: str = "palace"
    citation: str = ""
    #: What changed a part of it, where it still stands.
    amended_by: tuple[str, ...] = ()
    #: False when the palace remembers it but this checkout no longer has its file.
    present: bool = True
    #: `user` for what comes from a file that applies to all of the user's projects.
    scope: str = "project"
    #: For text that only another branch or worktree has: that branch's name.
    elsewhere: str | None = None
    #: One for each of `amended_by`.
    amendments: tuple[Amendment, ...] = ()
    #: In a search: the ended item that matched, and in whose place this one is given.
    instead_of: str | None = None
    end_line: int = field(default=0, metadata=_INNER)
    phase_key: str = field(default="", metadata=_INNER)
    artifact: str = field(default="", metadata=_INNER)
    detail: Mapping[str, Any] = field(default_factory=dict, metadata=_INNER)


@dataclass(frozen=True, slots=True)
class Fact:
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    learned_at: str
    source: str | None
    line: int
    item: str | None
    #: The two ends as nodes of the graph, such as `phase:…`, `item:…` or `file:src/tax.py`.
    subject_id: str = ""
    object_id: str = ""
    phase: str | None = None
    #: A learning's own source, a native edge's confidence, or how a reversal is known: `stated` by an artifact,
    #: `ruled` by a model or `confirmed` by a person.
    provenance: str | None = None


@dataclass(frozen=True, slots=True)
class Replacement:
    relation: Literal["supersedes", "amends", "candidate"]
    old: Item
    new: Item | None
    #: The passage that says so; None for a ruling.
    statement: Item | None
    #: Of a ruling: its reason, and whether a `person` or a `model` made it.
    reason: str = ""
    ruled_by: str = ""


@dataclass(frozen=True, slots=True)
class Citation:
    citation: str
    source: str | None
    line: int
    phase: str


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
class Tunnel:
    #: The wing at the other end.
    wing: str
    label: str
    #: This wing's item, and the other's.
    evidence: tuple[Item, Item]
    opened_at: str


@dataclass(frozen=True, slots=True)
class Imported:
    applied: bool
    added: int
    unchanged: int
    ended: int


@dataclass(frozen=True, slots=True)
class Capture:
    """What became of one artifact or note."""

    id: str | None
    source: str | None
    room: str
    outcome: Outcome
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Withheld:
    """A stored text that an older guard let in, and that today's would refuse."""

    id: str
    source: str | None
    reason: str

    @property
    def line(self) -> str:
        return f"{self.source or 'a text'} ({self.id}): {self.reason}"


def count_outcomes(results: Sequence[Capture]) -> dict[str, int]:
    return {name: sum(each.outcome == name for each in results) for name in OUTCOMES}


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
class Version:
    hash: str
    size: int
    captured_at: str
    standing: bool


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
    content: bytes = field(default=b"", metadata=_INNER)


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
    sections: tuple[BriefSection, ...] = field(default=(), metadata=_INNER)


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
class Applied:
    #: How many verdicts were written, and to which file.
    applied: int
    path: str
    #: Those that close or amend something.
    changed: tuple[Replacement, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Backlog:
    #: What nobody has reviewed as it now reads, newest first.
    phases: tuple[RelatedPhase, ...]
    #: About what a model would read and write to review it all.
    tokens: int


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
class WakeUp:
    wing: str
    text: str
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class DiaryEntry:
    id: str
    agent: str
    phase: str | None
    date: str | None
    text: str
