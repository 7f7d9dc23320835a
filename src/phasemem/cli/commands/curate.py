"""`phasemem curate`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands.supersede import shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")


def run(call: Call, options: argparse.Namespace) -> int:
    done = call.palace.curate(options.phase)
    call.answer(done, [done.summary, *map(shown, done.candidates)], done.notes)
    for task, cause in done.failed.items():
        call.warn(f"{task} failed: {cause}")
    return int(bool(done.failed))
