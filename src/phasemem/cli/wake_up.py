"""`phasemem wake-up`."""

import argparse

from phasemem.cli.call import Call


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.wake_up()
    call.answer(result, [result.text.rstrip("\n")])
