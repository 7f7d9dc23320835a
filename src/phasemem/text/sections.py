"""The one table of a brief's sections. A new one gets a row here, and its entries in `memory/recall/offering.py`."""

from dataclasses import dataclass
from enum import StrEnum

from phasemem.kinds import ItemKind, Room
from phasemem.model import Item


class Section(StrEnum):
    """Each is also the name by which a project's own template gets that section's entries."""

    DECISIONS = "decisions"
    PATTERNS = "patterns"
    SURPRISES = "surprises"
    REJECTED = "rejected"
    CHANGED = "changed"
    DEFERRED = "deferred"
    PUT_OFF = "put_off"
    BUILDS_ON = "builds_on"
    ELSEWHERE = "elsewhere"
    MEMPALACE = "mempalace"


@dataclass(frozen=True, slots=True)
class SectionKind:
    name: Section
    title: str
    #: The most of the budget that it takes while another section still has something worth saying.
    share: float
    #: The kinds of item that are ranked into it.
    holds: tuple[ItemKind, ...] = ()
    is_shown_empty: bool = False
    #: It may speak again of what another section has said.
    may_repeat: bool = False


#: In the order in which a brief shows them.
SECTIONS = (
    SectionKind(
        Section.DECISIONS,
        "Prior decisions",
        share=0.85,
        holds=(ItemKind.DECISION, ItemKind.FACT, ItemKind.NOTE),
        is_shown_empty=True,
    ),
    SectionKind(Section.PATTERNS, "Patterns", share=0.2, holds=(ItemKind.PATTERN,), is_shown_empty=True),
    SectionKind(
        Section.SURPRISES,
        "Surprises / gotchas",
        share=0.35,
        holds=(ItemKind.PROBLEM, ItemKind.SURPRISE, ItemKind.PITFALL),
        is_shown_empty=True,
    ),
    SectionKind(Section.REJECTED, "Tried or rejected", share=0.15, holds=(ItemKind.REJECTED,), may_repeat=True),
    SectionKind(Section.CHANGED, "Changed since", share=0.15, may_repeat=True),
    SectionKind(Section.DEFERRED, "Deferred to this phase", share=0.12),
    SectionKind(Section.PUT_OFF, "Deferred, on this subject", share=0.12, holds=(ItemKind.DEFERRED,)),
    SectionKind(Section.BUILDS_ON, "Builds on", share=0.07, may_repeat=True),
    SectionKind(Section.ELSEWHERE, "From other projects", share=0.1),
    SectionKind(Section.MEMPALACE, "From MemPalace", share=0.12),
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
