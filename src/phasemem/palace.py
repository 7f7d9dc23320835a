"""The public API: every operation of the command line, for one project."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from types import TracebackType
from typing import Self

from phasemem import config, doctor, guard, setup
from phasemem.deadline import Deadline
from phasemem.doctor import Check
from phasemem.errors import ModelUnavailable, NotFound, PalaceUnavailable, PhasememError, Refused, UsageError
from phasemem.files import write_atomically
from phasemem.ledger import Ledger
from phasemem.ledger.wings import Wings
from phasemem.memory import (
    capture,
    diary,
    erase,
    facts,
    freshness,
    lookup,
    meaning,
    question,
    recall,
    search,
    status,
    wake_up,
)
from phasemem.memory.status import Status
from phasemem.memory.survey import survey
from phasemem.memory.view import View, remembered_view
from phasemem.memory.workspace import Progress, Workspace
from phasemem.model import (
    BRIEF_NAME,
    DEFAULT_ROOM,
    OUTCOMES,
    Capture,
    DiaryEntry,
    Fact,
    Forgotten,
    Hits,
    Phase,
    Recall,
    Shown,
    Synced,
    WakeUp,
)
from phasemem.opening import Opening
from phasemem.planning import layout
from phasemem.planning.choose import choose_phase
from phasemem.project import Project, find_project
from phasemem.settings import Settings
from phasemem.setup import Initialised

_READ_ONLY = "the palace is read-only; turn read_only off to write to it"
_SYNC_DOWNLOAD_WAIT_S = 900


class Palace:
    """One project's memory. Keyword arguments are settings, and rank as flags do.

    >>> with Palace("path/to/project", recall_budget=4000) as palace:
    ...     print(palace.recall(phase="12").text)
    """

    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        *,
        workstream: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> None:
        found = find_project(os.fspath(project) if project else None, workstream)
        flags = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in settings.items()}
        self._opening = Opening(found, config.collect(found, flags), Deadline(), progress or (lambda *_: None))

    @classmethod
    def _of(cls, opening: Opening) -> Self:
        palace = cls.__new__(cls)
        palace._opening = opening
        return palace

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._opening.close()

    @property
    def project(self) -> Project:
        return self._opening.project

    @property
    def settings(self) -> Settings:
        return self._opening.settings

    def recall(self, phase: str | int | None = None, *, topic: str | None = None, write: bool = True) -> Recall:
        """Catch up, then make the brief for a phase and write it into that phase's folder; or for a topic."""
        if topic is not None and (phase is not None or not topic.strip()):
            raise UsageError("give either a phase or a topic with some words in it")
        found = layout.scan(self.project)
        chosen = None if topic else choose_phase(self.project, found, _typed(phase))
        asked = question.about_phase(self.project, found, chosen) if chosen else question.about_topic(topic or "")
        try:
            space = self._opening.to_write()
            fresh = freshness.caught_up(space)
            result = recall.recall(space, fresh.view, asked, fresh.refused, [*self._opening.notes, *fresh.faults])
        except PalaceUnavailable as error:
            wing = self._opening.blank().ledger.wing.name
            result = recall.unavailable(self.project, self.settings, found, wing, asked, str(error))
        if not (write and chosen and chosen.dir):
            return result
        path = f"{chosen.dir}/{BRIEF_NAME}"
        try:
            write_atomically(self.project.absolute(path), result.text)
        except OSError as error:
            raise PhasememError(f"cannot write {path}: {error.strerror}; --no-write prints the brief instead") from None
        return replace(result, path=path)

    def capture(
        self,
        *files: str | os.PathLike[str],
        phase: str | int | None = None,
        room: str | None = None,
        kinds: Sequence[str] | None = None,
    ) -> list[Capture]:
        """File the named files, or a phase's artifacts (of `kinds` alone, if given). Naming a file undoes `forget`."""
        sources = [self._source(os.fspath(file)) for file in files]
        if room is not None and not files:
            raise UsageError("a room can be given only for named files")
        if refusal := capture.room_refusal(room or ""):
            return [refusal]
        room = None if room is None else capture.room_name(room)
        space = self._opening.to_read() if self.settings.read_only else self._opening.to_write()
        found = survey(space, [source for source in sources if not os.path.isdir(self.project.absolute(source))])
        chosen = choose_phase(self.project, found.layout, _typed(phase)) if phase is not None or not files else None
        folders = tuple(f"{source}/".removeprefix("./") for source in sources)
        entries = [
            entry
            for entry in found.entries
            if entry.artifact.source in sources
            or (
                not found.is_forgotten(entry)
                and (kinds is None or entry.artifact.kind in kinds)
                and (
                    entry.artifact.source.startswith(folders)
                    or (not files and chosen is not None and entry.phase.dir == chosen.dir)
                )
            )
        ]
        if files and not entries:
            raise NotFound(f"there is no planning artifact in {', '.join(sources)}; name the files to capture")
        if self.settings.read_only:
            return [Capture(None, entry.artifact.source, room or "", "refused", _READ_ONLY) for entry in entries]
        return capture.capture(space, found, entries, space.deadline, room)

    def sync(self) -> Synced:
        """File everything, fetch the model if need be, and return once every item is embedded."""
        if not os.path.isdir(self.project.planning):
            raise NotFound(
                f"there is no {self.project.relative(self.project.planning)} in {self.project.root}; give --project"
            )
        space = self._writable()
        found = survey(space)
        results = capture.catch_up(space, found, space.deadline)
        view = View(space.ledger, found)
        diary.catch_up(space, view, space.deadline)
        embedded, notes = 0, list(self._opening.notes)
        try:
            if embedder := meaning.open_embedder(self.settings.model, _SYNC_DOWNLOAD_WAIT_S):
                embedded = meaning.Meaning(space, embedder).embed(view.rows[::-1], space.deadline)
        except ModelUnavailable as error:
            notes.append(f"search and recall will use keywords alone: {error}")
        counts = Counter(result.outcome for result in results)
        refusals = tuple(result for result in results if result.outcome == "refused")
        return Synced(
            **{name: counts[name] for name in OUTCOMES},
            embedded=embedded,
            refusals=refusals,
            notes=tuple(notes),
        )

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        room: str | None = None,
        history: bool = False,
        all_wings: bool = False,
    ) -> Hits:
        """The best hits. Standing items only, unless `history`."""
        if not query.strip() or limit < 1:
            raise UsageError("give some words to search for, and a limit of 1 or more")
        room = None if room is None else capture.room_name(room)
        space = self._opening.to_write()
        fresh = freshness.caught_up(space)
        places = [(space, fresh.view)]
        for wing in Wings(self._opening.database).all() if all_wings else ():
            if wing.name != space.ledger.wing.name:
                ledger = Ledger(self._opening.database, wing)
                places.append((replace(space, ledger=ledger), remembered_view(ledger)))
        results = [search.search(*place, query, limit, lambda _: True, history, room) for place in places]
        hits = sorted((hit for found, _ in results for hit in found), key=lambda hit: -hit[0])
        notes = dict.fromkeys([*self._opening.notes, *fresh.faults, *(note for _, said in results for note in said)])
        return Hits(tuple(item for _, item in hits if not guard.credential(item.text))[:limit], tuple(notes))

    def show(self, name: str | os.PathLike[str], *, version: str | None = None) -> Shown:
        """A drawer or an item, by its id, its path or its citation. `content` has the drawer's exact bytes."""
        return lookup.show(self.project, freshness.as_it_is(self._opening.to_read()), os.fspath(name), version)

    def save(self, text: str, *, room: str = DEFAULT_ROOM, retain: bool = True) -> Capture:
        """File a note."""
        if not retain or self.settings.read_only:
            return Capture(None, None, "", "refused", _READ_ONLY if retain else "it is marked retain: false")
        return capture.save_note(self._opening.to_write(), text, room)

    def forget(self, name: str | os.PathLike[str]) -> Forgotten:
        """Erase a drawer or an item from the palace, for good. The project's own file is not touched."""
        space = self._writable()
        view = freshness.as_it_is(space)
        shelved, item = lookup.find(self.project, view, os.fspath(name))
        if shelved is None or (item and item.kind == "passage"):
            whole = f"forget the drawer {shelved.drawer.id}" if shelved else "edit the file that it comes from"
            raise UsageError(f"that is neither a drawer nor an item of the palace; {whole}")
        drawer, notes = shelved.drawer, []
        if item and item.id != drawer.id:
            is_clean = erase.erase_item(space, view.survey, drawer, item.id)
            notes.append(f"the verbatim copy of {shelved.source} still holds these words; forget {drawer.id} erases it")
        else:
            is_clean = erase.erase_drawer(space, view.survey, drawer.id, tombstone=True)
        if not is_clean:
            notes.append("another process has the palace open; the text leaves its write-ahead log when that one ends")
        return Forgotten(item.id if item else drawer.id, "forgotten", tuple(notes))

    def facts(self, *, history: bool = False) -> list[Fact]:
        return facts.facts(freshness.caught_up(self._opening.to_write()).view, history)

    def status(self) -> Status:
        """What is and is not in the palace. Writes nothing, and reports an unusable palace as `problem`."""
        try:
            space = self._opening.to_read()
            return status.status(space, freshness.as_it_is(space), self._opening.notes)
        except PalaceUnavailable as error:
            space = self._opening.blank()
            found = status.status(space, freshness.as_it_is(space), [])
            return replace(found, palace=guard.printable(found.palace), problem=str(error))

    def wake_up(self) -> WakeUp:
        """What a new conversation should know: notes, the latest decisions and surprises, the diary."""
        space = self._opening.to_write()
        return wake_up.wake_up(space, freshness.caught_up(space).view)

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
            return Capture(None, None, diary.ROOM, "refused", _READ_ONLY)
        space = self._opening.to_write()
        if phase is None:
            return capture.save_note(space, text, diary.ROOM, diary.agent_name(agent))
        return diary.write_for_phase(
            space, self._phase(freshness.as_it_is(space), phase), diary.agent_name(agent), text
        )

    def init(self) -> Initialised:
        """Switch hooks on for this project, join the wing that its settings name, and sync."""
        changed = setup.switch_on(self._opening)
        return Initialised(self._opening.to_write().ledger.wing.name, changed, self.sync())

    def doctor(self) -> list[Check]:
        """Check each thing that memory depends on."""
        return doctor.examine(self._opening, self.status())

    def _writable(self) -> Workspace:
        if self.settings.read_only:
            raise Refused(_READ_ONLY)
        return self._opening.to_write()

    def _phase(self, view: View, typed: str | int) -> Phase:
        if phase := view.at_folder(choose_phase(self.project, view.survey.layout, _typed(typed)).dir):
            return phase
        raise NotFound(f"phase {typed} has no folder yet")

    def _source(self, typed: str) -> str:
        source = self.project.source_of(typed)
        if source == ".." or source.startswith("../"):
            raise Refused(f"{typed} is outside the project {self.project.root}; copy it in, or save its text")
        if not os.path.lexists(self.project.absolute(source)):
            raise NotFound(f"there is no file {typed}; check the path")
        return source


def _typed(phase: str | int | None) -> str | None:
    return None if phase is None else str(phase)
