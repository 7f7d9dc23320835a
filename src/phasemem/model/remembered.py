"""What a palace remembers: phases, their items, and what links them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from phasemem.model.public import INNER

#: Which phase had which number at some time: pairs of a number and the digest of a name.
Numbering = frozenset[tuple[str, str]]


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
    key: str = field(default="", metadata=INNER)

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
class CodeName:
    """A path or an identifier that an item names, and that the repository had when the item's phase ended."""

    name: str
    state: Literal["present", "moved", "gone"]
    #: Where a moved path is now, from the project's root.
    now: str | None = None
    #: The commit that moved or removed it.
    commit: str | None = None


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
    #: What has become of the code that it names. Filled by recall, search, `show` and `why`.
    code: tuple[CodeName, ...] = ()
    end_line: int = field(default=0, metadata=INNER)
    phase_key: str = field(default="", metadata=INNER)
    artifact: str = field(default="", metadata=INNER)
    detail: Mapping[str, Any] = field(default_factory=dict, metadata=INNER)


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
class Tunnel:
    #: The wing at the other end.
    wing: str
    label: str
    #: This wing's item, and the other's.
    evidence: tuple[Item, Item]
    opened_at: str


@dataclass(frozen=True, slots=True)
class Version:
    hash: str
    size: int
    captured_at: str
    standing: bool


@dataclass(frozen=True, slots=True)
class DiaryEntry:
    id: str
    agent: str
    phase: str | None
    date: str | None
    text: str
