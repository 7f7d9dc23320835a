"""The earlier items that a phase's new ones most likely change, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phasemem.kinds import DrawerKind, ItemKind, PhaseKind
from phasemem.memory.capture.digest import gist
from phasemem.memory.checks.review.signals import signals
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.echoes import original_of
from phasemem.memory.history.reviewed import Reviewed, may_be_changed
from phasemem.memory.history.view import Row
from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.table import Scores, Table, best, best_first, lengths_of, serials_of
from phasemem.memory.ranking.worth import is_about_tooling
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase, SheetPair


@dataclass(frozen=True, slots=True)
class _Fit:
    #: One for each of `signals.SIGNALS`.
    weights: tuple[float, ...]
    #: A pair that scores less is not close enough to matter.
    least: float


#: `benchmarks/fit_review.py` gives both; docs/benchmarks.md has the method.
_WITH_MODEL = _Fit(weights=(6.8, 6.5, 0.3, 3.2, 0.7), least=7.7)
_WITHOUT_MODEL = _Fit(weights=(0.0, 11.3, 0.7, 6.5, 0.7), least=6.3)
#: Terse decisions score less than the wordy ones that were fitted, so the first few pairs need only a share of `least`.
_FIRST_FEW = 8
_SHARE_FOR_THE_FIRST = 0.6

#: What only a SUMMARY or a LEARNINGS says is long-winded, and matters less than what a person settled.
_REPORTED = -1.5
#: Of a long history, only the best keyword matches and the latest items are weighed.
_BY_KEYWORDS = 900
_LATEST = 300
#: A new item that scores this much below the nearest one is not named beside it.
_ALSO_NEAR = 1.5
_MOST_NEAR = 3
#: How many items of each `_group` a sheet may hold. Earlier CONTEXTs' decisions have no such limit.
_ROOM = {"own": 10, "project": 6, "rejected": 4, "lesser": 12}
_MOST_NEWS = 200


@dataclass(frozen=True, slots=True)
class Weighed:
    news: list[Item]
    olds: list[Item]
    #: By new item, old item and signal.
    signals: Scores
    has_model: bool
    #: What fell short.
    notes: list[str]


def weigh(space: Workspace, view: Knowledge, phase: Phase, news: list[Item]) -> Weighed:
    rows = _narrowed(view, news, _standing_before(view, phase, news)) if news else []
    if not rows:
        return Weighed(news, [], np.zeros((len(news), 0, 0)), has_model=False, notes=[])
    vectors, asked, notes = meaning.prepared(space, list(map(gist, news)), rows[::-1])
    cosines = np.zeros((len(news), len(rows)))
    if vectors:
        cosines = vectors.cosines(asked, rows).astype(np.float64)
    # A history that is partly embedded would be ranked by two measures at once.
    has_model = bool(vectors) and not np.isnan(cosines).any()
    olds = [row.item for row in rows]
    return Weighed(news, olds, signals(view, news, olds, np.nan_to_num(cosines) * has_model), has_model, notes)


def news_of(view: Knowledge, phase: Phase) -> list[Item]:
    """What is to be reviewed, without what only repeats the phase's own CONTEXT, or is about tooling."""

    def is_news(item: Item) -> bool:
        if item.id in view.endings:
            return False
        if item.artifact == DrawerKind.CONTEXT:
            return True
        is_chore = item.kind == ItemKind.PROBLEM and phase.kind == PhaseKind.PHASE and is_about_tooling(item)
        return not is_chore and original_of(view, item).id == item.id

    unreviewed = sorted(view.derived(Reviewed).unreviewed(phase), key=lambda item: item.artifact != DrawerKind.CONTEXT)
    return list(filter(is_news, unreviewed))[:_MOST_NEWS]


def shortlist(view: Knowledge, phase: Phase, weighed: Weighed) -> Iterator[SheetPair]:
    """First the pairs that the phase's own words point to; then the rest by their scores. Copies are folded."""
    scores = _scores(view, phase, weighed)
    columns = {old.id: column for column, old in enumerate(weighed.olds)}
    listed: set[str] = set()

    def nearest(old: Item) -> list[Item]:
        if old.id not in columns:
            return []
        of_old = scores[:, columns[old.id]]
        lines = [line for line in best_first(of_old) if of_old[line] > of_old.max() - _ALSO_NEAR]
        return [weighed.news[line] for line in lines]

    for link in view.candidates_of(phase.key):
        if link.old.id not in listed and link.new:
            listed.add(link.old.id)
            named = [link.new] if link.new.id in view.items else []
            near = {item.id: item for item in (*named, *(nearest(link.old) or weighed.news))}
            yield SheetPair(view.now(link.old), tuple(near.values())[:_MOST_NEAR], link.statement)

    if not weighed.olds:
        return
    least = (_WITH_MODEL if weighed.has_model else _WITHOUT_MODEL).least
    room = _ROOM | {"settled": len(weighed.olds)}
    # An old decision that several new ones are near is likelier to have changed.
    for column in best_first(np.logaddexp.reduce(scores, axis=0)):
        if scores[:, column].max() < least * (_SHARE_FOR_THE_FIRST if len(listed) < _FIRST_FEW else 1):
            continue
        old = weighed.olds[column]
        original = original_of(view, old)
        shown = original if original.id in columns else old
        group = _group(shown, phase)
        if original.id not in listed and room[group]:
            listed.add(original.id)
            room[group] -= 1
            yield SheetPair(view.now(shown), tuple(nearest(old)[:_MOST_NEAR]))


def _group(item: Item, phase: Phase) -> str:
    if item.phase_key == phase.key:
        return "own"
    if item.kind == ItemKind.REJECTED:
        return "rejected"
    if item.artifact == DrawerKind.PROJECT:
        return "project"
    return "settled" if _is_settled(item) else "lesser"


def _is_settled(item: Item) -> bool:
    if item.kind == ItemKind.DECISION:
        return item.artifact in (DrawerKind.CONTEXT, DrawerKind.PROJECT)
    return item.kind == ItemKind.NOTE


def _scores(view: Knowledge, phase: Phase, weighed: Weighed) -> Scores:
    """By new item and old item. A pair that is not to be asked about has minus infinity."""
    if not weighed.olds:
        return np.zeros((len(weighed.news), 0))
    scores: Scores = weighed.signals @ np.array((_WITH_MODEL if weighed.has_model else _WITHOUT_MODEL).weights)
    is_from_context = np.array([new.artifact == DrawerKind.CONTEXT for new in weighed.news])
    if is_from_context.any():
        scores[~is_from_context] += _REPORTED
    # Whoever ruled on one pair had that file's other decisions at hand too.
    decided = view.judged | {link.pair for link in view.links if not link.is_candidate}
    drawers = {item.id: item.drawer for item in view.written_of(phase.key)}
    settled = {(old_id, drawers[new_id]) for old_id, new_id in decided if new_id in drawers}
    settled_ids = {old_id for old_id, _ in settled}
    for column, old in enumerate(weighed.olds):
        if not _is_settled(old):
            scores[:, column] += _REPORTED
        if old.phase_key == phase.key:
            scores[is_from_context, column] = -np.inf
        if old.id in settled_ids:
            scores[[(old.id, new.drawer) in settled for new in weighed.news], column] = -np.inf
    return scores


def _standing_before(view: Knowledge, phase: Phase, news: list[Item]) -> list[Row]:
    """With the phase's own decisions, where execution may have changed those."""
    before = Before(view, phase)
    here = view.place_or_end(phase.key)
    has_been_executed = any(new.artifact != DrawerKind.CONTEXT for new in news)

    def came_before(item: Item) -> bool:
        if item.phase_key == phase.key:
            return has_been_executed and _is_settled(item)
        # Work in hand knows of every quick task, but does not change one that came after its discussion.
        is_later = bool(item.phase_key and phase.date) and (item.valid_from or "") > (phase.date or "")
        return before.holds(item) and not (is_later and view.place_of(item) > here)

    table = view.derived(Table)
    kinds = table.of_kind(ItemKind.DECISION, ItemKind.PATTERN, ItemKind.DEFERRED, ItemKind.REJECTED, ItemKind.NOTE)
    rows = (table.rows[position] for position in np.flatnonzero(kinds))
    return [row for row in rows if not row.item.valid_to and may_be_changed(row.item) and came_before(row.item)]


def _narrowed(view: Knowledge, news: list[Item], rows: list[Row]) -> list[Row]:
    if len(rows) <= _BY_KEYWORDS + _LATEST:
        return rows
    by_words = lexical.bm25(view.ledger, "items", [new.text for new in news], serials_of(rows), lengths_of(rows))
    shares = (by_words / np.maximum(by_words.max(axis=1, keepdims=True), 1)).max(axis=0)
    is_settled = np.array([_is_settled(row.item) for row in rows])
    latest = np.flatnonzero(is_settled)[-_LATEST:]
    matching = best(np.where(is_settled, shares, shares / 3), _BY_KEYWORDS)
    return [rows[position] for position in np.union1d(matching, latest)]
