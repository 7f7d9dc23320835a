"""`phasemem recall`."""

import argparse

from phasemem.cli.call import Call, words_argument


def configure(parser: argparse.ArgumentParser) -> None:
    about = parser.add_mutually_exclusive_group()
    about.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    about.add_argument("--topic", help="print a brief on these words, and write no file")
    parser.add_argument("--no-write", action="store_true", help="print the brief only")


def run(call: Call, options: argparse.Namespace) -> None:
    topic = None if options.topic is None else words_argument([options.topic])
    result = call.palace.recall(options.phase, topic=topic, write=not options.no_write)
    call.answer(result, [result.text.rstrip("\n")], [f"wrote {result.path}"] if result.path else [])
