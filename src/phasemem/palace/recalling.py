"""Reading memory: briefs, search and single things."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from phasemem import guard
from phasemem.checkout.repository import GitFailed, Repository
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnavailable, PhasememError, UsageError
from phasemem.files import write_atomically
from phasemem.ledger import Ledger
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.curator import tunnels
from phasemem.memory.exchange import external
from phasemem.memory.history import lookup
from phasemem.memory.history.knowledge import Knowledge, remembered
from phasemem.memory.history.moments import Moment, moment
from phasemem.memory.ranking import question
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall import brief, search, wake_up
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import (
    BRIEF_NAME,
    Hits,
    Item,
    Recall,
    Shown,
    WakeUp,
)
from phasemem.palace.core import Core, typed_phase
from phasemem.planning.choose import choose_phase


class Recalling(Core):
    def recall(self, phase: str | int | None = None, *, topic: str | None = None, write: bool = True) -> Recall:
        """Catch up, then make the brief for a phase and write it into that phase's folder; or for a topic."""
        if topic is not None and (phase is not None or not topic.strip()):
            raise UsageError("give either a phase or a topic with some words in it")
        found = self._opening.warm.scans.scan(self.project)
        chosen = None if topic else choose_phase(self.project, found, typed_phase(phase))
        asked = question.about_phase(self.project, found, chosen) if chosen else question.about_topic(topic or "")
        try:
            space = self._opening.to_write()
            consulting = self._consult(space, f"{asked.title}. {asked.parts[0]}" if chosen else asked.text, True)
            fresh = freshness.caught_up(space, found)
            abroad, barred = self._through_tunnels(space, fresh.view, asked, chosen.dir if chosen and write else None)
            faults = [*self._opening.notes, *fresh.faults, *barred]
            result = brief.recall(space, fresh.view, asked, fresh.refused, faults, abroad, consulting)
        except PalaceUnavailable as error:
            wing = self._opening.blank().ledger.wing.name
            result = brief.unavailable(self.project, self.settings, found, wing, asked, str(error))
        if not (write and chosen and chosen.dir):
            return result
        path = f"{chosen.dir}/{BRIEF_NAME}"
        try:
            if any(item.origin == "palace" and item.wing != result.wing for item in result.items):
                self._keep_out_of_git(chosen.dir)
            write_atomically(self.project.absolute(path), result.text)
        except OSError as error:
            raise PhasememError(f"cannot write {path}: {error.strerror}; --no-write prints the brief instead") from None
        return replace(result, path=path)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        room: str | None = None,
        as_of: str | int | None = None,
        history: bool = False,
        all_wings: bool = False,
    ) -> Hits:
        """The best hits. Only items that stand, now or `as_of` a phase or a date, unless `history`."""
        if not query.strip() or limit < 1:
            raise UsageError("give some words to search for, and a limit of 1 or more")
        room = None if room is None else filing.room_name(room)
        space = self._opening.to_write()
        # MemPalace knows nothing of our phases, so it has no part in a question about the past.
        consulting = self._consult(space, query, False) if as_of is None else external.Found
        fresh = freshness.caught_up(space)
        at = moment(self.project, fresh.view, typed_phase(as_of))
        if all_wings and at.place is not None:
            raise UsageError("a phase means nothing in another project; give as_of a date to search all wings")
        places = [(space, at)]
        for wing in Wings(self._opening.database).all() if all_wings else ():
            if wing.name != space.ledger.wing.name:
                ledger = Ledger(self._opening.database, wing)
                places.append((replace(space, ledger=ledger), Moment(remembered(ledger), day=at.day)))
        results = [search.search(*place, query, limit, history, room) for place in places]
        hits = sorted((hit for found, _ in results for hit in found), key=lambda hit: -hit[0])
        notes = dict.fromkeys([*self._opening.notes, *fresh.faults, *(note for _, said in results for note in said)])
        ours = [item for _, item in hits if not guard.credential(item.text)]
        theirs = consulting()
        others = [item for item in (*theirs.hits, *theirs.timeline) if room in (None, item.room)]
        others = list(filter(external.novel(fresh.view), others)) if others else []
        # Its scores cannot be compared with ours, so it gets every third place, and any that we leave empty.
        for at_place, item in enumerate(others[:limit]):
            ours.insert(at_place * 3 + 1, item)
        return Hits(tuple(ours[:limit]), (*notes, *filter(None, [theirs.fault])))

    def _consult(self, space: Workspace, query: str, with_wake_up: bool) -> Callable[[], external.Found]:
        """Start asking the official MemPalace, if there is one. Calling the result waits for its answer."""
        if not space.settings.mempalace_palace:
            return external.Found
        patience = Deadline(space.settings.deadline_s * 3) if space.deadline.endless else space.deadline.share(0.85)
        pool = ThreadPoolExecutor(1)
        asking = pool.submit(external.consult, space, query, patience, with_wake_up)
        pool.shutdown(wait=False)
        return asking.result

    def show(self, name: str | os.PathLike[str], *, version: str | None = None) -> Shown:
        """A drawer or an item, by its id, its path or its citation. `content` has the drawer's exact bytes."""
        space = self._opening.to_read()
        filing.hide_withdrawn(space, found := survey(space))
        return lookup.show(self.project, Knowledge(space.ledger, found), os.fspath(name), version)

    def wake_up(self, *, agent: str | None = None) -> WakeUp:
        """What a new conversation should know: notes, the latest decisions and surprises, the diary, others' work."""
        space = self._opening.to_write()
        return wake_up.wake_up(space, freshness.caught_up(space).view, agent)

    def _through_tunnels(
        self, space: Workspace, view: Knowledge, asked: Question, folder: str | None
    ) -> tuple[list[Item], list[str]]:
        """Other projects' items, unless they would end up in a file that git tracks."""
        found = tunnels.follow(space, view, asked) if space.reads_other_wings else []
        if found and folder and (obstacle := self._why_git_may_keep(f"{folder}/{BRIEF_NAME}")):
            return [], [f"other projects are left out, since {obstacle}"]
        return found, []

    def _why_git_may_keep(self, source: str) -> str:
        try:
            is_tracked = Repository(self.project).tracks(source)
        except GitFailed as error:
            return f"git may track this file ({error}); mending git lets them in"
        return f"git tracks this file; git rm --cached {BRIEF_NAME} lets them in" if is_tracked else ""

    def _keep_out_of_git(self, folder: str) -> None:
        path = self.project.absolute(f"{folder}/.gitignore")
        held = self.project.text(path)
        if f"/{BRIEF_NAME}" not in held.split("\n"):
            opening = f"{held.rstrip()}\n" if held.strip() else "/.gitignore\n"
            write_atomically(path, f"{opening}# It quotes another project.\n/{BRIEF_NAME}\n")
