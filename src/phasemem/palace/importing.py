"""Bringing in instruction files, documents, transcripts, GSD's graph, an export or a MemPalace."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from phasemem import guard
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import NotFound, Refused, UsageError
from phasemem.files import child, decode, read_bytes
from phasemem.hosts import transcripts
from phasemem.hosts.gsd import claude_folder
from phasemem.hosts.pi import agent_folder
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.exchange import external, mining, native_import
from phasemem.mempalace import client
from phasemem.model import BRIEF_NAME, Capture, Imported
from phasemem.palace.core import Core
from phasemem.planning import reader

if TYPE_CHECKING:
    # Imported where it is used: building its record types would slow every hook.
    from phasemem.memory.exchange.transfer import Transferred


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


class Importing(Core):
    def import_graph(self, *, apply: bool = False) -> Imported:
        """Bring the edges of GSD's own graph into the palace. Without `apply`, only count them."""
        return native_import.import_graph(self._writable() if apply else self._opening.to_read(), apply)

    def export(self) -> Iterator[str]:
        """This project's whole wing, as JSON Lines."""
        from phasemem.memory.exchange import transfer

        return transfer.export(self._fresh()[0].ledger)

    def import_export(self, lines: Iterable[str], *, apply: bool = False) -> "Transferred":
        """Add an export's records to this project's wing. Without `apply`, only count them."""
        from phasemem.memory.exchange import transfer

        if isinstance(lines, str):
            lines = lines.split("\n")
        return transfer.take_in(self._writable() if apply else self._opening.to_read(), lines, apply)

    def import_mempalace(
        self, palace: str | os.PathLike[str] | None = None, *, wing: str | None = None, apply: bool = False
    ) -> list[Capture]:
        """Copy a wing out of an official MemPalace, which is only read. Without `apply`, into a ledger in memory."""
        if not (folder := palace or self.settings.mempalace_palace):
            raise UsageError("give the MemPalace's folder, or set mempalace_palace")
        real = self._writable() if apply else self._opening.to_read()
        held, name = real.ledger.drawers.all_versions(), real.ledger.wing.name
        space = real if apply else self._opening.blank(name)
        results = external.copy_wing(space, os.path.abspath(os.path.expanduser(folder)), wing or client.name(name))
        return [replace(each, outcome="unchanged") if not apply and each.id in held else each for each in results]

    def import_instructions(
        self, *files: str | os.PathLike[str], apply: bool = False, system: bool = False, user: bool = False
    ) -> Instructions:
        """The project's AGENTS.md, CLAUDE.md and .pi/APPEND_SYSTEM.md, or `files`. Without `apply`, a preview."""
        space = self._writable() if apply else None
        parts, results = [], []
        for path, source in self._instruction_files(files, system, user).items():
            scope = "user" if os.path.isabs(source) else "project"
            try:
                content = _read(path, is_barred=scope == "project" and not self.project.holds(path))
                refusal = guard.check(decode(content))
                # Capture refuses it too, and withdraws the earlier versions of a file that has come to opt out.
                if refusal and not space:
                    raise Refused(refusal.reason)
                found = () if refusal else reader.read("instructions", decode(content)).excerpts
            except Refused as error:
                results.append(Capture(None, source, "instructions", "refused", str(error)))
                continue
            if space and scope == "user":
                results.append(filing.file_unfollowed(space, source, "instructions", "instructions", content))
            elif space:
                seen = survey(space, [source], kind="instructions")
                # As with capture, only naming a file undoes `forget`.
                entries = [
                    e for e in seen.entries if e.artifact.source == source and (files or not seen.is_forgotten(e))
                ]
                results += filing.capture(space, seen, entries, space.deadline)
                found = found if entries else ()
            parts += [Part(each.kind, each.text, source, each.line, each.heading, scope) for each in found]
        kinds = ("decision", "pattern", "config", "preference")
        return Instructions(apply, {k: sum(p.kind == k for p in parts) for k in kinds}, tuple(parts), tuple(results))

    def _instruction_files(self, named: tuple[str | os.PathLike[str], ...], system: bool, user: bool) -> dict[str, str]:
        """Each file's path, with its source. Two names for one file count once."""
        root = self.project.root
        ours = [
            child(root, "AGENTS.md"),
            child(root, "CLAUDE.md"),
            f"{root}/.claude/CLAUDE.md",
            f"{root}/.pi/APPEND_SYSTEM.md",
        ]
        ours = [self.project.absolute(self._source(os.fspath(name))) for name in named] or ours
        ours += [f"{root}/.pi/SYSTEM.md"] * system
        theirs = [claude_folder() / "CLAUDE.md", *(agent_folder() / n for n in ("AGENTS.md", "APPEND_SYSTEM.md"))]
        theirs += [agent_folder() / "SYSTEM.md"] * system
        sources = {path: self.project.relative(path) for path in ours} | {str(p): str(p) for p in theirs if user}
        once = {os.path.realpath(path): path for path in reversed(sources) if os.path.isfile(path)}
        return {path: source for path, source in sources.items() if path in once.values()}

    def mine(
        self, path: str | os.PathLike[str] | None = None, *, room: str | None = None, transcripts: bool = False
    ) -> list[Capture]:
        """File the Markdown and text under `path`; or, with `transcripts`, this project's conversations."""
        if refusal := filing.room_refusal(room or ""):
            return [refusal]
        room = filing.room_name(room) if room else None
        if path is None and not transcripts:
            raise UsageError("name a file or a folder to mine")
        place = None if path is None else self._place(os.fspath(path))
        if place and not os.path.exists(place):
            raise NotFound(f"there is no {path}; check the path")
        return self._mine_transcripts(place, room) if transcripts else mining.mine(self._writable(), place or "", room)

    def _place(self, typed: str) -> str:
        """Links within the project stay unresolved, so that mining can tell one that leads out."""
        as_typed = os.path.abspath(os.path.join(self.project.cwd, os.path.expanduser(typed)))
        if as_typed.startswith(self.project.root + os.sep) and os.path.exists(as_typed):
            return as_typed
        return os.path.normpath(self.project.absolute(self.project.source_of(typed)))

    def _mine_transcripts(self, place: str | None, room: str | None) -> list[Capture]:
        space = self._writable()
        paths = (
            transcripts.of_project(self.project)
            if place is None
            else sorted(Path(place).rglob("*.jsonl")) or [Path(place)]
        )
        texts = ((str(path), transcripts.as_text(path).encode("utf-8", "replace")) for path in paths)
        return [
            filing.file_unfollowed(space, path, "transcript", room or "conversations", text)
            for path, text in texts
            if text
        ]


def _read(path: str, is_barred: bool) -> bytes:
    if is_barred or os.path.basename(path).upper() == BRIEF_NAME.upper():
        raise Refused("it is a brief, or a link that leads out of the project")
    try:
        return read_bytes(path, MAX_FILE_BYTES)
    except OSError as error:
        raise Refused(error.strerror) from None
