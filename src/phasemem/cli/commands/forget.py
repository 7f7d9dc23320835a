"""`phasemem forget`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import words_argument

LISTING = Listing("erase a drawer or an item from the palace", place=70)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID|PATH", help="a drawer, a note or an item")


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.forget(words_argument([options.name]))
    call.answer(result, [f"{result.outcome} {result.id}"], result.notes)
