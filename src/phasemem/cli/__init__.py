"""The commands that a person types. Each module parses, calls the palace, and prints."""

import argparse
import contextlib
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn, TextIO

from phasemem import __version__, config, guard, log
from phasemem.cli.call import Call, print_json
from phasemem.errors import PhasememError, UsageError, one_line
from phasemem.files import discard_output

if TYPE_CHECKING:
    from phasemem.palace.served import ServedPalace

COMMANDS = {
    "recall": "write MEMORY-RECALL.md for a phase, or print a brief on a topic",
    "search": "search the project's memory",
    "show": "print a drawer byte for byte, or one item",
    "save": "file a note",
    "capture": "file a phase's artifacts, or named files",
    "sync": "file and embed everything",
    "forget": "erase a drawer or an item from the palace",
    "facts": "list the facts that hold, now or at an earlier time",
    "why": "tell a decision's story",
    "supersede": "rule that one decision replaces another, or does not",
    "check": "check a phase's plans against memory",
    "graph": "export the facts as node-link JSON, GraphML or Mermaid",
    "curate": "do what is due when a phase ships",
    "prune": "retire what was deleted from the project",
    "tunnels": "list the links to other projects",
    "import": "bring in instruction files, an export, GSD's graph or a MemPalace",
    "export": "print this project's whole memory as JSON Lines",
    "mine": "file a folder of Markdown and text",
    "sessions": "list who is working, or register an agent",
    "claim": "claim paths for an agent",
    "release": "release an agent's claims",
    "handoff": "pass work from one agent to another",
    "diary": "read or write the diary",
    "wake-up": "print what a new conversation should know",
    "status": "show what is and is not in the palace",
    "doctor": "check the installation and say how to mend it",
    "repair": "rebuild every index, and salvage a damaged ledger",
    "hub": "start, stop or look at the process that keeps memory warm",
    "init": "switch hooks on for this project, and sync",
    "install": "install into GSD, Claude Code or Pi",
    "uninstall": "take that out again; the palace stays",
    "mcp": "serve the palace as MCP tools",
    "ui": "browse the memory in a local page",
    "completion": "print a shell's completion script",
    "hook": "run one of the loop's hooks; always exits 0",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parser_for(command: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"phasemem {command}", description=COMMANDS[command], allow_abbrev=False)
    import_module(f"phasemem.cli.commands.{_module(command)}").configure(parser)
    shared = parser.add_argument_group("for every command")
    shared.add_argument("--json", action="store_true", help="print one JSON object")
    shared.add_argument("--project", metavar="DIR", help="the project; by default found upward from here")
    shared.add_argument("--ws", metavar="NAME", help="the GSD workstream")
    shared.add_argument("--if-enabled", action="store_true", help="do nothing where hooks are off")
    for flag, key in config.SETTING_FLAGS.items():
        shared.add_argument(flag, dest=key, metavar="VALUE", help=f"the setting {key}")
    shared.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    return parser


def _module(command: str) -> str:
    return "import_" if command == "import" else command.replace("-", "_")


def _overview() -> str:
    listed = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
    return f"usage: phasemem COMMAND [options]\n\n{listed}\n\nphasemem COMMAND --help says more."


def main(arguments: list[str], out: TextIO, err: TextIO, opener: "Callable[[], ServedPalace] | None" = None) -> int:
    """`opener` gives the palace where it is not this process's own flags and folder that name it."""
    try:
        code = _run(arguments, out, err, opener)
        out.flush()
        return code
    except BrokenPipeError:
        return discard_output()
    except KeyboardInterrupt:
        print("phasemem: interrupted; what was filed so far is kept", file=err)
        return 130
    except Exception as error:  # noqa: BLE001 - the boundary of a command
        message = guard.printable(one_line(error))
        if not isinstance(error, PhasememError):
            log.write("error", "crash", command=arguments[0], traceback=traceback.format_exc())
            message += f"; this is a fault in phasemem, and {log.path()} has the details"
        if "--json" in arguments:
            print_json({"error": message}, out)
        print(f"phasemem: {message}", file=err)
        return 2 if isinstance(error, UsageError) else 1


def _run(arguments: list[str], out: TextIO, err: TextIO, opener: "Callable[[], ServedPalace] | None") -> int:
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help", "help", "--version"):
        print(f"phasemem {__version__}" if command == "--version" else _overview(), file=out)
        return 0
    if not command:
        print(_overview(), file=err)
        return 2
    if command not in COMMANDS:
        raise UsageError(f"there is no command {command}; see phasemem --help")
    parser = parser_for(command)
    options = (parser.parse_args if "--" in arguments else parser.parse_intermixed_args)(arguments[1:])
    with contextlib.closing(Call(options, out, err, opener)) as call:
        if options.if_enabled and not call.palace.is_on():
            reason = "memory is off, so nothing was done"
            call.answer({"status": "disabled", "reason": reason}, [], [reason])
            return 0
        return int(import_module(f"phasemem.cli.commands.{_module(command)}").run(call, options) or 0)
