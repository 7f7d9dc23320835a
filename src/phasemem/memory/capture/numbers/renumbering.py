"""Read a phase's number in a text as the phase that had that number when the text was written."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from phasemem.kinds import PhaseKind
from phasemem.ledger.tables.provenance import Numberings
from phasemem.model import Change, Numbering, Outline, Phase, Reference
from phasemem.planning import numbering
from phasemem.planning.syntax.names import number_key, readings_of, split_code

#: Stands for the number of a phase that was removed. No phase answers to it.
REMOVED = "removed"


class Today:
    """How the phases are numbered now. A `speaker` is the phase whose text is being read."""

    def __init__(self, phases: Iterable[Phase], planned: Callable[[str], Numbering]) -> None:
        """`planned` gives the phases that a workstream's roadmap has still to do."""
        self._planned = planned
        self._by_workstream: dict[str, list[Phase]] = defaultdict(list)
        for phase in phases:
            # One that was removed unfinished has given up its number.
            has_number = phase.present or phase.finished or phase.archived
            if phase.kind == PhaseKind.PHASE and has_number:
                self._by_workstream[phase.workstream].append(phase)
        self._archives: dict[tuple[str, str], Numbering] = {}
        self._live: dict[str, Numbering] = {}
        self._whole: dict[str, Numbering] = {}
        # Here equal numberings are mostly one object, and so are not compared phase by phase.
        self._moves = cache(numbering.moves)

    def around(self, speaker: Phase) -> Numbering:
        """The phases of the speaker's own milestone."""
        if speaker.kind == PhaseKind.PHASE and speaker.archived:
            return self._of_archive(speaker.workstream, posixpath.dirname(speaker.dir))
        return self._of_live_phases(speaker.workstream)

    def places(self, speaker: Phase) -> tuple[Numbering, ...]:
        """Where to look for the phases that the speaker knew."""
        everywhere = self._of_all_phases(speaker.workstream)
        if speaker.kind == PhaseKind.PHASE:
            return self.around(speaker), everywhere
        return (everywhere,)

    def renumbering(self, speaker: Phase, written: Numberings) -> "Renumbering | None":
        """None when each of a text's numbers still means what it did."""
        places = self.places(speaker)
        moves = {line: self._moves(then, places) for line, then in written.items()}
        if not any(moves.values()):
            return None
        return Renumbering(moves, self._of_earlier_milestones(speaker, written[0]))

    def _of_archive(self, workstream: str, archive: str) -> Numbering:
        if (workstream, archive) not in self._archives:
            phases = self._by_workstream[workstream]
            names = (phase.name for phase in phases if posixpath.dirname(phase.dir) == archive)
            self._archives[workstream, archive] = numbering.of_folders(names)
        return self._archives[workstream, archive]

    def _of_live_phases(self, workstream: str) -> Numbering:
        if workstream not in self._live:
            names = (phase.name for phase in self._by_workstream[workstream] if _is_live(phase))
            self._live[workstream] = numbering.of_folders(names) | self._planned(workstream)
        return self._live[workstream]

    def _of_all_phases(self, workstream: str) -> Numbering:
        """Without a deleted phase whose number a live one now has."""
        if workstream not in self._whole:
            phases = self._by_workstream[workstream]
            in_use = {_number_of(phase) for phase in phases if _is_live(phase)}
            kept = [phase for phase in phases if phase.present or phase.archived or _number_of(phase) not in in_use]
            self._whole[workstream] = numbering.of_folders(phase.name for phase in kept) | self._planned(workstream)
        return self._whole[workstream]

    def _of_earlier_milestones(self, speaker: Phase, then: Numbering) -> set[str]:
        """Where numbers restart: those that the speaker, looking back, can only have meant of an earlier milestone."""
        _, own_name = numbering.pair_of(speaker.name)
        own_numbers = [number_key(number) for number, name in then if name == own_name]
        if speaker.kind != PhaseKind.PHASE or not own_numbers:
            return set()
        others = self._of_all_phases(speaker.workstream) - self.around(speaker)
        return {number for number, _ in others if number_key(number) > max(own_numbers)}


def _is_live(phase: Phase) -> bool:
    return phase.present and not phase.archived


def _number_of(phase: Phase) -> str:
    number, _ = numbering.pair_of(phase.name)
    return number


class Renumbering:
    """Turns one text's phase numbers into today's."""

    def __init__(self, moves: dict[int, numbering.Moves], of_earlier_milestones: set[str]) -> None:
        """`moves` are by the line from which they hold."""
        self._moves = moves
        self._first_lines = sorted(moves)
        self._of_earlier_milestones = of_earlier_milestones

    def number(self, written: str, line: int = 0, ahead: bool = False) -> str:
        """Today's number for one on that line. `ahead`: the text speaks of a phase that was still to come."""
        moves = self._moves_at(line)
        without_code = split_code(written)[1]
        for number in readings_of(numbering.plain(without_code)):
            if number not in moves:
                continue
            if number in self._of_earlier_milestones and not ahead:
                return written
            return moves[number] or REMOVED
        return written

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

    def _moves_at(self, line: int) -> numbering.Moves:
        index = bisect_right(self._first_lines, line) - 1
        return self._moves[self._first_lines[index]]

    def _change(self, change: Change) -> Change:
        names_successor = bool(change.old or change.of_itself)
        return replace(
            change,
            old=tuple(map(self.reference, change.old)),
            new=tuple(self.reference(reference, ahead=change.of_itself) for reference in change.new),
            phases=tuple(self.number(number, change.line, ahead=names_successor) for number in change.phases),
        )


UNCHANGED = Renumbering(moves={0: {}}, of_earlier_milestones=set())
