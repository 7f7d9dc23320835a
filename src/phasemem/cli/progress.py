"""Progress bars on a terminal, for the steps of a command that take a while."""

from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

#: A step with fewer things to do than this is over before a bar could be read.
_WORTH_A_BAR = 40


class ProgressBars:
    def __init__(self, err: TextIO) -> None:
        self._err = err
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def update(self, step: str, done: int, total: int) -> None:
        """A `total` of 0 means that it is not known."""
        if not self._err.isatty() or 0 < total < _WORTH_A_BAR:
            return
        if self._bars is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bars = Progress(console=Console(stderr=True), transient=True)
            self._bars.start()
        if step not in self._tasks:
            self._tasks[step] = self._bars.add_task(step, total=total or None)
        self._bars.update(self._tasks[step], completed=done)

    def clear(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars = None
        self._tasks = {}
