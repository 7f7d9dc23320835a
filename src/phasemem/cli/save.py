"""`phasemem save`."""

import argparse

from phasemem.cli.call import Call, text_argument, words_argument
from phasemem.model import DEFAULT_ROOM


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="the note, or - to read it from standard input")
    parser.add_argument("--room", default=DEFAULT_ROOM, help=f"its room ({DEFAULT_ROOM})")


def run(call: Call, options: argparse.Namespace) -> int:
    return call.answer_write(call.palace.save(text_argument(options.text), room=words_argument([options.room])))
