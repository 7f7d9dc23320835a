"""`phasemem claim`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.memory.agents.registry import CLAIM_S, Claimed

LISTING = Listing("claim paths for an agent", place=200)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders; all are claimed, or none")
    parser.add_argument("--agent", required=True, metavar="NAME")
    parser.add_argument("--ttl", type=float, default=CLAIM_S, metavar="SECONDS", help="how long it lasts (600)")


def run(call: Call, options: argparse.Namespace) -> int:
    done = call.palace.claim(*options.paths, agent=options.agent, ttl_s=options.ttl)
    return report(call, done, [f"claimed {each.path} until {each.expires_at}" for each in done.claims])


def report(call: Call, done: Claimed, lines: list[str]) -> int:
    call.answer(done, lines)
    return call.fail_with([] if done.granted else [done.refusal])
