"""`phasemem recall`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import optional_argument

LISTING = Listing("write MEMORY-RECALL.md for a phase, or print a brief on a topic", place=10, is_forwarded=True)


def configure(parser: argparse.ArgumentParser) -> None:
    about = parser.add_mutually_exclusive_group()
    about.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    about.add_argument("--topic", help="print a brief on these words, and write no file")
    parser.add_argument("--no-write", action="store_true", help="print the brief only")


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.recall(options.phase, topic=optional_argument(options.topic), write=not options.no_write)
    notes = [f"wrote {result.path}"] if result.path else []
    call.answer(result, [result.text.rstrip("\n")], notes)
