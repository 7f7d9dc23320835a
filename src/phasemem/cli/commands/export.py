"""`phasemem export`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("print this project's whole memory as JSON Lines", place=170)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It prints JSON Lines, with or without --json. phasemem import reads them."


def run(call: Call, options: argparse.Namespace) -> None:
    # As bytes, so that line ends are the same on every system.
    call.write_bytes(line.encode() for line in call.palace.export())
    for withheld in call.palace.withheld():
        call.warn(f"withheld {withheld.line}")
