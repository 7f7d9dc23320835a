"""Putting things into memory, and taking them out."""

import contextlib
import os
from collections.abc import Sequence

from phasemem import guard
from phasemem.errors import ModelUnavailable, NotFound, PhasememError, UsageError
from phasemem.kinds import Room
from phasemem.ledger.store import READ_ONLY
from phasemem.memory.capture import erase, filing, written_briefs
from phasemem.memory.capture.survey import survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange import followers, mirror, sharing
from phasemem.memory.history import lookup
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import meaning
from phasemem.memory.upkeep import freshness, salvage
from phasemem.model import (
    Capture,
    DiaryEntry,
    Forgotten,
    Synced,
    count_outcomes,
)
from phasemem.palace.core import several, typed_phase, with_notes
from phasemem.palace.recalling import Recalling
from phasemem.planning.choose import choose_phase

_SYNC_DOWNLOAD_WAIT_S = 900


class Filing(Recalling):
    def capture(
        self,
        *files: str | os.PathLike[str],
        phase: str | int | None = None,
        room: str | None = None,
        kinds: str | Sequence[str] | None = None,
    ) -> list[Capture]:
        """File the named files, or a phase's artifacts (of `kinds` alone, if given). Naming a file undoes `forget`."""
        sources = [self._source(os.fspath(file)) for file in files]
        if room is not None and not files:
            raise UsageError("a room can be given only for named files")
        if refusal := filing.room_refusal(room or ""):
            return [refusal]
        room = None if room is None else filing.room_name(room)
        space = self._opening.to_read() if self.settings.read_only else self._opening.to_write()
        found = survey(space, [source for source in sources if not os.path.isdir(self.project.absolute(source))])
        chosen = (
            choose_phase(self.project, found.layout, typed_phase(phase)) if phase is not None or not files else None
        )
        folders = tuple(f"{source}/".removeprefix("./") for source in sources)
        entries = [
            entry
            for entry in found.entries
            if entry.artifact.source in sources
            or (
                not found.is_forgotten(entry)
                and (kinds is None or entry.artifact.kind in several(kinds))
                and (
                    entry.artifact.source.startswith(folders)
                    or (not files and chosen is not None and entry.phase.dir == chosen.dir)
                )
            )
        ]
        if files and not entries:
            raise NotFound(f"there is no planning artifact in {', '.join(sources)}; name the files to capture")
        if self.settings.read_only:
            return [Capture(None, entry.artifact.source, room or "", "refused", READ_ONLY) for entry in entries]
        results = filing.capture(space, found, entries, space.deadline, room)
        notes = followers.pass_on(space)
        return [with_notes(result, notes) for result in results]

    def sync(self) -> Synced:
        """File everything, fetch the model if need be, and return once every item is embedded and mirrored."""
        if not os.path.isdir(self.project.planning):
            raise NotFound(
                f"there is no {self.project.relative(self.project.planning)} in {self.project.root}; give --project"
            )
        return self._sync()

    def _sync(self) -> Synced:
        space = self._writable()
        found = survey(space)
        self._tidy(found)
        results = filing.catch_up(space, found, space.deadline)
        # Shared entries first, so that the curator does not write again what a teammate's already has.
        sharing.reconcile(space, found)
        found.refresh(space)
        diary.catch_up(space, Knowledge(space.ledger, found), space.deadline)
        embedded, notes = 0, [*self._opening.notes, *sharing.reconcile(space, found)]
        found.refresh(space)
        view = Knowledge(space.ledger, found)
        try:
            if embedder := meaning.open_embedder(self.settings.model, _SYNC_DOWNLOAD_WAIT_S):
                embedded = meaning.Meaning(space, embedder).embed(view.rows[::-1], space.deadline)
        except ModelUnavailable as error:
            notes.append(f"search and recall will use keywords alone: {error}")
        mirrored = mirror.deliver(space, view, space.deadline)
        refusals = tuple(result for result in results if result.outcome == "refused")
        return Synced(
            **count_outcomes(results),
            embedded=embedded,
            refusals=refusals,
            notes=(*notes, *mirrored.notes),
            mirrored=mirrored.delivered,
            unmirrored=mirrored.waiting,
        )

    def save(
        self,
        text: str,
        *,
        room: str | None = None,
        retain: bool = True,
        rationale: str | None = None,
        alternatives: str | Sequence[str] = (),
    ) -> Capture:
        """File a note. With a rationale or alternatives it is a decision, and they join the graph."""
        if not retain or self.settings.read_only:
            return Capture(None, None, "", "refused", READ_ONLY if retain else "it is marked retain: false")
        fields = [("Rationale", rationale or ""), *(("Alternative", each) for each in several(alternatives))]
        if refusal := next(filter(None, (guard.check(value) for _, value in fields)), None):
            return Capture(None, None, "", "refused", refusal.reason)
        reasons = "".join(f"\n{name}: {' '.join(value.split())}" for name, value in fields if value.strip())
        if reasons and text.strip():
            text = f"{text.rstrip()}\n{reasons}"
        room = room if room is not None else "decisions" if reasons else Room.NOTES
        space = self._opening.to_write()
        return self._written(space, filing.save_note(space, text, room))

    def forget(self, name: str | os.PathLike[str]) -> Forgotten:
        """Erase a drawer or an item from the palace, for good. The project's own file is not touched."""
        space = self._writable()
        if any(each.id == os.fspath(name) for each in space.ledger.agents.handoffs()):
            with space.ledger.transaction():
                space.ledger.agents.drop_handoff(os.fspath(name))
            space.ledger.database.scrub()
            return Forgotten(os.fspath(name), "forgotten", ())
        view = freshness.as_it_is(space)
        shelved, item = lookup.find(self.project, view, os.fspath(name))
        if shelved is None or (item and item.kind == "passage"):
            whole = f"forget the drawer {shelved.drawer.id}" if shelved else "edit the file that it comes from"
            raise UsageError(f"that is neither a drawer nor an item of the palace; {whole}")
        drawer, notes = shelved.drawer, []
        # The hub holds the text in memory and its vector on disk. The next hook starts another.
        self._drop_index()
        if item and item.id != drawer.id:
            left = erase.erase_item(space, view.survey, drawer, item.id)
            notes.append(f"the verbatim copy of {shelved.source} still holds these words; forget {drawer.id} erases it")
        else:
            left = erase.erase_drawer(space, view.survey, drawer.id, tombstone=True)
        notes += [*filter(None, [left]), *followers.pass_on(space)]
        for phase in view.survey.phases:
            if written_briefs.is_withdrawn(self.project, phase):
                # Where it cannot be written again, the notice in its place says how to.
                with contextlib.suppress(PhasememError):
                    self.recall(phase.dir)
        for kept in salvage.kept_files(self.settings.palace or ""):
            notes.append(f"the damaged copy {kept} may still hold the text; delete it")
        return Forgotten(item.id if item else drawer.id, "forgotten", tuple(notes))

    def read_diary(
        self, *, agent: str | None = None, phase: str | int | None = None, last: int = 10
    ) -> list[DiaryEntry]:
        if last < 1:
            raise UsageError("ask for 1 or more entries")
        view = freshness.caught_up(self._opening.to_write()).view
        return diary.read(view, agent, None if phase is None else self._phase(view, phase), last)

    def write_diary(self, text: str, *, agent: str = "user", phase: str | int | None = None) -> Capture:
        """Add an entry. With a phase, it is that agent's one entry for the phase, and replaces the last."""
        if not text.strip():
            raise UsageError("there is no text to write")
        if self.settings.read_only:
            return Capture(None, None, diary.ROOM, "refused", READ_ONLY)
        space = self._opening.to_write()
        if phase is None:
            return self._written(space, filing.save_note(space, text, diary.ROOM, diary.agent_name(agent)))
        about = self._phase(freshness.as_it_is(space), phase)
        return self._written(space, diary.write_for_phase(space, about, diary.agent_name(agent), text))
