"""`phasemem save`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import optional_argument, words_argument
from phasemem.kinds import Room

LISTING = Listing("file a note", place=40, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="the note, or - to read it from standard input")
    parser.add_argument("--room", help=f"its room ({Room.NOTES}, or decisions when it has reasons)")
    parser.add_argument("--rationale", metavar="TEXT", help="why; this makes it a decision")
    parser.add_argument("--alternative", action="append", default=[], metavar="TEXT", help="what was rejected")


def run(call: Call, options: argparse.Namespace) -> int:
    saved = call.palace.save(
        call.text(options.text),
        room=optional_argument(options.room),
        rationale=optional_argument(options.rationale),
        alternatives=[words_argument([each]) for each in options.alternative],
    )
    return call.answer_write(saved)
