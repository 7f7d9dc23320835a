"""Mirror a wing into an official MemPalace: drawers, facts and their endings, the diary and tunnels.

What should be there is compared with what has been sent. Each delivery is noted before it is made and again after,
and is safe to make twice, so a kill at any moment loses and doubles nothing.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from phasemem import config, home, log
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.files import decode, make_private_folder
from phasemem.kinds import room_of
from phasemem.ledger.tables.sent import Mark
from phasemem.memory.curator import tunnels
from phasemem.memory.history import facts
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Shelved
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace.client import MemPalace, Rejected, name, understood
from phasemem.model import Fact, make_id
from phasemem.text import quoting

#: Marks what we filed, as its author and at the start of its source.
OURS = "phasemem"
_MOST_CHARS, _MOST_NAME = 100_000, 128
#: A call is not begun with less time than this, since being cut off means killing MemPalace as it writes.
_LEAST_S = 1.5
#: It compares a whole text with 800-character slices, so even an exact copy can score well below 1.
_LIKE_A_SLICE = 0.6
#: Where `import --mempalace` puts the facts of its graph. They are not sent back as drawers.
IMPORTED_FACTS = "mempalace-facts"


@dataclass(frozen=True, slots=True)
class Mirrored:
    delivered: int = 0
    waiting: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Parcel:
    state: str
    handle: list[str]
    deliver: Callable[[], object]


def connect(space: Workspace, deadline: Deadline, read_only: bool, palace: str | None = None) -> MemPalace:
    settings = space.settings
    palace = palace or settings.mempalace_palace or ""
    return MemPalace(palace, settings.mempalace_python, settings.mempalace_venv, deadline, read_only)


def is_ours(drawer: dict[str, Any]) -> bool:
    about = drawer.get("metadata") or {}
    return about.get("added_by") == OURS or str(about.get("topic", "")).startswith(f"{OURS}-")


def waiting(space: Workspace, view: Knowledge) -> int:
    return len(_Mirror(space, view, connect(space, Deadline(), True)).todo())


def deliver(space: Workspace, view: Knowledge, deadline: Deadline) -> Mirrored:
    """Never raises for MemPalace's sake: what is not delivered now waits."""
    from filelock import FileLock, Timeout

    if not space.settings.mempalace_palace or space.settings.read_only:
        return Mirrored()
    with contextlib.closing(connect(space, deadline, False)) as client:
        mirror = _Mirror(space, view, client)
        if not (count := len(mirror.todo())):
            return Mirrored()
        make_private_folder(folder := os.path.join(home.data_folder(), "mirrors"))
        try:
            with FileLock(
                os.path.join(folder, f"{make_id(mirror.target)}.lock"), timeout=min(deadline.left_s / 2, 600)
            ):
                return mirror.run()
        except Timeout:
            return Mirrored(0, count, ("another process is mirroring into MemPalace",))


class _Mirror:
    def __init__(self, space: Workspace, view: Knowledge, client: MemPalace) -> None:
        self._space, self._view, self._client = space, view, client
        self._wing = name(space.ledger.wing.name)
        self.target = f"mempalace:{space.ledger.database.machine}{os.path.realpath(client.palace)}"
        self._known: dict[str, list[dict[str, Any]]] = {}

    @cached_property
    def _parcels(self) -> dict[str, _Parcel]:
        return dict([*self._drawers(), *self._facts(), *self._tunnels()])

    def todo(self) -> list[tuple[str, Mark | None]]:
        """New things before the removal of old ones, so that an edit never leaves a gap."""
        sent = self._space.ledger.sent.to(self.target)
        states = {key: mark.state for key, mark in sent.items()} if config.is_mempalace(self._client.palace) else {}
        due = [key for key, parcel in self._parcels.items() if states.get(key) != parcel.state]
        # Facts first: they need no embedding, and an ending matters more than any new text.
        due.sort(key=lambda key: (not key.startswith("fact"), key.startswith("tunnel")))
        leftovers = sent.keys() - self._parcels.keys()
        if leftovers and self._view.elsewhere:
            leftovers -= self._of_every_branch()
        return [*((key, None) for key in due), *((key, sent[key]) for key in sorted(leftovers))]

    def _of_every_branch(self) -> set[str]:
        """What another branch has sent is not this checkout's to withdraw."""
        whole = Knowledge(self._space.ledger, replace(self._view.survey, checkout=None))
        return set(_Mirror(self._space, whole, self._client)._parcels)

    def run(self) -> Mirrored:
        sent, todo, notes, done = self._space.ledger.sent, self.todo(), [], 0
        if not config.is_mempalace(self._client.palace):
            # It was thrown away. The first delivery makes a new one, which must not pass for the old.
            with self._space.ledger.transaction():
                for key, mark in sent.to(self.target).items():
                    sent.put(self.target, key, mark._replace(state=""))
        try:
            for at, (key, leftover) in enumerate(todo):
                if self._client.deadline.left_s < _LEAST_S:
                    break
                try:
                    self._settle(key, leftover)
                    done += 1
                except Rejected as error:
                    notes.append(f"MemPalace turned down a {key.partition(':')[0]}: {error}")
                self._space.progress("Mirroring", at + 1, len(todo))
        except MemPalaceUnavailable as error:
            notes.append(f"MemPalace is unavailable: {error}; {len(todo) - done} changes wait for it")
        return Mirrored(done, len(todo) - done, tuple(dict.fromkeys(notes))[-3:])

    @understood()
    def _settle(self, key: str, leftover: Mark | None) -> None:
        sent = self._space.ledger.sent
        if leftover:
            # Noted first, or a kill just after would leave it marked as there, should it be wanted again.
            sent.put(self.target, key, leftover._replace(state=""))
            self._withdraw(key.partition(":")[0], *json.loads(leftover.handle))
            sent.put(self.target, key, None)
        else:
            parcel = self._parcels[key]
            sent.put(self.target, key, Mark("", json.dumps(parcel.handle)))
            parcel.deliver()
            sent.put(self.target, key, Mark(parcel.state, json.dumps(parcel.handle)))

    def _withdraw(self, kind: str, wing: str, *handle: str) -> None:
        if kind == "drawer":
            # This has no wing filter, so the source names the wing, and nothing but our own drawer has it.
            self._client.call("delete_by_source", source_file=handle[0], dry_run=False)
        elif kind == "diary":
            for entry in self._diary_entries(wing, handle[0]):
                self._client.call("delete_drawer", drawer_id=entry)
        elif kind == "fact":
            for held in self._held(*handle):
                self._end(held, log.now())
        else:
            for tunnel in self._client.call("list_tunnels", wing=wing) or ():
                if tunnel.get("label", "").endswith(handle[0]):
                    self._client.call("delete_tunnel", tunnel_id=tunnel["id"])

    def _drawers(self) -> Iterator[tuple[str, _Parcel]]:
        for shelved in self._view.shelves.values():
            drawer = shelved.drawer
            if drawer.room == "diary":
                mark = f"{OURS}-{make_id(self._wing, drawer.id, str(shelved.version.hash))}"
                yield f"diary:{mark}", _Parcel("sent", [self._wing, mark], partial(self._write_diary, shelved, mark))
            elif drawer.kind != "graph" and drawer.room != IMPORTED_FACTS:
                # By content, as MemPalace knows a drawer: two files with the same words are one drawer there.
                key = make_id(self._wing, drawer.room, shelved.version.hash)
                base = drawer.name.rpartition("/")[2] if drawer.kind != "note" else f"{OURS}-note-{drawer.id}"
                source = f"{OURS}/{self._wing}/{key}/{base}"
                yield f"drawer:{key}", _Parcel("sent", [self._wing, source], partial(self._file, shelved, source))

    def _text(self, shelved: Shelved) -> str:
        content = self._space.ledger.drawers.content(shelved.version.id)
        with contextlib.suppress(UnicodeDecodeError):
            if b"\0" not in content:
                return content.decode()
        return decode(content)

    def _file(self, shelved: Shelved, source: str) -> None:
        text = self._text(shelved)
        for part in (text[at : at + _MOST_CHARS] for at in range(0, len(text), _MOST_CHARS)):
            if part.strip() and not self._is_there(part):
                self._add(name(shelved.drawer.room), part, source)

    def _add(self, room: str, text: str, source: str) -> None:
        call = self._client.call
        add = partial(call, "add_drawer", wing=self._wing, room=room, content=text, source_file=source, added_by=OURS)
        added = add()
        # The same words keep their first source, and would be withdrawn with the version that had it.
        if added.get("reason") == "already_exists" and is_ours(call("get_drawer", drawer_id=added["drawer_id"])):
            call("delete_drawer", drawer_id=added["drawer_id"])
            add()

    def _is_there(self, text: str) -> bool:
        """Its duplicate check takes "30 seconds" for "300 seconds", in any wing. Only the same words here count."""
        try:
            matches = self._client.call("check_duplicate", content=text, threshold=_LIKE_A_SLICE).get("matches", ())
        except Rejected:
            return False  # It does not say why; the write will.
        for found in {re.sub(r"_chunk_\d+$", "", each["id"]) for each in matches if each.get("wing") == self._wing}:
            with contextlib.suppress(Rejected):
                drawer = self._client.call("get_drawer", drawer_id=found)
                # Our own copy in another room is about to be withdrawn.
                if drawer.get("content") == text and not is_ours(drawer):
                    return True
        return False

    def _diary(self, wing: str) -> list[dict[str, Any]]:
        if f"diary of {wing}" not in self._known:
            self._known[f"diary of {wing}"] = list(self._client.drawers(wing, "diary"))
        return self._known[f"diary of {wing}"]

    def _diary_entries(self, wing: str, mark: str) -> list[str]:
        return [each["drawer_id"] for each in self._diary(wing) if each["metadata"].get("topic") == mark]

    def _write_diary(self, shelved: Shelved, mark: str) -> None:
        # Writing always appends, so the topic is how an entry that is already there is known.
        if self._diary_entries(self._wing, mark):
            return
        agent, entry = name(shelved.drawer.name or "user"), self._text(shelved)[:_MOST_CHARS]
        # An entry that was imported from it must not go back as a second one.
        alike = (e for e in self._diary(self._wing) if not is_ours(e) and e["content_preview"][:100] == entry[:100])
        if not any(self._client.call("get_drawer", drawer_id=e["drawer_id"])["content"] == entry for e in alike):
            self._client.call("diary_write", agent_name=agent, entry=entry, topic=mark, wing=self._wing)

    def _facts(self) -> Iterator[tuple[str, _Parcel]]:
        for fact in facts.facts(Moment(self._view), history=True):
            # Its graph has no wings, so each subject names ours. Words go in the object, which our rows do not keep.
            kind, _, own = fact.subject_id.partition(":")
            subject = _fitted(
                f"{self._wing}/{fact.subject if kind == 'phase' else own if kind != 'wing' else 'notes'}", own
            )
            tag = fact.object_id.partition(":")[2] if fact.object_id.startswith("item:") else ""
            target = _fitted(quoting.one_line(fact.object), tag or fact.object_id, always=bool(tag))
            predicate = name(fact.predicate).lower().replace(" ", "_")
            handle = [subject, predicate, _same(target)]
            yield (
                f"fact:{make_id(*handle)}",
                _Parcel(
                    fact.valid_to or "open",
                    [self._wing, *handle],
                    partial(self._assert, fact, subject, predicate, target),
                ),
            )

    def _held(self, subject: str, predicate: str, target: str) -> list[dict[str, Any]]:
        if subject not in self._known:
            self._known[subject] = self._client.call("kg_query", entity=subject, direction="outgoing").get("facts", [])
        return [
            each for each in self._known[subject] if (each["predicate"], _same(each["object"])) == (predicate, target)
        ]

    def _assert(self, fact: Fact, subject: str, predicate: str, target: str) -> None:
        """It asks first, because adding a fact that has ended would make it current again."""
        held = self._held(subject, predicate, _same(target))
        # A bare date would include that day, and so let the old and the new both hold on it.
        ended = fact.valid_to and f"{max(fact.valid_to, fact.valid_from or '')}T00:00:00Z"
        if not (held if ended else any(not each["valid_to"] for each in held)):
            times = {"valid_from": fact.valid_from, "valid_to": ended}
            self._client.call("kg_add", subject=subject, predicate=predicate, object=target, **times)
        for each in held if ended else ():
            self._end(each, ended or "")

    def _end(self, held: dict[str, Any], at: str) -> None:
        if not held["valid_to"]:
            triple = {part: held[part] for part in ("subject", "predicate", "object")}
            self._client.call(
                "kg_invalidate",
                **triple,
                ended=max(at, f"{(held['valid_from'] or '')[:10]}T00:00:00Z" * bool(held["valid_from"])),
            )

    def _tunnels(self) -> Iterator[tuple[str, _Parcel]]:
        by_rooms = {}
        for tunnel in tunnels.listed(self._space, self._view) if self._space.reads_other_wings else ():
            # It keeps one tunnel for each pair of rooms. A problem's drawer is its SUMMARY.
            ours, theirs = (name(room_of(item.artifact, item.room)) for item in tunnel.evidence)
            by_rooms[ours, name(tunnel.wing), theirs] = tunnel.label
        for (ours, wing, theirs), label in by_rooms.items():
            mark = f"({OURS} {make_id(self._wing, ours, wing, theirs)})"
            ends = {"source_wing": self._wing, "source_room": ours, "target_wing": wing, "target_room": theirs}
            opening = partial(self._client.call, "create_tunnel", **ends, label=f"{label} {mark}")
            yield f"tunnel:{mark}", _Parcel(make_id(label), [self._wing, mark], opening)


def _fitted(text: str, unique: str, always: bool = False) -> str:
    """Within the length of a name in its graph. A cut text gets an id, so that two cannot become one."""
    if len(text) <= _MOST_NAME and text and not always:
        return text
    tag = f" [{unique if always and len(unique) < 20 else make_id(unique)}]"
    return (text[: _MOST_NAME - len(tag)].rstrip() + tag).strip()


def _same(entity: str) -> str:
    """Equal for the spellings that its graph takes for one name."""
    return make_id(entity.lower().replace(" ", "_").replace("'", ""))
