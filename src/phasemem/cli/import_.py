"""`phasemem import`."""

import argparse

from phasemem import quoting
from phasemem.cli.call import Call
from phasemem.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no FILE: the project's AGENTS.md, CLAUDE.md and .pi/APPEND_SYSTEM.md."
    parser.add_argument("file", nargs="?", metavar="FILE", help="an instruction file")
    parser.add_argument("--apply", action="store_true", help="write; without this, only preview")
    parser.add_argument("--system", action="store_true", help="also .pi/SYSTEM.md")
    parser.add_argument("--user", action="store_true", help="also your own instruction files, which all projects share")
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--graph", action="store_true", help="the edges of .planning/graphs/graph.json instead")


def run(call: Call, options: argparse.Namespace) -> int:
    if not options.graph:
        return _instructions(call, options)
    if options.file or options.system or options.user:
        raise UsageError("give one thing to import at a time")
    done = call.palace.import_graph(apply=options.apply)
    counts = f"{done.added} new, {done.unchanged} unchanged, {done.ended} ended"
    call.answer(done, [f"Imported: {counts}." if done.applied else f"Would import: {counts}. --apply writes them."])
    return 0


def _instructions(call: Call, options: argparse.Namespace) -> int:
    files = [options.file] if options.file else []
    done = call.palace.import_instructions(*files, apply=options.apply, system=options.system, user=options.user)
    preview = [
        f"{part.kind:<11}{part.source}:{part.line}  {quoting.cut(quoting.one_line(part.text), 100)}"
        for part in done.items
    ]
    filed = [f"{each.outcome} {each.source}" for each in done.drawers if each.id]
    counts = ", ".join(f"{count} {kind}" for kind, count in done.counts.items())
    ending = f"Imported: {counts}." if done.applied else f"Would import: {counts}. --apply writes them."
    call.answer(
        done, [*(filed if done.applied else preview), ending if done.items else "There are no instructions to import."]
    )
    has_refusal = call.fail_if_refused(done.drawers)
    return has_refusal if done.applied else 0
