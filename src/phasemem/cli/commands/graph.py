"""`phasemem graph`."""

import argparse
import json

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import add_time_options, words_argument
from phasemem.memory.history.graph import FORMATS

LISTING = Listing("export the facts as node-link JSON, GraphML or Mermaid", place=120, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", help="only facts about these words")
    parser.add_argument("--format", choices=FORMATS, default="json", help="node-link JSON by default")
    add_time_options(parser)


def run(call: Call, options: argparse.Namespace) -> None:
    topic = words_argument(options.topic) or None
    text = call.palace.graph(topic, format=options.format, as_of=options.as_of, history=options.history)
    value = json.loads(text) if options.format == "json" else {"format": options.format, "text": text}
    call.answer(value, [text.rstrip("\n")])
