"""`phasemem hook`."""

import argparse

from phasemem.ipc.wire import EVENTS, POINTS


def configure(parser: argparse.ArgumentParser) -> None:
    """For `--help` alone: a hook itself runs in `phasemem.hook`, which never loads argparse."""
    parser.add_argument("point", metavar="POINT", help=f"{', '.join(POINTS)}; hyphens may stand for colons")
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    parser.add_argument("--host", choices=("claude", "pi"), help=f"for {', '.join(EVENTS)}, which read the host's JSON")
