"""`phasemem install`."""

import argparse
from typing import TYPE_CHECKING

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import sync_lines, waiting_for_review
from phasemem.hosts import table

if TYPE_CHECKING:
    from phasemem.palace.installing import Installed

LISTING = Listing("install into GSD, Claude Code or Pi", place=300)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=tuple(table.BY_NAME))
    parser.add_argument("--global", dest="everywhere", action="store_true", help="for all of your projects")
    parser.add_argument("--dry-run", action="store_true", help="only list what would change")


def run(call: Call, options: argparse.Namespace) -> None:
    installed = call.palace.install(options.host, everywhere=options.everywhere, dry_run=options.dry_run)
    lines = change_lines(installed)
    notes = list(installed.notes)
    if installed.synced:
        lines += [f"Found {installed.phases} phases:", *sync_lines(installed.synced)]
        notes += installed.synced.notes
    if installed.unreviewed and installed.unreviewed.phases:
        waiting = waiting_for_review(len(installed.unreviewed.phases), installed.unreviewed.tokens)
        lines.append(f"{waiting}; the phasemem-review skill works through them.")
    call.answer(installed, lines, notes)
    if not options.json:
        # After the notes, so that it is the last thing on the screen.
        call.answer(installed, _list("Next:", installed.next_steps))


def change_lines(installed: "Installed") -> list[str]:
    if not installed.changed:
        return ["Nothing to change."]
    if installed.dry_run:
        return _list("Would change:", installed.changed)
    return _list("Changed:", installed.changed)


def _list(heading: str, entries: list[str]) -> list[str]:
    return [heading, *(f"  {entry}" for entry in entries)]
