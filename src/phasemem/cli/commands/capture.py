"""`phasemem capture`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("file a phase's artifacts, or named files", place=50, hub="starts")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders of the project")
    parser.add_argument("--phase", help="with no file: this phase's artifacts; by default the phase in hand")
    parser.add_argument("--room", help="a room for the named files, instead of their usual one")


def run(call: Call, options: argparse.Namespace) -> int:
    results = call.filing.capture(*options.files, phase=options.phase, room=options.room)
    stored = [each for each in results if each.id]
    lines = [f"{each.outcome:<10}{each.id}  {each.room:<11} {each.source}" for each in stored]
    if not results:
        lines = ["Nothing to file."]
    distinct_notes = dict.fromkeys(each.reason for each in stored if each.reason)
    call.answer({"drawers": results}, lines, distinct_notes)
    return call.fail_if_refused(results)
