"""`phasemem init`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands.sync import report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --wing, the project joins that wing, even if it is another project's."


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.init()
    written = f" (wrote {', '.join(result.changed)})" if result.changed else ""
    call.answer(
        result,
        [f"Hooks are on, in the wing {result.wing}{written}.", *report(result.synced)],
        result.synced.notes,
    )
