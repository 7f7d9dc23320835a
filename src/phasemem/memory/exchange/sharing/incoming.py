"""Bring the ledger into line with the shared files that it has not seen."""

from dataclasses import replace

from phasemem.errors import Refused, UsageError
from phasemem.kinds import CURATOR
from phasemem.ledger import Ledger
from phasemem.ledger.tables.curation import Verdict
from phasemem.memory.capture import erase, filing
from phasemem.memory.capture.survey import Survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange.sharing import holdings
from phasemem.memory.exchange.sharing.folder import Files
from phasemem.memory.exchange.sharing.things import Kind, Thing, is_erasure, latest, state_of, to_the_second
from phasemem.memory.history.aliases import Aliases
from phasemem.memory.wing.workspace import Workspace

#: The part of the time that is left which may go into this.
_TIME_SHARE = 0.4
_VERDICTS = ("supersedes", "amends", "dismissed")


def take_in(space: Workspace, found: Survey, files: Files, faults: list[str]) -> None:
    """Apply the latest file about each thing, unless the ledger knows better. What goes wrong is added to `faults`."""
    at_start = holdings.read(space.ledger, found)
    deadline = space.deadline.share(_TIME_SHARE)
    changed_here = at_start.changed_since_shared()
    aliases = Aliases(space.ledger, found)
    held = at_start.things
    is_held_stale = False

    for key in _in_order(files):
        theirs = latest(files[key])
        mark = at_start.marks.get(key)
        if mark and (theirs.at, theirs.state) <= (mark.handle, mark.state):
            continue
        own = _under_own_id(space.ledger, aliases, theirs)
        if own and own.key not in files and own.key not in at_start.marks:
            # From here on the file that is written for our own id speaks of it.
            _apply(space, found, own, None)
            is_held_stale = True
        if deadline.passed:
            faults.append("time ran out before every shared file was read; phasemem sync finishes that")
            return
        if is_held_stale and not is_erasure(key):
            held = holdings.read(space.ledger, found).things
            is_held_stale = False

        ours = held.get(key)
        # What changed here since it was last written out is later than any file.
        is_ours_later = key in changed_here or (not mark and _is_no_older(ours, theirs))
        if theirs.state != state_of(ours) and not is_ours_later:
            try:
                is_applied = _apply(space, found, theirs, ours)
            except Refused as refusal:
                faults.append(f"{space.project.relative(theirs.path)} was refused: {refusal}")
                continue
            if not is_applied:
                continue
            is_held_stale = is_erasure(key)
        holdings.mark_as_shared(space.ledger, theirs)


def _in_order(files: Files) -> list[str]:
    """Erasures come first: they take diary entries with them, which other files may then replace."""
    return sorted(files, key=lambda key: (not is_erasure(key), min(thing.at for thing in files[key])))


def _is_no_older(ours: Thing | None, theirs: Thing) -> bool:
    return ours is not None and to_the_second(ours.at) >= to_the_second(theirs.at)


def _under_own_id(ledger: Ledger, aliases: Aliases, thing: Thing) -> Thing | None:
    """An erasure from a palace that knows its subject by another id, as this palace would have written it."""
    if thing.kind == Kind.TOMBSTONE and not ledger.drawers.get(thing.about["drawer"]):
        drawer = aliases.drawer(thing.about["drawer"])
        return replace(thing, about={"drawer": drawer}) if drawer else None
    if thing.kind == Kind.FORGOTTEN and not ledger.readings.drawer_of(thing.about["item"]):
        item = aliases.item(thing.about["item"])
        return replace(thing, about={"item": item}) if item else None
    return None


def _apply(space: Workspace, found: Survey, theirs: Thing, ours: Thing | None) -> bool:
    """False when it cannot be done now, as for a phase or a file that this checkout does not have yet."""
    match theirs.kind:
        case Kind.GONE:
            return ours is None or _take_back(space, found, ours)
        case Kind.TOMBSTONE:
            if not space.ledger.drawers.get(theirs.about["drawer"]):
                return False
            erase.erase_drawer(space, found, theirs.about["drawer"], tombstone=True)
        case Kind.FORGOTTEN:
            erase.erase_item_by_id(space, found, theirs.about["item"])
        case Kind.VERDICT:
            if theirs.about["verdict"] not in _VERDICTS:
                raise Refused("its verdict is unknown")
            with space.ledger.transaction():
                space.ledger.curation.rule(Verdict(**theirs.about, at=_ledger_time(theirs)))
        case Kind.NOTE | Kind.DIARY:
            return _file_text(space, found, theirs)
    return True


def _ledger_time(thing: Thing) -> str:
    return f"{to_the_second(thing.at)}Z"


def _file_text(space: Workspace, found: Survey, thing: Thing) -> bool:
    """File a note or a diary entry. False when it has to wait."""
    about = thing.about
    if about.get("agent") == CURATOR and _has_forgotten_anything(space.ledger):
        # It may come from a clone that had not yet heard of that. Catch-up writes the entry from what is left.
        return False
    at = _ledger_time(thing)
    try:
        if thing.kind == Kind.NOTE:
            result = filing.save_note(space, thing.text, about["room"], about["author"], at)
        else:
            name = holdings.PhaseName(about["phase"], about["workstream"], about["nth"])
            phase = holdings.phases_by_name(space.ledger, found).get(name)
            if not phase:
                return False
            result = diary.write_for_phase(space, phase, diary.agent_name(about["agent"]), thing.text, at)
    except UsageError as error:
        raise Refused(str(error)) from None
    if result.outcome == "refused":
        raise Refused(result.reason)
    return True


def _has_forgotten_anything(ledger: Ledger) -> bool:
    if ledger.readings.forgotten_items():
        return True
    return any(drawer.tombstone is not None for drawer in ledger.drawers.all().values())


def _take_back(space: Workspace, found: Survey, ours: Thing) -> bool:
    """False for a forgotten item, which nothing brings back."""
    match ours.kind:
        case Kind.FORGOTTEN:
            return False
        case Kind.NOTE | Kind.DIARY:
            erase.erase_drawer(space, found, ours.drawer, tombstone=False)
        case Kind.VERDICT:
            with space.ledger.transaction():
                space.ledger.curation.unrule(Verdict(**ours.about, at=""))
        case Kind.TOMBSTONE:
            _unbury(space, found, ours.drawer)
    return True


def _unbury(space: Workspace, found: Survey, drawer_id: str) -> None:
    with space.ledger.transaction():
        drawer = space.ledger.drawers.get(drawer_id)
        if drawer and drawer.tombstone is not None:
            erase.remove(space, drawer)
    # Catch-up has just passed its file by.
    found.refresh(space)
    entries = [entry for entry in found.entries if entry.drawer == drawer_id]
    filing.capture(space, found, entries, space.deadline)
