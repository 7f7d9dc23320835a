"""`phasemem hub`."""

import argparse

from phasemem.cli.call import Call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("start", "stop", "status"), default="status")


def run(call: Call, options: argparse.Namespace) -> None:
    hub = call.palace.hub(options.action)
    work = f"{hub.backlog} items wait" if hub.backlog else "catching up" if hub.busy else "idle"
    about = f"pid {hub.pid}, port {hub.port}; {hub.requests} requests, {hub.indexed} vectors indexed, {work}"
    call.answer(hub, [f"The hub is running: {about}." if hub.running else "No hub is running."])
