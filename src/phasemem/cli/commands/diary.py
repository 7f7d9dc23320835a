"""`phasemem diary`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.errors import UsageError

LISTING = Listing("read or write the diary", place=230, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("read", "write"), default="read")
    parser.add_argument("text", nargs="*", help="what to write, or - to read it from standard input")
    parser.add_argument("--agent", help="whose entries to read, or who writes (user)")
    parser.add_argument("--phase", help="an agent has one entry a phase: writing replaces it")
    parser.add_argument("--last", type=int, default=10, metavar="N", help="how many entries to read (10)")


def run(call: Call, options: argparse.Namespace) -> int:
    if options.action == "write":
        text = call.text(options.text)
        written = call.palace.write_diary(text, agent=options.agent or "user", phase=options.phase)
        return call.answer_write(written)
    if options.text:
        raise UsageError("diary read takes no text; use phasemem search --room diary")
    entries = call.palace.read_diary(agent=options.agent, phase=options.phase, last=options.last)
    lines = [f"{entry.date} {entry.agent} [{entry.id}]\n{entry.text.rstrip()}\n" for entry in entries]
    call.answer({"entries": entries}, lines or ["The diary is empty."])
    return 0
