"""Putting things into memory, and taking them out."""

import contextlib
import os
from collections.abc import Sequence

from phasemem.config import model_choice
from phasemem.config.resolving import resolved
from phasemem.errors import ModelUnavailable, NotFound, PhasememError, Refused, UsageError
from phasemem.kinds import ItemKind, Room
from phasemem.ledger.store import READ_ONLY
from phasemem.memory.capture import admission, erase, filing, written_briefs
from phasemem.memory.capture.survey import Entry, Survey, survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange import followers, mirror
from phasemem.memory.history import lookup
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import meaning
from phasemem.memory.recall.search import language
from phasemem.memory.upkeep import freshness, salvage
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Capture, DiaryEntry, Forgotten, Synced, count_outcomes
from phasemem.palace.briefing import Briefing
from phasemem.palace.core import several, typed_phase, with_notes
from phasemem.planning.choose import choose_phase

_SYNC_DOWNLOAD_WAIT_S = 900


class Filing(Briefing):
    def capture(
        self,
        *files: str | os.PathLike[str],
        phase: str | int | None = None,
        room: str | None = None,
        kinds: str | Sequence[str] | None = None,
    ) -> list[Capture]:
        """File the named files, or a phase's artifacts (of `kinds` alone, if given). Naming a file undoes `forget`."""
        sources = [self._source(os.fspath(file)) for file in files]
        if room is not None:
            if not files:
                raise UsageError("a room can be given only for named files")
            if refusal := filing.room_refusal(room):
                return [refusal]
            room = filing.room_name(room)
        space = self._opening.to_read() if self._opening.settings.read_only else self._opening.to_write()
        found = survey(space, [source for source in sources if not os.path.isdir(self.project.absolute(source))])
        entries = self._to_capture(found, sources, phase, None if kinds is None else several(kinds))
        if self._opening.settings.read_only:
            return [admission.refused(READ_ONLY, entry.artifact.source, room or "") for entry in entries]
        results = filing.capture(space, found, entries, space.deadline, room)
        notes = followers.pass_on(space, found)
        return [with_notes(result, notes) for result in results]

    def _to_capture(
        self, found: Survey, sources: list[str], phase: str | int | None, kinds: list[str] | None
    ) -> list[Entry]:
        if not sources:
            return found.entries_of(choose_phase(self.project, found.layout, typed_phase(phase)), kinds)
        if phase is not None:
            # Named files are filed whatever their phase, but a phase that does not exist is still an error.
            choose_phase(self.project, found.layout, typed_phase(phase))
        entries = found.entries_at(sources, kinds)
        if not entries:
            raise NotFound(f"there is no planning artifact in {', '.join(sources)}; name the files to capture")
        return entries

    def sync(self, *, use_model: str | None = None) -> Synced:
        """File everything, fetch the model if need be, and return once every item is embedded and mirrored.

        With `use_model`, that first becomes the user's model for this project.
        """
        project = self.project
        if not os.path.isdir(project.planning):
            raise NotFound(f"there is no {project.relative(project.planning)} in {project.root}; give --project")
        if use_model is not None:
            self._change_model(use_model)
        return self._sync()

    def _change_model(self, name: str) -> None:
        """Nothing is changed unless the model runs here."""
        if self._opening.settings.read_only:
            raise Refused(READ_ONLY)
        opening = self._opening
        layers = model_choice.with_model(opening.layers, name)
        settings = resolved(layers)
        if embedder := meaning.open_embedder(settings.model, _SYNC_DOWNLOAD_WAIT_S):
            embedder.embed(["a check"])
        model_choice.remember(self.project, settings.model)
        opening.close()
        opening.layers = layers
        opening.settings = settings

    def _sync(self) -> Synced:
        space = self._writable()
        fresh = freshness.synced(space)
        view = fresh.view
        written_briefs.sweep(self.project, view.survey.phases)
        notes = [*self._opening.notes, *fresh.faults]
        embedded = 0
        try:
            if embedder := meaning.open_embedder(self._opening.settings.model, _SYNC_DOWNLOAD_WAIT_S):
                embedded = meaning.Meaning(space, embedder).embed(view.rows[::-1], space.deadline)
        except ModelUnavailable as error:
            notes.append(f"search and recall will use keywords alone: {error}")
        if offer := language.offer(view, self._opening.settings.model):
            notes.append(offer)
        mirrored = mirror.deliver(space, view, space.deadline)
        return Synced(
            **count_outcomes(fresh.results),
            embedded=embedded,
            refusals=tuple(fresh.refused),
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
        if not retain:
            return admission.refused("it is marked retain: false")
        if self._opening.settings.read_only:
            return admission.refused(READ_ONLY)
        try:
            reasons = filing.reason_lines(rationale, several(alternatives))
        except Refused as refusal:
            return admission.refused(str(refusal))
        if reasons and text.strip():
            text = "\n".join([text.rstrip(), "", *reasons])
        if room is None:
            room = Room.DECISIONS if reasons else Room.NOTES
        space = self._opening.to_write()
        return self._written(space, filing.save_note(space, text, room))

    def forget(self, name: str | os.PathLike[str]) -> Forgotten:
        """Erase a drawer or an item from the palace, for good. The project's own file is not touched."""
        name = os.fspath(name)
        space = self._writable()
        if any(handoff.id == name for handoff in space.ledger.agents.handoffs()):
            return _forget_handoff(space, name)
        view = Knowledge(space.ledger, survey(space).with_withheld(space))
        shelved, item = lookup.find(self.project, view, name)
        if shelved is None or (item and item.kind == ItemKind.PASSAGE):
            remedy = f"forget the drawer {shelved.drawer.id}" if shelved else "edit the file that it comes from"
            raise UsageError(f"that is neither a drawer nor an item of the palace; {remedy}")

        drawer = shelved.drawer
        notes = []
        # The hub holds the text in memory and its vector on disk. The next hook starts another.
        self._drop_index()
        if item and item.id != drawer.id:
            remains = erase.erase_item(space, view.survey, drawer, item.id)
            notes.append(f"the verbatim copy of {shelved.source} still holds these words; forget {drawer.id} erases it")
        else:
            remains = erase.erase_drawer(space, view.survey, drawer.id, tombstone=True)
        if remains:
            notes.append(remains)
        notes += followers.pass_on(space, view.survey)
        for phase in written_briefs.withdrawn(self.project, view.survey.phases):
            # Where it cannot be written again, the notice in its place says how to.
            with contextlib.suppress(PhasememError):
                self._brief_for(phase.dir)
        for kept in salvage.kept_files(self._opening.settings.palace or ""):
            notes.append(f"the damaged copy {kept} may still hold the text; delete it")
        return Forgotten(item.id if item else drawer.id, "forgotten", tuple(notes))

    def read_diary(
        self, *, agent: str | None = None, phase: str | int | None = None, last: int = 10
    ) -> list[DiaryEntry]:
        if last < 1:
            raise UsageError("ask for 1 or more entries")
        view = self._view()
        return diary.read(view, agent, None if phase is None else self._phase(view, phase), last)

    def write_diary(self, text: str, *, agent: str = "user", phase: str | int | None = None) -> Capture:
        """Add an entry. With a phase, it is that agent's one entry for the phase, and replaces the last."""
        if not text.strip():
            raise UsageError("there is no text to write")
        if self._opening.settings.read_only:
            return admission.refused(READ_ONLY, room=Room.DIARY)
        space = self._opening.to_write()
        if phase is None:
            return self._written(space, filing.save_note(space, text, Room.DIARY, diary.agent_name(agent)))
        view = freshness.as_it_is(space)
        written = diary.write_for_phase(space, self._phase(view, phase), diary.agent_name(agent), text)
        return self._written(space, written, view.survey)


def _forget_handoff(space: Workspace, handoff_id: str) -> Forgotten:
    with space.ledger.transaction():
        space.ledger.agents.drop_handoff(handoff_id)
    space.ledger.database.scrub()
    return Forgotten(handoff_id, "forgotten", ())
