"""The links that someone has ruled on, and finding a verdict's two decisions after their files have changed."""

from dataclasses import dataclass
from enum import StrEnum

from phasemem.ledger.tables.curation import Verdict
from phasemem.memory.capture.former_ids import FORMERLY
from phasemem.memory.history.aliases import Aliases
from phasemem.memory.history.links.link import Link, Pair, Relation
from phasemem.memory.history.view import Shelved, View
from phasemem.model import Excerpt, Item
from phasemem.text.likeness import overlap

#: How much of its words an edited decision must keep to be the same decision.
LEAST_OVERLAP_AFTER_EDIT = 0.6


class Ruling(StrEnum):
    """What a verdict may say of an old and a new decision."""

    SUPERSEDES = "supersedes"
    AMENDS = "amends"
    #: The new one changes nothing of the old, whatever an artifact or a guess says.
    DISMISSED = "dismissed"


#: The link that each ruling makes, if it makes one.
_RELATIONS: dict[str, Relation | None] = {
    Ruling.SUPERSEDES: Relation.SUPERSEDES,
    Ruling.AMENDS: Relation.AMENDS,
    Ruling.DISMISSED: None,
}


@dataclass(frozen=True, slots=True)
class Ruled:
    """A verdict with its two decisions as they are worded today."""

    verdict: Verdict
    old: Item
    new: Item

    @property
    def pair(self) -> Pair:
        return Pair(self.old.id, self.new.id)

    @property
    def link(self) -> Link | None:
        # A ruling that is not known here marks the old decision, and hides nothing.
        relation = _RELATIONS.get(self.verdict.verdict, Relation.AMENDS)
        if relation is None:
            return None
        return Link(relation, self.old, self.new, statement=None, learned_at=self.verdict.at)


def address_of(item: Item) -> str:
    """What still names a decision once its wording has changed. A verdict keeps it as the decision's `place`."""
    if item.label:
        return f"{item.drawer}/{item.label}"
    return item.id


def ruled(view: View) -> list[Ruled]:
    """The verdicts whose two decisions are still there, oldest first."""
    verdicts = [verdict for verdict in view.ledger.curation.verdicts() if view.knew(verdict.at)]
    if not verdicts:
        return []
    finder = _Finder(view)
    rulings = []
    for verdict in verdicts:
        old = finder.find(verdict.old, verdict.old_place)
        new = finder.find(verdict.new, verdict.new_place)
        if old and new:
            rulings.append(Ruled(verdict, old, new))
    return rulings


class _Finder:
    def __init__(self, view: View) -> None:
        self._view = view
        self._items = {row.item.id: row.item for row in view.written}
        self._aliases = Aliases(view.ledger, view.survey)

    def find(self, item_id: str, address: str) -> Item | None:
        if item_id not in self._items and item_id in self._view.heirs:
            return self._view.heirs[item_id]
        if item_id not in self._items and not self._view.ledger.readings.drawer_of(item_id):
            # The verdict comes from a palace that knows the decision by another id.
            drawer_id, slash, label = address.partition("/")
            drawer_id = self._aliases.drawer(drawer_id) or drawer_id
            address = f"{drawer_id}{slash}{label}"
            item_id = self._aliases.item(item_id) or item_id
        return self._items.get(item_id) or self._reworded(item_id, address)

    def _reworded(self, item_id: str, address: str) -> Item | None:
        """What an edit made of a decision. A label alone is not enough: deleting one renumbers the rest."""
        shelved = self._view.shelves.get(address.partition("/")[0])
        if shelved is None:
            return None
        former = self._former_wording(shelved, item_id)
        if former is None:
            return None
        items = [item for item in self._view.written_in(shelved) if item.kind == former.kind]
        for item in items:
            is_only_relabelled = item.text.replace(item.label, former.label, 1) == former.text
            if is_only_relabelled:
                return item
        for item in items:
            if address_of(item) == address and overlap(item.text, former.text) >= LEAST_OVERLAP_AFTER_EDIT:
                return item
        return None

    def _former_wording(self, shelved: Shelved, item_id: str) -> Excerpt | None:
        readings = {version.reading for version in self._view.own_versions(shelved.drawer.id)}
        for stored in self._view.ledger.readings.items(readings):
            if item_id in (stored.id, *stored.excerpt.detail.get(FORMERLY, ())):
                return stored.excerpt
        return None
