"""What every command needs: the palace that its flags mean, progress on a terminal, and printing."""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from phasemem import config
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import UsageError
from phasemem.files import decode
from phasemem.model import Capture, Item, as_json
from phasemem.text import quoting

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from phasemem.palace.served import ServedPalace

_WORTH_A_BAR = 40


def print_json(value: object, out: TextIO) -> None:
    print(json.dumps(as_json(value), ensure_ascii=False), file=out)


class Call:
    def __init__(
        self, options: argparse.Namespace, out: TextIO, err: TextIO, opener: "Callable[[], ServedPalace] | None"
    ) -> None:
        self._options, self._out, self._err, self._opener = options, out, err, opener
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    @cached_property
    def palace(self) -> "ServedPalace":
        from phasemem.palace.served import ServedPalace

        if self._opener:
            return self._opener()
        options = self._options
        settings = {key: getattr(options, key) for key in config.SETTING_FLAGS.values()}
        settings.update(map(config.assignment, options.set))
        if taken := {"project", "workstream", "progress", "self"} & set(settings):
            raise UsageError(f"there is no setting {taken.pop()}; see CONFIGURATION.md")
        return ServedPalace.at(options.project, workstream=options.ws, progress=self._progress, **settings)

    def close(self) -> None:
        self._clear()
        if "palace" in vars(self):
            self.palace.close()

    def answer(self, value: object, lines: Iterable[str], notes: Iterable[str] = ()) -> None:
        """Print `value` for `--json`, else `lines` for a person. Notes go to standard error."""
        self._clear()
        if self._options.json:
            print_json(value, self._out)
            self._out.flush()
            return
        for line in lines:
            print(line, file=self._out)
        self._out.flush()
        for note in notes:
            self.warn(note)

    def warn(self, message: str) -> None:
        print(f"phasemem: {message}", file=self._err)

    def answer_write(self, result: Capture) -> int:
        """Report the saving of one text. A refusal is a failure."""
        self.answer(
            result,
            [f"{result.outcome} {result.id} in {result.room}"] if result.id else [],
            [result.reason] if result.id and result.reason else [],
        )
        return self.fail_if_refused([result])

    def fail_if_refused(self, results: Iterable[Capture]) -> int:
        refused = [result for result in results if result.outcome == "refused"]
        for result in refused:
            self.warn(f"refused {result.source or 'the text'}: {result.reason}")
        return int(bool(refused))

    def _progress(self, step: str, done: int, total: int) -> None:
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

    def _clear(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._tasks = None, {}


def time_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--as-of", metavar="PHASE|DATE", help="what stood once that phase had decided, or on that day")
    parser.add_argument("--history", action="store_true", help="also what no longer stands")


def cited(item: Item) -> str:
    """An item's citation, with what has become of it."""
    fate = [f"ended {item.valid_to}"] if item.valid_to else []
    fate += [f"superseded by {item.superseded_by}"] if item.superseded_by else []
    fate += [f"amended by {' and '.join(item.amended_by)}"] if item.amended_by else []
    return f"[{', '.join([item.citation, *fate])}]"


def brief_line(item: Item) -> str:
    return f"{quoting.cut(quoting.one_line(item.text), 200)} {cited(item)}"


def text_argument(words: list[str]) -> str:
    """The text that a command was given; a lone `-` stands for standard input."""
    if words == ["-"]:
        content = sys.stdin.buffer.read(4 * MAX_FILE_BYTES + 8) if sys.stdin else b""
        with contextlib.suppress(UnicodeDecodeError):
            # UTF-8 is kept as it came, line ends and all, so that `show` gives the same bytes back.
            if b"\0" not in content and decode(content).strip():
                return content.decode()
        return decode(content)
    return words_argument(words)


def words_argument(words: list[str]) -> str:
    """Arguments as UTF-8, even where the locale made Python read them as something else."""
    text = " ".join(words)
    return decode(text.encode("utf-8", "surrogateescape")) if any("\udc80" <= c <= "\udcff" for c in text) else text
