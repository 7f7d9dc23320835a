"""`phasemem save`."""

import argparse

from phasemem.cli.call import Call, text_argument, words_argument
from phasemem.kinds import Room


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="the note, or - to read it from standard input")
    parser.add_argument("--room", help=f"its room ({Room.NOTES}, or decisions when it has reasons)")
    parser.add_argument("--rationale", metavar="TEXT", help="why; this makes it a decision")
    parser.add_argument("--alternative", action="append", default=[], metavar="TEXT", help="what was rejected")


def run(call: Call, options: argparse.Namespace) -> int:
    room, rationale = (None if each is None else words_argument([each]) for each in (options.room, options.rationale))
    others = [words_argument([each]) for each in options.alternative]
    return call.answer_write(
        call.palace.save(text_argument(options.text), room=room, rationale=rationale, alternatives=others)
    )
