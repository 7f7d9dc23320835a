"""The signals of how much each earlier phase bears on a new one.

Each signal has a value for each place in the order of phases, and a last one for notes.
"""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasemem.kinds import PhaseKind, is_side_record
from phasemem.memory.history import relations
from phasemem.memory.history.view import NO_PHASE, View
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.table import Flags, Positions, Scores, standard
from phasemem.memory.ranking.weights import Signals
from phasemem.model import Phase
from phasemem.planning.syntax.names import Key, ids_of, number_key
from phasemem.text.likeness import terms_of_each

#: A quick task or a debug note counts as this much further off than a phase of its time, up to a limit.
_ASIDE_DISTANCE = 2
_FURTHEST_ASIDE = 12
#: PROJECT.md, an open todo and the milestone's research are never far, and a saved note is always near.
_RECORD_DISTANCE = 1
#: The weights of a walk's starting points in the graph. A question's files share 1 among them.
_REQUIREMENT_SEED = 0.3
_NEEDS_SEED = 0.5
#: What the last few phases required is likely to be required again.
_RECENT_SEEDS = 3
_RECENT_SEED_DECAY = 1.5
#: The subject's signal for a phase with no item, in standard deviations.
_NO_ITEMS = -2.0


class Ties:
    """What joins a view's phases, whatever the question. Get it with `view.derived(Ties)`."""

    def __init__(self, view: View) -> None:
        #: The place of the first phase to touch each file, by the file's name.
        self.maker: dict[str, int] = {}
        #: For each phase number, the places of the phases that said they would affect it.
        self.affecting: dict[Key, set[int]] = defaultdict(set)
        #: For a file or a requirement, the keys of the phases that touch it; for a phase's needs, those it required.
        self._joined: dict[str, set[str]] = defaultdict(set)
        #: For each place, the places of the phases that it required.
        self.required: dict[int, set[int]] = defaultdict(set)
        titles = [phase.title if phase.kind != PhaseKind.FILE else "" for phase in view.phases]
        self.title_words = terms_of_each(titles)
        for place, phase in enumerate(view.phases):
            for shelved in view.by_phase.get(phase.key, ()):
                for name in map(posixpath.basename, shelved.outline.files):
                    self.maker.setdefault(name, place)
                    self._joined[f"file:{name}"].add(phase.key)
                for number in shelved.outline.affects:
                    self.affecting[number_key(view.directory.settled(number))].add(place)
                for other in relations.required(view, shelved):
                    self._joined[f"needs:{phase.key}"].add(other.key)
                    self.required[place].add(view.position[other.key])
                for name in shelved.outline.requirements:
                    self._joined[f"requirement:{name}"].add(phase.key)
        self.milestones = np.array([posixpath.dirname(phase.dir) for phase in view.phases], dtype=object)
        self.is_numbered = np.array([phase.kind == PhaseKind.PHASE for phase in view.phases], dtype=np.bool_)
        #: The places of the files that belong to no phase; and of those that GSD keeps up to date.
        self.files = [place for place, phase in enumerate(view.phases) if phase.kind == PhaseKind.FILE]
        self.live_records = [place for place in self.files if _is_live_record(view, view.phases[place])]

    def near(self, seeds: Mapping[str, float], among: Container[str]) -> dict[str, float]:
        """Each seed's weight, shared among its neighbours: a file that every phase touches leads nowhere special."""
        reached: dict[str, float] = defaultdict(float)
        for seed in sorted(seed for seed in seeds if seed in self._joined):
            neighbours = [node for node in self._joined[seed] if node in among]
            for node in neighbours:
                reached[node] += seeds[seed] / len(neighbours)
        return reached


def _is_live_record(view: View, phase: Phase) -> bool:
    if phase.archived or not phase.present:
        return False
    return any(is_side_record(shelved.drawer.kind) for shelved in view.by_phase.get(phase.key, ()))


def by_structure(view: View, question: Question, is_earlier: Flags) -> Signals:
    """All the signals but what the phases' items say."""
    ties = view.derived(Ties)
    newest_first = np.flatnonzero(is_earlier & ties.is_numbered)[::-1]
    mentions = _shares_of_mentions(view, question, is_earlier)
    made = Counter(ties.maker[name] for name in question.files if name in ties.maker)
    earlier_keys = {view.phases[place].key for place in np.flatnonzero(is_earlier)}
    reached = ties.near(_seeds(view, question, mentions, newest_first), earlier_keys)
    signals = {
        "named_in_context": _by_place(view, {place: math.sqrt(share) for place, share in mentions.items()}),
        "made_the_files": _by_place(view, {place: math.log1p(count) for place, count in made.items()}),
        "title_in_context": np.array([*(_share_in(question, words) for words in ties.title_words), 0]),
        "near_in_graph": _by_place(view, {view.position[key]: min(share, 1) for key, share in reached.items()}),
    }
    if question.phase:
        signals |= _by_order(view, question.phase, newest_first)
    return signals


def _share_in(question: Question, words: frozenset[str]) -> float:
    return len(words & question.words.keys()) / (len(words) + 1)


def _by_place(view: View, values: Mapping[int, float]) -> Scores:
    signal = np.zeros(len(view.phases) + 1)
    signal[list(values)] = list(values.values())
    return signal


def _shares_of_mentions(view: View, question: Question, is_earlier: Flags) -> dict[int, float]:
    phases = (view.meant(number, question.phase or NO_PHASE) for number in question.outline.mentions)
    places = (view.position[phase.key] for phase in phases if phase)
    counts = Counter(place for place in places if is_earlier[place])
    return {place: count / counts.total() for place, count in counts.items()}


def _seeds(view: View, question: Question, mentions: dict[int, float], newest_first: Positions) -> dict[str, float]:
    seeds: dict[str, float] = defaultdict(float)
    for name in question.files:
        seeds[f"file:{name}"] = 1 / len(question.files)
    for name in question.outline.requirements:
        seeds[f"requirement:{name}"] = _REQUIREMENT_SEED
    for place, share in mentions.items():
        seeds[f"needs:{view.phases[place].key}"] = _NEEDS_SEED * share
    if question.phase:
        for distance, place in enumerate(newest_first[:_RECENT_SEEDS], 1):
            seeds[f"needs:{view.phases[place].key}"] += _NEEDS_SEED / distance**_RECENT_SEED_DECAY
    return seeds


def _by_order(view: View, phase: Phase, newest_first: Positions) -> Signals:
    ties = view.derived(Ties)
    notes_place = len(view.phases)
    phases_since = len(newest_first) - np.searchsorted(newest_first[::-1], np.arange(notes_place + 1))
    distances = np.minimum(phases_since + _ASIDE_DISTANCE, _FURTHEST_ASIDE)
    distances[ties.files] = _FURTHEST_ASIDE
    distances[newest_first] = np.arange(len(newest_first))
    distances[ties.live_records] = _RECORD_DISTANCE
    distances[notes_place] = 0

    folder = phase.dir
    if not folder and len(newest_first):
        folder = view.phases[newest_first[0]].dir
    peers = newest_first[ties.milestones[newest_first] == posixpath.dirname(folder)].tolist()

    foresaw: Counter[int] = Counter()
    for number in ids_of(phase):
        for place in ties.affecting.get(number_key(number), ()):
            foresaw[place] += view.meant(number, view.phases[place], ahead=True) in (phase, None)
    required: dict[int, float] = defaultdict(float)
    for distance, place in enumerate(newest_first.tolist(), 1):
        for needed in ties.required.get(place, ()):
            required[needed] += 1 / distance
    return {
        "recent": -np.log1p(distances),
        "just_before": _by_place(view, dict.fromkeys(newest_first[:1].tolist(), 1)),
        "required_lately": np.log1p(_by_place(view, required)),
        "same_milestone": _by_place(view, dict.fromkeys([*peers, *ties.live_records, notes_place], 1)),
        "opens_milestone": _by_place(view, dict.fromkeys(peers[-1:], 1)),
        "foresaw": _by_place(view, foresaw),
    }


class Evidence(NamedTuple):
    #: One for each item.
    scores: Scores
    #: How many of a phase's best items speak for it.
    counted: int


def by_subject(places: NDArray[np.int64], size: int, evidence: list[Evidence]) -> Scores:
    """For each of `size` places, how well its best few items match. `places` has each item's."""
    inhabited = np.flatnonzero(np.bincount(places))
    total = np.zeros(len(inhabited))
    for scores, counted in evidence:
        order = np.lexsort((-scores, places))
        rank_in_phase = np.arange(len(order)) - np.searchsorted(places[order], places[order])
        top = order[(rank_in_phase < counted) & (scores[order] > 0)]
        total += standard(np.bincount(places[top], scores[top], size)[inhabited] / counted)
    signal: Scores = np.full(size, _NO_ITEMS)
    signal[inhabited] = total / len(evidence)
    return signal
