"""Which items may change earlier ones, and which of those someone has reviewed."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind, Room
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.history.citations import is_carried
from phasemem.memory.history.links.ruled import Rulings
from phasemem.memory.history.view import View
from phasemem.model import Item, Phase, digest
from phasemem.text.labels import wording

#: Under this name the ledger keeps the marks of sheets that were empty. Those need no file, and so no commit.
_EMPTY_SHEETS = "empty sheets"
_MARK_CHARS = 6


def may_change(item: Item, phase: Phase) -> bool:
    """Whether an item tells of something that its phase decided or did differently."""
    if item.artifact == DrawerKind.CONTEXT:
        return item.kind == ItemKind.DECISION and not is_carried(item)
    if item.artifact == DrawerKind.DEBUG:
        return item.kind == ItemKind.PROBLEM and bool(item.detail.get("fix"))
    if item.artifact != DrawerKind.SUMMARY or item.detail.get("is_task"):
        # A quick task's own fault only gathers what its other items say.
        return False
    if item.kind == ItemKind.DELIVERY:
        # A quick task has no discussion, so what it did is all that it decided.
        return phase.kind == PhaseKind.QUICK
    return item.kind in (ItemKind.DECISION, ItemKind.PROBLEM)


def may_be_changed(item: Item) -> bool:
    if item.kind == ItemKind.NOTE:
        return item.room != Room.DIARY
    if item.detail.get("eliminated"):
        return False  # A cause that was ruled out stays so, whatever is decided later.
    return item.kind in (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.DEFERRED, ItemKind.REJECTED)


def mark_of(item: Item) -> str:
    """It follows from the item's words alone, so it outlasts archiving and renumbering."""
    return digest(wording(item.text))[:_MARK_CHARS]


class Reviewed:
    """Get it with `view.derived(Reviewed)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        #: By `_keeper`.
        self._marks: dict[str, set[str]] = defaultdict(set)
        for file in view.derived(Rulings).files:
            if phase := view.phase(file.drawer.phase):
                self._marks[_keeper(phase)].update(file.outline.reviewed)
        self._unreviewed: dict[str, list[Item]] = {}

    def covers(self, item: Item) -> bool:
        """Whether a rulings file says that an item was reviewed. A passage was when all of its file was."""
        phase = self._view.phase(item.phase_key)
        if not phase or not self._marks.get(_keeper(phase)):
            return False
        if item.kind != ItemKind.PASSAGE:
            return mark_of(item) in self._marks[_keeper(phase)]
        return all(other.drawer != item.drawer for other in self.unreviewed(phase))

    def unreviewed(self, phase: Phase) -> list[Item]:
        """Those of a phase's items that may change earlier ones, and that no rulings file has marked."""
        if phase.key not in self._unreviewed:
            items = [item for item in self._view.written_of(phase.key) if may_change(item, phase)]
            if marks := self._marks.get(_keeper(phase)):
                items = [item for item in items if mark_of(item) not in marks]
            self._unreviewed[phase.key] = items
        return self._unreviewed[phase.key]

    def pending(self, among: Iterable[Phase] | None = None) -> list[Phase]:
        """The phases that wait for a review, newest first."""
        # Read each time: a view is kept between requests, and these marks do not outdate it.
        empty = self._view.ledger.sent.to(_EMPTY_SHEETS)
        waiting = []
        for phase in self._view.phases if among is None else among:
            if not (phase.present and phase.kind != PhaseKind.FILE and self._has_something_before(phase)):
                continue
            items = self.unreviewed(phase)
            if phase.key in empty:
                items = [item for item in items if mark_of(item) not in empty[phase.key].state]
            if items:
                waiting.append(phase)
        return waiting[::-1]

    def note_empty_sheet(self, phase: Phase) -> None:
        marks = " ".join(map(mark_of, self.unreviewed(phase)))
        self._view.ledger.sent.put(_EMPTY_SHEETS, phase.key, Mark(marks, handle=""))

    def _has_something_before(self, phase: Phase) -> bool:
        """The first phase can change only what it decided itself, once it is executed."""
        place = self._view.position[phase.key]
        if place == self._first_place and phase.kind == PhaseKind.PHASE:
            artifacts = {item.artifact for item in self._view.written_of(phase.key) if may_change(item, phase)}
            return len(artifacts) > 1
        return place > self._first_place

    @cached_property
    def _first_place(self) -> int:
        """Of the first phase with something that may be changed."""
        changeable = [row.item for row in self._view.written if may_be_changed(row.item)]
        if any(item.artifact == DrawerKind.PROJECT for item in changeable):
            return -1  # What the project set out with comes before every phase.
        return self._view.place_or_end(changeable[0].phase_key if changeable else "")


def _keeper(phase: Phase) -> str:
    """Debug notes have no folders of their own, so they keep their marks together."""
    return PhaseKind.DEBUG if phase.kind == PhaseKind.DEBUG else phase.key
