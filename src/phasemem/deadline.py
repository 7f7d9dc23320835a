"""A time limit that is handed inward."""

import time


class Deadline:
    __slots__ = ("_ends",)

    def __init__(self, seconds: float = float("inf")) -> None:
        self._ends = time.monotonic() + seconds

    @property
    def left_s(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.left_s == 0

    @property
    def endless(self) -> bool:
        return self._ends == float("inf")

    def share(self, part: float) -> "Deadline":
        """A nearer deadline, for one step that must leave time for the steps after it."""
        return Deadline(self.left_s * part)
