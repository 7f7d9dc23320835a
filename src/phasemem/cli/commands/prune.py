"""`phasemem prune`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("retire what was deleted from the project", place=140)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only list what would change")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--undo", action="store_true", help="bring back what the last pruning retired")
    way.add_argument("--force", action="store_true", help="even if most files are gone, or a pruning was undone")


def run(call: Call, options: argparse.Namespace) -> None:
    done = call.palace.prune(dry_run=options.dry_run, undo=options.undo, force=options.force)
    verb = "restore" if options.undo else "retire"
    action = f"would {verb}" if done.dry_run else f"{verb}d"
    lines = [f"{action} {each.source}: {each.reason}" for each in done.entries]
    if not lines:
        lines.append(f"Nothing to {verb}.")
    lines += [f"kept {folder}: its folder is gone, but it was finished" for folder in done.kept]
    call.answer(done, lines, done.notes)
