"""Resolve a mention such as `D-04` or `Phase 3 D-04` to the decision that it means."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.view import View
from phasemem.model import Item, Phase, Reference
from phasemem.planning.syntax.references import label_key, mentioned_phases

#: How sure a resolution is. At `SURE`, the text names that decision and no other.
SURE = 1.0
LIKELY = 0.6
GUESS = 0.3
#: A decision that is carried forward says whose it is in its heading, or within this much of its text.
_ORIGIN_CHARS = 80


class Resolution(NamedTuple):
    decision: Item
    sureness: float


def is_carried(item: Item) -> bool:
    """Whether a CONTEXT only repeats this decision from an earlier phase."""
    return bool(item.detail.get("carried"))


class Citations:
    """Get it with `view.derived(Citations)`."""

    def __init__(self, view: View) -> None:
        self._view = view
        #: The CONTEXTs' decisions by their label's key, then by their phase's key.
        self._by_label: dict[str, dict[str, Item]] = defaultdict(dict)
        for row in view.written:
            item = row.item
            if item.label and item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT:
                self._add(item)

    def _add(self, decision: Item) -> None:
        by_phase = self._by_label[label_key(decision.label)]
        namesake = by_phase.get(decision.phase_key)
        if namesake is None or (is_carried(namesake) and not is_carried(decision)):
            by_phase[decision.phase_key] = decision

    def defined(self, phase: Phase, label: str) -> Item | None:
        """One phase's decision of that label."""
        return self._by_label.get(label_key(label), {}).get(phase.key)

    def labelled(self, label: str) -> list[Item]:
        """Every phase's decision of that label, oldest first."""
        return list(self._by_label.get(label_key(label), {}).values())

    def earlier(self, label: str, speaker: Phase) -> list[Item]:
        """Those of `labelled` that came before `speaker`."""
        here = self._view.place_or_end(speaker.key)
        position = self._view.position
        return [decision for decision in self.labelled(label) if position[decision.phase_key] < here]

    def restatements(self, decision: Item) -> list[Item]:
        """Where later CONTEXTs carry a decision forward under its own label, and say whose it is."""
        if not decision.label:
            return []
        carried = [item for item in self.labelled(decision.label) if is_carried(item) and item.id != decision.id]
        return [item for item in carried if (self.original_of(item) or item).id == decision.id]

    def original_of(self, carried: Item) -> Item | None:
        speaker = self._view.phase(carried.phase_key)
        if speaker is None or not carried.label:
            return None
        numbers = mentioned_phases(f"{carried.text[:_ORIGIN_CHARS]} {carried.heading}")
        number = next(iter(numbers), "")
        reference = Reference(carried.label, number, carried.line, bond="tight" if number else "loose")
        resolution = self.resolve(self._view.numbers_in(carried.drawer).reference(reference), speaker)
        if resolution is None or resolution.sureness < LIKELY:
            return None
        return resolution.decision

    def resolve(self, reference: Reference, speaker: Phase, own_labels: Collection[str] = ()) -> Resolution | None:
        """The decision meant. `own_labels` are the keys of labels that `speaker` defines but has not filed."""
        resolution = self._resolve(reference, speaker, own_labels)
        if resolution and reference.bond == "range":
            return Resolution(resolution.decision, GUESS)
        return resolution

    def _resolve(self, reference: Reference, speaker: Phase, own_labels: Collection[str]) -> Resolution | None:
        label = reference.label
        own = self.defined(speaker, label)
        is_own = label_key(label) in own_labels or (own is not None and not is_carried(own))
        if named := self._in_named_phase(reference, speaker):
            if reference.bond != "loose":
                return Resolution(named, SURE)
            if not is_own:
                is_only_one = len(self._originals(label, speaker)) == 1
                return Resolution(named, SURE if is_only_one else LIKELY)
        if reference.phase and reference.bond == "tight" and not names_its_phase(label):
            return None
        if not is_own:
            return self._nearest_earlier(label, speaker)
        if own is None:
            return None
        return Resolution(own, SURE)

    def _in_named_phase(self, reference: Reference, speaker: Phase) -> Item | None:
        if not reference.phase:
            return None
        phase = self._view.meant(reference.phase, speaker)
        if phase is None:
            return None
        return self.defined(phase, reference.label)

    def _nearest_earlier(self, label: str, speaker: Phase) -> Resolution | None:
        originals = self._originals(label, speaker)
        if not originals:
            return None
        if names_its_phase(label):
            return Resolution(originals[-1], SURE)
        if len(originals) == 1:
            return Resolution(originals[-1], LIKELY)
        return Resolution(originals[-1], GUESS)

    def _originals(self, label: str, speaker: Phase) -> list[Item]:
        """The earlier decisions of a label. Those that were carried forward count only when there are no others."""
        earlier = self.earlier(label, speaker)
        return [decision for decision in earlier if not is_carried(decision)] or earlier

    def cited(
        self, references: Iterable[Reference], speaker: Phase, own_labels: Collection[str] = ()
    ) -> dict[str, float]:
        """The ids of other phases' decisions that `speaker` cites, each with how sure that is."""
        sureness: dict[str, float] = {}
        for reference in references:
            resolution = self.resolve(reference, speaker, own_labels)
            if resolution and resolution.decision.phase_key != speaker.key:
                decision_id = resolution.decision.id
                sureness[decision_id] = max(resolution.sureness, sureness.get(decision_id, 0))
        return sureness


def names_its_phase(label: str) -> bool:
    """`D-16-12` is phase 16's, whatever else the sentence mentions."""
    parts = label_key(label).split("-")
    return len(parts) > 2 and parts[2].isdigit()
