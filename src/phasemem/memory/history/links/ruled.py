"""What people and models have ruled: in rulings files, and in the ledger for what has no folder."""

from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.kinds import DrawerKind, Judge, Verdict
from phasemem.ledger.tables import curation
from phasemem.memory.history.links.finding import NOTE, Finder
from phasemem.memory.history.links.link import Link, Pair, Relation
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Item, Phase, RulingLine

#: What the ledger calls the verdicts that it can keep.
IN_LEDGER = {Verdict.REPLACED: "supersedes", Verdict.AMENDED: "amends", Verdict.STANDS: "dismissed"}
_FROM_LEDGER = {name: verdict for verdict, name in IN_LEDGER.items()}


@dataclass(frozen=True, slots=True)
class Ruled:
    """A verdict with its items as they are worded today."""

    verdict: Verdict
    old: Item
    new: Item | None
    by: Judge
    learned_at: str
    reason: str = ""
    day: str = ""
    #: Where it is kept: a rulings file, or else a row of the ledger.
    file: Shelved | None = None
    row: curation.Verdict | None = None

    @property
    def pair(self) -> Pair:
        return Pair(self.old.id, self.new.id if self.new else "")

    @property
    def link(self) -> Link | None:
        if self.verdict == Verdict.STANDS:
            return None
        relation = Relation.AMENDS if self.verdict == Verdict.AMENDED else Relation.SUPERSEDES
        return Link(relation, self.old, self.new, None, self.learned_at, self.reason, self.by.value, self.day)


class Rulings:
    """Get it with `view.derived(Rulings)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.files = [shelved for shelved in view.shelves.values() if _is_rulings_file(view, shelved)]
        #: The lines that name an item which is not there, each with its file and what to tell a person.
        self.unresolved: list[tuple[Shelved, str]] = []
        #: Every verdict whose items are still there.
        self.all = [*self._of_ledger(), *self._of_files()]

    def decisive(self) -> list[Ruled]:
        """One for each pair. A person's beats a model's, and then the gentlest does."""

        def weakness(ruled: Ruled) -> tuple[bool, int]:
            return ruled.by == Judge.MODEL, list(Verdict).index(ruled.verdict)

        by_pair: dict[Pair, Ruled] = {}
        for ruled in sorted(self.all, key=weakness):
            by_pair.setdefault(ruled.pair, ruled)
        return list(by_pair.values())

    def _of_ledger(self) -> Iterator[Ruled]:
        view = self._view
        for row in view.ledger.curation.verdicts():
            if not view.knew(row.at):
                continue
            old = view.derived(Finder).find(row.old, row.old_place)
            new = view.derived(Finder).find(row.new, row.new_place)
            if old and new:
                # A verdict that is not known here marks the old decision, and hides nothing.
                verdict = _FROM_LEDGER.get(row.verdict, Verdict.AMENDED)
                yield Ruled(verdict, old, new, Judge.PERSON, row.at, row=row)

    def _of_files(self) -> Iterator[Ruled]:
        for file in self.files:
            speaker = self._view.phase(file.drawer.phase)
            for line in file.outline.rulings:
                ends = ends_of(self._view, line, speaker)
                if ends:
                    verdict, by = Verdict(line.verdict), Judge(line.by)
                    yield Ruled(verdict, *ends, by, file.learned_at, line.reason, line.day, file)
                elif _is_worth_telling(line):
                    self.unresolved.append((file, f"line {line.line}: it names a decision that no file holds"))


def ends_of(view: View, line: RulingLine, speaker: Phase | None) -> tuple[Item, Item | None] | None:
    """The old and the new item of a line. None when one that it names is not there."""
    finder = view.derived(Finder)
    old = finder.find_quoted(line.old, speaker)
    new = finder.find_quoted(line.new, speaker) if line.new else None
    if old is None or (line.new and new is None) or old == new:
        return None
    return old, new


def _is_rulings_file(view: View, shelved: Shelved) -> bool:
    """One that was deleted from a folder which is still there has been taken back."""
    if shelved.drawer.kind != DrawerKind.RULINGS:
        return False
    phase = view.phase(shelved.drawer.phase)
    return shelved.drawer.id in view.on_disk or phase is None or not phase.present


def _is_worth_telling(line: RulingLine) -> bool:
    """A note that only a teammate's palace has is no fault, and `stands` changes nothing."""
    is_of_note = any(end and end.phase == NOTE and not end.words for end in (line.old, line.new))
    return line.verdict != Verdict.STANDS and not is_of_note
