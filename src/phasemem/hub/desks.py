"""Each project's warm state, lent to one request at a time."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Iterator

from phasemem.checkout.project import Project
from phasemem.deadline import Deadline
from phasemem.embedding.chroma import Chroma
from phasemem.memory.wing.warm import Warm

_MOST_DESKS = 8
#: As a lock's timeout.
_FOR_EVER = -1


class Desk:
    def __init__(self, index: Chroma) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._warm = Warm(index, has_helper=True)

    @contextlib.contextmanager
    def seat(self, patience: Deadline) -> Iterator[Warm]:
        """The warm state; or, when another request keeps it too long, a cold one."""
        with self.warm_seat(patience) as warm:
            yield warm or Warm(self._index, has_helper=True)

    @contextlib.contextmanager
    def warm_seat(self, patience: Deadline) -> Iterator[Warm | None]:
        """The warm state; or None, when another request keeps it too long."""
        timeout_s = _FOR_EVER if patience.endless else patience.left_s
        if not self._lock.acquire(timeout=timeout_s):
            yield None
            return
        try:
            yield self._warm
        finally:
            self._lock.release()


class Desks:
    """The desks of the projects that were served most lately."""

    def __init__(self, index: Chroma) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._desks: OrderedDict[str, Desk] = OrderedDict()

    def __len__(self) -> int:
        return len(self._desks)

    def of(self, project: Project) -> Desk:
        with self._lock:
            desk = self._desks.pop(project.planning, None) or Desk(self._index)
            self._desks[project.planning] = desk
            if len(self._desks) > _MOST_DESKS:
                self._desks.popitem(last=False)
            return desk
