"""Which decision a rejected option lost to. The rejection stands only as long as that decision does."""

from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.history.view import View
from phasemem.model import Item
from phasemem.text.likeness import terms

#: How much of the chosen option's words the decision must have.
_LEAST_SHARE = 0.5


def passed_over_for(view: View, decision: Item) -> list[Item]:
    if decision.kind != ItemKind.DECISION:
        return []
    rejected = (item for item in view.written_of(decision.phase_key) if item.kind == ItemKind.REJECTED)
    return [item for item in rejected if (choice_of(view, item) or item).id == decision.id]


def choice_of(view: View, rejected: Item) -> Item | None:
    """The one decision of its phase that says what was chosen. None when none does, or several do equally."""
    chosen = terms(rejected.detail.get("chosen", ""))
    subject = terms(rejected.detail.get("subject", ""))
    of_phase = [item for item in view.written_of(rejected.phase_key) if item.kind == ItemKind.DECISION]
    decisions = [item for item in of_phase if item.artifact == DrawerKind.CONTEXT] or of_phase

    def fit(decision: Item) -> tuple[int, int]:
        words = terms(f"{decision.heading} {decision.text}")
        return len(words & chosen), len(words & subject)

    fits = [fit(decision) for decision in decisions]
    if not chosen or not fits:
        return None
    best = max(fits)
    shared_with_chosen, _ = best
    if shared_with_chosen < _LEAST_SHARE * len(chosen) or fits.count(best) > 1:
        return None
    return decisions[fits.index(best)]
