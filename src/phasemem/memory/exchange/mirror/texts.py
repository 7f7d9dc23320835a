"""Drawers and diary entries in MemPalace."""

import contextlib
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from phasemem.files import decode
from phasemem.kinds import DrawerKind, Room
from phasemem.ledger import Ledger
from phasemem.memory.exchange.mirror.parcels import IMPORTED_FACTS, OURS, Parcel, is_ours
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.view import Shelved
from phasemem.mempalace.client import MemPalace, Rejected, name
from phasemem.model import make_id

#: The longest text that MemPalace takes.
_MOST_CHARS = 100_000
#: How much of an entry's preview is compared, before the whole entry is fetched.
_PREVIEW_CHARS = 100
#: MemPalace compares a whole text with 800-character slices, so even an exact copy can score well below 1.
_LIKE_A_SLICE = 0.6
#: A text never changes under its key, so it has only this state.
_SENT = "sent"


class TextCourier:
    def __init__(self, ledger: Ledger, client: MemPalace, wing: str) -> None:
        self._ledger = ledger
        self._client = client
        self._wing = wing
        #: Each wing's diary in MemPalace, as it was when first asked for.
        self._diaries: dict[str, list[dict[str, Any]]] = {}

    def parcels(self, view: Knowledge) -> Iterator[Parcel]:
        for shelved in view.shelves.values():
            drawer = shelved.drawer
            if drawer.room == Room.DIARY:
                yield self._diary_parcel(shelved)
            elif drawer.kind not in (DrawerKind.GRAPH, DrawerKind.RULINGS) and drawer.room != IMPORTED_FACTS:
                yield self._drawer_parcel(shelved)

    def withdraw(self, kind: str, handle: list[str]) -> None:
        if kind == "diary":
            wing, topic = handle
            for entry_id in self._entries_about(wing, topic):
                self._client.call("delete_drawer", drawer_id=entry_id)
        else:
            _, source = handle
            # This has no wing filter, so the source names the wing, and nothing but our own drawer has it.
            self._client.call("delete_by_source", source_file=source, dry_run=False)

    def _text(self, shelved: Shelved) -> str:
        """Plain UTF-8 goes exactly as it was filed. Anything else goes as we read it."""
        content = self._ledger.drawers.content(shelved.version.id)
        if b"\0" not in content:
            with contextlib.suppress(UnicodeDecodeError):
                return content.decode()
        return decode(content)

    def _drawer_parcel(self, shelved: Shelved) -> Parcel:
        drawer = shelved.drawer
        # By content, as MemPalace knows a drawer: two files with the same words are one drawer there.
        key = make_id(self._wing, drawer.room, shelved.version.hash)
        if drawer.kind == DrawerKind.NOTE:
            file_name = f"{OURS}-note-{drawer.id}"
        else:
            file_name = drawer.name.rpartition("/")[2]
        source = f"{OURS}/{self._wing}/{key}/{file_name}"
        return Parcel(f"drawer:{key}", _SENT, [self._wing, source], partial(self._file, shelved, source))

    def _file(self, shelved: Shelved, source: str) -> None:
        text = self._text(shelved)
        for start in range(0, len(text), _MOST_CHARS):
            part = text[start : start + _MOST_CHARS]
            if part.strip() and not self._is_filed_by_another(part):
                self._add(name(shelved.drawer.room), part, source)

    def _add(self, room: str, text: str, source: str) -> None:
        call = self._client.call
        add = partial(call, "add_drawer", wing=self._wing, room=room, content=text, source_file=source, added_by=OURS)
        added = add()
        # The same words keep their first source, and would be withdrawn with the version that had it.
        if added.get("reason") == "already_exists" and is_ours(call("get_drawer", drawer_id=added["drawer_id"])):
            call("delete_drawer", drawer_id=added["drawer_id"])
            add()

    def _is_filed_by_another(self, text: str) -> bool:
        """MemPalace's own check takes "30 seconds" for "300 seconds", in any wing. Only the same words here count."""
        try:
            answer = self._client.call("check_duplicate", content=text, threshold=_LIKE_A_SLICE)
        except Rejected:
            return False  # It does not say why; the write will.
        in_our_wing = [match for match in answer.get("matches", ()) if match.get("wing") == self._wing]
        for drawer_id in {re.sub(r"_chunk_\d+$", "", match["id"]) for match in in_our_wing}:
            with contextlib.suppress(Rejected):
                drawer = self._client.call("get_drawer", drawer_id=drawer_id)
                # Our own copy in another room is about to be withdrawn.
                if drawer.get("content") == text and not is_ours(drawer):
                    return True
        return False

    def _diary_parcel(self, shelved: Shelved) -> Parcel:
        topic = f"{OURS}-{make_id(self._wing, shelved.drawer.id, str(shelved.version.hash))}"
        return Parcel(f"diary:{topic}", _SENT, [self._wing, topic], partial(self._write_entry, shelved, topic))

    def _write_entry(self, shelved: Shelved, topic: str) -> None:
        # Writing always appends, so the topic is how an entry that is already there is known.
        if self._entries_about(self._wing, topic):
            return
        text = self._text(shelved)[:_MOST_CHARS]
        # An entry that was imported from MemPalace must not go back as a second one.
        if not self._is_written_by_another(text):
            agent = name(shelved.drawer.name or "user")
            self._client.call("diary_write", agent_name=agent, entry=text, topic=topic, wing=self._wing)

    def _is_written_by_another(self, text: str) -> bool:
        for entry in self._diary(self._wing):
            if is_ours(entry) or entry["content_preview"][:_PREVIEW_CHARS] != text[:_PREVIEW_CHARS]:
                continue
            if self._client.call("get_drawer", drawer_id=entry["drawer_id"])["content"] == text:
                return True
        return False

    def _entries_about(self, wing: str, topic: str) -> list[str]:
        return [entry["drawer_id"] for entry in self._diary(wing) if entry["metadata"].get("topic") == topic]

    def _diary(self, wing: str) -> list[dict[str, Any]]:
        if wing not in self._diaries:
            self._diaries[wing] = list(self._client.drawers(wing, "diary"))
        return self._diaries[wing]
