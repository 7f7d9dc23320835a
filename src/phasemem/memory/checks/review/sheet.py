"""Lay a shortlist out as a sheet that fits its budget, with as much as may be quoted whole."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind
from phasemem.memory.checks.review import shortlist
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.ranking.packing import is_safe
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase, Sheet, SheetPair
from phasemem.text import quoting
from phasemem.text.render import Renderer

#: Few reversals rank lower, and a longer sheet is read less carefully.
_MOST_PAIRS = 60
#: So many of the best are quoted whole even where that leaves others out.
_ALWAYS_WHOLE = 10
_WHOLE_CHARS = 1200
_OLD_OPENING_CHARS = 170
_NEW_OPENING_CHARS = 110
_STATEMENT_CHARS = 240
_HEADING_CHARS = 60
#: About what a line's ids and marks take, and a heading that may be new with it.
_LINE_CHARS = 16
_NEAR_CHARS = 12
_NEW_HEADING_CHARS = 6


class Answering(NamedTuple):
    """How a sheet is answered."""

    #: The command that takes the verdicts from its standard input.
    command: str
    #: GSD's command that commits the rulings file. Empty where there is no GSD.
    commit: str


@dataclass(slots=True)
class _Line:
    item: Item
    text: str
    near: tuple[str, ...] = ()
    #: The words that seem to take it back.
    said: str = ""


def draw(space: Workspace, view: Knowledge, phase: Phase, answering: Answering, is_complete: bool) -> Sheet:
    """`is_complete`: the palace has all of the project's files, so an empty sheet settles the matter."""
    pairs, missing = _shortlisted(space, view, phase)
    if not any(map(_is_safe, pairs)):
        may_note = is_complete and not missing and not space.settings.read_only
        if may_note and view.derived(Reviewed).pending([phase]):
            view.derived(Reviewed).note_empty_sheet(phase)
        return Sheet(phase.name, text="", notes=missing)
    page = _Page(space, view, phase, answering, len(pairs))
    text = page.filled(islice(filter(_is_safe, pairs), _MOST_PAIRS), space.settings.review_budget)
    notes = (*missing, *filter(None, [page.renderer.fault]))
    return Sheet(phase.name, text, tuple(page.pairs), len(pairs) - len(page.pairs), notes)


def _shortlisted(space: Workspace, view: Knowledge, phase: Phase) -> tuple[list[SheetPair], tuple[str, ...]]:
    """The pairs, and what was missing. Each hook draws a pending sheet again, so a view keeps the last whole list."""
    last = view.derived(_last_pairs)
    if phase.key in last:
        return last[phase.key], ()
    weighed = shortlist.weigh(space, view, phase, shortlist.news_of(view, phase))
    pairs = [pair for pair in shortlist.shortlist(view, phase, weighed) if pair.new] if weighed.news else []
    if not weighed.notes:
        last.clear()
        last[phase.key] = pairs
    return pairs, tuple(weighed.notes)


def _last_pairs(view: Knowledge) -> dict[str, list[SheetPair]]:
    return {}


def _is_safe(pair: SheetPair) -> bool:
    return all(is_safe(item.text) for item in (pair.old, *pair.new))


class _Page:
    def __init__(self, space: Workspace, view: Knowledge, phase: Phase, answering: Answering, total: int) -> None:
        self.renderer = Renderer(space.project, "review.md.j2")
        self._view = view
        self._phase = phase
        self._answering = answering
        self._total = total
        self.pairs: list[SheetPair] = []
        #: By id.
        self._olds: dict[str, _Line] = {}
        self._news: dict[str, _Line] = {}
        self._headings: set[str] = set()

    def filled(self, pairs: Iterable[SheetPair], budget: int) -> str:
        room = budget - len(self._render())
        for pair in pairs:
            room -= self._take(pair, room, is_whole=len(self.pairs) < _ALWAYS_WHOLE and room > budget / 2)
        # A project's own template may take more than was reckoned.
        while len(self._render()) > budget and len(self.pairs) > 1:
            del self._olds[self.pairs.pop().old.id]
        room = budget - len(self._render())
        for line in (*self._olds.values(), *self._news.values()):
            whole = _whole(line.item)
            if 0 < len(whole) - len(line.text) <= room:
                room -= len(whole) - len(line.text)
                line.text = whole
        return self._render()

    def _take(self, pair: SheetPair, room: int, is_whole: bool) -> int:
        """Add a pair if it fits, and return the room that it took."""
        old = _Line(pair.old, _matching(pair.old, pair.new[0], _WHOLE_CHARS if is_whole else _OLD_OPENING_CHARS))
        old.near = tuple(new.id for new in pair.new)
        if pair.statement:
            old.said = quoting.excerpt(pair.statement.text, _STATEMENT_CHARS)
        news = [
            _Line(new, _matching(new, pair.old, _NEW_OPENING_CHARS)) for new in pair.new if new.id not in self._news
        ]
        headings = {self._title_of(pair.old), _heading_of(pair.old)} - self._headings
        size = sum(len(line.text) + len(line.said) + _LINE_CHARS for line in (old, *news))
        size += _NEAR_CHARS * (len(old.near) + 1) + sum(len(each) + _NEW_HEADING_CHARS for each in headings)
        if size > room and self.pairs:
            return 0
        self.pairs.append(pair)
        self._olds[pair.old.id] = old
        self._news |= {line.item.id: line for line in news}
        self._headings |= headings
        return size

    def _title_of(self, item: Item) -> str:
        phase = self._view.phase(item.phase_key)
        if phase is None:
            return "notes"
        if phase.kind == PhaseKind.FILE:
            return "todos and seeds" if item.artifact == DrawerKind.TODO else _file_of(item)
        own = " (its own plan, which execution may have changed)" if phase.key == self._phase.key else ""
        return quoting.excerpt(f"{phase.short_name}, {phase.title}", _HEADING_CHARS) + own

    def _render(self) -> str:
        def in_its_own_order(line: _Line) -> tuple[int, bool, str, int]:
            item = line.item
            return self._view.place_of(item), item.artifact != DrawerKind.CONTEXT, item.source or "", item.line

        near = {new_id for line in self._olds.values() for new_id in line.near}
        news = sorted((line for line in self._news.values() if line.item.id in near), key=in_its_own_order)
        olds = sorted((line for line in self._olds.values() if not line.said), key=in_its_own_order)
        phases = []
        for title, of_phase in groupby(olds, key=lambda line: self._title_of(line.item)):
            groups = groupby(of_phase, key=lambda line: _heading_of(line.item))
            phases.append((title, [(heading, list(lines)) for heading, lines in groups]))
        return self.renderer(
            title=quoting.excerpt(f"{self._phase.short_name}, {self._phase.title}", _HEADING_CHARS),
            folder=quoting.one_line(self._phase.dir),
            news=[(name, list(lines)) for name, lines in groupby(news, key=lambda line: _file_of(line.item))],
            stated=[(self._title_of(line.item), line) for line in self._olds.values() if line.said],
            phases=phases,
            left_out=self._total - len(self.pairs),
            command=self._answering.command,
            commit=self._answering.commit,
        )


def _file_of(item: Item) -> str:
    return quoting.excerpt(posixpath.basename(item.source or ""), _HEADING_CHARS)


def _heading_of(item: Item) -> str:
    if item.kind == ItemKind.DEFERRED:
        return "Put off"
    if item.kind == ItemKind.REJECTED:
        return "Rejected"
    if item.kind == ItemKind.PATTERN:
        return "Patterns"
    return quoting.inert(quoting.subject_of(item)) or "Decisions"


def _whole(item: Item) -> str:
    line = quoting.one_line(item.text)
    if item.kind == ItemKind.PROBLEM:
        return quoting.quote(item, _WHOLE_CHARS // 2)
    return quoting.inert(line) + _amendments(item) if len(line) <= _WHOLE_CHARS else ""


def _matching(item: Item, other: Item, length: int) -> str:
    # A problem is quoted in three parts, each with half of the length.
    length *= 2 if item.kind == ItemKind.PROBLEM else 1
    return quoting.quote_against(item, other.text, length) + _amendments(item)


def _amendments(item: Item) -> str:
    changes = (quoting.excerpt(each.reason or each.text, _NEW_OPENING_CHARS) for each in item.amendments[-2:])
    return "".join(f" (Amended since: {change})" for change in changes)
