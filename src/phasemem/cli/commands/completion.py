"""`phasemem completion`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("print a shell's completion script", place=340)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh", "fish"))


def run(call: Call, options: argparse.Namespace) -> None:
    import shtab

    from phasemem import cli

    whole = argparse.ArgumentParser(prog="phasemem")
    commands = whole.add_subparsers()
    for name, purpose in cli.COMMANDS.items():
        commands.add_parser(name, help=purpose, parents=[cli.parser_for(name)], add_help=False)
    script = shtab.complete(whole, options.shell)
    call.answer({"shell": options.shell, "script": script}, [script])
