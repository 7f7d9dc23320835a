"""`phasemem promises`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import brief_line
from phasemem.cli.options import words_argument

LISTING = Listing("list what was put off and is still open", place=25, hub="starts")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "phasemem supersede ID --withdraw closes one."
    parser.add_argument("topic", nargs="*", help="only those about these words, the best match first")


def run(call: Call, options: argparse.Namespace) -> None:
    found = call.recalling.promises(words_argument(options.topic))
    lines = [f"- {brief_line(item)}" for item in found.items]
    call.answer(found, lines or ["No open promises."], found.notes)
