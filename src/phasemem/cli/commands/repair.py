"""`phasemem repair`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("rebuild every index, and salvage a damaged ledger", place=270)


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> None:
    done = call.palace.repair()
    call.answer(done, [f"Rebuilt the indexes of {done.wings} wings from {done.versions} stored texts."], done.notes)
