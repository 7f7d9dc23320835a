"""`share_in_git`: keep what no artifact can rebuild as small files under `.planning/memory/`.

A file is written once and never edited, and its name ends in a hash of its content, so no two branches can
conflict. Where several files speak of one thing, the latest stands.
"""

import contextlib
import datetime
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem import guard
from phasemem.errors import Refused, UsageError
from phasemem.files import decode, write_atomically
from phasemem.ledger.curation import Verdict
from phasemem.ledger.sent import Mark
from phasemem.memory import capture, diary, erase
from phasemem.memory.survey import Survey
from phasemem.memory.workspace import Workspace
from phasemem.model import make_id
from phasemem.planning.layout import SHARED_FOLDER

_TARGET = "git"
_GONE = "gone"
_FIELDS = {
    "note": ("room", "author"),
    "diary": ("agent", "phase", "workstream"),
    "verdict": ("old", "new", "old_place", "new_place", "verdict"),
    _GONE: ("key",),
}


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


def reconcile(space: Workspace, found: Survey) -> list[str]:
    """Take in the files that are new, then write out what is new in the ledger. Returns what went wrong."""
    folder = os.path.join(space.project.planning, SHARED_FOLDER)
    if not space.settings.share_in_git or space.settings.read_only or not os.path.isdir(space.project.planning):
        return []
    if not space.project.holds(folder):
        return [f"{space.project.relative(folder)} leads out of the project, so nothing is shared"]
    faults: list[str] = []
    files: dict[str, list[_Thing]] = defaultdict(list)
    for thing in _read(space, folder, faults):
        files[thing.key].append(thing)
    ledger = space.ledger
    marks, held = ledger.sent.to(_TARGET), dict(_held(space))
    for key, things in sorted(files.items(), key=lambda pair: min(thing.at for thing in pair[1])):
        latest, mark = max(things, key=lambda thing: (thing.at, thing.state)), marks.get(key)
        ours = held[key].state if key in held else _GONE
        if mark and ((latest.at, latest.state) <= (mark.handle, mark.state) or ours != mark.state):
            continue
        try:
            if latest.state != ours and not _apply(space, found, latest, held.get(key)):
                continue
        except Refused as refusal:
            faults.append(f"{space.project.relative(latest.path)} was refused: {refusal}")
            continue
        ledger.sent.put(_TARGET, key, Mark(latest.state, latest.at))
    marks, held = ledger.sent.to(_TARGET), dict(_held(space))
    for key in sorted({*held, *marks}):
        thing, mark = held.get(key) or _Thing(_GONE, {"key": key}), marks.get(key)
        if mark is None or mark.state != thing.state:
            at = _after(mark.handle) if mark else thing.at.replace("Z", ".000000Z")
            try:
                _write(folder, thing, at, files[key])
            except OSError as error:
                return [*faults, f"cannot write in {space.project.relative(folder)}: {error.strerror}"]
            ledger.sent.put(_TARGET, key, Mark(thing.state, at))
    return faults


def _after(earlier: str) -> str:
    """Now; or just after `earlier`, where that came from a clock that is ahead."""
    then = datetime.datetime.fromisoformat(earlier) + datetime.timedelta(microseconds=1)
    return f"{max(then, datetime.datetime.now(datetime.UTC)):%Y-%m-%dT%H:%M:%S.%fZ}"


def _held(space: Workspace) -> Iterator[tuple[str, _Thing]]:
    """`path` is each one's drawer."""
    drawers = space.ledger.drawers
    phases, things = {phase.key: phase for phase in drawers.phases()}, []
    for drawer in drawers.all().values():
        if drawer.kind in ("note", "diary") and (versions := drawers.versions(drawer.id)):
            phase = phases.get(drawer.phase)
            about = {"room": drawer.room, "author": drawer.name}
            about = {"agent": drawer.name, "phase": phase.name, "workstream": phase.workstream} if phase else about
            text = decode(drawers.content(versions[-1].id))
            things.append(_Thing(drawer.kind, about, text, versions[-1].captured_at, drawer.id))
    for verdict in space.ledger.curation.verdicts():
        things.append(_Thing("verdict", {name: getattr(verdict, name) for name in _FIELDS["verdict"]}, "", verdict.at))
    return ((thing.key, thing) for thing in things)


def _read(space: Workspace, folder: str, faults: list[str]) -> Iterator[_Thing]:
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if not name.startswith(("note-", "diary-", "verdict-")):
            continue
        path = os.path.join(folder, name)
        try:
            _, head, _, *body = space.project.text(path).split("\n")
            stated = json.loads(head)
            about = {field: stated[field] for field in _FIELDS[stated["kind"]]}
            at = f"{datetime.datetime.fromisoformat(stated['at']).astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
            if guard.credential(" ".join(about.values())) or not about.get("key", "a-b").replace("-", "").isalnum():
                raise ValueError
            yield _Thing(stated["kind"], about, "\n".join(body).removesuffix("\n"), at, path)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            faults.append(
                f"{guard.printable(space.project.relative(path))} is not as phasemem writes it, and was passed over"
            )


def _apply(space: Workspace, found: Survey, thing: _Thing, ours: _Thing | None) -> bool:
    """False when it is about a phase that this checkout does not have yet."""
    about, at = thing.about, f"{thing.at[:19]}Z"
    if thing.kind == "verdict" or (thing.kind == _GONE and ours and ours.kind == "verdict"):
        verdict = Verdict(**(ours.about if ours and thing.kind == _GONE else about), at=at)
        if verdict.verdict not in ("supersedes", "amends", "dismissed"):
            raise Refused("its verdict is unknown")
        with space.ledger.transaction():
            (space.ledger.curation.unrule if thing.kind == _GONE else space.ledger.curation.rule)(verdict)
            space.ledger.changed()
        return True
    if thing.kind == _GONE:
        erase.erase_drawer(space, found, ours.path if ours else "", tombstone=False)
        return True
    try:
        if thing.kind == "note":
            result = capture.save_note(space, thing.text, about["room"], about["author"], at)
        elif named := [p for p in found.phases if (p.name, p.workstream) == (about["phase"], about["workstream"])]:
            result = diary.write_for_phase(space, named[0], diary.agent_name(about["agent"]), thing.text, at)
        else:
            return False
    except UsageError as error:
        raise Refused(str(error)) from None
    if result.outcome == "refused":
        raise Refused(result.reason)
    return True


def _write(folder: str, thing: _Thing, at: str, earlier: list[_Thing]) -> None:
    os.makedirs(folder, exist_ok=True)
    head = json.dumps({"kind": thing.kind, **thing.about, "at": at}, ensure_ascii=False)
    text = f"---\n{head}\n---\n{thing.text}\n" if thing.text else f"---\n{head}\n---\n"
    write_atomically(os.path.join(folder, f"{thing.key}-{make_id(text)[:6]}.md"), text)
    for old in earlier if thing.kind == _GONE else ():
        # Forgetting erases the text here too. git's history is the user's to rewrite.
        if old.text:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(old.path)
