"""`phasemem check`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing

LISTING = Listing("check a phase's plans against memory", place=110, hub="starts")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")


def run(call: Call, options: argparse.Namespace) -> None:
    from phasemem.text.render import Renderer

    findings = call.curating.check(options.phase)
    render = Renderer(call.opening.project, "check.md.j2")
    call.answer({"findings": findings}, [render(findings=findings).rstrip("\n")])
