"""`phasemem tunnels`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import brief_line

LISTING = Listing("list the links to other projects", place=150, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> None:
    found = call.palace.tunnels()
    lines = [
        f"{each.wing}: {each.label}\n  here:  {brief_line(each.evidence[0])}\n  there: {brief_line(each.evidence[1])}"
        for each in found
    ]
    none = "No tunnels. With cross_project_tunnels on, they are opened when a phase ships."
    call.answer({"count": len(found), "entries": found}, lines or [none])
