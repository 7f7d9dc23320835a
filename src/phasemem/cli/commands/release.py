"""`phasemem release`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.commands.claim import report

LISTING = Listing("release an agent's claims", place=210)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="by default all of the agent's")
    parser.add_argument("--agent", required=True, metavar="NAME")


def run(call: Call, options: argparse.Namespace) -> int:
    done = call.palace.release(*options.paths, agent=options.agent)
    lines = [f"released {each.path}" for each in done.claims]
    if done.granted and not lines:
        lines.append("Nothing to release.")
    return report(call, done, lines)
