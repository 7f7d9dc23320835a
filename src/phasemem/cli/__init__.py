"""The commands that a person types. Each module of `commands/` parses, calls the palace, and prints."""

import argparse
import contextlib
import traceback
from collections.abc import Callable
from typing import NoReturn, TextIO

from phasemem import __version__, guard, log
from phasemem.cli import commands
from phasemem.cli.call import Call, Opener, Streams, print_json, print_text
from phasemem.cli.options import add_shared_options
from phasemem.errors import PhasememError, UsageError, one_line
from phasemem.files import discard_output
from phasemem.ipc.client import standard_input
from phasemem.ipc.command_table import COMMANDS

__all__ = ["COMMANDS", "main", "parser_for"]

_EXIT_FAILED = 1
_EXIT_USAGE = 2
_EXIT_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parser_for(command: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"phasemem {command}", description=COMMANDS[command], allow_abbrev=False)
    commands.load(command).configure(parser)
    add_shared_options(parser)
    return parser


def main(
    arguments: list[str],
    out: TextIO,
    err: TextIO,
    opener: Opener | None = None,
    read_input: Callable[[], bytes] = standard_input,
) -> int:
    """Run the command that `arguments` start with, and give its exit code."""
    try:
        code = _run(arguments, Streams(out, err, read_input), opener)
        out.flush()
        return code
    except BrokenPipeError:
        return discard_output()
    except KeyboardInterrupt:
        print("phasemem: interrupted; what was filed so far is kept", file=err)
        return _EXIT_INTERRUPTED
    except Exception as error:  # noqa: BLE001 - the boundary of a command
        message = guard.printable(one_line(error))
        if not isinstance(error, PhasememError):
            log.write("error", "crash", command=arguments[0], traceback=traceback.format_exc())
            message += f"; this is a fault in phasemem, and {log.path()} has the details"
        if "--json" in arguments:
            print_json({"error": message}, out)
        print_text(f"phasemem: {message}", err)
        return _EXIT_USAGE if isinstance(error, UsageError) else _EXIT_FAILED


def _run(arguments: list[str], streams: Streams, opener: Opener | None) -> int:
    out, err, _ = streams
    command = arguments[0] if arguments else ""
    if command == "--version":
        print(f"phasemem {__version__}", file=out)
        return 0
    if command in ("-h", "--help", "help"):
        print(_overview(), file=out)
        return 0
    if not command:
        print(_overview(), file=err)
        return _EXIT_USAGE
    if command not in COMMANDS:
        raise UsageError(f"there is no command {command}; see phasemem --help")
    options = _parse(command, arguments[1:])
    with contextlib.closing(Call(options, streams, opener)) as call:
        if options.if_enabled and not call.is_on():
            reason = "memory is off, so nothing was done"
            call.answer({"status": "disabled", "reason": reason}, [], [reason])
            return 0
        code: int | None = commands.load(command).run(call, options)
        return code or 0


def _parse(command: str, arguments: list[str]) -> argparse.Namespace:
    """Options may stand among a command's words, unless `--` is there to say where the options end."""
    parser = parser_for(command)
    if "--" in arguments:
        return parser.parse_args(arguments)
    return parser.parse_intermixed_args(arguments)


def _overview() -> str:
    listed = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
    return f"usage: phasemem COMMAND [options]\n\n{listed}\n\nphasemem COMMAND --help says more."
