"""What was worked out from a wing and is worth keeping, and the one rule for when it is dropped."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Slot(Generic[T]):
    """Names one thing in a cache. The module that fills it defines it, as `Slot[dict[int, float]](dict)`."""

    make_empty: Callable[[], T]


@dataclass(slots=True)
class Cache:
    """Each value stays true while rows are only added to the wing. One that does not must check `revision` itself."""

    wing: int = 0
    #: Drawn anew when rows are rewritten or erased.
    epoch: int = 0
    #: Rises with each change.
    revision: int = 0
    _values: dict[Slot[Any], Any] = field(default_factory=dict)

    def __getitem__(self, slot: Slot[T]) -> T:
        if slot not in self._values:
            self._values[slot] = slot.make_empty()
        value: T = self._values[slot]
        return value

    def __setitem__(self, slot: Slot[T], value: T) -> None:
        self._values[slot] = value

    def following(self, wing: int, epoch: int, revision: int) -> "Cache":
        """This cache, or an empty one if what it holds may be untrue of a wing in that state."""
        # A lower revision means that the palace was restored from a copy.
        if (wing, epoch) != (self.wing, self.epoch) or revision < self.revision:
            return Cache(wing, epoch, revision)
        self.revision = revision
        return self
