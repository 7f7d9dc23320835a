"""Bringing in instruction files, documents, transcripts, GSD's graph, an export or a MemPalace."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from phasemem import guard
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import NotFound, Refused, UsageError
from phasemem.files import child, decode, read_bytes
from phasemem.hosts import table, transcripts
from phasemem.kinds import DrawerKind, ItemKind, Room
from phasemem.memory.capture import filing, screening
from phasemem.memory.capture.survey import survey
from phasemem.memory.exchange import external, mining, native_import
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace import client
from phasemem.model import BRIEF_NAME, Capture, Imported, Withheld
from phasemem.palace.core import Core
from phasemem.planning import reader

if TYPE_CHECKING:
    # Imported where it is used: building its record types would slow every hook.
    from phasemem.memory.exchange.transfer import Transferred

_KINDS_OF_PART = (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.CONFIG, ItemKind.PREFERENCE)


@dataclass(frozen=True, slots=True)
class Part:
    kind: str
    text: str
    source: str
    line: int
    heading: str
    scope: str


@dataclass(frozen=True, slots=True)
class Instructions:
    applied: bool
    #: How many parts there are of each kind.
    counts: dict[str, int]
    items: tuple[Part, ...]
    #: What became of each file; in a preview, only the refusals.
    drawers: tuple[Capture, ...]


@dataclass(frozen=True, slots=True)
class _InstructionFile:
    path: str
    #: From the project's root; for one of the user's own files, its whole path.
    source: str

    @property
    def is_users(self) -> bool:
        return os.path.isabs(self.source)

    @property
    def scope(self) -> str:
        return "user" if self.is_users else "project"


class Importing(Core):
    def import_graph(self, *, apply: bool = False) -> Imported:
        """Bring the edges of GSD's own graph into the palace. Without `apply`, only count them."""
        return native_import.import_graph(self._space_to_import_into(apply), apply)

    def export(self) -> Iterator[str]:
        """This project's whole wing, as JSON Lines."""
        from phasemem.memory.exchange import transfer

        space, _ = self._fresh()
        return transfer.export(space.ledger)

    def withheld(self) -> list[Withheld]:
        """What an older guard let in. It is in no brief, search, export or mirror, and stays until it is forgotten."""
        return screening.withheld(self._opening.to_read().ledger)

    def import_export(self, lines: Iterable[str], *, apply: bool = False) -> "Transferred":
        """Add an export's records to this project's wing. Without `apply`, only count them."""
        from phasemem.memory.exchange import transfer

        if isinstance(lines, str):
            lines = lines.split("\n")
        return transfer.take_in(self._space_to_import_into(apply), lines, apply)

    def import_mempalace(
        self, palace: str | os.PathLike[str] | None = None, *, wing: str | None = None, apply: bool = False
    ) -> list[Capture]:
        """Copy a wing out of an official MemPalace, which is only read. Without `apply`, into a ledger in memory."""
        named_folder = palace or self._opening.settings.mempalace_palace
        if not named_folder:
            raise UsageError("give the MemPalace's folder, or set mempalace_palace")
        folder = os.path.abspath(os.path.expanduser(named_folder))
        space = self._space_to_import_into(apply)
        our_wing = space.ledger.wing.name
        their_wing = wing or client.name(our_wing)
        if apply:
            return external.copy_wing(space, folder, their_wing)
        known_drawers = space.ledger.drawers.all_versions()
        previews = []
        for result in external.copy_wing(self._opening.blank(our_wing), folder, their_wing):
            if result.id in known_drawers:
                result = replace(result, outcome="unchanged")
            previews.append(result)
        return previews

    def import_instructions(
        self, *files: str | os.PathLike[str], apply: bool = False, system: bool = False, user: bool = False
    ) -> Instructions:
        """The project's AGENTS.md, CLAUDE.md and .pi/APPEND_SYSTEM.md, or `files`. Without `apply`, a preview."""
        space = self._writable() if apply else None
        parts: list[Part] = []
        results: list[Capture] = []
        for file in self._instruction_files(files, system, user):
            try:
                content = self._read_instructions(file)
                its_parts = _parts_of(file, decode(content), apply)
            except Refused as error:
                results.append(_refused(file, str(error)))
                continue
            if space:
                captures = _file_instructions(space, file, content, is_named=bool(files))
                if captures is None:
                    continue
                results += captures
            parts += its_parts
        counts = {kind.value: sum(part.kind == kind for part in parts) for kind in _KINDS_OF_PART}
        return Instructions(applied=apply, counts=counts, items=tuple(parts), drawers=tuple(results))

    def mine(
        self, path: str | os.PathLike[str] | None = None, *, room: str | None = None, transcripts: bool = False
    ) -> list[Capture]:
        """File the Markdown and text under `path`; or, with `transcripts`, this project's conversations."""
        if refusal := filing.room_refusal(room or ""):
            return [refusal]
        room = filing.room_name(room) if room else None
        if path is None:
            if not transcripts:
                raise UsageError("name a file or a folder to mine")
            return self._mine_transcripts(None, room)
        place = self._place(os.fspath(path))
        if not os.path.exists(place):
            raise NotFound(f"there is no {path}; check the path")
        if transcripts:
            return self._mine_transcripts(Path(place), room)
        return mining.mine(self._writable(), place, room)

    def _space_to_import_into(self, apply: bool) -> Workspace:
        if apply:
            return self._writable()
        return self._opening.to_read()

    def _instruction_files(
        self, named: Sequence[str | os.PathLike[str]], system: bool, user: bool
    ) -> list[_InstructionFile]:
        """Those that exist, the project's before the user's. Two names for one file count once."""
        hosts = [module.instruction_files(self.project) for module in table.conversation_modules()]
        in_project = [self.project.absolute(self._source(os.fspath(name))) for name in named]
        if not named:
            in_project.append(child(self.project.root, "AGENTS.md"))
            in_project += [str(path) for host in hosts for path in host.project]
        of_user = [str(path) for host in hosts for path in host.user]
        if system:
            in_project += [str(path) for host in hosts for path in host.project_system]
            of_user += [str(path) for host in hosts for path in host.user_system]

        sources = {path: self.project.relative(path) for path in in_project}
        if user:
            sources |= {path: path for path in of_user}
        by_real_path: dict[str, _InstructionFile] = {}
        for path, source in sources.items():
            if os.path.isfile(path):
                by_real_path.setdefault(os.path.realpath(path), _InstructionFile(path, source))
        return list(by_real_path.values())

    def _read_instructions(self, file: _InstructionFile) -> bytes:
        leads_out = not file.is_users and not self.project.holds(file.path)
        is_brief = os.path.basename(file.path).upper() == BRIEF_NAME.upper()
        if leads_out or is_brief:
            raise Refused("it is a brief, or a link that leads out of the project")
        try:
            return read_bytes(file.path, MAX_FILE_BYTES)
        except OSError as error:
            raise Refused(error.strerror) from None

    def _place(self, typed: str) -> str:
        """Links within the project stay unresolved, so that mining can tell one that leads out."""
        as_typed = os.path.abspath(os.path.join(self.project.cwd, os.path.expanduser(typed)))
        if as_typed.startswith(self.project.root + os.sep) and os.path.exists(as_typed):
            return as_typed
        return os.path.normpath(self.project.absolute(self.project.source_of(typed)))

    def _mine_transcripts(self, place: Path | None, room: str | None) -> list[Capture]:
        """`place` is one transcript or a folder of them. Without it, the hosts' own folders are searched."""
        space = self._writable()
        if place is None:
            paths = transcripts.of_project(self.project)
        else:
            paths = sorted(place.rglob("*.jsonl")) or [place]
        room = room or Room.CONVERSATIONS
        results = []
        for path in paths:
            content = transcripts.as_text(path).encode("utf-8", "replace")
            if content:
                results.append(filing.file_unfollowed(space, str(path), DrawerKind.TRANSCRIPT, room, content))
        return results


def _parts_of(file: _InstructionFile, text: str, apply: bool) -> list[Part]:
    if refusal := guard.check(text):
        # Capture refuses it too, and withdraws the earlier versions of a file that has come to opt out.
        if apply:
            return []
        raise Refused(refusal.reason)
    return [
        Part(
            kind=excerpt.kind,
            text=excerpt.text,
            source=file.source,
            line=excerpt.line,
            heading=excerpt.heading,
            scope=file.scope,
        )
        for excerpt in reader.read(DrawerKind.INSTRUCTIONS, text).excerpts
    ]


def _file_instructions(
    space: Workspace, file: _InstructionFile, content: bytes, is_named: bool
) -> list[Capture] | None:
    """None for a file that is passed over. As with capture, only naming a file undoes `forget`."""
    if file.is_users:
        return [filing.file_unfollowed(space, file.source, DrawerKind.INSTRUCTIONS, Room.INSTRUCTIONS, content)]
    surveyed = survey(space, [file.source], kind=DrawerKind.INSTRUCTIONS)
    entries = [entry for entry in surveyed.entries if entry.artifact.source == file.source]
    if not is_named:
        entries = [entry for entry in entries if not surveyed.is_forgotten(entry)]
    results = filing.capture(space, surveyed, entries, space.deadline)
    return results if entries else None


def _refused(file: _InstructionFile, reason: str) -> Capture:
    return Capture(id=None, source=file.source, room=Room.INSTRUCTIONS, outcome="refused", reason=reason)
