"""Rank what came before a phase by how much it bears on that phase."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phasemem.ledger.cache import Slot
from phasemem.memory.history import relations
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import lexical, meaning, related
from phasemem.memory.ranking.meaning import LEAST_COSINE
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.table import Scores, Table, best, standard
from phasemem.memory.ranking.worth import worth
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase
from phasemem.text.labels import LABEL

_BRIEF_KINDS = ("decision", "note", "pattern", "problem", "surprise", "fact")
#: Most phases have a D-01 and a date, so neither is a sign of a shared subject.
_NO_SUBJECT = re.compile(rf"{LABEL}|\d{{4}}-\d\d-\d\d")
#: By serial: an item keeps its id when it moves under a heading that changes its worth.
_WORTHS = Slot[dict[int, float]](dict)
_NOWHERE = Phase("", "")
#: How many items are weighed in full: those of the likeliest phases, and the best matches from anywhere.
_POOL, _POOL_BY_MATCH = 3000, 600
#: Whose citations count. Those of less related phases would weigh next to nothing.
_CITING_PHASES = 16
#: A logistic fit to the decisions that real phases went on to cite; docs/benchmarks.md has the method.
_PHASE, _RELEVANCE, _IN_A_RANGE, _CITED_NEARBY, _CITED_AT_HOME, _WORTH = 0.22, 0.68, 0.86, 1.15, 0.4, 0.7


@dataclass(frozen=True, slots=True)
class Ranking:
    #: The earlier decisions that the question cites, best first.
    cited: list[Item]
    #: The other earlier items that may bear on it, best first.
    items: list[Item]
    phases: list[Phase]
    notes: list[str]
    #: How many earlier items a brief could have quoted.
    total: int = 0
    #: Why an item ranks where it does, in a few words.
    reason: Callable[[Item], str] = lambda item: ""


def prepare(view: Knowledge) -> None:
    """Work out ahead of a recall what does not depend on its question."""
    for make in (Citations, related.Ties, relations.Deferrals):
        view.derived(make)
    table = view.derived(Table)
    _ = table.at, table.of_kind("diary"), table.of_kind(*_BRIEF_KINDS), view.items, view.candidates


def rank(space: Workspace, view: Knowledge, question: Question, before: Before) -> Ranking:
    table = view.derived(Table)
    is_earlier = np.array([phase.key in before.phase_keys for phase in view.phases], dtype=np.bool_)
    earlier = _earlier(view, table, before, is_earlier)
    if not len(earlier):
        return Ranking([], [], [], [])
    cited = view.derived(Citations).cited(question.outline.references, question.phase or _NOWHERE, question.own_labels)
    asked = [_NO_SUBJECT.sub(" ", text) for text in (question.text, *question.parts)]
    nearness = related.by_structure(view, question, is_earlier)
    pool = earlier
    if len(earlier) > _POOL:
        changed = (link.old.id for link in (*view.links, *view.candidates))
        pool = _pool(space, view, question, earlier, asked[0], nearness, [*cited, *changed])
    rows, places = [table.rows[at] for at in pool.tolist()], table.places[pool]

    by_words = lexical.bm25(view.ledger, "items", asked, table.serials[pool], table.lengths[pool])
    matches = [standard(by_words[0]), standard(standard(by_words[1:]).max(axis=0))]
    is_related = by_words[0] > 0
    vectors, queries, notes = meaning.prepared(space, question.parts, rows[::-1])
    cosines = vectors.cosines(queries, rows) if vectors else None
    if cosines is not None and not (unknown := np.isnan(cosines[0])).all():
        cosines[:, unknown] = cosines[:, ~unknown].mean(axis=1, keepdims=True)
        matches += [standard(cosines[0]), standard(cosines.max(axis=0))]
        is_related |= cosines.max(axis=0) >= LEAST_COSINE
    # What a phase set out to do and what it delivered say most about whether another builds on it.
    is_outcome = table.of_kind("delivery", "goal")[pool]
    outcomes = [(np.where(is_outcome, each, -np.inf), 3) for each in (matches[0], matches[-1])]
    nearness += related.by_subject(places, len(nearness), [*((each, 5) for each in matches), *outcomes])

    order = [int(at) for at in np.argsort(-nearness[:-1].round(4), kind="stable") if is_earlier[at]]
    vouched = _vouched(view, [at for at in order if view.phases[at].kind == "phase"][:_CITING_PHASES], nearness)
    worths = view.ledger.cache[_WORTHS]
    worths.update((row.serial, worth(row.item)) for row in rows if row.serial not in worths)
    relevance = np.mean(matches, axis=0)
    scores = _RELEVANCE * relevance + _PHASE * nearness[places]
    scores += [
        _WORTH * worths[serial] + vouched.get(name, 0) + (_IN_A_RANGE + cited[name] if name in cited else 0)
        for name, serial in ((row.item.id, row.serial) for row in rows)
    ]
    # A phase gets the best that there is, a topic only what matches. A graph's edges are names, and always must.
    is_wanted = (is_related | (bool(question.phase) & ~table.of_kind("fact")[pool])).tolist()
    items = (
        rows[at].item
        for at in np.argsort(-scores.round(4), kind="stable").tolist()
        if is_wanted[at] or rows[at].item.id in cited
    )
    ranked: tuple[list[Item], list[Item]] = [], []
    for item in items:
        ranked[cited.get(item.id, 0) < LIKELY].append(item)
    sources = {item.phase_key for items_ in ranked for item in items_}
    phases = [phase for at in order if (phase := view.phases[at]).kind == "phase" and phase.key in sources]

    def reason(item: Item) -> str:
        at = int(np.searchsorted(pool, table.at.get(item.id, -1)))
        if at == len(pool) or rows[at].item.id != item.id:
            return ""
        reasons = {
            "this phase cites it": item.id in cited,
            "related phases cite it": vouched.get(item.id, 0) > 0.6,
            "it shares rare words with this phase": max(matches[0][at], matches[1][at]) > 1.5,
            "it is close in meaning": len(matches) > 2 and max(matches[2][at], matches[3][at]) > 1.5,
            "its phase is closely related": int(places[at]) in order[:3],
        }
        return "; ".join(said for said, holds in reasons.items() if holds) or "it is among the best of its kind"

    counted = earlier if question.phase else pool[is_related]
    return Ranking(*ranked, phases, notes, int(table.of_kind(*_BRIEF_KINDS)[counted].sum()), reason)


def _earlier(view: Knowledge, table: Table, before: Before, is_earlier: NDArray[np.bool_]) -> NDArray[np.intp]:
    held = np.append(is_earlier, False)[table.places]
    is_loose = np.array([*(phase.kind == "file" for phase in view.phases), True])
    for at in np.flatnonzero(is_loose[table.places]):
        held[at] = before.holds(table.rows[at].item)
    return np.flatnonzero(held & ~table.of_kind("diary"))


def _pool(
    space: Workspace,
    view: Knowledge,
    question: Question,
    earlier: NDArray[np.intp],
    text: str,
    nearness: Scores,
    musts: list[str],
) -> NDArray[np.intp]:
    """The part of a long history that is worth weighing in full, so that a recall's time hardly grows with it."""
    table = view.derived(Table)
    by_words = lexical.bm25(view.ledger, "items", [text], table.serials[earlier], table.lengths[earlier])[0]
    places, matching = table.places[earlier], best(by_words, _POOL_BY_MATCH)
    promise = nearness + np.log1p(np.bincount(places[matching], minlength=len(nearness)))
    chosen = [earlier[matching], earlier[best(promise[places], _POOL - _POOL_BY_MATCH)]]
    wanted = [table.at[name] for name in musts if name in table.at]
    if not question.phase:
        # A topic is a few words, which the answer may not share.
        vectors, queries, _ = meaning.prepared(space, question.parts, table.rows[::-1])
        wanted += [
            at for gist in (vectors.nearest(queries[0], 200) if vectors else ()) for at in table.by_gist.get(gist, ())
        ]
    named = np.array(wanted, dtype=np.intp)
    named = named[earlier[np.searchsorted(earlier, named).clip(max=len(earlier) - 1)] == named]
    return np.unique(np.concatenate([*chosen, named]))


def _vouched(view: Knowledge, places: list[int], nearness: Scores) -> dict[str, float]:
    """A decision that related phases kept citing, or that its own plans leaned on, is likely to matter again."""
    nearby: dict[str, float] = defaultdict(float)
    at_home: Counter[str] = Counter()
    for at in places:
        phase = view.phases[at]
        citings = view.derived(relations.Citings).of(phase)
        at_home.update(each.cited.id for each in citings if each.cited.phase_key == phase.key)
        for name in {each.cited.id for each in citings if each.cited.phase_key != phase.key}:
            nearby[name] += math.exp((nearness[at] - nearness[places[0]]) / 2)
    return {
        name: _CITED_NEARBY * math.sqrt(nearby[name]) + _CITED_AT_HOME * math.log1p(at_home[name])
        for name in (*nearby, *at_home)
    }
