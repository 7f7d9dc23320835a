"""Which rows a recall weighs. Of a long history it takes a part, so that its time hardly grows with that."""

from collections.abc import Iterable

import numpy as np

from phasemem.kinds import PhaseKind
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import lexical, meaning
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.table import DIARY, Flags, Positions, Scores, Table, best
from phasemem.memory.wing.workspace import Workspace

#: How many items are weighed in full: those of the likeliest phases, and the best matches from anywhere.
_MOST = 3000
_BY_KEYWORDS = 600
_BY_MEANING = 200


def earlier_rows(view: Knowledge, before: Before, is_earlier: Flags) -> Positions:
    """The positions in `view.rows` of all that came before. `is_earlier` has a flag for each phase."""
    table = view.derived(Table)
    came_before = np.append(is_earlier, False)[table.places]
    goes_by_date = np.array([*(phase.kind == PhaseKind.FILE for phase in view.phases), True])
    for position in np.flatnonzero(goes_by_date[table.places]):
        came_before[position] = before.holds(table.rows[position].item)
    return np.flatnonzero(came_before & ~table.of_kind(DIARY))


def narrowed(
    space: Workspace, view: Knowledge, question: Question, earlier: Positions, nearness: Scores, cited: Iterable[str]
) -> Positions:
    """The part of `earlier` that is worth weighing. What is cited or was reversed always is."""
    if len(earlier) <= _MOST:
        return earlier
    table = view.derived(Table)
    by_words = lexical.bm25(view.ledger, "items", question.queries[:1], table.serials[earlier], table.lengths[earlier])
    matching = best(by_words[0], _BY_KEYWORDS)
    places = table.places[earlier]
    promise = nearness + np.log1p(np.bincount(places[matching], minlength=len(nearness)))
    of_likely_phases = best(promise[places], _MOST - _BY_KEYWORDS)

    reversed_ids = (link.old.id for link in view.links if not link.is_candidate)
    named = [table.positions[item_id] for item_id in (*cited, *reversed_ids) if item_id in table.positions]
    if not question.phase:
        named += _near_in_meaning(space, table, question)
    is_taken = np.zeros(len(table.rows), dtype=np.bool_)
    for positions in (earlier[matching], earlier[of_likely_phases], named):
        is_taken[positions] = True
    return earlier[is_taken[earlier]]


def _near_in_meaning(space: Workspace, table: Table, question: Question) -> list[int]:
    """A topic is a few words, which the answer may not share."""
    vectors, queries, _ = meaning.prepared(space, question.parts, table.rows[::-1])
    if vectors is None:
        return []
    return [position for gist in vectors.nearest(queries[0], _BY_MEANING) for position in table.by_gist.get(gist, ())]
