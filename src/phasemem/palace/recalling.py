"""Reading memory: recall, search and single things."""

import os
from dataclasses import replace

from phasemem import guard
from phasemem.errors import UsageError
from phasemem.kinds import ItemKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.capture import filing
from phasemem.memory.code.marking import Marker
from phasemem.memory.exchange import consulting
from phasemem.memory.history import lookup
from phasemem.memory.history.knowledge import Knowledge, remembered
from phasemem.memory.history.moments import Moment, moment
from phasemem.memory.recall import promises, search, wake_up
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Hits, Item, Recall, Shown, WakeUp
from phasemem.palace.acting import Acting
from phasemem.palace.briefing import Briefing
from phasemem.palace.core import typed_phase

_MOST_PROMISES_ON_A_TOPIC = 20


class Recalling(Briefing, Acting):
    def recall(
        self,
        phase: str | int | None = None,
        *,
        topic: str | None = None,
        write: bool = True,
        plan: str | os.PathLike[str] | None = None,
        file: str | os.PathLike[str] | None = None,
        error: str | None = None,
        diff: str | None = None,
    ) -> Recall:
        """Catch up, then make the brief for a phase and write it into that phase's folder; or for a topic.

        For a `plan`, a `file`, an `error` or the `diff` since a commit, it says less, or nothing at all.
        """
        for_work = (plan, file, error, diff)
        if any(each is not None for each in for_work):
            if sum(each is not None for each in (phase, topic, *for_work)) > 1:
                raise UsageError("give one of a phase, a topic, a plan, a file, an error and a diff")
            return self._recall_for_work(plan, file, error, diff)
        if topic is not None and (phase is not None or not topic.strip()):
            raise UsageError("give either a phase or a topic with some words in it")
        return self._brief_on(topic) if topic else self._brief_for(phase, write)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        room: str | None = None,
        as_of: str | int | None = None,
        history: bool = False,
        all_wings: bool = False,
        kind: str | None = None,
        code: bool = True,
    ) -> Hits:
        """The best hits, if any is relevant. Only what stands, now or `as_of` a phase or a date, unless `history`.

        With `code` false, git is not asked about the code that they name.
        """
        if not query.strip() or limit < 1:
            raise UsageError("give some words to search for, and a limit of 1 or more")
        room = None if room is None else filing.room_name(room)
        item_kind = None if kind is None else search.kind_named(kind)
        space = self._opening.to_write()
        # MemPalace knows nothing of our phases, so it has no part in a question about the past.
        mempalace = consulting.start_consulting(space, query, with_wake_up=False) if as_of is None else consulting.Found
        fresh = freshness.caught_up(space)
        at = moment(self.project, fresh.view, typed_phase(as_of))
        places = [(space, at)]
        if all_wings:
            places += self._other_wings(space, at)

        hits = []
        notes = [*self._opening.notes, *fresh.faults]
        hidden = 0
        for its_space, its_moment in places:
            found = search.search(its_space, its_moment, query, limit, history, room, kind=item_kind)
            hits += found.hits
            notes += found.notes
            hidden += found.hidden
        hits.sort(key=lambda hit: -hit.score)
        ours = [item for _, item in hits if not guard.credential(item.text)]
        theirs = mempalace()
        if theirs.fault:
            notes.append(theirs.fault)
        marker = Marker(space, fresh.view)
        best = _with_mempalace(fresh.view, ours, theirs, room, item_kind)[:limit]
        items = tuple(marker.items(best) if code else best)
        notes += marker.notes
        if room and not (items or all_wings) and room not in (rooms := fresh.view.rooms):
            notes.append(f"nothing is in a room called {room}; the rooms are {', '.join(rooms) or 'all empty'}")
        notes += [_instead(item) for item in items if item.instead_of]
        return Hits(items, tuple(dict.fromkeys(notes)), hidden)

    def _other_wings(self, space: Workspace, at: Moment) -> list[tuple[Workspace, Moment]]:
        if at.place is not None:
            raise UsageError("a phase means nothing in another project; give as_of a date to search all wings")
        database = self._opening.database
        ledgers = [Ledger(database, wing) for wing in Wings(database).all() if wing.name != space.ledger.wing.name]
        return [(replace(space, ledger=ledger), Moment(remembered(ledger), day=at.day)) for ledger in ledgers]

    def promises(self, topic: str | None = None) -> Hits:
        """What was put off and is still open: the newest first, or the best matches of `topic`."""
        space = self._opening.to_write()
        fresh = freshness.caught_up(space)
        notes = [*self._opening.notes, *fresh.faults]
        if not (topic and topic.strip()):
            return Hits(tuple(promises.newest_first(fresh.view)), tuple(notes))
        at = Moment(fresh.view)
        found = search.search(space, at, topic, _MOST_PROMISES_ON_A_TOPIC, False, None, kind=ItemKind.DEFERRED)
        ideas = promises.still_open(hit.item for hit in found.hits)
        return Hits(tuple(ideas), (*notes, *found.notes), found.hidden)

    def show(self, name: str | os.PathLike[str], *, version: str | None = None) -> Shown:
        """A drawer or an item, by its id, its path or its citation. `content` has the drawer's exact bytes."""
        space = self._opening.to_read()
        view = freshness.to_look_into(space)
        shown = lookup.show(self.project, view, os.fspath(name), version)
        marker = Marker(space, view, may_write=False)
        if shown.item:
            return replace(shown, item=marker.items([shown.item])[0])
        return replace(shown, items=tuple(marker.items(shown.items)))

    def wake_up(self, *, agent: str | None = None) -> WakeUp:
        """What a new conversation should know: notes, the latest decisions and surprises, the diary, others' work."""
        space, view = self._fresh()
        return wake_up.wake_up(space, view, agent)


def _instead(successor: Item) -> str:
    return f"{successor.instead_of} matches but no longer stands, so its successor {successor.id} is given"


def _with_mempalace(
    view: Knowledge, ours: list[Item], theirs: consulting.Found, room: str | None, kind: str | None
) -> list[Item]:
    """Its scores cannot be compared with ours, so it gets every third place, and any that we leave empty."""
    others = [
        item for item in (*theirs.hits, *theirs.timeline) if room in (None, item.room) and kind in (None, item.kind)
    ]
    merged = list(ours)
    if others:
        for index, item in enumerate(filter(consulting.novel(view), others)):
            merged.insert(index * 3 + 1, item)
    return merged
