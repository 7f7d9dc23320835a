"""`phasemem sync`."""

import argparse

from phasemem.cli.call import Call
from phasemem.model import OUTCOMES, Synced


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> None:
    result = call.palace.sync()
    call.answer(result, report(result), result.notes)


def report(result: Synced) -> list[str]:
    counts = ", ".join(f"{getattr(result, outcome)} {outcome}" for outcome in OUTCOMES)
    refusals = [f"refused {each.source}: {each.reason}" for each in result.refusals]
    return [
        f"{counts}; {result.embedded} items embedded" + f"; {result.mirrored} changes mirrored" * bool(result.mirrored),
        *refusals,
    ]
