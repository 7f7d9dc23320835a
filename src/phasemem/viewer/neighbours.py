"""The small graph that the page draws around one item."""

from collections import Counter, defaultdict
from typing import Any

from phasemem.memory.history import facts
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.model import Fact, Item
from phasemem.text import quoting

#: Of the edges with one predicate and one direction.
_MOST_EDGES = 4
_LABEL_CHARS = 120
#: What is shown of the item's phase.
_PHASE_PREDICATES = ("requires", "touches", "addresses")


def around(view: Knowledge, item: Item) -> tuple[list[dict[str, Any]], int]:
    """The facts that have the item at one end, and what its phase requires and touches; and how many more there are."""
    node = f"item:{item.id}"
    phase_node = f"phase:{item.phase_key}"
    by_node = view.derived(_facts_by_node)
    # That its own phase's plans cite it is no news.
    own = [fact for fact in by_node.get(node, ()) if (fact.predicate, fact.subject_id) != ("cites", phase_node)]
    from_phase = [fact for fact in by_node.get(phase_node, ()) if fact.subject_id == phase_node]
    wider = [fact for fact in from_phase if fact.predicate in _PHASE_PREDICATES]
    seen: Counter[tuple[str, bool]] = Counter()
    edges = []
    for fact in (*own, *wider):
        is_outward = fact.object_id != node
        seen[fact.predicate, is_outward] += 1
        if seen[fact.predicate, is_outward] > _MOST_EDGES:
            continue
        if is_outward:
            far_end = _node(view, fact.object_id, fact.object)
        else:
            far_end = _node(view, fact.subject_id, fact.subject)
        edges.append({**far_end, "predicate": fact.predicate, "out": is_outward, "via_phase": fact not in own})
    return edges, seen.total() - len(edges)


def _node(view: Knowledge, node: str, label: str) -> dict[str, Any]:
    """Only an item gets an id. The page opens a file by its label."""
    kind, _, name = node.partition(":")
    item_id = name if kind == "item" else None
    if item_id and item_id in view.items:
        label = view.items[item_id].text
    return {"kind": kind, "id": item_id, "label": quoting.cut(quoting.one_line(label), _LABEL_CHARS)}


def _facts_by_node(view: Knowledge) -> dict[str, list[Fact]]:
    by_node = defaultdict(list)
    for fact in facts.facts(Moment(view), history=True):
        by_node[fact.subject_id].append(fact)
        by_node[fact.object_id].append(fact)
    return by_node
