"""`phasemem hook`."""

import argparse

from phasemem.cli.commands import Listing
from phasemem.hosts.table import CONVERSATION_HOSTS
from phasemem.ipc.tool_link import TOOL_POINTS
from phasemem.ipc.wire import EVENTS, POINTS

LISTING = Listing("run one of the loop's hooks; always exits 0", place=350)


def configure(parser: argparse.ArgumentParser) -> None:
    """For `--help` alone: a hook itself runs in `phasemem.hook`, which never loads argparse."""
    parser.add_argument("point", metavar="POINT", help=f"{', '.join(POINTS)}; hyphens may stand for colons")
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    events = ", ".join([*EVENTS, *TOOL_POINTS])
    parser.add_argument("--host", choices=CONVERSATION_HOSTS, help=f"for {events}, which read the host's JSON")
