"""How much each earlier phase bears on a new one.

The weights are a logistic fit to the phases that real projects went on to require; docs/benchmarks.md has the method.
"""

import math
import posixpath
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from phasemem.memory.history import relations
from phasemem.memory.history.graph import Neighbourhood
from phasemem.memory.history.view import View
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.table import Scores, standard
from phasemem.model import Phase
from phasemem.planning.syntax.names import ids_of, number_key

_RECENT, _NAMED, _SUBJECT = 0.8, 2.3, 0.85
_SAME_MILESTONE, _OPENS_MILESTONE, _MADE_FILES, _FORESAW, _NEAR = 1.0, 0.5, 0.55, 0.4, 1.0
#: A quick task or a debug note counts as a phase of this distance; a saved note is always near.
_ASIDE_DISTANCE = 12


class Ties:
    """What joins a view's phases, whatever the question. Get it with `view.derived(Ties)`."""

    def __init__(self, view: View) -> None:
        #: The first phase to touch each file, by the file's name.
        self.maker: dict[str, int] = {}
        #: For each phase number, the places of the phases that said they would affect it.
        self.affecting: dict[object, set[int]] = defaultdict(set)
        edges = []
        for at, phase in enumerate(view.phases):
            for shelved in view.by_phase.get(phase.key, ()):
                for path in shelved.outline.files:
                    self.maker.setdefault(name := path.rpartition("/")[2], at)
                    edges.append((phase.key, f"file:{name}"))
                for number in shelved.outline.affects:
                    self.affecting[number_key(view.directory.settled(number))].add(at)
                edges += [(f"needs:{phase.key}", other.key) for other in relations.required(view, shelved)]
                edges += [(phase.key, f"requirement:{name}") for name in shelved.outline.requirements]
        self.graph = Neighbourhood(edges)
        self.milestones = np.array([posixpath.dirname(phase.dir) for phase in view.phases], dtype=object)
        self.is_numbered = np.array([phase.kind == "phase" for phase in view.phases], dtype=np.bool_)


def by_structure(view: View, question: Question, is_earlier: NDArray[np.bool_]) -> Scores:
    """A score for each place, and a last one for notes, from all but what the phases' items say."""
    ties, speaker = view.derived(Ties), question.phase or Phase("", "")
    scores = np.zeros(len(view.phases) + 1)
    named = Counter(view.position[p.key] for n in question.outline.mentions if (p := view.meant(n, speaker)))
    named = Counter({at: count for at, count in named.items() if is_earlier[at]})
    seeds = {f"file:{name}": 1 / len(question.files) for name in question.files}
    seeds |= {f"requirement:{name}": 0.3 for name in question.outline.requirements}
    for at, count in named.items():
        scores[at] += _NAMED * math.sqrt(count / named.total())
        seeds[f"needs:{view.phases[at].key}"] = 0.5 * count / named.total()
    for at, count in Counter(ties.maker[name] for name in question.files if name in ties.maker).items():
        scores[at] += _MADE_FILES * math.log1p(count)
    if question.phase:
        numbered = np.flatnonzero(is_earlier & ties.is_numbered)[::-1]
        distances = np.full(len(view.phases), _ASIDE_DISTANCE)
        distances[numbered] = np.arange(len(numbered))
        scores[:-1] -= _RECENT * np.log1p(distances)
        scores[-1] += _SAME_MILESTONE
        milestone = posixpath.dirname(speaker.dir or (view.phases[numbered[0]].dir if len(numbered) else ""))
        peers = numbered[ties.milestones[numbered] == milestone]
        scores[peers] += _SAME_MILESTONE
        scores[peers[-1:]] += _OPENS_MILESTONE
        for number in ids_of(speaker):
            for at in ties.affecting.get(number_key(number), ()):
                scores[at] += _FORESAW * (view.meant(number, view.phases[at], ahead=True) in (speaker, None))
        for distance, at in enumerate(numbered[:3]):
            key = f"needs:{view.phases[at].key}"
            seeds[key] = seeds.get(key, 0) + 0.5 / (1 + distance) ** 1.5
    earlier = {view.phases[at].key for at in np.flatnonzero(is_earlier)}
    for key, share in ties.graph.near(seeds, earlier).items():
        scores[view.position[key]] += _NEAR * min(share, 1)
    return scores


def by_subject(places: NDArray[np.int64], size: int, signals: list[tuple[Scores, int]]) -> Scores:
    """For each place, how well its best few items match. A signal is a score for each item, and how few."""
    held = np.unique(places)
    total = np.zeros(len(held))
    for values, few in signals:
        order = np.lexsort((-values, places))
        rank = np.arange(len(order)) - np.searchsorted(places[order], places[order])
        top = order[(rank < few) & (values[order] > 0)]
        total += standard(np.bincount(places[top], values[top], size)[held] / few)
    scores: Scores = np.full(size, -2.0)
    scores[held] = total / len(signals)
    scores *= _SUBJECT
    return scores
