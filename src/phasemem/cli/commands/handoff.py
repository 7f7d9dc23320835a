"""`phasemem handoff`."""

import argparse
from collections.abc import Iterator

from phasemem.cli.call import Call, words_argument
from phasemem.errors import UsageError
from phasemem.memory.agents.handoffs import HANDOFF_S, PRIORITIES, Handoff
from phasemem.text import quoting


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
    words, palace = words_argument(options.words), call.palace
    names = ("to", "paths", "blockers", "next_steps", "priority", "ttl_s")
    details = {name: value for name in names if (value := getattr(options, name)) not in (None, [])}
    if (details and options.action != "push") or (words and options.action == "list"):
        raise UsageError(f"handoff {options.action} does not take that; see phasemem handoff --help")
    if options.action == "list":
        found = palace.handoffs(agent=options.agent, everything=options.all)
        call.answer({"handoffs": found}, [line for each in found for line in _shown(each)] or ["No handoffs."])
        return
    if not (options.agent and words):
        raise UsageError(
            f"handoff {options.action} needs --agent, and {'a summary' if options.action == 'push' else 'an id'}"
        )
    if options.action == "push":
        done = palace.push_handoff(words, agent=options.agent, **details)
    else:
        done = palace.move_handoff(words, options.action, agent=options.agent)
    call.answer(done, _shown(done))


def _shown(handoff: Handoff) -> Iterator[str]:
    yield f"{handoff.id} {handoff.state}, {handoff.priority}, from {handoff.sender} to {handoff.recipient or 'anyone'}"
    yield f"  {quoting.one_line(handoff.summary)}"
    for name, lines in (("path", handoff.paths), ("blocker", handoff.blockers), ("next", handoff.next_steps)):
        yield from (f"  {name}: {quoting.one_line(line)}" for line in lines)
