"""`phasemem recall`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import Once, optional_argument

LISTING = Listing(
    "write a phase's MEMORY-RECALL.md, or recall for a topic, plan, file, error or diff", place=10, hub="starts"
)


def configure(parser: argparse.ArgumentParser) -> None:
    about = parser.add_mutually_exclusive_group()
    about.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    about.add_argument("--topic", help="print a brief on these words, and write no file")
    about.add_argument(
        "--plan", action=Once, metavar="PLAN", help="for its executor: the trouble that it may meet, and what binds it"
    )
    about.add_argument("--file", action=Once, metavar="PATH", help="what broke in this file, and what binds it")
    about.add_argument(
        "--error", action=Once, metavar="TEXT", help="the same trouble before, with its fix; - reads standard input"
    )
    about.add_argument(
        "--diff", action=Once, metavar="REF", help="as --file, for the files changed since this commit or branch"
    )
    parser.add_argument("--no-write", action="store_true", help="print the brief only")


def run(call: Call, options: argparse.Namespace) -> None:
    for_work = {name: getattr(options, name) for name in ("plan", "file", "error", "diff")}
    if any(given is not None for given in for_work.values()):
        if options.error is not None:
            for_work["error"] = call.text([options.error])
        result = call.recalling.recall(**for_work)
        call.answer(result, result.text.splitlines(), result.notes)
        return
    result = call.recalling.recall(options.phase, topic=optional_argument(options.topic), write=not options.no_write)
    notes = [f"wrote {result.path}"] if result.path else []
    call.answer(result, [result.text.rstrip("\n")], notes)
