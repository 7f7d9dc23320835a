"""`phasemem search`."""

import argparse

from phasemem.cli.call import Call, cited, time_options, words_argument
from phasemem.model import Item
from phasemem.text import quoting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", help="any words; none of them is query syntax")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many hits (10)")
    parser.add_argument("--room", help="only this room")
    time_options(parser)
    parser.add_argument("--all-wings", action="store_true", help="also the other projects in this palace")


def run(call: Call, options: argparse.Namespace) -> None:
    query = words_argument(options.query)
    hits = call.palace.search(
        query,
        limit=options.limit,
        room=options.room,
        as_of=options.as_of,
        history=options.history,
        all_wings=options.all_wings,
    )
    call.answer(hits, [_shown(item, options.all_wings) for item in hits.items] or ["No hits."], hits.notes)


def _shown(item: Item, with_wing: bool) -> str:
    place = f" {item.source}:{item.line}" if item.source else ""
    wing = f"{item.wing}: " if with_wing else ""
    return f"{wing}{item.kind} {cited(item)}{place}\n    {quoting.cut(quoting.one_line(item.text), 400)}\n"
