"""`phasemem sync`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import sync_lines

LISTING = Listing("file and embed everything", place=60)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--use-model", metavar="NAME", help="first make this your model for the project, such as multilingual"
    )


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.sync(use_model=options.use_model)
    call.answer(result, sync_lines(result), result.notes)
