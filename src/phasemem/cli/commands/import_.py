"""`phasemem import`."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import refusal_lines, shortened
from phasemem.errors import NotFound, UsageError
from phasemem.files import decode
from phasemem.model import count_outcomes

LISTING = Listing("bring in instruction files, an export, GSD's graph or a MemPalace", place=160)

_PREVIEW_CHARS = 100
#: An export names its format within this much of its start.
_EXPORT_HEAD_BYTES = 200
#: The kinds whose names do not take an "s" as they are.
_NOUNS = {"forgotten": "forgotten item"}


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
    is_of_instructions = not (options.graph or options.mempalace or is_export)
    names_more_instructions = options.system or options.user
    if (names_more_instructions and not is_of_instructions) or (options.graph and options.file):
        raise UsageError("give one thing to import at a time")
    if options.from_wing and not options.mempalace:
        raise UsageError("--from-wing needs --mempalace")
    if options.graph:
        return _import_graph(call, options)
    if options.mempalace:
        return _import_mempalace(call, options)
    if is_export:
        return _import_export(call, options)
    return _import_instructions(call, options)


def _is_export(path: str) -> bool:
    if path == "-" or path.lower().endswith((".jsonl", ".json")):
        return True
    try:
        with open(path, "rb") as file:
            return '"phasemem-export"' in decode(file.read(_EXPORT_HEAD_BYTES))
    except OSError:
        return False


def _import_graph(call: Call, options: argparse.Namespace) -> int:
    done = call.palace.import_graph(apply=options.apply)
    counts = f"{done.added} new, {done.unchanged} unchanged, {done.ended} ended"
    call.answer(done, [_summary(done.applied, counts)])
    return 0


def _import_instructions(call: Call, options: argparse.Namespace) -> int:
    files = [options.file] if options.file else []
    done = call.palace.import_instructions(*files, apply=options.apply, system=options.system, user=options.user)
    if done.applied:
        lines = [f"{each.outcome} {each.source}" for each in done.drawers if each.id]
    else:
        lines = [
            f"{part.kind:<11}{part.source}:{part.line}  {shortened(part.text, _PREVIEW_CHARS)}" for part in done.items
        ]
    if done.items:
        lines.append(_summary(done.applied, _counted(done.counts)))
    else:
        lines.append("There are no instructions to import.")
    call.answer(done, lines)
    code = call.fail_if_refused(done.drawers)
    # A preview names what would be refused, but has itself succeeded.
    return code if done.applied else 0


def _import_export(call: Call, options: argparse.Namespace) -> int:
    try:
        content = sys.stdin.buffer.read() if options.file == "-" else Path(options.file).read_bytes()
    except OSError as error:
        raise NotFound(f"cannot read {options.file}: {error.strerror}") from None
    done = call.palace.import_export(decode(content).split("\n"), apply=options.apply)
    call.answer(done, [_summary(options.apply, _counted(done.added) or "nothing new")])
    return call.fail_if_refused(done.refusals)


def _import_mempalace(call: Call, options: argparse.Namespace) -> int:
    results = call.palace.import_mempalace(options.file, wing=options.from_wing, apply=options.apply)
    counts = count_outcomes(results)
    listed = ", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count)
    summary = _summary(options.apply, listed or "nothing")
    call.answer({"applied": options.apply, **counts, "drawers": results}, [summary])
    for refusal in refusal_lines(results):
        call.warn(refusal)
    return 0


def _counted(counts: Mapping[str, int]) -> str:
    """Such as "0 decisions, 1 pattern"."""
    parts = []
    for kind, count in counts.items():
        noun = _NOUNS.get(kind, kind)
        ending = "" if count == 1 else "s"
        parts.append(f"{count} {noun}{ending}")
    return ", ".join(parts)


def _summary(is_applied: bool, counts: str) -> str:
    if is_applied:
        return f"Imported: {counts}."
    return f"Would import: {counts}. --apply writes them."
