"""`phasemem hub`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("start, stop or look at the process that keeps memory warm", place=280)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("start", "stop", "status"), default="status")


def run(call: Call, options: argparse.Namespace) -> None:
    hub = call.palace.hub(options.action)
    if not hub.running:
        call.answer(hub, ["No hub is running."])
        return
    if hub.backlog:
        work = f"{hub.backlog} items wait"
    elif hub.busy:
        work = "catching up"
    else:
        work = "idle"
    about = f"pid {hub.pid}, port {hub.port}; {hub.requests} requests, {hub.indexed} vectors indexed, {work}"
    call.answer(hub, [f"The hub is running: {about}."])
