"""The kinds of phase, drawer and item, the rooms, and the one table of artifacts.

Each member of an enum equals its string, which is also how the ledger and JSON hold it.
To read a new kind of artifact, add a module to `planning/readers/` and a row to `ARTIFACTS`.
"""

from dataclasses import dataclass
from enum import StrEnum


class PhaseKind(StrEnum):
    PHASE = "phase"
    QUICK = "quick"
    DEBUG = "debug"
    #: A single file outside the planning folder's usual places.
    FILE = "file"


class DrawerKind(StrEnum):
    CONTEXT = "context"
    PLAN = "plan"
    SUMMARY = "summary"
    UAT = "uat"
    VERIFICATION = "verification"
    LEARNINGS = "learnings"
    DEBUG = "debug"
    DOCUMENT = "document"
    INSTRUCTIONS = "instructions"
    FILE = "file"
    TRANSCRIPT = "transcript"
    NOTE = "note"
    DIARY = "diary"
    GRAPH = "graph"
    RULINGS = "rulings"


class ItemKind(StrEnum):
    GOAL = "goal"
    DECISION = "decision"
    DEFERRED = "deferred"
    DELIVERY = "delivery"
    PATTERN = "pattern"
    PROBLEM = "problem"
    SURPRISE = "surprise"
    CONFIG = "config"
    PREFERENCE = "preference"
    NOTE = "note"
    FACT = "fact"
    #: A piece of a document from outside the planning folder.
    DOCUMENT = "document"
    #: A stretch of a drawer that lies outside all its items.
    PASSAGE = "passage"


class Verdict(StrEnum):
    """What may be ruled of an earlier item. The gentlest comes first."""

    #: The new one changes nothing of it, whatever an artifact or a guess says.
    STANDS = "stands"
    AMENDED = "amended"
    REPLACED = "replaced"
    #: It was put off, and has now been taken up.
    DONE = "done"
    #: It no longer stands, and nothing took its place.
    WITHDRAWN = "withdrawn"


class Judge(StrEnum):
    """Who made a ruling."""

    PERSON = "person"
    MODEL = "model"


class Room(StrEnum):
    """The rooms that phasemem fills by itself. A user may name any other."""

    DECISIONS = "decisions"
    PLANNING = "planning"
    MILESTONES = "milestones"
    PROBLEMS = "problems"
    LEARNINGS = "learnings"
    DOCUMENTS = "documents"
    INSTRUCTIONS = "instructions"
    CONVERSATIONS = "conversations"
    NOTES = "notes"
    DIARY = "diary"
    GRAPH = "graph"


@dataclass(frozen=True, slots=True)
class ArtifactKind:
    name: DrawerKind
    room: Room
    #: The module of `planning/readers/` that cuts it into items. A name, since the hook path may load no parser.
    reader: str = ""
    #: A file in a phase's folder is of this kind when its name says so, as `03-01-PLAN.md` does.
    is_in_file_name: bool = False
    #: The hook points that file it.
    filed_at: tuple[str, ...] = ()
    #: What it says of other phases, decisions, files and requirements goes into its outline.
    has_links: bool = False
    #: It may say that an earlier decision no longer holds.
    states_changes: bool = False


ARTIFACTS = (
    ArtifactKind(
        DrawerKind.CONTEXT,
        Room.DECISIONS,
        reader="context",
        is_in_file_name=True,
        filed_at=("discuss:post",),
        has_links=True,
        states_changes=True,
    ),
    ArtifactKind(
        DrawerKind.PLAN, Room.PLANNING, reader="plan", is_in_file_name=True, filed_at=("plan:post",), has_links=True
    ),
    ArtifactKind(
        DrawerKind.SUMMARY,
        Room.MILESTONES,
        reader="summary",
        is_in_file_name=True,
        filed_at=("execute:wave:post", "verify:post"),
        has_links=True,
        states_changes=True,
    ),
    ArtifactKind(DrawerKind.UAT, Room.MILESTONES, reader="uat", is_in_file_name=True, filed_at=("verify:post",)),
    ArtifactKind(
        DrawerKind.VERIFICATION, Room.MILESTONES, reader="verification", is_in_file_name=True, filed_at=("verify:post",)
    ),
    ArtifactKind(
        DrawerKind.LEARNINGS,
        Room.LEARNINGS,
        reader="learnings",
        is_in_file_name=True,
        filed_at=("verify:post",),
        states_changes=True,
    ),
    ArtifactKind(DrawerKind.DEBUG, Room.PROBLEMS, reader="debug", filed_at=("execute:wave:post",)),
    ArtifactKind(DrawerKind.RULINGS, Room.DECISIONS),
    ArtifactKind(DrawerKind.DOCUMENT, Room.DOCUMENTS, reader="document"),
    ArtifactKind(DrawerKind.INSTRUCTIONS, Room.INSTRUCTIONS, reader="instructions"),
    ArtifactKind(DrawerKind.TRANSCRIPT, Room.CONVERSATIONS),
    ArtifactKind(DrawerKind.FILE, Room.NOTES),
)
BY_NAME: dict[str, ArtifactKind] = {kind.name: kind for kind in ARTIFACTS}


def room_of(kind: str, default: str = Room.NOTES) -> str:
    return BY_NAME[kind].room if kind in BY_NAME else default


def filed_at(point: str) -> tuple[DrawerKind, ...]:
    return tuple(kind.name for kind in ARTIFACTS if point in kind.filed_at)
