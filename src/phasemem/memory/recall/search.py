"""Search a wing: items by keyword and by meaning, and the rest of each artifact by keyword."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from phasemem.config.settings import DEFAULT_MODEL
from phasemem.files import decode
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Row, Shelved
from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.ranking.table import Table, best, passages_of
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Excerpt, Item
from phasemem.text import likeness, words
from phasemem.text.repeats import Said

#: An item that nobody searched for must hold this much of the query, or be this close to it.
_PLAIN_SHARE, _PLAIN_COSINE = 0.4, 0.5
#: A fit to questions on real histories; docs/benchmarks.md has the method. Keywords count by how much of the query
#: they answer, so that a paraphrase's few stray matches do not bury what means the same.
_KEYWORDS, _MEANING, _PHASE, _PASSAGE, _EVERY_WORD = 5.5, 11.0, 0.8, -3.0, 8.0
#: Where the model cannot read the query, the best keyword match counts for this much more, however poor it is.
_KEYWORDS_ALONE, _MEANING_ABROAD = 4.0, 1.0
#: People ask what was decided and what went wrong.
_ASKED_FOR = {"problem": 2.3, "surprise": 2.3, "note": 1.6, "pattern": 0.8}
_DECIDED = 1.6
#: How many of the nearest vectors, and of the best keyword matches, are weighed for a few hits.
_DEPTH = 200


def search(
    space: Workspace, moment: Moment, query: str, limit: int, history: bool, room: str | None, is_strict: bool = False
) -> tuple[list[tuple[float, Item]], list[str]]:
    """The best hits with their scores, and notes on what was missing. `is_strict`: only plainly relevant items."""
    view, depth = moment.view, _DEPTH + limit * 4
    rows = _admitted(moment, history, room)
    serials = np.array([row.serial for row in rows], dtype=np.int64)
    lengths = np.array([len(row.item.text) + 40 for row in rows], dtype=np.int64)
    in_items = lexical.match(view.ledger, "items", query, serials, lengths)
    weighed = {at for at in best(in_items.scores, depth).tolist() if in_items.scores[at]}
    vectors, asked, notes = meaning.prepared(space, [query], rows[::-1]) if rows else (None, in_items.scores, [])
    if vectors:
        # The wing's nearest may all be in other rooms or phases, so a narrow search weighs every row.
        is_narrow = len(rows) < 0.8 * len(view.rows)
        nearest = set() if is_narrow else set(vectors.nearest(asked[0], depth))
        weighed.update(at for at, row in enumerate(rows) if is_narrow or row.gist in nearest)
    chosen = sorted(weighed)
    closeness = np.zeros(len(chosen))
    if vectors and chosen:
        closeness = np.nan_to_num(vectors.cosines(asked, [rows[at] for at in chosen])[0])

    foreign = list(view.elsewhere.values()) if history else []
    shelves = {
        shelved.version.reading: shelved
        for shelved in (*view.shelves.values(), *foreign)
        # A diary entry repeats its phase's items, so it is searched only when asked for.
        if (shelved.drawer.room == room if room else shelved.drawer.kind != "diary")
        if moment.is_now or moment.has_begun(view.item(shelved, "", Excerpt("passage", "", 0, 0)))
    }
    passages = np.concatenate([view.derived(Table).passages, passages_of(view, foreign)])
    passage_serials = passages[np.isin(passages[:, 1], list(shelves)), 0]
    in_passages = lexical.match(view.ledger, "passages", query, passage_serials)

    is_understood = bool(vectors) and (space.settings.model != DEFAULT_MODEL or words.is_english(query) is not False)
    top = max(in_items.scores.max(initial=0), in_passages.scores.max(initial=0)) or 1
    weight = _KEYWORDS / in_items.whole + (0 if is_understood else _KEYWORDS_ALONE / top)
    matches = in_items.scores[chosen] * weight + closeness * (_MEANING if is_understood else _MEANING_ABROAD)
    matches += _EVERY_WORD * in_items.shares[chosen] ** 6
    is_hit = (in_items.scores[chosen] > 0) | (closeness >= LEAST_COSINE)
    if is_strict:
        # Counted word by word, since in a young wing the words that it lacks would outweigh all others.
        wanted = likeness.terms(query)
        shared = np.array([len(wanted & likeness.terms(rows[at].item.text)) for at in chosen])
        is_wordy = (shared >= max(2, _PLAIN_SHARE * len(wanted))) & (
            ~np.bool_(is_understood) | (closeness >= LEAST_COSINE)
        )
        is_hit = is_wordy | (is_understood & (closeness >= _PLAIN_COSINE))
    hits = [(float(matches[at]), rows[chosen[at]].item) for at in best(matches, depth) if is_hit[at]]
    matches = in_passages.scores * weight + _EVERY_WORD * in_passages.shares**6
    # A passage has no vector. One that has every word of the query is taken to mean the same.
    matches += is_understood * _MEANING * 0.6 * in_passages.shares**6
    few = [at for at in best(matches, limit * 2 + 15).tolist() if in_passages.scores[at] and not is_strict]
    hits += _passages(view, shelves, {int(passage_serials[at]): float(matches[at]) for at in few})

    said = Said()
    ranked = sorted(_in_context(hits), key=lambda hit: (-round(hit[0], 4), hit[1].source or "", hit[1].line))
    fresh = (hit for hit in ranked if said.is_new(hit[1], within=_scope(hit[1])))
    return list(islice(fresh, limit)), notes


def _scope(item: Item) -> str:
    """Among which hits a repeat is left out. Another branch's wording differs on purpose."""
    return f"{item.phase_key or item.drawer} {item.elsewhere}"


def _in_context(hits: list[tuple[float, Item]]) -> Iterator[tuple[float, Item]]:
    """A hit is likelier the answer when its phase has other good ones."""
    by_phase = defaultdict(list)
    for score, item in hits:
        by_phase[item.phase_key].append(score)
    support = {key: sum(sorted(scores)[-3:]) / 3 for key, scores in by_phase.items()}
    for score, item in hits:
        prior = _DECIDED if item.kind == "decision" and item.artifact == "context" else _ASKED_FOR.get(item.kind, 0)
        # A note has no phase, and so vouches for itself.
        nearby = support[item.phase_key] if item.phase_key else score * 0.8
        yield score + _PHASE * nearby + (_PASSAGE if item.kind == "passage" else prior), item


def _admitted(moment: Moment, history: bool, room: str | None) -> list[Row]:
    view = moment.view
    rows = [*view.rows, *view.former_rows] if history or moment.day else view.rows
    if history:
        rows = [*rows, *view.foreign_rows]
    if not moment.is_now:
        rows = [row for row in rows if moment.admits(row.item, history)]
    elif view.endings and not history:
        rows = [row for row in rows if not row.item.valid_to]
    drawers = view.survey.drawers
    return [row for row in rows if room in (row.item.room, drawers[row.item.drawer or ""].room)] if room else rows


def _passages(view: Knowledge, shelves: dict[int, Shelved], scores: dict[int, float]) -> Iterator[tuple[float, Item]]:
    texts: dict[int, str] = {}
    for serial, (reading, passage) in view.ledger.readings.passages(scores).items():
        shelved = shelves[reading]
        if reading not in texts:
            texts[reading] = decode(view.ledger.drawers.content(shelved.version.id))
        found = Excerpt("passage", texts[reading][passage.start : passage.stop].strip(), passage.line, passage.end_line)
        yield scores[serial], view.item(shelved, f"{shelved.drawer.id}:{passage.line}", found)
