"""`phasemem sessions`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.errors import UsageError
from phasemem.memory.agents.registry import SESSION_S

LISTING = Listing("list who is working, or register an agent", place=190, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "register", "leave"), default="list")
    parser.add_argument("--agent", metavar="NAME")
    parser.add_argument(
        "--ttl", type=float, default=SESSION_S, metavar="SECONDS", help="how long a registration lasts (900)"
    )


def run(call: Call, options: argparse.Namespace) -> None:
    needs_agent = options.action != "list"
    if needs_agent != bool(options.agent):
        raise UsageError("register and leave need --agent, and list takes none")
    if options.action == "register":
        working = call.palace.register(options.agent, ttl_s=options.ttl)
    elif options.action == "leave":
        working = call.palace.leave(options.agent)
    else:
        working = call.palace.sessions()
    lines = []
    for session in working.sessions:
        branch = f" on {session.branch}" if session.branch else ""
        lines.append(f"{session.agent}{branch}, since {session.since}")
    for claim in working.claims:
        lines.append(f"{claim.path} is held by {claim.agent} until {claim.expires_at}")
    call.answer(working, lines or ["No agent is working."])
