"""`phasemem handoff`."""

import argparse
from collections.abc import Iterator
from typing import Any

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.options import words_argument
from phasemem.errors import UsageError
from phasemem.memory.agents.handoffs import HANDOFF_S, PRIORITIES, Handoff
from phasemem.text import quoting

LISTING = Listing("pass work from one agent to another", place=220, hub="uses")

#: The options that only `push` takes, by the names that `Palace.push_handoff` gives them.
_PUSH_OPTIONS = ("to", "paths", "blockers", "next_steps", "priority", "ttl_s")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "push", "accept", "complete", "cancel"), default="list")
    parser.add_argument("words", nargs="*", metavar="SUMMARY|ID")
    parser.add_argument("--agent", metavar="NAME", help="who does this")
    parser.add_argument("--all", action="store_true", help="list: also those that are over")
    pushing = parser.add_argument_group("for push")
    pushing.add_argument("--to", metavar="NAME", help="who may accept it; by default anyone")
    pushing.add_argument("--path", action="append", default=[], dest="paths", help="a path that the work touches")
    pushing.add_argument("--blocker", action="append", default=[], dest="blockers", metavar="TEXT")
    pushing.add_argument("--next", action="append", default=[], dest="next_steps", metavar="TEXT")
    pushing.add_argument("--priority", choices=PRIORITIES)
    pushing.add_argument(
        "--ttl", type=float, dest="ttl_s", metavar="SECONDS", help=f"how long it waits ({HANDOFF_S:.0f})"
    )


def run(call: Call, options: argparse.Namespace) -> None:
    action = options.action
    words = words_argument(options.words)
    palace = call.palace
    details = _push_details(options)
    if (details and action != "push") or (words and action == "list"):
        raise UsageError(f"handoff {action} does not take that; see phasemem handoff --help")
    if action == "list":
        found = palace.handoffs(agent=options.agent, everything=options.all)
        lines = [line for handoff in found for line in _shown(handoff)]
        call.answer({"handoffs": found}, lines or ["No handoffs."])
        return
    if not (options.agent and words):
        needed = "a summary" if action == "push" else "an id"
        raise UsageError(f"handoff {action} needs --agent, and {needed}")
    if action == "push":
        done = palace.push_handoff(words, agent=options.agent, **details)
    else:
        done = palace.move_handoff(words, action, agent=options.agent)
    call.answer(done, _shown(done))


def _push_details(options: argparse.Namespace) -> dict[str, Any]:
    """Only those that were given, so that the palace's defaults hold for the rest."""
    values = {name: getattr(options, name) for name in _PUSH_OPTIONS}
    return {name: value for name, value in values.items() if value not in (None, [])}


def _shown(handoff: Handoff) -> Iterator[str]:
    yield f"{handoff.id} {handoff.state}, {handoff.priority}, from {handoff.sender} to {handoff.recipient or 'anyone'}"
    yield f"  {quoting.one_line(handoff.summary)}"
    lists = {"path": handoff.paths, "blocker": handoff.blockers, "next": handoff.next_steps}
    for label, entries in lists.items():
        for entry in entries:
            yield f"  {label}: {quoting.one_line(entry)}"
