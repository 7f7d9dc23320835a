"""`phasemem capture`."""

import argparse

from phasemem.cli.call import Call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders of the project")
    parser.add_argument("--phase", help="with no file: this phase's artifacts; by default the phase in hand")
    parser.add_argument("--room", help="a room for the named files, instead of their usual one")


def run(call: Call, options: argparse.Namespace) -> int:
    results = call.palace.capture(*options.files, phase=options.phase, room=options.room)
    lines = [f"{each.outcome:<10}{each.id}  {each.room:<11} {each.source}" for each in results if each.id]
    notes = dict.fromkeys(each.reason for each in results if each.id and each.reason)
    call.answer({"drawers": results}, lines if results else ["Nothing to file."], notes)
    return call.fail_if_refused(results)
