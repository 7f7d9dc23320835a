"""The facts of a wing, with their ends written out and the times at which they held."""

from phasemem.ledger.readings import Triple
from phasemem.memory.view import Shelved, View
from phasemem.model import Fact, Item


def facts(view: View, history: bool = False) -> list[Fact]:
    items = view.items | ({row.item.id: row.item for row in view.former_rows} if history else {})
    owners = {shelved.version.reading: shelved for shelved in view.shelves.values()}
    former = {version.reading: (shelved, version) for shelved, version, _ in view.former_versions()}
    learned: dict[tuple[str, str, str], str] = {}
    for reading, triple in view.ledger.readings.facts(former):
        learned.setdefault(triple[1:4], former[reading][1].captured_at)
    found: dict[tuple[str, str, str], Fact] = {}
    for reading, triple in view.ledger.readings.facts([*owners, *(former if history else ())]):
        shelved = owners.get(reading) or former[reading][0]
        at = min(shelved.learned_at, learned.get(triple[1:4], shelved.learned_at))
        if triple.item in items:
            found[triple[1:4]] = _fact(view, items, shelved, triple, at)
    return sorted(found.values(), key=lambda fact: (fact.valid_from or "", fact.source or "", fact.line))


def _fact(view: View, items: dict[str, Item], shelved: Shelved, triple: Triple, learned_at: str) -> Fact:
    def written(end: str) -> str:
        kind, _, name = end.partition(":")
        if kind == "phase" and (phase := view.phase(name)):
            return phase.name
        return items[name].detail.get("issue") or items[name].text if kind == "item" else name

    item = items[triple.item or ""]
    subject, target = written(triple.subject), written(triple.object)
    return Fact(
        subject,
        triple.predicate,
        target,
        item.valid_from,
        item.valid_to,
        learned_at,
        shelved.source,
        item.line,
        item.id,
    )
