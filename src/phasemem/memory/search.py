"""Search a wing: items by keyword and by meaning, and the rest of each artifact by keyword."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from phasemem.files import decode
from phasemem.memory import lexical, meaning
from phasemem.memory.knowledge import Knowledge
from phasemem.memory.moments import Moment
from phasemem.memory.repeats import Said
from phasemem.memory.view import Shelved
from phasemem.memory.workspace import Workspace
from phasemem.model import Excerpt, Item

#: Below this cosine, an item that shares no word with the query is not a hit.
LEAST_COSINE = 0.3
_MEANING_WEIGHT = 1.6
_PASSAGE_WEIGHT = 1.25


def search(
    space: Workspace,
    moment: Moment,
    query: str,
    limit: int,
    history: bool,
    room: str | None,
) -> tuple[list[tuple[float, Item]], list[str]]:
    """The best hits with their scores, and notes on what was missing."""
    view = moment.view
    admits = partial(moment.admits, history=history)
    rows = [row for row in (*view.rows, *(view.former_rows if history or moment.day else ())) if admits(row.item)]
    if room:
        drawers = view.survey.drawers
        rows = [row for row in rows if room in (row.item.room, drawers[row.item.drawer or ""].room)]
    lengths = [len(row.item.text) + 40 for row in rows]
    by_words = lexical.bm25(view.ledger, "items", [query], [row.serial for row in rows], lengths)[0]
    cosines, notes = meaning.similarities(space, [query], rows, rows[::-1])
    closeness = np.zeros(len(rows)) if cosines is None else np.nan_to_num(cosines[0])

    shelves = {
        shelved.version.reading: shelved
        for shelved in view.shelves.values()
        # A diary entry repeats its phase's items, so it is searched only when asked for.
        if (shelved.drawer.room == room if room else shelved.drawer.kind != "diary")
        if admits(view.item(shelved, "", Excerpt("passage", "", 0, 0)))
    }
    serials = view.ledger.readings.passage_serials(shelves)
    in_passages = lexical.bm25(view.ledger, "passages", [query], serials)[0]

    best = max(by_words.max(initial=0), in_passages.max(initial=0)) or 1
    scores = by_words / best + _MEANING_WEIGHT * np.maximum(closeness - 0.15, 0)
    is_hit = (by_words > 0) | (closeness >= LEAST_COSINE)
    depth = limit * 4 + 20
    ranked = [(float(scores[at]), rows[at].item) for at in np.argsort(-scores, kind="stable")[:depth] if is_hit[at]]
    weight = (_PASSAGE_WEIGHT if cosines is not None else 0.8) / best
    top = {serials[at]: float(in_passages[at] * weight) for at in np.argsort(-in_passages)[:depth] if in_passages[at]}
    ranked += _passages(view, shelves, top)
    ranked.sort(key=lambda hit: (-round(hit[0], 5), hit[1].source or "", hit[1].line))
    said = Said()
    return [hit for hit in ranked if said.is_new(hit[1], within=hit[1].drawer)][:limit], notes


def _passages(view: Knowledge, shelves: dict[int, Shelved], scores: dict[int, float]) -> Iterator[tuple[float, Item]]:
    texts: dict[int, str] = {}
    for serial, (reading, passage) in view.ledger.readings.passages(scores).items():
        shelved = shelves[reading]
        if reading not in texts:
            texts[reading] = decode(view.ledger.drawers.content(shelved.version.id))
        found = Excerpt("passage", texts[reading][passage.start : passage.stop].strip(), passage.line, passage.end_line)
        yield scores[serial], view.item(shelved, f"{shelved.drawer.id}:{passage.line}", found)
