"""Rank what came before a phase by how much it bears on that phase."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phasemem.memory import lexical, meaning
from phasemem.memory.citations import LIKELY, Citations
from phasemem.memory.earlier import Before
from phasemem.memory.knowledge import Knowledge
from phasemem.memory.question import Question
from phasemem.memory.search import LEAST_COSINE
from phasemem.memory.view import Row
from phasemem.memory.workspace import Workspace
from phasemem.memory.worth import worth
from phasemem.model import Item, Phase
from phasemem.planning.references import LABEL

Scores = NDArray[np.float64]
_BRIEF_KINDS = ("decision", "note", "pattern", "problem", "surprise")
_NOWHERE = Phase("", "")


@dataclass(frozen=True, slots=True)
class Ranking:
    #: The earlier decisions that the question cites, best first.
    cited: list[Item]
    #: Every other earlier item that may bear on it, best first.
    items: list[Item]
    phases: list[Phase]
    notes: list[str]


def rank(space: Workspace, view: Knowledge, question: Question, before: Before) -> Ranking:
    rows = [row for row in before.rows if row.item.room != "diary"]
    if not rows:
        return Ranking([], [], [], [])
    speaker = question.phase or _NOWHERE
    cited = Citations(view).cited(question.outline.references, speaker, question.own_labels)
    # Most phases have a D-01, so an id is no sign of a shared subject.
    asked = [re.sub(LABEL, " ", text) for text in (question.text, *question.parts)]
    lengths = [len(row.item.text) + 40 for row in rows]
    by_words = lexical.bm25(view.ledger, "items", asked, [r.serial for r in rows], lengths)
    wanted = [row for row in reversed(rows) if row.item.kind in (*_BRIEF_KINDS, "goal")]
    cosines, notes = meaning.similarities(space, question.parts, rows, wanted)

    relevance = _standard(by_words[0]) + _standard(_standard(by_words[1:]).max(axis=0))
    is_related = by_words[0] > 0
    if cosines is not None and not np.isnan(cosines).all():
        cosines = np.where(np.isnan(cosines), np.nanmean(cosines, axis=1, keepdims=True), cosines)
        relevance += _standard(cosines[0]) + _standard(cosines.max(axis=0))
        is_related |= cosines.max(axis=0) >= LEAST_COSINE
    relevance = _standard(relevance)

    nearness = _nearness(view, question, rows, relevance)
    scores = relevance + [
        nearness.get(row.item.phase_key, 1.5) * 0.8 + worth(row.item) + 3 * cited.get(row.item.id, 0) for row in rows
    ]
    ranked = [
        rows[at].item
        for at in np.argsort(-scores.round(4), kind="stable")
        if (question.phase and rows[at].item.kind != "fact") or is_related[at] or rows[at].item.id in cited
    ]
    sources = {item.phase_key for item in ranked}
    phases = [phase for phase in view.phases if phase.kind == "phase" and phase.key in sources]
    return Ranking(
        [item for item in ranked if cited.get(item.id, 0) >= LIKELY],
        [item for item in ranked if cited.get(item.id, 0) < LIKELY],
        sorted(phases, key=lambda phase: -round(nearness[phase.key], 4)),
        notes,
    )


def _standard(values: NDArray[np.floating]) -> Scores:
    """Along the last axis: how many standard deviations above the mean."""
    centred = values.astype(np.float64) - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-6))


def _nearness(view: Knowledge, question: Question, rows: list[Row], relevance: Scores) -> dict[str, float]:
    """How much each earlier phase bears on the question: by subject, by recency, and by being named."""
    by_phase: dict[str, list[float]] = {}
    for row, score in zip(rows, relevance, strict=True):
        if row.item.phase_key:
            by_phase.setdefault(row.item.phase_key, []).append(score)
    speaker = question.phase or _NOWHERE
    named = Counter(phase.key for n in question.outline.mentions if (phase := view.meant(n, speaker)))
    nearness, distance = {}, 0
    for key in reversed(by_phase):
        phase = view.phases[view.position[key]]
        recency = 3 / (1 + distance) ** 0.7 if question.phase and phase.kind == "phase" else 0
        distance += phase.kind == "phase"
        subject = float(np.mean(sorted(by_phase[key])[-5:]))
        nearness[key] = 0.6 * subject + recency + math.log1p(named[key])
    return nearness
