"""What phases say of one another: what they require, touch, cite and put off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.memory.citations import LIKELY, Citations
from phasemem.memory.view import Shelved, View
from phasemem.model import Item, Phase
from phasemem.planning.names import NUMBER, number_key
from phasemem.planning.references import mentioned_phases

#: A phase named as the source of an idea, or as one that it will not be in, is not where it was put off to.
_NOT_A_DESTINATION = re.compile(
    rf"\b(?:from|per|since|after|beyond|post|not(?: in| for| part of)?|unlike|like|as in|see)[ -]+phase[ -]?{NUMBER}",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Citing:
    shelved: Shelved
    line: int
    cited: Item
    #: The item whose words hold the citation, if one does.
    by: Item | None


def citings(view: View) -> Iterator[Citing]:
    """Every place where an artifact cites a decision other than one that it defines itself."""
    citations = Citations(view)
    for shelved in view.shelves.values():
        if not (shelved.outline.references and (speaker := view.phase(shelved.drawer.phase))):
            continue
        own = [item for item in view.items_of(speaker) if item.drawer == shelved.drawer.id]
        seen = set()
        for reference in shelved.outline.references:
            cited, sureness = citations.resolve(reference, speaker) or (None, 0)
            if cited and sureness >= LIKELY and cited.drawer != shelved.drawer.id and cited.id not in seen:
                seen.add(cited.id)
                by = next((item for item in own if item.line <= reference.line <= item.end_line), None)
                yield Citing(shelved, reference.line, view.items[cited.id], by)


def required(view: View, shelved: Shelved) -> list[Phase]:
    speaker = view.phase(shelved.drawer.phase)
    phases = [view.meant(number, speaker) for number in shelved.outline.requires] if speaker else []
    return [phase for phase in dict.fromkeys(phases) if phase and phase != speaker]


def deferred_to(view: View, item: Item) -> list[str]:
    """The numbers of the later phases that a deferred idea names."""
    source = view.phase(item.phase_key)
    if item.kind != "deferred" or source is None:
        return []
    named = mentioned_phases(_NOT_A_DESTINATION.sub(" ", item.text)) or mentioned_phases(item.heading)
    numbers = {number_key(number): number for number in named}
    return [n for key, n in numbers.items() if source.kind != "phase" or key > number_key(source.number)]


def is_deferred_to(view: View, item: Item, phase: Phase) -> bool:
    source = view.phase(item.phase_key)
    if phase.kind != "phase" or source is None or item.valid_to:
        return False
    names_it = any(number_key(number) == number_key(phase.number) for number in deferred_to(view, item))
    meant = view.meant(phase.number, source, ahead=True) if names_it else None
    return names_it and (meant is None or meant.key == phase.key)
