"""What the reader makes of one text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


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
