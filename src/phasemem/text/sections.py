"""The one table of a brief's sections. To add one, give it a row here and its entries in `memory/recall/brief.py`."""

from dataclasses import dataclass
from enum import StrEnum

from phasemem.kinds import ItemKind, Room
from phasemem.model import Item


class Section(StrEnum):
    """Each is also the name by which a project's own template gets that section's entries."""

    DECISIONS = "decisions"
    PATTERNS = "patterns"
    SURPRISES = "surprises"
    CHANGED = "changed"
    DEFERRED = "deferred"
    BUILDS_ON = "builds_on"
    ELSEWHERE = "elsewhere"
    MEMPALACE = "mempalace"


@dataclass(frozen=True, slots=True)
class SectionKind:
    name: Section
    title: str
    #: Its place in the first round of filling, and how much of the budget it may take then.
    turn: int
    share: float
    #: Its place in the second round, which hands out what is left. None when it takes no more.
    second_turn: int | None = None
    #: The kinds of item that are ranked into it. It is shown even when empty.
    holds: tuple[ItemKind, ...] = ()
    #: It may speak again of what another section has said.
    may_repeat: bool = False
    #: Why its entries are there, where a rule chooses them and not their rank.
    rule: str = ""


#: In the order in which a brief shows them. Decisions choose before patterns, so what is both stays a decision.
SECTIONS = (
    SectionKind(
        Section.DECISIONS,
        "Prior decisions",
        turn=1,
        share=0.55,
        second_turn=0,
        holds=(ItemKind.DECISION, ItemKind.FACT, ItemKind.NOTE),
    ),
    SectionKind(Section.PATTERNS, "Patterns", turn=5, share=0.10, second_turn=4, holds=(ItemKind.PATTERN,)),
    SectionKind(
        Section.SURPRISES,
        "Surprises / gotchas",
        turn=6,
        share=0.13,
        second_turn=3,
        holds=(ItemKind.PROBLEM, ItemKind.SURPRISE),
    ),
    SectionKind(
        Section.CHANGED,
        "Changed since",
        turn=0,
        share=0.15,
        second_turn=1,
        may_repeat=True,
        rule="a decision that bears on this phase was reversed",
    ),
    SectionKind(
        Section.DEFERRED, "Deferred to this phase", turn=2, share=0.06, second_turn=2, rule="it names this phase"
    ),
    SectionKind(
        Section.BUILDS_ON,
        "Builds on",
        turn=7,
        share=0.07,
        second_turn=5,
        may_repeat=True,
        rule="its phase is among the most related",
    ),
    SectionKind(
        Section.ELSEWHERE,
        "From other projects",
        turn=3,
        share=0.1,
        rule="it came through a tunnel, and matches this phase",
    ),
    SectionKind(Section.MEMPALACE, "From MemPalace", turn=4, share=0.12, rule="MemPalace found it"),
)
RANKED = tuple(section for section in SECTIONS if section.holds)
_BY_ITEM_KIND: dict[str, Section] = {kind: section.name for section in RANKED for kind in section.holds}
RANKED_KINDS = tuple(_BY_ITEM_KIND)
_BY_ROOM_OF_NOTE = {
    "patterns": Section.PATTERNS,
    Room.LEARNINGS: Section.PATTERNS,
    Room.PROBLEMS: Section.SURPRISES,
    "surprises": Section.SURPRISES,
    Room.DIARY: Section.SURPRISES,
}


def section_of(item: Item) -> Section | None:
    """Where an item is ranked, if anywhere."""
    if item.kind == ItemKind.NOTE and item.room in _BY_ROOM_OF_NOTE:
        return _BY_ROOM_OF_NOTE[item.room]
    return _BY_ITEM_KIND.get(item.kind)
