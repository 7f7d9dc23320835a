"""`share_in_git`: keep what no artifact can rebuild as small files under `.planning/memory/`.

A file is written once and never edited, and its name ends in a hash of its content, so no two branches can
conflict. Where several files speak of one thing, the latest stands.
"""

import contextlib
import datetime
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from phasemem import guard
from phasemem.errors import Refused, UsageError
from phasemem.files import decode, write_atomically
from phasemem.ledger.tables.curation import Verdict
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.capture import erase, filing
from phasemem.memory.capture.survey import Survey
from phasemem.memory.curator import diary
from phasemem.memory.history.aliases import Aliases
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Phase, make_id
from phasemem.planning.layout import SHARED_FOLDER

_TARGET = "git"
_GONE = "gone"
_FIELDS = {
    "note": ("room", "author"),
    # `nth` tells apart the phases of several milestones whose folders have one name.
    "diary": ("agent", "phase", "workstream", "nth"),
    "verdict": ("old", "new", "old_place", "new_place", "verdict"),
    "tombstone": ("drawer",),
    "forgotten": ("item",),
    _GONE: ("key",),
}
_ERASING = ("tombstone-", "forgotten-")


@dataclass(frozen=True, slots=True)
class _Thing:
    kind: str
    about: dict[str, str]
    text: str = ""
    at: str = ""
    path: str = ""

    @property
    def key(self) -> str:
        if self.kind == _GONE:
            return self.about["key"]
        naming = [self.about[name] for name in _FIELDS[self.kind]][: 2 if self.kind == "verdict" else None]
        return f"{self.kind}-{make_id(*naming, self.text.strip() if self.kind == 'note' else '')}"

    @property
    def state(self) -> str:
        return _GONE if self.kind == _GONE else make_id(*(self.about[n] for n in _FIELDS[self.kind]), self.text.strip())

    @property
    def file_name(self) -> str:
        return f"{self.key}-{make_id(self.state, self.at)[:6]}.md"


def reconcile(space: Workspace, found: Survey) -> list[str]:
    """Take in the files that are new, then write out what is new in the ledger. Returns what went wrong."""
    folder = os.path.join(space.project.planning, SHARED_FOLDER)
    if not space.settings.share_in_git or space.settings.read_only or not os.path.isdir(space.project.planning):
        return []
    if not space.project.holds(folder):
        return [f"{space.project.relative(folder)} leads out of the project, so nothing is shared"]
    faults: list[str] = []
    files: dict[str, list[_Thing]] = defaultdict(list)
    try:
        for thing in _read(space, folder, faults):
            files[thing.key].append(thing)
        if not _take_in(space, found, files, faults):
            faults.append("time ran out before every shared file was read; phasemem sync finishes that")
        _write_out(space, found, folder, files)
    except OSError as error:
        faults.append(f"cannot use {space.project.relative(folder)}: {error.strerror}")
    return faults


def _latest(things: list[_Thing]) -> _Thing:
    return max(things, key=lambda thing: (thing.at, thing.state))


def _take_in(space: Workspace, found: Survey, files: dict[str, list[_Thing]], faults: list[str]) -> bool:
    """False when time ran out."""
    (marks, held), patience = _state(space, found), space.deadline.share(0.4)
    # What changed here since it was last written out is later than any file.
    changed = {key for key, mark in marks.items() if mark.state != (held[key].state if key in held else _GONE)}
    is_stale = False
    aliases = Aliases(space.ledger, found)
    # Erasures first: they take diary entries with them, which other files may then replace.
    for key in sorted(files, key=lambda key: (not key.startswith(_ERASING), min(each.at for each in files[key]))):
        latest, mark = _latest(files[key]), marks.get(key)
        if mark and (latest.at, latest.state) <= (mark.handle, mark.state):
            continue
        if (own := _under_own_id(space, aliases, latest)) and own.key not in {*files, *marks}:
            # From here on the file that is written for our own id speaks of it.
            _apply(space, found, own, None)
            is_stale = True
        if patience.passed:
            return False
        if is_stale and not key.startswith(_ERASING):
            held, is_stale = _state(space, found)[1], False
        ours = held.get(key)
        is_outdated = key in changed or bool(not mark and ours and ours.at[:19] >= latest.at[:19])
        if latest.state != (ours.state if ours else _GONE) and not is_outdated:
            try:
                if not _apply(space, found, latest, ours):
                    continue
            except Refused as refusal:
                faults.append(f"{space.project.relative(latest.path)} was refused: {refusal}")
                continue
            is_stale = key.startswith(_ERASING)
        space.ledger.sent.put(_TARGET, key, Mark(latest.state, latest.at))
    return True


def _under_own_id(space: Workspace, aliases: Aliases, thing: _Thing) -> _Thing | None:
    """An erasure from a palace that knows its subject by another id, as this palace would have written it."""
    if thing.kind == "tombstone" and not space.ledger.drawers.get(thing.about["drawer"]):
        drawer = aliases.drawer(thing.about["drawer"])
        return replace(thing, about={"drawer": drawer}) if drawer else None
    if thing.kind == "forgotten" and not space.ledger.readings.drawer_of(thing.about["item"]):
        item = aliases.item(thing.about["item"])
        return replace(thing, about={"item": item}) if item else None
    return None


def _write_out(space: Workspace, found: Survey, folder: str, files: dict[str, list[_Thing]]) -> None:
    marks, held = _state(space, found)
    for key in sorted({*held, *marks}):
        thing, mark = held.get(key) or _Thing(_GONE, {"key": key}), marks.get(key)
        # Without a mark, a file about it has yet to be taken in.
        if mark.state != thing.state if mark else not files[key]:
            thing = replace(thing, at=_after(mark.handle) if mark else thing.at or _after("1970-01-01T00:00Z"))
            files[key].append(_write(folder, thing))
            space.ledger.sent.put(_TARGET, key, Mark(thing.state, thing.at))
    for things in files.values():
        # Forgetting erases the text here too, even where a merge brings it. git's history is the user's to rewrite.
        for old in things if things and _latest(things).kind == _GONE else ():
            if old.text:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(old.path)


def _after(earlier: str) -> str:
    """Now; or just after `earlier`, where that came from a clock that is ahead."""
    then = datetime.datetime.fromisoformat(earlier) + datetime.timedelta(microseconds=1)
    return f"{max(then, datetime.datetime.now(datetime.UTC)):%Y-%m-%dT%H:%M:%S.%fZ}"


def _state(space: Workspace, found: Survey) -> tuple[dict[str, Mark], dict[str, _Thing]]:
    """What was last shared of each thing, and the things as the ledger has them."""
    with space.ledger.database.snapshot():
        return space.ledger.sent.to(_TARGET), {thing.key: thing for thing in _held(space, found)}


def _namesakes(phases: Iterable[Phase], found: Survey) -> dict[tuple[str, str, str], Phase]:
    """Each phase by what every clone can know it by: its name, its workstream, and how many had those before it."""
    named: dict[tuple[str, str], list[Phase]] = defaultdict(list)
    known = {phase.key: phase for phase in (*found.phases, *phases)}
    for phase in sorted(known.values(), key=lambda phase: (not phase.archived, len(phase.dir), phase.dir)):
        named[phase.name, phase.workstream].append(phase)
    return {(*name, str(nth)): phase for name, each in named.items() for nth, phase in enumerate(each, 1)}


def _held(space: Workspace, found: Survey) -> Iterator[_Thing]:
    """`path` is each one's drawer."""
    drawers = space.ledger.drawers
    names = {phase.key: name for name, phase in _namesakes(drawers.phases(), found).items()}
    versions = drawers.all_versions()
    for drawer in drawers.all().values():
        if drawer.tombstone is not None:
            yield _Thing("tombstone", {"drawer": drawer.id}, path=drawer.id)
        elif drawer.kind in ("note", "diary") and drawer.id in versions:
            version = versions[drawer.id][-1]
            about = (drawer.name, *names[drawer.phase]) if drawer.kind == "diary" else (drawer.room, drawer.name)
            # The fraction keeps the order of what was written within one second.
            at = f"{version.captured_at[:19]}.{version.id % 10**6:06}Z"
            text = decode(drawers.content(version.id))
            yield _Thing(drawer.kind, dict(zip(_FIELDS[drawer.kind], about, strict=True)), text, at, drawer.id)
    yield from (_Thing("forgotten", {"item": item}) for item in space.ledger.readings.forgotten_items())
    for verdict in space.ledger.curation.verdicts():
        ruled = {name: getattr(verdict, name) for name in _FIELDS["verdict"]}
        yield _Thing("verdict", ruled, "", f"{verdict.at[:19]}.000000Z")


def _read(space: Workspace, folder: str, faults: list[str]) -> Iterator[_Thing]:
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.partition("-")[0] not in _FIELDS:
            continue
        path = os.path.join(folder, name)
        shown, text = guard.printable(space.project.relative(path)), space.project.text(path)
        try:
            _, head, _, *body = text.split("\n")
            stated = json.loads(head)
            about = {field: stated[field] for field in _FIELDS[stated["kind"]]}
            at = f"{datetime.datetime.fromisoformat(stated['at']).astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
            thing = _Thing(stated["kind"], about, "\n".join(body).removesuffix("\n"), at, path)
            if thing.file_name != name or guard.credential(" ".join(about.values())):
                raise ValueError
            yield thing
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            refusal = guard.credential(text)
            cause = f"holds a credential ({refusal.kind})" if refusal else "is not as phasemem wrote it"
            faults.append(f"{shown} {cause}, and was passed over; restore it or delete it")


def _apply(space: Workspace, found: Survey, thing: _Thing, ours: _Thing | None) -> bool:
    """False when it is about a phase or a file that this checkout does not have yet."""
    ledger, about, at = space.ledger, thing.about, f"{thing.at[:19]}Z"
    if thing.kind == _GONE:
        return ours is None or _take_back(space, found, ours)
    if thing.kind == "tombstone" and not ledger.drawers.get(about["drawer"]):
        return False
    if thing.kind == "tombstone":
        erase.erase_drawer(space, found, about["drawer"], tombstone=True)
        return True
    if thing.kind == "forgotten":
        erase.erase_item_by_id(space, found, about["item"])
        return True
    if thing.kind == "verdict":
        if about["verdict"] not in ("supersedes", "amends", "dismissed"):
            raise Refused("its verdict is unknown")
        with ledger.transaction():
            ledger.curation.rule(Verdict(**about, at=at))
        return True
    if about.get("agent") == erase.CURATOR and _has_forgotten_anything(space):
        # It may come from a clone that had not yet heard of that. Catch-up writes the entry from what is left.
        return False
    try:
        if thing.kind == "note":
            result = filing.save_note(space, thing.text, about["room"], about["author"], at)
        elif phase := _namesakes(ledger.drawers.phases(), found).get(
            (about["phase"], about["workstream"], about["nth"])
        ):
            result = diary.write_for_phase(space, phase, diary.agent_name(about["agent"]), thing.text, at)
        else:
            return False
    except UsageError as error:
        raise Refused(str(error)) from None
    if result.outcome == "refused":
        raise Refused(result.reason)
    return True


def _has_forgotten_anything(space: Workspace) -> bool:
    if space.ledger.readings.forgotten_items():
        return True
    return any(drawer.tombstone is not None for drawer in space.ledger.drawers.all().values())


def _take_back(space: Workspace, found: Survey, ours: _Thing) -> bool:
    """False for a forgotten item, which nothing brings back."""
    ledger = space.ledger
    if ours.kind in ("note", "diary"):
        erase.erase_drawer(space, found, ours.path, tombstone=False)
    elif ours.kind == "verdict":
        with ledger.transaction():
            ledger.curation.unrule(Verdict(**ours.about, at=""))
    elif ours.kind == "tombstone":
        with ledger.transaction():
            if (drawer := ledger.drawers.get(ours.path)) and drawer.tombstone is not None:
                erase.remove(space, drawer)
        # Catch-up has just passed its file by.
        found.refresh(space)
        filing.capture(space, found, [each for each in found.entries if each.drawer == ours.path], space.deadline)
    return ours.kind != "forgotten"


def _write(folder: str, thing: _Thing) -> _Thing:
    os.makedirs(folder, exist_ok=True)
    head = json.dumps({"kind": thing.kind, **thing.about, "at": thing.at}, ensure_ascii=False)
    path = os.path.join(folder, thing.file_name)
    write_atomically(path, f"---\n{head}\n---\n{thing.text}\n" if thing.text else f"---\n{head}\n---\n")
    return replace(thing, path=path)
