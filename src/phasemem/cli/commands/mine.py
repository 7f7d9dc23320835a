"""`phasemem mine`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.model import count_outcomes

LISTING = Listing("file a folder of Markdown and text", place=180)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file or a folder; what git ignores is left out")
    parser.add_argument("--room", help="its room (documents)")
    parser.add_argument(
        "--transcripts",
        action="store_true",
        help="Claude Code's and Pi's conversations: this project's, or those in PATH",
    )


def run(call: Call, options: argparse.Namespace) -> None:
    results = call.palace.mine(options.path, room=options.room, transcripts=options.transcripts)
    counts = count_outcomes(results)
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    refusals = [f"refused {each.source}: {each.reason}" for each in results if each.outcome == "refused"]
    call.answer({**counts, "drawers": results}, [summary, *refusals])
