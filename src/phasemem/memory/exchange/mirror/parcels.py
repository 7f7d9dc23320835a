"""A parcel is one thing that MemPalace should have. A courier makes, delivers and withdraws those of one kind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from phasemem.memory.history.knowledge import Knowledge

#: Marks what we filed, as its author and at the start of its source.
OURS = "phasemem"
#: Where `import --mempalace` puts the facts of its graph. They are not sent back as drawers.
IMPORTED_FACTS = "mempalace-facts"


@dataclass(frozen=True, slots=True)
class Parcel:
    #: Its kind, a colon, and what tells it from the others of that kind.
    key: str
    #: When this differs from what was sent, it is delivered again.
    state: str
    #: The wing, and all else that withdrawing it takes. It is stored, to outlive what the parcel was made from.
    handle: list[str]
    deliver: Callable[[], object]


class Courier(Protocol):
    def parcels(self, view: Knowledge) -> Iterator[Parcel]:
        """What MemPalace should have. Listing it makes no call to MemPalace."""

    def withdraw(self, kind: str, handle: list[str]) -> None:
        """Take back a parcel that was sent, or may have been."""


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def is_ours(drawer: dict[str, Any]) -> bool:
    """Whether a drawer or a diary entry of MemPalace's was put there by the mirror."""
    about = drawer.get("metadata") or {}
    return about.get("added_by") == OURS or str(about.get("topic", "")).startswith(f"{OURS}-")
