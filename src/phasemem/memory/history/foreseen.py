"""The pitfalls that research addressed to a phase."""

from collections.abc import Iterator

from phasemem.kinds import ItemKind, PhaseKind
from phasemem.memory.history.view import View
from phasemem.model import Item, Phase
from phasemem.planning.syntax.names import ids_of, number_key
from phasemem.text.likeness import terms

#: A pitfall that describes its phase in words must have this much of the phase's title, and two words of it.
_SHARE_OF_TITLE = 0.6
_LEAST_WORDS = 2


class Foreseen:
    """Get it with `view.derived(Foreseen)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        pitfalls = (row.item for row in view.rows if row.item.kind == ItemKind.PITFALL and not row.item.valid_to)
        self._addressed = [item for item in pitfalls if item.detail.get("phases") or item.detail.get("phase_named")]

    def for_phase(self, phase: Phase) -> Iterator[Item]:
        if phase.kind != PhaseKind.PHASE:
            return
        last_shipped_on = self._start_of_last_shipped(phase)
        for pitfall in self._addressed:
            source = self._view.phase(pitfall.phase_key)
            if source is None or source.workstream not in ("", phase.workstream):
                continue
            # Research is done for one milestone, and the next may use its numbers again.
            is_of_past_milestone = source.archived or (pitfall.valid_from or last_shipped_on) < last_shipped_on
            if (phase.archived or not is_of_past_milestone) and self._names(pitfall, phase):
                yield pitfall

    def _start_of_last_shipped(self, phase: Phase) -> str:
        """The day on which the last phase of an earlier milestone began; empty when there is none."""
        milestone = phase.dir.rpartition("/")[0]
        earlier = self._view.phases[: self._view.place_for(phase)]
        shipped = (each for each in earlier if each.kind == PhaseKind.PHASE and each.archived)
        peers = (each for each in shipped if each.workstream == phase.workstream)
        return max((each.date or "" for each in peers if each.dir.rpartition("/")[0] != milestone), default="")

    def _names(self, pitfall: Item, phase: Phase) -> bool:
        view = self._view
        numbers = view.numbers_in(pitfall.drawer)
        today = (numbers.number(number, pitfall.line, ahead=True) for number in pitfall.detail.get("phases", ()))
        if {number_key(view.directory.settled(number)) for number in today} & set(map(number_key, ids_of(phase))):
            return True
        title = terms(phase.title)
        shared = title & terms(pitfall.detail.get("phase_named", ""))
        return len(shared) >= max(_LEAST_WORDS, _SHARE_OF_TITLE * len(title))
