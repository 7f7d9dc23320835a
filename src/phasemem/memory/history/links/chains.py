"""Which decision gave way to which, as a graph of their ids that never holds a circle."""

from collections import defaultdict


class Chains:
    def __init__(self) -> None:
        self._successors: dict[str, set[str]] = defaultdict(set)
        self._predecessors: dict[str, set[str]] = defaultdict(set)

    def would_circle(self, old_id: str, new_id: str) -> bool:
        """Whether the new decision is the old one, or has itself given way to it."""
        return old_id == new_id or old_id in self.later(new_id)

    def join(self, old_id: str, new_id: str) -> bool:
        """Record that the old decision gave way to the new. False, and no change, when that would make a circle."""
        if self.would_circle(old_id, new_id):
            return False
        self._successors[old_id].add(new_id)
        self._predecessors[new_id].add(old_id)
        return True

    def later(self, item_id: str) -> set[str]:
        """All that replaced an item, however many steps on."""
        return _reached(self._successors, item_id)

    def through(self, item_id: str) -> list[str]:
        """All that an item replaced, then itself, then all that replaced it."""
        chain = {*_reached(self._predecessors, item_id), item_id, *self.later(item_id)}
        if len(chain) == 1:
            return [item_id]
        # It is slow to load, and only a decision's story needs the order.
        import networkx as nx

        graph = nx.DiGraph([(old, new) for old in chain for new in self._successors.get(old, ()) if new in chain])
        return list(nx.lexicographical_topological_sort(graph))


def _reached(steps: dict[str, set[str]], start: str) -> set[str]:
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        new = steps.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached
