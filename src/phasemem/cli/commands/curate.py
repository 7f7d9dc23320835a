"""`phasemem curate`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import possible_reversal

LISTING = Listing("do what is due when a phase ships", place=130)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")


def run(call: Call, options: argparse.Namespace) -> int:
    done = call.palace.curate(options.phase)
    paragraphs = [done.summary, *map(possible_reversal, done.candidates)]
    if done.unreviewed:
        paragraphs.append("\n".join(["To review:", *done.unreviewed]))
    call.answer(done, ["\n\n".join(paragraphs)], done.notes)
    return call.fail_with([f"{task} failed: {cause}" for task, cause in done.failed.items()])
