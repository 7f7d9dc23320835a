"""`phasemem wake-up`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("print what a new conversation should know", place=240, hub="starts")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="NAME", help="who wakes; their own claims and handoffs are left out")


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.recalling.wake_up(agent=options.agent)
    call.answer(result, [result.text.rstrip("\n")])
