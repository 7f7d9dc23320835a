"""`phasemem why`."""

import argparse
from collections.abc import Iterator

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.file_story import story_lines
from phasemem.cli.lines import brief_line, cited_with_place, code_lines
from phasemem.cli.options import words_argument
from phasemem.kinds import DrawerKind
from phasemem.model import FileStory, Item, Replacement, Why
from phasemem.text import quoting

LISTING = Listing("tell a decision's story, or a file's", place=90, hub="starts")

#: What each relation is called, seen from the newer decision and from the older one.
_FROM_NEWER = {"supersedes": "Replaced", "amends": "Amends", "candidate": "Possibly replaced"}
_FROM_OLDER = {"supersedes": "Replaced by", "amends": "Amended by", "candidate": "Possibly replaced by"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="ID|PATH", help="an id, a citation, `3 D-02`, or a file of the code")


def run(call: Call, options: argparse.Namespace) -> None:
    story = call.curating.why(words_argument(options.name))
    if isinstance(story, FileStory):
        call.answer(story, story_lines(story), story.notes)
    else:
        call.answer(story, report(story))


def report(story: Why) -> Iterator[str]:
    yield story.item.text
    yield f"\n{story.status} {cited_with_place(story.item)}"
    if doubt := quoting.doubt_of(story.item):
        yield f"Outcome: {doubt}"
    yield from code_lines(story.item)
    for link in story.replaces:
        yield from _step(_FROM_NEWER[link.relation], link.old, link)
    for link in story.replaced_by:
        yield from _step(_FROM_OLDER[link.relation], link.new, link)
    # A chain of two is only the step that was just shown.
    if len(story.chain) > 2:
        yield "\nThe whole chain, oldest first:"
        yield from (f"  {brief_line(each)}" for each in story.chain)
    if story.cited_by:
        yield "\nCited by:"
        yield from (f"  {each.source}:{each.line}" for each in story.cited_by)


def _step(verb: str, other: Item | None, link: Replacement) -> Iterator[str]:
    if other:
        yield f"\n{verb}: {brief_line(other)}"
    elif link.statement and link.old.artifact == DrawerKind.TODO:
        yield "\nClosed: it was completed or deleted"
    else:
        yield "\nWithdrawn"
    if statement := link.statement:
        yield f"  said at {statement.source or statement.drawer}:{statement.line}"
    else:
        yield "  ruled by a model; phasemem supersede confirms it" if link.ruled_by == "model" else "  ruled by hand"
    if link.reason:
        yield f"  because: {link.reason}"
