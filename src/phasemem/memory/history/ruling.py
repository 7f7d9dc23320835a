"""Record verdicts: in a phase's rulings file, or in the ledger where neither item has a folder."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from phasemem import guard, log
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import NotFound, PhasememError, Refused, UsageError
from phasemem.files import decode, read_bytes, write_atomically
from phasemem.kinds import ItemKind, Judge, PhaseKind, Verdict
from phasemem.ledger.tables import curation
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.finding import Finder, address_of
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.ruled import IN_LEDGER, Ruled, Rulings, ends_of
from phasemem.memory.history.reviewed import mark_of
from phasemem.memory.history.view.shelves import day_part
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import RULINGS_NAME, Item, Phase, RulingLine
from phasemem.planning import rulings

MOST_REASON_CHARS = 500


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict that is about to be recorded."""

    verdict: Verdict
    old: Item
    new: Item | None
    by: Judge
    reason: str = ""
    #: Of a withdrawal, where that is not today.
    day: str = ""

    @property
    def pair(self) -> Pair:
        return Pair(self.old.id, self.new.id if self.new else "")


def judge(typed: str) -> Judge:
    if typed not in tuple(Judge):
        raise UsageError(f"a ruling is by a {' or a '.join(Judge)}")
    return Judge(typed)


def check(view: Knowledge, ruling: Ruling) -> None:
    """Raises if a ruling makes no sense."""
    old, new = ruling.old, ruling.new
    for item in filter(None, (old, new)):
        if item.elsewhere:
            raise UsageError(f"{item.id} is only on the branch {item.elsewhere}; rule on it there, or merge that first")
        if item.id not in view.items:
            raise UsageError(f"{item.id} is not an item that its file still holds; give a decision's or a note's id")
    if len(ruling.reason) > MOST_REASON_CHARS:
        raise UsageError(f"the reason is over {MOST_REASON_CHARS} characters long; one sentence will do")
    if refusal := guard.check(ruling.reason):
        raise Refused(f"the reason cannot be kept: {refusal.reason}")
    if ruling.verdict == Verdict.DONE and old.kind != ItemKind.DEFERRED:
        raise UsageError(f"{old.id} is a {old.kind}, and only an idea that was put off can be done")
    if new is None:
        return
    if old.id == new.id:
        raise UsageError("a decision cannot replace itself; give the old one, then the new one")
    if ruling.verdict == Verdict.STANDS:
        return
    if ruling.verdict != Verdict.AMENDED and view.chains.would_circle(old.id, new.id):
        raise Refused(f"{old.id} has itself replaced {new.id}; undo that first with supersede --undo")
    if any(link.pair == Pair(new.id, old.id) for link in view.candidates_of(old.phase_key)):
        raise Refused(f"{new.id} is the older of the two; give it first, or dismiss that pair first")


def rule(space: Workspace, view: Knowledge, ruling: Ruling) -> str | None:
    """Record one verdict in place of any other on its pair. Returns the file that was written, if one was."""
    check(view, ruling)
    earlier = _on(view, {ruling.pair})
    relation = IN_LEDGER.get(ruling.verdict)
    if not (earlier or ruling.reason) and any(
        (link.pair, link.relation) == (ruling.pair, relation) for link in view.links
    ):
        return None  # An artifact says so already.
    if ruling.by == Judge.MODEL and any(each.by == Judge.PERSON for each in earlier):
        raise Refused(f"a person has ruled on {ruling.old.id} already; only a person changes that")
    # Confirming a verdict keeps its reason.
    reason = ruling.reason or next((each.reason for each in earlier if each.verdict == ruling.verdict), "")
    return put(space, view, Ruling(ruling.verdict, ruling.old, ruling.new, ruling.by, reason))


def put(space: Workspace, view: Knowledge, ruling: Ruling) -> str | None:
    """Record a checked verdict as it is given, whoever ruled on its pair before."""
    earlier = _on(view, {ruling.pair})
    relation = IN_LEDGER.get(ruling.verdict)
    if phase := _home(view, ruling, earlier):
        return write(space, view, phase, [ruling])
    if not (ruling.new and relation):
        raise UsageError("no phase has a folder to keep this ruling in; phasemem forget removes a note")
    old, new = ruling.old, ruling.new
    with space.ledger.transaction():
        _take_back(space, view, earlier)
        space.ledger.curation.rule(
            curation.Verdict(old.id, new.id, address_of(old), address_of(new), relation, log.now())
        )
    return None


def undo(space: Workspace, view: Knowledge, old: Item, new: Item | None) -> str | None:
    """Take the last word on a pair back: a verdict, or else an artifact's statement. With no `new`, every verdict."""
    verdicts = [
        each for each in view.derived(Rulings).all if each.old.id == old.id and (not new or each.pair.new_id == new.id)
    ]
    if verdicts:
        return take_back(space, view, {each.pair for each in verdicts})
    stated = [link for link in view.links if link.old.id == old.id and not link.is_candidate]
    for link in stated:
        if new is None or link.pair.new_id == new.id:
            return rule(space, view, Ruling(Verdict.STANDS, old, link.new, Judge.PERSON))
    if new:
        check(view, Ruling(Verdict.STANDS, old, new, Judge.PERSON))
    raise NotFound(f"nothing says that {new.id if new else 'anything'} replaces {old.id}, so there is nothing to undo")


def take_back(space: Workspace, view: Knowledge, pairs: Collection[Pair]) -> str | None:
    """Remove the verdicts on some pairs. Returns the first file that was rewritten, if one was."""
    with space.ledger.transaction():
        paths = _take_back(space, view, _on(view, pairs))
    _file(space, paths)
    return next(iter(paths), None)


def write(
    space: Workspace, view: Knowledge, phase: Phase, verdicts: Sequence[Ruling], reviewed: Iterable[Item] = ()
) -> str:
    """Put checked verdicts into a phase's rulings file, in place of any on their pairs. Returns its path."""
    path = path_for(phase)
    finder = view.derived(Finder)
    lines = []
    for ruling in verdicts:
        new = finder.quote(ruling.new) if ruling.new else None
        day = (ruling.day or day_part(log.now())) if ruling.verdict == Verdict.WITHDRAWN else ""
        lines.append(RulingLine(ruling.verdict, finder.quote(ruling.old), new, ruling.by, ruling.reason, day))
    marks: dict[str, list[str]] = {}
    for item in reviewed:
        marks.setdefault(posixpath.basename(item.source or ""), []).append(mark_of(item))

    pairs = {ruling.pair for ruling in verdicts}
    # The ledger's lock also keeps two writers from editing the file at once.
    with space.ledger.transaction():
        text = _read(space, path)
        _write(space, path, rulings.edited(text, _lines_on(view, text, phase, pairs), lines, marks))
        elsewhere = [each for each in _on(view, pairs) if not each.file or each.file.source != path]
        paths = _take_back(space, view, elsewhere)
    _file(space, [path, *paths])
    return path


def path_for(phase: Phase) -> str:
    if phase.kind != PhaseKind.DEBUG:
        return f"{phase.dir}/{RULINGS_NAME}"
    # GSD takes any file beside the open debug notes for one of them.
    folder = posixpath.dirname(phase.dir)
    is_among_open_notes = posixpath.basename(folder).lower() == "debug"
    return f"{folder}/resolved/{RULINGS_NAME}" if is_among_open_notes else f"{folder}/{RULINGS_NAME}"


def _on(view: Knowledge, pairs: Collection[Pair]) -> list[Ruled]:
    return [each for each in view.derived(Rulings).all if each.pair in pairs]


def _home(view: Knowledge, ruling: Ruling, earlier: list[Ruled]) -> Phase | None:
    """Where its line is already; else with the new item, or the old. None when the ledger can keep it."""
    keys = [each.file.drawer.phase for each in earlier if each.file]
    keys += [item.phase_key for item in (ruling.new, ruling.old) if item]
    if ruling.reason or ruling.new is None or ruling.by == Judge.MODEL:
        keys += [phase.key for phase in reversed(view.phases)]
    phases = map(view.phase, keys)
    return next((phase for phase in phases if phase and phase.present and phase.kind != PhaseKind.FILE), None)


def _take_back(space: Workspace, view: Knowledge, verdicts: list[Ruled]) -> list[str]:
    """Returns the files that were rewritten."""
    paths = []
    for verdict in verdicts:
        if verdict.row:
            space.ledger.curation.unrule(verdict.row)
        elif verdict.file and verdict.file.source and verdict.file.drawer.id in view.on_disk:
            path = verdict.file.source
            text = _read(space, path)
            speaker = view.phase(verdict.file.drawer.phase)
            _write(space, path, rulings.edited(text, _lines_on(view, text, speaker, {verdict.pair})))
            paths.append(path)
        elif verdict.file:
            raise Refused(f"that ruling is in {verdict.file.source}, which is gone; phasemem forget drops that file")
    return paths


def _lines_on(view: Knowledge, text: str, speaker: Phase | None, pairs: Collection[Pair]) -> set[int]:
    numbers = set()
    for line in rulings.outline_of(text).rulings:
        if ends := ends_of(view, line, speaker):
            old, new = ends
            if Pair(old.id, new.id if new else "") in pairs:
                numbers.add(line.line)
    return numbers


def _read(space: Workspace, path: str) -> str:
    """A file that is there and cannot be read must not be written over."""
    absolute = space.project.absolute(path)
    if not space.project.holds(absolute):
        raise Refused(f"{path} leads out of the project; remove the link")
    try:
        return decode(read_bytes(absolute, MAX_FILE_BYTES))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise PhasememError(f"cannot read {path}: {error.strerror}") from None


def _write(space: Workspace, path: str, text: str) -> None:
    if refusal := guard.check(text):
        raise Refused(f"{path} could not be filed: {refusal.reason}")
    absolute = space.project.absolute(path)
    try:
        os.makedirs(os.path.dirname(absolute), exist_ok=True)
        write_atomically(absolute, text)
    except OSError as error:
        raise PhasememError(f"cannot write {path}: {error.strerror}") from None


def _file(space: Workspace, paths: list[str]) -> None:
    """At once, whatever `capture_artifacts` says: whoever rules expects it to count."""
    found = survey(space)
    filing.capture(space, found, found.entries_at(paths), space.deadline)
