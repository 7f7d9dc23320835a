"""Search a wing: items by keyword and by meaning, and the rest of each artifact by keyword.

- `query.py` reads what is asked, and `scope.py` says what may be returned.
- `candidates.py` finds the likely texts, and `ranking.py` orders them by `weights.py`.
- `subject.py` says whether the wing knows the subject at all.
- `choosing.py` takes the best, each thing once and in the words that decided it.
"""

from typing import NamedTuple

from phasemem.errors import ModelUnavailable
from phasemem.kinds import ItemKind
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.relations import is_no_promise
from phasemem.memory.recall.search import query, ranking, subject
from phasemem.memory.recall.search.candidates import Finder
from phasemem.memory.recall.search.choosing import choose
from phasemem.memory.recall.search.ranking import Hit
from phasemem.memory.recall.search.scope import Scope, kind_named
from phasemem.memory.wing.workspace import Workspace

__all__ = ["Found", "Hit", "kind_named", "search"]

#: How many of the nearest vectors, and of the best keyword matches, are weighed for a few hits.
_DEPTH = 200
_PASSAGE_DEPTH = 30
_PROMISES = "phasemem promises lists all that was put off and is still open"


class Found(NamedTuple):
    hits: list[Hit]
    #: What was missing.
    notes: list[str]
    #: How many ended items would have been among the hits.
    hidden: int


def search(
    space: Workspace,
    moment: Moment,
    text: str,
    limit: int,
    history: bool,
    room: str | None,
    is_strict: bool = False,
    kind: ItemKind | None = None,
) -> Found:
    """`is_strict`: only plainly relevant items, and quickly. An ended item gives its place to its successor."""
    asked = query.read(text)
    scope = Scope(moment, history, room, kind)
    depth = _DEPTH + limit * 4
    if is_strict:
        finder = Finder(space, scope, asked)
        ranked = ranking.at_a_glance(finder.plain_items(depth), asked)
        hits, hidden = choose(scope, asked, ranked, limit)
        return Found(hits, finder.notes, hidden)

    notes = [_PROMISES] if asked.is_about_later else []
    if asked.is_about_later and not asked.words:
        hits, hidden = choose(scope, asked, _put_off(scope), limit)
        return Found(hits, notes, hidden)

    finder = Finder(space, scope, asked)
    notes += finder.notes
    candidates = finder.items(depth) + finder.passages(_PASSAGE_DEPTH + limit * 2)
    evidence = subject.evidence(scope, asked)
    try:
        # Reading the best again takes most of a search's time, and adds nothing where the words have found a text.
        ranked, closeness = ranking.in_full(
            candidates, asked, finder.reader, finder.puts_keywords_first, rereads=not evidence.is_whole
        )
    except ModelUnavailable as error:
        # The query's vector was stored already, so this is the first that the model was needed.
        notes.append(f"ranked by stored vectors and keywords alone: {error}")
        ranked = ranking.at_a_glance(candidates, asked)
        closeness = None
    if not subject.is_known(evidence, asked, closeness, space.settings.model):
        return Found([], notes, hidden=0)
    hits, hidden = choose(scope, asked, ranked, limit)
    return Found(hits, notes, hidden)


def _put_off(scope: Scope) -> list[Hit]:
    """Every deferred item, newest first."""
    wanted = [row.item for row, is_wanted in zip(scope.rows, scope.wanted_rows, strict=True) if is_wanted]
    return [Hit(0, item) for item in reversed(wanted) if item.kind == ItemKind.DEFERRED and not is_no_promise(item)]
