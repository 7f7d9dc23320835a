"""Resolve a mention such as `D-04` or `Phase 3 D-04` to the decision that it means."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from phasemem.memory.history.view import View
from phasemem.model import Item, Phase, Reference
from phasemem.planning.syntax.references import label_key, mentioned_phases

#: How sure a resolution is. From `SURE` up, the text names that decision and no other.
SURE, LIKELY, GUESS = 1.0, 0.6, 0.3


class Citations:
    def __init__(self, view: View) -> None:
        self._view = view
        self._labelled: dict[str, dict[str, Item]] = defaultdict(dict)
        for row in view.written:
            item = row.item
            if item.kind == "decision" and item.label and item.artifact == "context":
                known = self._labelled[label_key(item.label)].get(item.phase_key)
                if known is None or (known.detail.get("carried") and not item.detail.get("carried")):
                    self._labelled[label_key(item.label)][item.phase_key] = item

    def defined(self, phase: Phase, label: str) -> Item | None:
        return self._labelled.get(label_key(label), {}).get(phase.key)

    def holders(self, label: str) -> list[Item]:
        """Every phase's decision of that id, oldest first."""
        return list(self._labelled.get(label_key(label), {}).values())

    def restatements(self, decision: Item) -> list[Item]:
        """Where later CONTEXTs carry a decision forward under its own id, and say whose it is."""
        found = []
        for item in self.holders(decision.label) if decision.label else ():
            if item.detail.get("carried") and item.id != decision.id and (speaker := self._view.phase(item.phase_key)):
                number = next(iter(mentioned_phases(f"{item.text[:80]} {item.heading}")), "")
                reference = Reference(item.label, number, item.line, "tight" if number else "loose")
                meant = self.resolve(self._view.numbers_in(item.drawer).reference(reference), speaker)
                found += [item] if meant and meant[0].id == decision.id and meant[1] >= LIKELY else []
        return found

    def resolve(self, reference: Reference, speaker: Phase, own: Collection[str] = ()) -> tuple[Item, float] | None:
        """The decision meant, and how sure that is. `own` are ids that `speaker` defines but has not filed."""
        view, key = self._view, label_key(reference.label)
        holders = self._labelled.get(key, {})
        local = holders.get(speaker.key)
        is_own = key in own or (local is not None and not local.detail.get("carried"))
        named = view.meant(reference.phase, speaker) if reference.phase else None
        here = view.position.get(speaker.key, len(view.phases))
        earlier = [item for phase, item in holders.items() if view.position[phase] < here]
        earlier = [item for item in earlier if not item.detail.get("carried")] or earlier
        # `D-16-12` names its own phase, whatever else the sentence mentions.
        is_compound = key.count("-") > 1 and key.split("-")[2].isdigit()
        found: tuple[Item, float] | None = None
        if named and named.key in holders and (reference.bond != "loose" or not is_own):
            found = holders[named.key], SURE if reference.bond != "loose" or len(earlier) == 1 else LIKELY
        elif reference.phase and reference.bond == "tight" and not is_compound:
            found = None
        elif is_own:
            found = (local, SURE) if local else None
        elif earlier:
            found = earlier[-1], SURE if is_compound else LIKELY if len(earlier) == 1 else GUESS
        return (found[0], min(found[1], GUESS)) if found and reference.bond == "range" else found

    def cited(self, references: Iterable[Reference], speaker: Phase, own: Collection[str] = ()) -> dict[str, float]:
        """The ids of other phases' decisions that `speaker` cites, each with how sure that is."""
        cited: dict[str, float] = {}
        for reference in references:
            found = self.resolve(reference, speaker, own)
            if found and found[0].phase_key != speaker.key:
                cited[found[0].id] = max(found[1], cited.get(found[0].id, 0))
        return cited
