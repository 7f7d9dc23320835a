"""`phasemem forget`."""

import argparse

from phasemem.cli.call import Call, words_argument


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID|PATH", help="a drawer, a note or an item")


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.forget(words_argument([options.name]))
    call.answer(result, [f"{result.outcome} {result.id}"], result.notes)
