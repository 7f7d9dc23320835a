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
    RESEARCH = "research"
    DISCUSSION = "discussion"
    SPEC = "spec"
    REVIEW = "review"
    REVIEW_FIX = "review-fix"
    PROJECT = "project"
    #: One thing to do later in a file of its own: a todo or a seed.
    TODO = "todo"
    #: A list of them, such as `deferred-items.md`.
    BACKLOG = "backlog"
    #: Any other Markdown file of the planning folder.
    RECORD = "record"


class ItemKind(StrEnum):
    GOAL = "goal"
    DECISION = "decision"
    DEFERRED = "deferred"
    DELIVERY = "delivery"
    PATTERN = "pattern"
    PROBLEM = "problem"
    SURPRISE = "surprise"
    #: Trouble that research foresaw, and that need not have been met.
    PITFALL = "pitfall"
    #: What was considered and not chosen, or ruled out.
    REJECTED = "rejected"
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
    RESEARCH = "research"
    REVIEWS = "reviews"
    TODOS = "todos"
    RECORDS = "records"


#: The agent whose diary entries are made from a phase's own items.
CURATOR = "phasemem-curator"


@dataclass(frozen=True, slots=True)
class ArtifactKind:
    name: DrawerKind
    room: Room
    #: The module of `planning/readers/` that cuts it into items. A name, since the hook path may load no parser.
    reader: str = ""
    #: A file in a phase's folder is of this kind when its name says so, as `03-01-PLAN.md` does.
    is_in_file_name: bool = False
    #: Any other Markdown file is of this kind when its name, without the extension, ends in this pattern;
    name_ending: str = ""
    #: or, outside the phases, when it is in a folder whose name ends in this one.
    folder_ending: str = ""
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
    ArtifactKind(DrawerKind.TODO, Room.TODOS, reader="todo", folder_ending="todos|seeds"),
    ArtifactKind(
        DrawerKind.RESEARCH,
        Room.RESEARCH,
        reader="research",
        name_ending="research|pitfalls",
        folder_ending="research",
        has_links=True,
    ),
    ArtifactKind(DrawerKind.DISCUSSION, Room.DECISIONS, reader="discussion", name_ending="discussion-log"),
    ArtifactKind(DrawerKind.SPEC, Room.PLANNING, reader="spec", name_ending="(?<!ui-)(?<!ai-)spec"),
    ArtifactKind(DrawerKind.REVIEW_FIX, Room.REVIEWS, reader="review_fix", name_ending=r"review-fix(?:\.iter\d+)?"),
    ArtifactKind(DrawerKind.REVIEW, Room.REVIEWS, reader="review", name_ending=r"review(?:\.iter\d+)?"),
    ArtifactKind(DrawerKind.PROJECT, Room.DECISIONS, reader="project", name_ending="^project"),
    ArtifactKind(DrawerKind.BACKLOG, Room.TODOS, reader="backlog", name_ending="deferred-items|^backlog|^windows"),
    ArtifactKind(DrawerKind.RECORD, Room.RECORDS),
    ArtifactKind(DrawerKind.DOCUMENT, Room.DOCUMENTS, reader="document"),
    ArtifactKind(DrawerKind.INSTRUCTIONS, Room.INSTRUCTIONS, reader="instructions"),
    ArtifactKind(DrawerKind.TRANSCRIPT, Room.CONVERSATIONS),
    ArtifactKind(DrawerKind.FILE, Room.NOTES),
)
BY_NAME: dict[str, ArtifactKind] = {kind.name: kind for kind in ARTIFACTS}


def room_of(kind: str, default: str = Room.NOTES) -> str:
    return BY_NAME[kind].room if kind in BY_NAME else default


def is_side_record(kind: str) -> bool:
    """Whether it is written beside the loop's own steps, as research and reviews are."""
    artifact = BY_NAME.get(kind)
    return kind == DrawerKind.RECORD or bool(artifact and (artifact.name_ending or artifact.folder_ending))


def filed_at(point: str) -> tuple[DrawerKind, ...]:
    return tuple(kind.name for kind in ARTIFACTS if point in kind.filed_at)
