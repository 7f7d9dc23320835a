"""`phasemem import`."""

import argparse
import sys
from pathlib import Path

from phasemem.cli.call import Call
from phasemem.errors import NotFound, UsageError
from phasemem.files import decode
from phasemem.model import count_outcomes
from phasemem.text import quoting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no FILE: the project's AGENTS.md, CLAUDE.md and .pi/APPEND_SYSTEM.md."
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="an export (- for standard input), an instruction file, or the folder of a MemPalace",
    )
    parser.add_argument("--apply", action="store_true", help="write; without this, only preview")
    parser.add_argument("--system", action="store_true", help="also .pi/SYSTEM.md")
    parser.add_argument("--user", action="store_true", help="also your own instruction files, which all projects share")
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--graph", action="store_true", help="the edges of .planning/graphs/graph.json instead")
    other.add_argument("--mempalace", action="store_true", help="a wing of an official MemPalace instead")
    parser.add_argument("--from-wing", metavar="NAME", help="for --mempalace; by default this project's wing")


def run(call: Call, options: argparse.Namespace) -> int:
    is_export = not options.mempalace and bool(options.file) and _is_export(options.file)
    is_other = options.graph or options.mempalace or is_export
    if (is_other and (options.system or options.user)) or (options.graph and options.file):
        raise UsageError("give one thing to import at a time")
    if options.from_wing and not options.mempalace:
        raise UsageError("--from-wing needs --mempalace")
    if not options.graph:
        return (_mempalace if options.mempalace else _export if is_export else _instructions)(call, options)
    done = call.palace.import_graph(apply=options.apply)
    counts = f"{done.added} new, {done.unchanged} unchanged, {done.ended} ended"
    call.answer(done, [_told(done.applied, counts)])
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
    ending = _told(done.applied, counts)
    call.answer(
        done, [*(filed if done.applied else preview), ending if done.items else "There are no instructions to import."]
    )
    has_refusal = call.fail_if_refused(done.drawers)
    return has_refusal if done.applied else 0


def _is_export(path: str) -> bool:
    if path == "-" or path.lower().endswith((".jsonl", ".json")):
        return True
    try:
        with open(path, "rb") as file:
            return '"phasemem-export"' in decode(file.read(200))
    except OSError:
        return False


def _export(call: Call, options: argparse.Namespace) -> int:
    try:
        content = sys.stdin.buffer.read() if options.file == "-" else Path(options.file).read_bytes()
    except OSError as error:
        raise NotFound(f"cannot read {options.file}: {error.strerror}") from None
    done = call.palace.import_export(decode(content).split("\n"), apply=options.apply)
    counts = (
        ", ".join(
            f"{count} {kind.replace('forgotten', 'forgotten item')}{'s' * (count != 1)}"
            for kind, count in done.added.items()
        )
        or "nothing new"
    )
    call.answer(done, [_told(options.apply, counts)])
    return call.fail_if_refused(done.refusals)


def _mempalace(call: Call, options: argparse.Namespace) -> int:
    results = call.palace.import_mempalace(options.file, wing=options.from_wing, apply=options.apply)
    counts = count_outcomes(results)
    told = _told(options.apply, ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "nothing")
    call.answer({"applied": options.apply, **counts, "drawers": results}, [told])
    call.fail_if_refused(results)
    return 0


def _told(is_applied: bool, counts: str) -> str:
    return f"Imported: {counts}." if is_applied else f"Would import: {counts}. --apply writes them."
