"""`phasemem facts`."""

import argparse

from phasemem.cli.call import Call, time_options, words_argument
from phasemem.model import Fact
from phasemem.text import quoting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", help="only facts about these words")
    time_options(parser)
    parser.add_argument("--known-at", metavar="DATE|TIME", help="only what the palace had learned by then")


def run(call: Call, options: argparse.Namespace) -> None:
    topic = words_argument(options.topic)
    found = call.palace.facts(topic, as_of=options.as_of, history=options.history, known_at=options.known_at)
    call.answer({"facts": found}, map(_shown, found) if found else ["No facts."])


def _shown(fact: Fact) -> str:
    subject, target = (quoting.cut(quoting.one_line(end), 140) for end in (fact.subject, fact.object))
    held = f"{fact.valid_from or 'undated'}{f' to {fact.valid_to}' if fact.valid_to else ''}"
    return f"{subject} --{fact.predicate}--> {target} [{', '.join(filter(None, (fact.item, held)))}]"
