"""Put phases in the order in which they happened."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from phasemem.model import Phase
from phasemem.planning.syntax.names import is_backlog, rank_of

_LATEST = "9999"


def in_order(phases: Iterable[Phase]) -> list[Phase]:
    """By number; where numbers restart, by date. What has no place by number falls in between by its date."""
    numbered, asides, parked = [], [], []
    for phase in phases:
        if is_backlog(phase) and not phase.finished:
            parked.append(phase)
        elif phase.kind == "phase" and phase.number and not is_backlog(phase):
            numbered.append(phase)
        else:
            asides.append(phase)
    eras = _eras(numbered)
    if len(eras) > 1:
        streams = defaultdict(list)
        for phase in numbered:
            streams[phase.workstream].append(phase)
        # Workstreams run side by side, so they interleave; each keeps its own order.
        lanes = [_dated([p for era in _eras(streams[name]) for p in era]) for name in sorted(streams)]
        ordered = [phase for _, phase in heapq.merge(*lanes, key=lambda pair: pair[0])]
    else:
        ordered = eras[0] if eras else []
    asides.sort(key=lambda p: (_day_of_aside(p), p.kind == "phase" and not p.finished, p.name, p.dir))
    merged = heapq.merge(_dated(ordered), ((_day_of_aside(p), p) for p in asides), key=lambda pair: pair[0])
    return [phase for _, phase in merged] + sorted(parked, key=lambda p: (rank_of(p), p.dir))


def _day_of_aside(phase: Phase) -> str:
    is_past = phase.kind == "phase" and (phase.archived or phase.finished)
    return phase.date or ("" if is_past else _LATEST)


def _dated(phases: list[Phase]) -> Iterator[tuple[str, Phase]]:
    """Each phase with a date that never runs backwards. Undated work in hand is the latest of all."""
    last_dated = max((at for at, phase in enumerate(phases) if phase.date), default=-1)
    date = ""
    for at, phase in enumerate(phases):
        in_hand = at > last_dated and not phase.archived and not phase.finished
        date = _LATEST if in_hand else max(date, phase.date or "")
        yield date, phase


def _eras(phases: list[Phase]) -> list[list[Phase]]:
    """Runs of phases within which the numbers do not restart, each in number order."""
    places = defaultdict(list)
    for phase in phases:
        places[phase.dir.rpartition("/")[0] if phase.archived else phase.workstream].append(phase)
    # Without a date for every archive, their names (v1.0, v1.1) order them better than some dates do.
    by_date = all(any(p.date for p in group) for group in places.values() if group[0].archived)
    eras: list[list[Phase]] = []
    for place in sorted(places, key=lambda place: _place_key(place, places[place], by_date)):
        if eras and not _restarts(eras[-1], places[place]):
            eras[-1] += places[place]
        else:
            eras.append(list(places[place]))
    return [sorted(era, key=lambda p: (rank_of(p), p.date or _LATEST, p.name, p.dir)) for era in eras]


def _place_key(place: str, phases: list[Phase], by_date: bool) -> tuple[bool, str, list[str]]:
    dates = sorted(phase.date for phase in phases if phase.date)
    # The median, so that one mistyped year does not move a milestone.
    middle = dates[len(dates) // 2] if dates and by_date else _LATEST
    return not phases[0].archived, middle, [part.zfill(9) for part in re.findall(r"\d+|[^\W\d]+", place)]


def _restarts(era: list[Phase], later: list[Phase]) -> bool:
    old, new = ({rank_of(phase) for phase in group} for group in (era, later))
    if old & new:
        return True
    old_dates, new_dates = ([phase.date for phase in group if phase.date] for group in (era, later))
    if not new_dates:
        return max(new) < min(old) and not any(phase.finished or phase.archived for phase in later)
    return max(new) < min(old) and bool(old_dates) and min(new_dates) > max(old_dates)
