"""Search a wing: items by keyword and by meaning, and the rest of each artifact by keyword."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phasemem.config.settings import DEFAULT_MODEL
from phasemem.files import decode
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Row, Shelved
from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.ranking.table import Flags, Scores, Table, best, lengths_of, passages_of, serials_of
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.text import likeness, words
from phasemem.text.repeats import Said

#: An item that nobody searched for must hold this much of the query, or be this close to it.
_PLAIN_SHARE = 0.4
_PLAIN_COSINE = 0.5

# The weights are a fit to questions on real histories; docs/benchmarks.md has the method. Keywords count by how much
# of the query they answer, so that a paraphrase's few stray matches do not bury what means the same.
_KEYWORDS = 5.5
_MEANING = 11.0
_PHASE = 0.8
_EVERY_WORD = 8.0
#: A share of the query's words counts as "every word" to this power, so only when it is nearly all.
_EVERY_WORD_POWER = 6
#: Where the model cannot read the query, the best keyword match counts for this much more, however poor it is.
_KEYWORDS_ALONE = 4.0
_MEANING_ABROAD = 1.0
#: A passage has no vector. One that has every word of the query is taken to be this close to it.
_PASSAGE_COSINE = 0.6
#: People ask what was decided and what went wrong.
_ASKED_FOR: dict[str, float] = {
    ItemKind.PROBLEM: 2.3,
    ItemKind.SURPRISE: 2.3,
    ItemKind.NOTE: 1.6,
    ItemKind.PATTERN: 0.8,
    ItemKind.PASSAGE: -3.0,
}
_DECIDED = 1.6
#: A note has no phase, and so vouches for itself by this much of its score.
_OWN_SUPPORT = 0.8
#: How many of the nearest vectors, and of the best keyword matches, are weighed for a few hits.
_DEPTH = 200
#: A search of less than this part of the wing weighs every row: the wing's nearest may all lie outside it.
_NARROW_SHARE = 0.8


class Hit(NamedTuple):
    score: float
    item: Item


class Found(NamedTuple):
    hits: list[Hit]
    #: What was missing.
    notes: list[str]
    #: How many ended items would have been among the hits.
    hidden: int


def search(
    space: Workspace, moment: Moment, query: str, limit: int, history: bool, room: str | None, is_strict: bool = False
) -> Found:
    """`is_strict`: only plainly relevant items. An item that has ended gives its place to its successor."""
    scoring = _Scoring(space, moment, query, history, room, depth=_DEPTH + limit * 4)
    hits = scoring.items(is_strict)
    if not is_strict:
        hits += scoring.passages(most=limit * 2 + 15)
    ranked = sorted(_in_context(hits), key=lambda hit: (-round(hit.score, 4), hit.item.source or "", hit.item.line))

    said = Said()
    chosen: dict[tuple[str, str | None], Hit] = {}
    hidden = 0
    for score, item in ranked:
        if len(chosen) == limit:
            break
        if not history and moment.has_ended(item):
            hidden += 1
            successor = _successor(moment, item)
            if successor is None:
                continue
            key = (successor.id, None)
            if key in chosen and not chosen[key].item.instead_of:
                chosen[key] = Hit(chosen[key].score, successor)
            item = successor
        if (item.id, item.elsewhere) not in chosen and said.is_new(item, within=_scope(item)):
            chosen[item.id, item.elsewhere] = Hit(score, item)
    return Found(list(chosen.values()), scoring.notes, hidden)


def _successor(moment: Moment, ended: Item) -> Item | None:
    view = moment.view
    successor = view.latest(ended, lambda item: moment.has_ended(view.now(item)))
    if successor is None or successor.id == ended.id:
        return None
    return replace(view.now(successor), instead_of=ended.id)


class _Scoring:
    def __init__(
        self, space: Workspace, moment: Moment, query: str, history: bool, room: str | None, depth: int
    ) -> None:
        self._view = view = moment.view
        self._query = query
        self._depth = depth
        self._rows = rows = _admitted(moment, history, room)
        self._in_items = lexical.match(view.ledger, "items", query, serials_of(rows), lengths_of(rows))
        self._prepared = meaning.prepared(space, [query], rows[::-1]) if rows else None
        self.notes = self._prepared.notes if self._prepared else []

        foreign = list(view.elsewhere.values()) if history else []
        self._shelves = _searched_shelves(moment, [*view.shelves.values(), *foreign], room)
        passages = np.concatenate([view.derived(Table).passages, passages_of(view, foreign)])
        self._passage_serials = passages[np.isin(passages[:, 1], list(self._shelves)), 0]
        self._in_passages = lexical.match(view.ledger, "passages", query, self._passage_serials)

        model_reads_it = space.settings.model != DEFAULT_MODEL or words.is_english(query) is not False
        self._is_understood = bool(self._prepared and self._prepared.meaning) and model_reads_it
        self._keyword_weight = _KEYWORDS / self._in_items.whole
        if not self._is_understood:
            top = max(self._in_items.scores.max(initial=0), self._in_passages.scores.max(initial=0))
            self._keyword_weight += _KEYWORDS_ALONE / (top or 1)

    def items(self, is_strict: bool) -> list[Hit]:
        weighed, closeness = self._weighed()
        by_keywords = self._in_items.scores[weighed]
        scores = by_keywords * self._keyword_weight + closeness * (_MEANING if self._is_understood else _MEANING_ABROAD)
        scores += _EVERY_WORD * self._in_items.shares[weighed] ** _EVERY_WORD_POWER
        items = [self._rows[position].item for position in weighed]
        is_hit = self._are_plain(items, closeness) if is_strict else (by_keywords > 0) | (closeness >= LEAST_COSINE)
        return [Hit(float(scores[at]), items[at]) for at in best(scores, self._depth) if is_hit[at]]

    def passages(self, most: int) -> list[Hit]:
        matched = self._in_passages
        every_word = _EVERY_WORD + self._is_understood * _MEANING * _PASSAGE_COSINE
        scores = matched.scores * self._keyword_weight + every_word * matched.shares**_EVERY_WORD_POWER
        positions = [at for at in best(scores, most).tolist() if matched.scores[at]]
        by_serial = {int(self._passage_serials[at]): float(scores[at]) for at in positions}

        ledger = self._view.ledger
        texts: dict[int, str] = {}
        hits = []
        for serial, (reading, passage) in ledger.readings.passages(by_serial).items():
            shelved = self._shelves[reading]
            if reading not in texts:
                texts[reading] = decode(ledger.drawers.content(shelved.version.id))
            text = texts[reading][passage.start : passage.stop].strip()
            hits.append(Hit(by_serial[serial], self._view.passage(shelved, text, passage.line, passage.end_line)))
        return hits

    def _weighed(self) -> tuple[list[int], Scores]:
        """The positions of the rows that are worth weighing, and each one's cosine with the query."""
        rows = self._rows
        by_keywords = self._in_items.scores
        weighed = {at for at in best(by_keywords, self._depth).tolist() if by_keywords[at]}
        if not (self._prepared and self._prepared.meaning):
            return sorted(weighed), np.zeros(len(weighed))
        vectors, asked, _ = self._prepared
        assert vectors
        if len(rows) < _NARROW_SHARE * len(self._view.rows):
            weighed.update(range(len(rows)))
        else:
            nearest = set(vectors.nearest(asked[0], self._depth))
            weighed.update(at for at, row in enumerate(rows) if row.gist in nearest)
        positions = sorted(weighed)
        return positions, np.nan_to_num(vectors.cosines(asked, [rows[at] for at in positions])[0])

    def _are_plain(self, items: list[Item], closeness: Scores) -> Flags:
        # Counted word by word, since in a young wing the words that it lacks would outweigh all others.
        wanted = likeness.terms(self._query)
        shared = np.array([len(wanted & likeness.terms(item.text)) for item in items])
        is_wordy: Flags = shared >= max(2, _PLAIN_SHARE * len(wanted))
        if not self._is_understood:
            return is_wordy
        return (is_wordy & (closeness >= LEAST_COSINE)) | (closeness >= _PLAIN_COSINE)


def _searched_shelves(moment: Moment, shelves: list[Shelved], room: str | None) -> dict[int, Shelved]:
    """By reading. A diary entry repeats its phase's items, so it is searched only when its room is asked for."""
    if room:
        shelves = [shelved for shelved in shelves if shelved.drawer.room == room]
    else:
        shelves = [shelved for shelved in shelves if shelved.drawer.kind != DrawerKind.DIARY]
    if not moment.is_now:
        shelves = [shelved for shelved in shelves if moment.has_begun(moment.view.as_a_whole(shelved))]
    return {shelved.version.reading: shelved for shelved in shelves}


def _scope(item: Item) -> str:
    """Among which hits a repeat is left out. Another branch's wording differs on purpose."""
    return f"{item.phase_key or item.drawer} {item.elsewhere}"


def _in_context(hits: list[Hit]) -> Iterator[Hit]:
    """A hit is likelier the answer when its phase has other good ones."""
    by_phase = defaultdict(list)
    for score, item in hits:
        by_phase[item.phase_key].append(score)
    support = {key: sum(sorted(scores)[-3:]) / 3 for key, scores in by_phase.items()}
    for score, item in hits:
        is_decided = item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT
        prior = _DECIDED if is_decided else _ASKED_FOR.get(item.kind, 0)
        nearby = support[item.phase_key] if item.phase_key else score * _OWN_SUPPORT
        yield Hit(score + _PHASE * nearby + prior, item)


def _admitted(moment: Moment, history: bool, room: str | None) -> list[Row]:
    """With those that were replaced, which lead to their successors."""
    view = moment.view
    rows = [*view.rows, *view.former_rows] if history or moment.day else view.rows
    if history:
        rows = [*rows, *view.foreign_rows]
    if not moment.is_now:
        rows = [row for row in rows if moment.admits(row.item, history or row.item.id in view.endings)]
    if room:
        drawers = view.survey.drawers
        rows = [row for row in rows if room in (row.item.room, drawers[row.item.drawer or ""].room)]
    return rows
