"""`phasemem show`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import cited, code_lines
from phasemem.cli.options import words_argument
from phasemem.model import as_json

LISTING = Listing("print a drawer byte for byte, or one item", place=30, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="ID|PATH", help="an id, a path, a citation, or `3 D-02`")
    parser.add_argument("--version", metavar="HASH", help="an earlier version; --json lists them")


def run(call: Call, options: argparse.Namespace) -> None:
    shown = call.recalling.show(words_argument(options.name), version=options.version)
    item = shown.item
    if options.json:
        call.answer({**as_json(item or {}), **as_json(shown)}, [])
    elif item and item.id != shown.drawer and not options.version:
        call.answer(shown, [item.text, f"\n{cited(item)} {item.source}:{item.line}", *code_lines(item)])
    elif call.is_at_terminal:
        # The exact bytes are for a file or a pipe. A terminal would obey the control sequences among them.
        call.answer(shown, [shown.text.removesuffix("\n")])
    else:
        call.write_bytes([shown.content])
