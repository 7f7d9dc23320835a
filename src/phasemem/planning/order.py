"""Put phases in the order in which they happened."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from phasemem.kinds import PhaseKind
from phasemem.model import Phase
from phasemem.planning.syntax.names import is_backlog, rank_of

#: These sort before and after every date.
_EARLIEST = ""
_LATEST = "9999"
#: Numbers in a folder's name are padded to this width, so that v9 sorts before v10.
_DIGITS = 9


class _Dated(NamedTuple):
    date: str
    phase: Phase


def in_order(phases: Iterable[Phase]) -> list[Phase]:
    """By number; where numbers restart, by date. What has no place by number falls in between by its date."""
    numbered = []
    asides = []
    parked = []
    for phase in phases:
        if is_backlog(phase) and not phase.finished:
            parked.append(phase)
        elif phase.kind == PhaseKind.PHASE and phase.number and not is_backlog(phase):
            numbered.append(phase)
        else:
            asides.append(phase)
    happened = _interleaved([_dated(_by_number(numbered)), _dated_asides(asides)])
    return happened + sorted(parked, key=lambda phase: (rank_of(phase), phase.dir))


def _by_number(phases: list[Phase]) -> list[Phase]:
    eras = _eras(phases)
    if len(eras) <= 1:
        return _joined(eras)
    by_workstream = defaultdict(list)
    for phase in phases:
        by_workstream[phase.workstream].append(phase)
    # Workstreams run side by side, so they interleave; each keeps its own order.
    return _interleaved([_dated(_joined(_eras(by_workstream[name]))) for name in sorted(by_workstream)])


def _joined(eras: list[list[Phase]]) -> list[Phase]:
    return [phase for era in eras for phase in era]


def _interleaved(lanes: list[Iterable[_Dated]]) -> list[Phase]:
    """On one date, an earlier lane goes first."""
    return [dated.phase for dated in heapq.merge(*lanes, key=lambda dated: dated.date)]


def _dated(phases: list[Phase]) -> Iterator[_Dated]:
    """Each phase with a date that never runs backwards. Undated work in hand is the latest of all."""
    last_dated = max((position for position, phase in enumerate(phases) if phase.date), default=-1)
    date = _EARLIEST
    for position, phase in enumerate(phases):
        if position > last_dated and not _is_over(phase):
            date = _LATEST
        elif phase.date:
            date = max(date, phase.date)
        yield _Dated(date, phase)


def _dated_asides(asides: list[Phase]) -> list[_Dated]:
    """Quick tasks, debug notes and phases with no place by number, in order."""

    def position(phase: Phase) -> tuple[str, bool, str, str]:
        is_unfinished_phase = phase.kind == PhaseKind.PHASE and not phase.finished
        return _date_of_aside(phase), is_unfinished_phase, phase.name, phase.dir

    return [_Dated(_date_of_aside(phase), phase) for phase in sorted(asides, key=position)]


def _date_of_aside(phase: Phase) -> str:
    if phase.date:
        return phase.date
    return _EARLIEST if phase.kind == PhaseKind.PHASE and _is_over(phase) else _LATEST


def _is_over(phase: Phase) -> bool:
    return phase.archived or phase.finished


def _eras(phases: list[Phase]) -> list[list[Phase]]:
    """Runs of phases within which the numbers do not restart, each in number order."""
    # A place is an archive's folder, or the live part of a workstream.
    places = defaultdict(list)
    for phase in phases:
        place = phase.dir.rpartition("/")[0] if phase.archived else phase.workstream
        places[place].append(phase)
    # Without a date for every archive, their names (v1.0, v1.1) order them better than some dates do.
    archives = [group for group in places.values() if group[0].archived]
    by_date = all(_dates(archive) for archive in archives)

    eras: list[list[Phase]] = []
    for place in sorted(places, key=lambda place: _place_key(place, places[place], by_date)):
        if eras and not _restarts(eras[-1], places[place]):
            eras[-1] += places[place]
        else:
            eras.append(list(places[place]))
    for era in eras:
        era.sort(key=lambda phase: (rank_of(phase), phase.date or _LATEST, phase.name, phase.dir))
    return eras


def _dates(phases: list[Phase]) -> list[str]:
    return [phase.date for phase in phases if phase.date]


def _place_key(place: str, phases: list[Phase], by_date: bool) -> tuple[bool, str, list[str]]:
    is_live = not phases[0].archived
    dates = sorted(_dates(phases))
    # The median, so that one mistyped year does not move a milestone.
    median = dates[len(dates) // 2] if dates and by_date else _LATEST
    name_parts = [part.zfill(_DIGITS) for part in re.findall(r"\d+|[^\W\d]+", place)]
    return is_live, median, name_parts


def _restarts(era: list[Phase], later: list[Phase]) -> bool:
    """Whether `later` uses a number again, or has only lower ones and yet came afterwards."""
    old_ranks = {rank_of(phase) for phase in era}
    new_ranks = {rank_of(phase) for phase in later}
    if old_ranks & new_ranks:
        return True
    if max(new_ranks) > min(old_ranks):
        return False
    old_dates = _dates(era)
    new_dates = _dates(later)
    if not new_dates:
        return not any(map(_is_over, later))
    return bool(old_dates) and min(new_dates) > max(old_dates)
