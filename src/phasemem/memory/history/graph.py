"""The temporal graph in networkx, and its export.

networkx is imported where it is used: it is slow to load, and capture and most searches need none of it.
"""

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from phasemem.model import Fact
from phasemem.patterns import regex

if TYPE_CHECKING:
    import networkx as nx

    Graph = nx.MultiDiGraph[str]

FORMATS = ("json", "graphml", "mermaid")
#: Their facts name an item without quoting it.
_BY_NAME = ("cites", "supersedes", "amends")
_EDGE_FIELDS = ("predicate", "valid_from", "valid_to", "learned_at", "source", "line", "item", "provenance")
_NOT_XML = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MERMAID_LABEL_CHARS = 80


def temporal_graph(facts: Iterable[Fact]) -> "Graph":
    """A node for each end of a fact, and an edge for each fact with both of its times."""
    import networkx as nx

    graph: Graph = nx.MultiDiGraph()
    for number, fact in enumerate(facts):
        for node, label in ((fact.subject_id, fact.subject), (fact.object_id, fact.object)):
            # An item's node is labelled by its words, where any fact gives them.
            if node not in graph or fact.predicate not in _BY_NAME:
                graph.add_node(node, kind=node.partition(":")[0], label=_for_xml(label))
        values = {name: _for_xml(getattr(fact, name)) for name in _EDGE_FIELDS if getattr(fact, name)}
        graph.add_edge(fact.subject_id, fact.object_id, key=f"e{number}", **values)
        graph.graph["facts"] = number + 1
    return graph


def export(graph: "Graph", form: str) -> str:
    import networkx as nx

    if form == "graphml":
        return "\n".join(nx.generate_graphml(graph, named_key_ids=True)) + "\n"
    if form == "json":
        return json.dumps(nx.node_link_data(graph, edges="edges"), ensure_ascii=False, indent=1) + "\n"
    return _as_mermaid(graph)


def _for_xml(value: str | int) -> str | int:
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


def _as_mermaid(graph: "Graph") -> str:
    names = {node: f"n{number}" for number, node in enumerate(graph)}
    lines = ["flowchart LR"]
    for node, label in graph.nodes(data="label", default=""):
        lines.append(f'    {names[node]}["{_mermaid_label(label)}"]')
    for subject, target, fact in graph.edges(data=True):
        arrow = "-.->" if "valid_to" in fact else "-->"
        lines.append(f'    {names[subject]} {arrow}|"{_mermaid_label(fact["predicate"])}"| {names[target]}')
    return "\n".join(lines) + "\n"


def _mermaid_label(label: str) -> str:
    """Short, and with every character that Mermaid could take for syntax written as an entity."""
    words = " ".join(label.replace("**", "").split())
    if len(words) > _MERMAID_LABEL_CHARS:
        words = f"{words[: _MERMAID_LABEL_CHARS - 1]}…"
    return re.sub(r"[^\w .,:/'()…-]", lambda match: f"#{ord(match[0])};", words)
