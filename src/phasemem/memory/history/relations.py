"""What phases say of one another: what they require, touch, cite and put off."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from phasemem.kinds import ItemKind, PhaseKind
from phasemem.memory.capture.numbers.renumbering import REMOVED
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax.names import BRACKETED, ID, ids_of, is_number, number_key, split_code, typed_number
from phasemem.planning.syntax.references import mentioned_phases

#: A phase named as the source of an idea, or as one that it will not be in, is not where it was put off to.
_NOT_A_DESTINATION = regex(
    rf"\b(?:from|per|since|after|beyond|post|not(?: in| for| part of)?|unlike|like|as in|see)[ -]+"
    rf"(?:phase[ -]?{ID}|\[?{BRACKETED})"
    # Nor are those that it waits for.
    r"|\b(?:depends on|blocked (?:by|on)|builds on|prerequisites?)[*_: ]++(?=phase)(?:[^.;\n—]|\.\d){0,200}",
    re.I,
)
_ALREADY_DONE = regex(
    r"[—–:;(.-] ?(?:already (?:shipped|done|implemented|delivered|completed|resolved)|not deferred)\b", re.I
)
_NOTHING_PUT_OFF = regex(
    r"^\W*(?:none|no (?:new |pending )?(?:\S+ )?(?:ideas|todos)|discussion)\b[^.;]{0,80}?"
    r"\b(?:stayed within|matched|folded)\b",
    re.I,
)
_OF_TODOS = regex(r"\breviewed todos\b", re.I)
_OF_MATCHING = regex(r"\bkeyword|\bfalse.positive|\bscore\b|^\W*not folded\b", re.I)
_IDEA_OPENING_CHARS = 200


@dataclass(frozen=True, slots=True)
class Citing:
    shelved: Shelved
    line: int
    cited: Item
    #: The item whose words hold the citation, if one does.
    by: Item | None


class Citings:
    """Where artifacts cite a decision other than one that they define. Get it with `view.derived(Citings)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._found: dict[str, list[Citing]] = {}

    def of(self, phase: Phase) -> list[Citing]:
        if phase.key not in self._found:
            shelves = self._view.by_phase.get(phase.key, ())
            self._found[phase.key] = [citing for shelved in shelves for citing in self._in(shelved, phase)]
        return self._found[phase.key]

    def _in(self, shelved: Shelved, speaker: Phase) -> Iterator[Citing]:
        view = self._view
        own_items = view.written_in(shelved)
        seen = set()
        for reference in shelved.outline.references:
            resolution = view.derived(Citations).resolve(reference, speaker)
            if resolution is None or resolution.sureness < LIKELY:
                continue
            cited = resolution.decision
            if cited.drawer == shelved.drawer.id or cited.id in seen:
                continue
            seen.add(cited.id)
            holders = (view.items[item.id] for item in own_items if item.line <= reference.line <= item.end_line)
            yield Citing(shelved, reference.line, view.items[cited.id], by=next(holders, None))


def citings(view: View) -> Iterator[Citing]:
    return (citing for phase in view.phases for citing in view.derived(Citings).of(phase))


def required(view: View, shelved: Shelved) -> list[Phase]:
    speaker = view.phase(shelved.drawer.phase)
    if speaker is None:
        return []
    phases = [view.meant(number, speaker) for number in shelved.outline.requires]
    return [phase for phase in dict.fromkeys(phases) if phase and phase != speaker]


def deferred_to(view: View, item: Item) -> list[str]:
    """The numbers of the later phases that a deferred idea names."""
    # Research asks its questions before the roadmap is made, so the phases that it names are its own proposals.
    if item.kind != ItemKind.DEFERRED or item.detail.get("question"):
        return []
    source = view.phase(item.phase_key)
    if source is None:
        return []
    named = _destinations(item.text, item.heading)
    today = (view.numbers_in(item.drawer).number(number, item.line, ahead=True) for number in named)
    numbers = {number_key(number): number for number in map(view.directory.settled, today) if number != REMOVED}
    if source.kind != PhaseKind.PHASE:
        return list(numbers.values())
    return [number for number in numbers.values() if _is_later(view, number, source)]


@lru_cache(maxsize=8192)
def _destinations(text: str, heading: str) -> tuple[str, ...]:
    return tuple(mentioned_phases(_NOT_A_DESTINATION.sub(" ", text)) or mentioned_phases(heading))


def _is_later(view: View, number: str, source: Phase) -> bool:
    if is_number(number) and source.number:
        return number_key(number) > number_key(source.number)
    places = [view.position[phase.key] for phase in view.numbered(number)]
    if places:
        return max(places) > view.position[source.key]
    # Capitals after "Phase" count only when a phase has that id.
    return bool(typed_number(number)) and not split_code(number)[0]


def is_no_promise(idea: Item) -> bool:
    """Among its deferred ideas, a CONTEXT also tells what is done already, and which todos GSD matched by keyword."""
    opening = idea.text[:_IDEA_OPENING_CHARS]
    is_a_report = _OF_TODOS.search(idea.heading) and _OF_MATCHING.search(idea.text)
    return bool(is_a_report or _ALREADY_DONE.search(opening) or _NOTHING_PUT_OFF.search(opening))


class Deferrals:
    """The standing ideas that were put off to a phase. Get it with `view.derived(Deferrals)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._ideas: dict[object, list[Item]] = defaultdict(list)
        for row in view.rows:
            if not row.item.valid_to:
                for number in deferred_to(view, row.item):
                    self._ideas[number_key(number)].append(row.item)

    def to(self, phase: Phase) -> Iterator[Item]:
        """Newest first."""
        if phase.kind != PhaseKind.PHASE:
            return
        view = self._view
        for number in ids_of(phase):
            for item in reversed(self._ideas.get(number_key(number), [])):
                speaker = view.phases[view.position[item.phase_key]]
                meant = view.meant(number, speaker, ahead=True)
                if (meant is None or meant.key == phase.key) and not is_no_promise(item):
                    yield item
