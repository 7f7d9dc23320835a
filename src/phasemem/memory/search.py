"""Search a wing: items by keyword and by meaning, and the rest of each artifact by keyword."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from phasemem.files import decode
from phasemem.memory import lexical, meaning
from phasemem.memory.knowledge import Knowledge
from phasemem.memory.moments import Moment
from phasemem.memory.repeats import Said
from phasemem.memory.table import Table, best
from phasemem.memory.view import Row, Shelved
from phasemem.memory.workspace import Workspace
from phasemem.model import Excerpt, Item

#: Below this cosine, an item that shares no word with the query is not a hit.
LEAST_COSINE = 0.3
_MEANING_WEIGHT = 1.6
_PASSAGE_WEIGHT = 1.25
#: How many of the nearest vectors, and of the best keyword matches, are weighed for a few hits.
_DEPTH = 200


def search(
    space: Workspace, moment: Moment, query: str, limit: int, history: bool, room: str | None
) -> tuple[list[tuple[float, Item]], list[str]]:
    """The best hits with their scores, and notes on what was missing."""
    view, depth = moment.view, _DEPTH + limit * 4
    rows = _admitted(moment, history, room)
    serials = np.array([row.serial for row in rows], dtype=np.int64)
    lengths = np.array([len(row.item.text) + 40 for row in rows], dtype=np.int64)
    by_words = lexical.bm25(view.ledger, "items", [query], serials, lengths)[0]
    weighed = {at for at in best(by_words, depth).tolist() if by_words[at]}
    vectors, asked, notes = meaning.prepared(space, [query], rows[::-1]) if rows else (None, by_words, [])
    if vectors:
        # The wing's nearest may all be in other rooms or phases, so a narrow search weighs every row.
        is_narrow = len(rows) < 0.8 * len(view.rows)
        nearest = set() if is_narrow else set(vectors.nearest(asked[0], depth))
        weighed.update(at for at, row in enumerate(rows) if is_narrow or row.gist in nearest)
    chosen = sorted(weighed)
    closeness = np.zeros(len(chosen))
    if vectors and chosen:
        closeness = np.nan_to_num(vectors.cosines(asked, [rows[at] for at in chosen])[0])

    shelves = {
        shelved.version.reading: shelved
        for shelved in view.shelves.values()
        # A diary entry repeats its phase's items, so it is searched only when asked for.
        if (shelved.drawer.room == room if room else shelved.drawer.kind != "diary")
        if moment.is_now or moment.has_begun(view.item(shelved, "", Excerpt("passage", "", 0, 0)))
    }
    passages = view.derived(Table).passages
    passage_serials = passages[np.isin(passages[:, 1], list(shelves)), 0]
    in_passages = lexical.bm25(view.ledger, "passages", [query], passage_serials)[0]

    top = max(by_words.max(initial=0), in_passages.max(initial=0)) or 1
    scores = by_words[chosen] / top + _MEANING_WEIGHT * np.maximum(closeness - 0.15, 0)
    is_hit = (by_words[chosen] > 0) | (closeness >= LEAST_COSINE)
    few = limit * 4 + 20
    ranked = [(float(scores[at]), rows[chosen[at]].item) for at in best(scores, few) if is_hit[at]]
    weight = (_PASSAGE_WEIGHT if vectors else 0.8) / top
    found = {
        int(passage_serials[at]): float(in_passages[at] * weight) for at in best(in_passages, few) if in_passages[at]
    }
    ranked += _passages(view, shelves, found)
    ranked.sort(key=lambda hit: (-round(hit[0], 5), hit[1].source or "", hit[1].line))
    said = Said()
    return list(islice((hit for hit in ranked if said.is_new(hit[1], within=hit[1].drawer)), limit)), notes


def _admitted(moment: Moment, history: bool, room: str | None) -> list[Row]:
    view = moment.view
    rows = [*view.rows, *view.former_rows] if history or moment.day else view.rows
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
