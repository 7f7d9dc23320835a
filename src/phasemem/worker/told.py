"""What each agent has been told unasked. It is held in the hub's memory, and nowhere else."""

import threading
from collections import Counter, OrderedDict
from dataclasses import dataclass, field

#: Far more than are at work at once. The one that was heard from longest ago is forgotten.
_MOST_AGENTS = 1000


@dataclass(slots=True)
class Told:
    #: The ids of the items.
    items: set[str] = field(default_factory=set)
    #: By hook point, the characters that it has added.
    chars: Counter[str] = field(default_factory=Counter)


class Listeners:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._told: OrderedDict[tuple[str, str], Told] = OrderedDict()

    def of(self, session: str, agent: str) -> Told:
        with self._lock:
            told = self._told.pop((session, agent), None) or Told()
            self._told[session, agent] = told
            if len(self._told) > _MOST_AGENTS:
                self._told.popitem(last=False)
            return told
