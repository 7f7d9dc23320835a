"""`phasemem uninstall`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing, install

LISTING = Listing("take that out again; the palace stays", place=310)

configure = install.configure


def run(call: Call, options: argparse.Namespace) -> None:
    removed = call.palace.uninstall(options.host, everywhere=options.everywhere, dry_run=options.dry_run)
    call.answer(removed, install.change_lines(removed), removed.notes)
