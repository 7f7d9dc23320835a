"""What memory knows of the project's code: its commits, and one file's story."""

from dataclasses import dataclass
from typing import Literal

from phasemem.model.remembered import Item


@dataclass(frozen=True, slots=True)
class CodeCommit:
    commit: str
    date: str
    #: On one line, and withheld if it holds a credential.
    subject: str
    #: The files in question that it changed, as they were then called.
    paths: tuple[str, ...]
    #: In a file's story: what it did to the file, and where a moved one was before.
    change: Literal["added", "changed", "moved", "deleted"] = "changed"
    old_path: str | None = None


@dataclass(frozen=True, slots=True)
class FileEvent:
    #: `phase`, `quick` or `debug`; `commit`, for one outside all of those; or an item's kind, such as `decision`.
    kind: str
    date: str | None
    #: A phase's title, an item's words or a commit's subject.
    text: str
    phase: str | None = None
    #: As in `phase 03`; an item's citation; or a commit's short id.
    citation: str = ""
    item: Item | None = None
    #: Of an item: it no longer stands.
    ended: bool = False
    #: Of a `commit`: its id.
    commit: str | None = None
    #: A phase's commits to the file, oldest first; or the one that this event is.
    commits: tuple[CodeCommit, ...] = ()


@dataclass(frozen=True, slots=True)
class FileStory:
    #: From the project's root: where the file is now, or was last.
    path: str
    #: Oldest first.
    events: tuple[FileEvent, ...]
    #: The latest first.
    former_paths: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
