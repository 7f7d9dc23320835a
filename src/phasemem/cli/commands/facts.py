"""`phasemem facts`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import shortened
from phasemem.cli.options import add_time_options, words_argument
from phasemem.model import Fact

LISTING = Listing("list the facts that hold, now or at an earlier time", place=80, hub="starts")

_END_CHARS = 140


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", help="only facts about these words")
    add_time_options(parser)
    parser.add_argument("--known-at", metavar="DATE|TIME", help="only what the palace had learned by then")


def run(call: Call, options: argparse.Namespace) -> None:
    topic = words_argument(options.topic)
    found = call.curating.facts(topic, as_of=options.as_of, history=options.history, known_at=options.known_at)
    lines = map(_shown, found) if found else ["No facts."]
    call.answer({"facts": found}, lines)


def _shown(fact: Fact) -> str:
    subject = shortened(fact.subject, _END_CHARS)
    target = shortened(fact.object, _END_CHARS)
    citation = fact.valid_from or "undated"
    if fact.valid_to:
        citation += f" to {fact.valid_to}"
    if fact.item:
        citation = f"{fact.item}, {citation}"
    return f"{subject} --{fact.predicate}--> {target} [{citation}]"
