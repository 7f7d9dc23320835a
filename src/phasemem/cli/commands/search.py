"""`phasemem search`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import cited_with_place, code_lines, shortened
from phasemem.cli.options import add_time_options, words_argument
from phasemem.model import Item

LISTING = Listing("search the project's memory", place=20, hub="starts")

_HIT_CHARS = 400


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", help="any words; none of them is query syntax")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many hits (10)")
    parser.add_argument("--room", help="only this room")
    parser.add_argument("--kind", help="only this kind of item, such as decision, problem, deferred or rejected")
    add_time_options(parser)
    parser.add_argument("--all-wings", action="store_true", help="also the other projects in this palace")


def run(call: Call, options: argparse.Namespace) -> None:
    query = words_argument(options.query)
    hits = call.recalling.search(
        query,
        limit=options.limit,
        room=options.room,
        as_of=options.as_of,
        history=options.history,
        all_wings=options.all_wings,
        kind=options.kind,
    )
    lines = [_shown(item, with_wing=options.all_wings) for item in hits.items]
    if hits.hidden:
        lines.append(f"Left out since they have ended: {hits.hidden}. --history shows them.")
    call.answer(hits, lines or ["No hits."], hits.notes)


def _shown(item: Item, with_wing: bool) -> str:
    heading = f"{item.kind} {cited_with_place(item)}"
    if with_wing:
        heading = f"{item.wing}: {heading}"
    lines = [shortened(item.text, _HIT_CHARS), *code_lines(item)]
    if item.instead_of:
        lines.append(f"In place of {item.instead_of}, which matches but no longer stands.")
    for amendment in item.amendments:
        why = f" (Why: {shortened(amendment.reason, _HIT_CHARS)})" if amendment.reason else ""
        lines.append(f"Amended by: {shortened(amendment.text, _HIT_CHARS)}{why} [{amendment.citation}]")
    return "\n    ".join([heading, *lines]) + "\n"
