"""`phasemem sessions`."""

import argparse

from phasemem.cli.call import Call
from phasemem.errors import UsageError
from phasemem.memory.agents.registry import SESSION_S


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "register", "leave"), default="list")
    parser.add_argument("--agent", metavar="NAME")
    parser.add_argument(
        "--ttl", type=float, default=SESSION_S, metavar="SECONDS", help="how long a registration lasts (900)"
    )


def run(call: Call, options: argparse.Namespace) -> None:
    if (options.action == "list") == bool(options.agent):
        raise UsageError("register and leave need --agent, and list takes none")
    if options.action == "register":
        now = call.palace.register(options.agent, ttl_s=options.ttl)
    else:
        now = call.palace.leave(options.agent) if options.agent else call.palace.sessions()
    lines = [f"{each.agent}{f' on {each.branch}' if each.branch else ''}, since {each.since}" for each in now.sessions]
    lines += [f"{each.path} is held by {each.agent} until {each.expires_at}" for each in now.claims]
    call.answer(now, lines or ["No agent is working."])
