"""What every operation works with: one checkout, its settings and its wing of the ledger."""

from collections.abc import Callable
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.config.values import Values
from phasemem.deadline import Deadline
from phasemem.ledger import Ledger
from phasemem.memory.wing.warm import Warm

#: Told the name of a long step, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    """For when nobody watches."""


@dataclass(frozen=True, slots=True)
class Workspace:
    project: Project
    settings: Values
    ledger: Ledger
    deadline: Deadline
    progress: Progress
    warm: Warm
    #: `cross_project_tunnels` is on, by the user's own word.
    reads_other_wings: bool = False
    #: What the project is known by: its path, its remote and its root commit.
    marks: frozenset[str] = frozenset()

    @property
    def checkout(self) -> str:
        """What the ledger calls this checkout, among all those of all machines that share the palace."""
        return self.ledger.database.machine + checkout_key(self.project.root)


def checkout_key(root: str) -> str:
    """A root's path as text that can be stored, even if its bytes are not UTF-8."""
    return root.encode("utf-8", "backslashreplace").decode()
