"""`phasemem import`."""

import argparse

from phasemem.cli.call import Call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--graph", action="store_true", required=True, help="the edges of .planning/graphs/graph.json")
    parser.add_argument("--apply", action="store_true", help="write; without this, only count")


def run(call: Call, options: argparse.Namespace) -> None:
    done = call.palace.import_graph(apply=options.apply)
    counts = f"{done.added} new, {done.unchanged} unchanged, {done.ended} ended"
    call.answer(done, [f"Imported: {counts}." if done.applied else f"Would import: {counts}. --apply writes them."])
