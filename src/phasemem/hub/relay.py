"""Stand in for the standard streams of a command that was typed in another process."""

import io

from phasemem.ipc import wire


class InputWanted(BaseException):
    """The caller is to read its standard input and ask again. It is no failure, so a command must not catch it."""


def input_of(request: wire.Request) -> bytes:
    """Only the command knows whether it reads standard input, and reading it needlessly could wait for ever."""
    if request.input is None:
        raise InputWanted
    return wire.from_text(request.input)


class Output(io.TextIOWrapper):
    def __init__(self, is_terminal: bool) -> None:
        self._written = io.BytesIO()
        self._is_terminal = is_terminal
        super().__init__(self._written, encoding="utf-8", errors="backslashreplace")

    def isatty(self) -> bool:
        return self._is_terminal

    def sent(self) -> str:
        self.flush()
        return wire.as_text(self._written.getvalue())
