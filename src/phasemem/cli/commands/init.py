"""`phasemem init`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import sync_lines

LISTING = Listing("switch hooks on for this project, and sync", place=290)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --wing, the project joins that wing, even if it is another project's."


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.init()
    written = f" (wrote {', '.join(result.changed)})" if result.changed else ""
    lines = [f"Hooks are on, in the wing {result.wing}{written}.", *sync_lines(result.synced)]
    call.answer(result, lines, result.synced.notes)
