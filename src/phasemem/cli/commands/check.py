"""`phasemem check`."""

import argparse

from phasemem.cli.call import Call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")


def run(call: Call, options: argparse.Namespace) -> None:
    from phasemem.text.render import Renderer

    findings = call.palace.check(options.phase)
    call.answer({"findings": findings}, [Renderer(call.palace.project, "check.md.j2")(findings=findings).rstrip("\n")])
