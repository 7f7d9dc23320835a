"""What every command needs: the palace that its flags mean, and a way to answer."""

import argparse
import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TextIO

from phasemem import config
from phasemem.cli.lines import refusal_lines
from phasemem.cli.options import piped_text, words_argument
from phasemem.cli.progress import ProgressBars
from phasemem.errors import UsageError
from phasemem.model import Capture, as_json
from phasemem.text.terminal import for_terminal

if TYPE_CHECKING:
    from phasemem.memory.wing.opening import Opening
    from phasemem.palace.curating import Curating
    from phasemem.palace.filing import Filing
    from phasemem.palace.recalling import Recalling
    from phasemem.palace.reviewing import Reviewing
    from phasemem.palace.served import ServedPalace

#: Opens the palace where it is not this process's own flags and folder that name it, as in the hub.
Opener = Callable[[], "Opening"]
#: A palace takes its settings as keywords, so `--set` must not reach the keywords that mean something else.
_NOT_SETTINGS = {"project", "workstream", "progress", "self"}


class Streams(NamedTuple):
    out: TextIO
    err: TextIO
    read_input: Callable[[], bytes]


def print_json(value: object, out: TextIO) -> None:
    print_text(json.dumps(as_json(value), ensure_ascii=False), out)


def print_text(text: str, out: TextIO) -> None:
    """All that a command prints goes through here, so that no stored control sequence reaches a terminal."""
    print(for_terminal(text), file=out)


class Call:
    """One run of one command."""

    def __init__(self, options: argparse.Namespace, streams: Streams, opener: Opener | None) -> None:
        self._options = options
        self._out, self._err, self._read_input = streams
        self._opener = opener
        self._bars = ProgressBars(self._err)

    def text(self, words: list[str]) -> str:
        """The text that the command was given; a lone `-` stands for standard input."""
        return piped_text(self._read_input()) if words == ["-"] else words_argument(words)

    @property
    def is_at_terminal(self) -> bool:
        return self._out.isatty()

    def write_bytes(self, parts: Iterable[bytes]) -> None:
        self._out.buffer.writelines(parts)

    @cached_property
    def opening(self) -> "Opening":
        from phasemem.palace.core import open_project

        if self._opener:
            return self._opener()
        options = self._options
        settings = {key: getattr(options, key) for key in config.SETTING_FLAGS.values()}
        settings.update(map(config.assignment, options.set))
        if taken := _NOT_SETTINGS & set(settings):
            raise UsageError(f"there is no setting {taken.pop()}; see CONFIGURATION.md")
        return open_project(options.project, options.ws, self._bars.update, settings)

    @cached_property
    def palace(self) -> "ServedPalace":
        from phasemem.palace.served import ServedPalace

        return ServedPalace(self.opening, self._options.ws)

    # The groups of its operations, for commands that would otherwise spend their time on loading the rest.

    @property
    def recalling(self) -> "Recalling":
        from phasemem.palace.recalling import Recalling

        return Recalling._on(self.opening)

    @property
    def filing(self) -> "Filing":
        from phasemem.palace.filing import Filing

        return Filing._on(self.opening)

    @property
    def curating(self) -> "Curating":
        from phasemem.palace.curating import Curating

        return Curating._on(self.opening)

    @property
    def reviewing(self) -> "Reviewing":
        from phasemem.palace.reviewing import Reviewing

        return Reviewing._on(self.opening)

    def is_on(self) -> bool:
        from phasemem.palace.core import Core

        return Core._on(self.opening).is_on()

    def close(self) -> None:
        self._bars.clear()
        was_opened = "opening" in vars(self)
        if was_opened:
            self.opening.close()

    def answer(self, value: object, lines: Iterable[str], notes: Iterable[str] = ()) -> None:
        """Print `value` for `--json`, else `lines` for a person. Notes go to standard error."""
        self._bars.clear()
        if self._options.json:
            print_json(value, self._out)
            self._out.flush()
            return
        for line in lines:
            print_text(line, self._out)
        self._out.flush()
        for note in notes:
            self.warn(note)

    def warn(self, message: str) -> None:
        print_text(f"phasemem: {message}", self._err)

    def answer_write(self, result: Capture) -> int:
        """Report the saving of one text, and give the exit code."""
        lines = []
        notes = []
        if result.id:
            lines.append(f"{result.outcome} {result.id} in {result.room}")
            if result.reason:
                notes.append(result.reason)
        self.answer(result, lines, notes)
        return self.fail_if_refused([result])

    def fail_if_refused(self, results: Iterable[Capture]) -> int:
        return self.fail_with(refusal_lines(results))

    def fail_with(self, faults: list[str]) -> int:
        """Name each fault, even with `--json`. The exit code is 1 if there is any."""
        for fault in faults:
            self.warn(fault)
        return 1 if faults else 0
