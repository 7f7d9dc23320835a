"""Trouble that came back: the records that tell of one and the same."""

from collections.abc import Sequence

from phasemem.kinds import ItemKind
from phasemem.memory.history.view import View
from phasemem.model import Item
from phasemem.planning.extraction.gathered import GATHERED_FROM
from phasemem.text.likeness import Kin, terms

TROUBLE_KINDS = (ItemKind.PROBLEM, ItemKind.SURPRISE)
#: From this likeness on, two records are most often of one trouble. Below it, they mostly share only a subject.
_SAME_TROUBLE = 0.32
_LEAST_SHARED_WORDS = 3
_LEAST_SHARE_OF_WORDS = 0.2
_TOLD_CHARS = 280


def what_went_wrong(item: Item) -> str:
    """Without the fix, which differs from one time to the next."""
    if issue := item.detail.get("issue"):
        return f"{item.detail.get('title', '')} {issue[:_TOLD_CHARS]}"
    return item.text[:_TOLD_CHARS]


def fullest(view: View, trouble: Item) -> Item:
    """A quick task's own fault, where that has gathered the words of `trouble` and says more; else `trouble`."""
    for other in view.written_of(trouble.phase_key) if trouble.kind == ItemKind.SURPRISE else ():
        places = other.detail.get(GATHERED_FROM, ()) if other.detail.get("is_task") else ()
        has_its_words = any(first <= trouble.end_line and trouble.line <= last for first, last in places)
        if has_its_words and other.drawer == trouble.drawer:
            return view.items[other.id]
    return trouble


class Recurrence:
    def __init__(self, troubles: Sequence[Item], kin: Kin | None = None) -> None:
        """`troubles` come oldest first. `kin` has what went wrong in each, where the caller has made that."""
        self.troubles = troubles
        self._kin = kin or Kin([what_went_wrong(item) for item in troubles])
        self._found: dict[str, list[Item]] = {}

    def records_of(self, trouble: Item) -> list[Item]:
        """All that tell of it, itself among them, oldest first."""
        if trouble.id not in self._found:
            words = terms(what_went_wrong(trouble))
            alike = self._kin.like_by_scan(words, max(_LEAST_SHARED_WORDS, int(_LEAST_SHARE_OF_WORDS * len(words))))
            positions = sorted(position for likeness, position in alike if likeness >= _SAME_TROUBLE)
            self._found[trouble.id] = [self.troubles[position] for position in positions] or [trouble]
        return self._found[trouble.id]

    def times(self, trouble: Item) -> list[Item]:
        """One record for each phase or task that met it. A phase often tells of one trouble in several files."""
        by_phase = {item.phase_key or item.id: item for item in self.records_of(trouble)}
        return list(by_phase.values())
