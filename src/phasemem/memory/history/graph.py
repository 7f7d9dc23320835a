"""The temporal graph in networkx: chains of decisions, what is near a phase, and export.

networkx is imported where it is used: it is slow to load, and capture and most searches need none of it.
"""

import json
import re
from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from phasemem.model import Fact

if TYPE_CHECKING:
    import networkx as nx

    Graph = nx.MultiDiGraph[str]

FORMATS = ("json", "graphml", "mermaid")
#: Their facts name an item without quoting it.
_BY_NAME = ("cites", "supersedes", "amends")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Chains:
    """Which decision gave way to which. It never holds a circle."""

    def __init__(self) -> None:
        self._graph: nx.DiGraph[str] | None = None

    def join(self, old: str, new: str) -> bool:
        """False, and no change, when `new` has itself given way to `old`."""
        import networkx as nx

        if old == new or old in self.later(new):
            return False
        self._graph = self._graph or nx.DiGraph()
        self._graph.add_edge(old, new)
        return True

    def later(self, item: str) -> set[str]:
        if self._graph is None or item not in self._graph:
            return set()
        import networkx as nx

        return set(nx.descendants(self._graph, item))

    def through(self, item: str) -> list[str]:
        """All that `item` replaced, then itself, then all that replaced it."""
        if self._graph is None or item not in self._graph:
            return [item]
        import networkx as nx

        chain = self._graph.subgraph({item, *nx.ancestors(self._graph, item), *self.later(item)})
        return list(nx.lexicographical_topological_sort(chain))


class Neighbourhood:
    """Phases, joined to the files and requirements that they touch and to the needs of other phases."""

    def __init__(self, edges: Iterable[tuple[str, str]]) -> None:
        import networkx as nx

        self._graph: nx.Graph[str] = nx.Graph()
        self._graph.add_edges_from(edges)

    def near(self, seeds: Mapping[str, float], among: Container[str]) -> dict[str, float]:
        """Each seed's weight, shared among its neighbours: a file that every phase touches leads nowhere special."""
        reached: dict[str, float] = {}
        for seed in sorted(seed for seed in seeds if seed in self._graph):
            neighbours = [node for node in self._graph.neighbors(seed) if node in among]
            for node in neighbours:
                reached[node] = reached.get(node, 0) + seeds[seed] / len(neighbours)
        return reached


def temporal_graph(facts: Iterable[Fact]) -> "Graph":
    """A node for each end of a fact, and an edge for each fact with both of its times."""
    import networkx as nx

    graph: Graph = nx.MultiDiGraph()
    for fact in facts:
        for node, label in ((fact.subject_id, fact.subject), (fact.object_id, fact.object)):
            # An item's node is labelled by its words, where any fact gives them.
            if node not in graph or fact.predicate not in _BY_NAME:
                graph.add_node(node, kind=node.partition(":")[0], label=_NOT_XML.sub(" ", label))
        names = ("predicate", "valid_from", "valid_to", "learned_at", "source", "line", "item", "provenance")
        values = {name: getattr(fact, name) for name in names if getattr(fact, name)}
        graph.add_edge(
            fact.subject_id,
            fact.object_id,
            key=f"e{graph.graph.setdefault('facts', 0)}",
            **{name: _NOT_XML.sub(" ", value) if isinstance(value, str) else value for name, value in values.items()},
        )
        graph.graph["facts"] += 1
    return graph


def export(graph: "Graph", form: str) -> str:
    import networkx as nx

    if form == "graphml":
        return "\n".join(nx.generate_graphml(graph, named_key_ids=True)) + "\n"
    if form == "json":
        data: dict[str, Any] = nx.node_link_data(graph, edges="edges")
        return json.dumps(data, ensure_ascii=False, indent=1) + "\n"
    names = {node: f"n{at}" for at, node in enumerate(graph)}
    nodes = [f'    {names[node]}["{_mermaid(label)}"]' for node, label in graph.nodes(data="label", default="")]
    edges = [
        f'    {names[a]} {"-.->" if "valid_to" in data else "-->"}|"{_mermaid(data["predicate"])}"| {names[b]}'
        for a, b, data in graph.edges(data=True)
    ]
    return "\n".join(["flowchart LR", *nodes, *edges]) + "\n"


def _mermaid(label: str) -> str:
    """Short, and with every character that Mermaid could take for syntax written as an entity."""
    words = " ".join(label.replace("**", "").split())
    words = words if len(words) <= 80 else f"{words[:79]}…"
    return re.sub(r"[^\w .,:/'()…-]", lambda match: f"#{ord(match[0])};", words)
