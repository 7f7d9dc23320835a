"""Which decision gave way to which, as a graph of their ids that never holds a circle.

networkx is slow to load, so it is imported only once there is a reversal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx as nx


class Chains:
    def __init__(self) -> None:
        self._graph: nx.DiGraph[str] | None = None

    def would_circle(self, old_id: str, new_id: str) -> bool:
        """Whether the new decision is the old one, or has itself given way to it."""
        return old_id == new_id or old_id in self.later(new_id)

    def join(self, old_id: str, new_id: str) -> bool:
        """Record that the old decision gave way to the new. False, and no change, when that would make a circle."""
        import networkx as nx

        if self.would_circle(old_id, new_id):
            return False
        if self._graph is None:
            self._graph = nx.DiGraph()
        self._graph.add_edge(old_id, new_id)
        return True

    def later(self, item_id: str) -> set[str]:
        """All that replaced an item, however many steps on."""
        if self._graph is None or item_id not in self._graph:
            return set()
        import networkx as nx

        return set(nx.descendants(self._graph, item_id))

    def through(self, item_id: str) -> list[str]:
        """All that an item replaced, then itself, then all that replaced it."""
        if self._graph is None or item_id not in self._graph:
            return [item_id]
        import networkx as nx

        chain = {*nx.ancestors(self._graph, item_id), item_id, *self.later(item_id)}
        return list(nx.lexicographical_topological_sort(self._graph.subgraph(chain)))
