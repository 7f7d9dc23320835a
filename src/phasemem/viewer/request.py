"""One request of the page: what it asks, and the palace that answers it."""

from collections.abc import Iterable
from functools import cached_property

from phasemem.errors import Refused, UsageError
from phasemem.ledger.store import READ_ONLY
from phasemem.memory.code.marking import Marker
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.upkeep import freshness
from phasemem.memory.upkeep.freshness import Fresh
from phasemem.memory.wing.workspace import Workspace
from phasemem.palace.served import ServedPalace

_USUAL_LIMIT = 40
_MOST_LIMIT_DIGITS = 6


class Request:
    """Unless it `writes`, its palace is read-only whatever the settings say. The caller closes that palace."""

    def __init__(self, launched: ServedPalace, asked: dict[str, str], writes: bool) -> None:
        #: The parameters in its address, or the fields of its body.
        self.asked = asked
        self._writes = writes
        deadline_s = launched.settings.deadline_s
        as_set = launched.again(deadline_s)
        #: The user's own setting.
        self.read_only = as_set.settings.read_only
        if writes and self.read_only:
            raise Refused(READ_ONLY)
        self.palace = as_set if writes else launched.again(deadline_s, read_only=True)

    @cached_property
    def space(self) -> Workspace:
        opening = self.palace.opening
        return opening.to_write() if self._writes else opening.to_read()

    @cached_property
    def fresh(self) -> Fresh:
        return freshness.caught_up(self.space)

    @property
    def view(self) -> Knowledge:
        return self.fresh.view

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.space, self.view, may_write=False)

    @property
    def limit(self) -> int:
        """How much of a long list is wanted."""
        typed = self.asked.get("limit", str(_USUAL_LIMIT))
        if not (typed.isdecimal() and len(typed) <= _MOST_LIMIT_DIGITS and int(typed)):
            raise UsageError("the limit must be a number from 1 to 999999")
        return int(typed)

    def has_the_words(self, text: str) -> bool:
        """Whether a text passes a list's filter."""
        lowered = text.lower()
        return all(word in lowered for word in self.asked.get("q", "").lower().split())

    def own_notes(self, notes: Iterable[str]) -> list[str]:
        """Without what kept the palace from catching up. The overview tells of that, above every view."""
        return [note for note in notes if note not in self.fresh.faults]
