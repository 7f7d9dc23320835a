"""Read a phase's number in a text as the phase that had that number when the text was written."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from phasemem.ledger.tables.provenance import Numberings
from phasemem.model import Change, Numbering, Outline, Phase, Reference
from phasemem.planning import numbering
from phasemem.planning.syntax.names import number_key, readings_of, split_code

#: Stands for the number of a phase that was removed. No phase answers to it.
REMOVED = "removed"


class Today:
    """How the phases are numbered now."""

    def __init__(self, phases: Iterable[Phase], planned: Callable[[str], Numbering]) -> None:
        self._planned = planned
        self._phases: dict[str, list[Phase]] = defaultdict(list)
        for phase in phases:
            # One that was removed unfinished has given up its number.
            if phase.kind == "phase" and (phase.present or phase.finished or phase.archived):
                self._phases[phase.workstream].append(phase)
        self._made: dict[tuple[str, str | None], Numbering] = {}

    def around(self, speaker: Phase) -> Numbering:
        """The phases of the speaker's own milestone."""
        is_archived = speaker.kind == "phase" and speaker.archived
        return self._of(speaker.workstream, posixpath.dirname(speaker.dir) if is_archived else "")

    def places(self, speaker: Phase) -> tuple[Numbering, ...]:
        """Where to look for the phases that the speaker knew."""
        everywhere = self._of(speaker.workstream, None)
        return (self.around(speaker), everywhere) if speaker.kind == "phase" else (everywhere,)

    def _of(self, workstream: str, archive: str | None) -> Numbering:
        """Of one archive; of the live phases when `archive` is empty; of all when it is None."""
        if (workstream, archive) not in self._made:
            phases = self._phases[workstream]
            if archive:
                phases = [phase for phase in phases if posixpath.dirname(phase.dir) == archive]
            elif archive is not None:
                phases = [phase for phase in phases if phase.present and not phase.archived]
            elif live := {numbering.pair_of(phase.name)[0] for phase in phases if phase.present and not phase.archived}:
                phases = [p for p in phases if p.present or p.archived or numbering.pair_of(p.name)[0] not in live]
            planned = frozenset() if archive else self._planned(workstream)
            self._made[workstream, archive] = numbering.of_folders(phase.name for phase in phases) | planned
        return self._made[workstream, archive]

    def renumbering(self, speaker: Phase, written: Numberings) -> "Renumbering | None":
        """None when each of a text's numbers still means what it did."""
        places = self.places(speaker)
        moves = {line: numbering.moves(then, places) for line, then in written.items()}
        if not any(moves.values()):
            return None
        return Renumbering(moves, self._of_earlier_milestones(speaker, written[0]))

    def _of_earlier_milestones(self, speaker: Phase, then: Numbering) -> set[str]:
        """Where numbers restart: those that the speaker, looking back, can only have meant of an earlier milestone."""
        name = numbering.pair_of(speaker.name)[1]
        own = [number_key(number) for number, each in then if each == name]
        if speaker.kind != "phase" or not own:
            return set()
        others = self._of(speaker.workstream, None) - self.around(speaker)
        return {number for number, _ in others if number_key(number) > max(own)}


class Renumbering:
    """Turns one text's phase numbers into today's."""

    def __init__(self, moves: dict[int, numbering.Moves], of_earlier_milestones: set[str]) -> None:
        """`moves` are by the line from which they hold."""
        self._moves = moves
        self._lines = sorted(moves)
        self._of_earlier_milestones = of_earlier_milestones

    def number(self, written: str, line: int = 0, ahead: bool = False) -> str:
        """`ahead`: the text speaks of a phase that was still to come."""
        moves = self._moves[self._lines[bisect_right(self._lines, line) - 1]]
        readings = readings_of(numbering.plain(split_code(written)[1]))
        number = next((each for each in readings if each in moves), None)
        if number is None or (number in self._of_earlier_milestones and not ahead):
            return written
        return moves[number] or REMOVED

    def reference(self, reference: Reference, ahead: bool = False) -> Reference:
        return replace(reference, phase=self.number(reference.phase, reference.line, ahead))

    def outline(self, outline: Outline) -> Outline:
        return replace(
            outline,
            requires=tuple(map(self.number, outline.requires)),
            affects=tuple(self.number(number, ahead=True) for number in outline.affects),
            mentions=tuple(map(self.number, outline.mentions)),
            references=tuple(map(self.reference, outline.references)),
            changes=tuple(map(self._change, outline.changes)),
        )

    def _change(self, change: Change) -> Change:
        names_successor = bool(change.old or change.of_itself)
        return replace(
            change,
            old=tuple(map(self.reference, change.old)),
            new=tuple(self.reference(each, ahead=change.of_itself) for each in change.new),
            phases=tuple(self.number(number, change.line, ahead=names_successor) for number in change.phases),
        )


UNCHANGED = Renumbering({0: {}}, set())
