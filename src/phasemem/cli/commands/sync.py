"""`phasemem sync`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import sync_lines

LISTING = Listing("file and embed everything", place=60)


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.sync()
    call.answer(result, sync_lines(result), result.notes)
