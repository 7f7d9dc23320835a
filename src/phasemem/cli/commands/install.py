"""`phasemem install`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from phasemem.cli.call import Call
from phasemem.cli.commands.sync import report

if TYPE_CHECKING:
    from phasemem.palace.installing import Installed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=("gsd", "claude", "pi"))
    parser.add_argument("--global", dest="everywhere", action="store_true", help="for all of your projects")
    parser.add_argument("--dry-run", action="store_true", help="only list what would change")


def run(call: Call, options: argparse.Namespace) -> None:
    done = call.palace.install(options.host, everywhere=options.everywhere, dry_run=options.dry_run)
    found = [f"Found {done.phases} phases:", *report(done.synced)] if done.synced else []
    call.answer(done, [*changes(done), *found], [*done.notes, *(done.synced.notes if done.synced else ())])
    if not options.json:
        # After the notes, so that it is the last thing on the screen.
        call.answer(done, ["Next:", *(f"  {step}" for step in done.next_steps)])


def changes(done: "Installed") -> Iterator[str]:
    yield ("Would change:" if done.dry_run else "Changed:") if done.changed else "Nothing to change."
    yield from (f"  {each}" for each in dict.fromkeys(done.changed))
