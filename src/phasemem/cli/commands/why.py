"""`phasemem why`."""

import argparse
from collections.abc import Iterator

from phasemem.cli.call import Call, brief_line, cited, words_argument
from phasemem.model import Why


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="ID", help="an id, a citation, or `3 D-02`")


def run(call: Call, options: argparse.Namespace) -> None:
    story = call.palace.why(words_argument(options.name))
    call.answer(story, report(story))


def report(story: Why) -> Iterator[str]:
    item = story.item
    yield item.text
    yield f"\n{story.status} {cited(item)}{f' {item.source}:{item.line}' if item.source else ''}"
    backward = {"supersedes": "Replaced", "amends": "Amends", "candidate": "Possibly replaced"}
    forward = {"supersedes": "Replaced by", "amends": "Amended by", "candidate": "Possibly replaced by"}
    steps = [(backward[each.relation], each.old, each.statement) for each in story.replaces]
    for verb, other, statement in (*steps, *((forward[e.relation], e.new, e.statement) for e in story.replaced_by)):
        yield f"\n{verb}: {brief_line(other)}" if other else "\nWithdrawn"
        yield f"  said at {statement.source or statement.drawer}:{statement.line}" if statement else "  ruled by hand"
    if len(story.chain) > 2:
        yield "\nThe whole chain, oldest first:"
        yield from (f"  {brief_line(each)}" for each in story.chain)
    if story.cited_by:
        yield "\nCited by:"
        yield from (f"  {each.source}:{each.line}" for each in story.cited_by)
