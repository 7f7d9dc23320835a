"""`phasemem review`."""

import argparse
from collections.abc import Iterator

from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import brief_line, shortened, waiting_for_review
from phasemem.cli.options import add_judge_option
from phasemem.errors import UsageError
from phasemem.files import decode, read_bytes
from phasemem.kinds import ItemKind
from phasemem.model import Applied, Backlog

LISTING = Listing("list the earlier decisions that a phase may have changed", place=95, hub="starts")

_REASON_CHARS = 200
_TITLE_CHARS = 80


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phase", help="a number, a folder's name or a path; by default the phase in hand")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--apply", metavar="FILE", help="record the verdicts in this JSON file; - is standard input")
    action.add_argument("--pending", action="store_true", help="list what nobody has reviewed, newest first")
    add_judge_option(parser, default="model")


def run(call: Call, options: argparse.Namespace) -> None:
    if options.pending:
        if options.phase:
            raise UsageError("--pending lists every phase; leave out --phase")
        backlog = call.reviewing.pending_reviews()
        call.answer(backlog, _pending(backlog))
    elif options.apply is not None:
        applied = call.reviewing.apply_review(_read(call, options.apply), options.phase, by=options.by)
        call.answer(applied, _report(applied), applied.notes)
    elif options.if_enabled and not call.opening.settings.review_in_loop:
        call.answer({"phase": None, "text": "", "pairs": [], "left_out": 0}, ["Reviews are off."])
    else:
        sheet = call.reviewing.review(options.phase)
        call.answer(sheet, [sheet.text.rstrip("\n") or f"Nothing to review in {sheet.phase}."], sheet.notes)


def _read(call: Call, path: str) -> str:
    if path == "-":
        return call.text([path])
    try:
        return decode(read_bytes(path, MAX_FILE_BYTES))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def _pending(backlog: Backlog) -> Iterator[str]:
    yield f"{waiting_for_review(len(backlog.phases), backlog.tokens)}." if backlog.phases else "Nothing waits."
    for phase in backlog.phases:
        yield f"{phase.dir}  {shortened(phase.title, _TITLE_CHARS)}"


def _report(applied: Applied) -> Iterator[str]:
    yield f"Recorded {applied.applied} {'verdict' if applied.applied == 1 else 'verdicts'} in {applied.path}."
    for change in applied.changed:
        closed = "Taken up" if change.old.kind == ItemKind.DEFERRED else "Closed"
        verb = "Amended" if change.relation == "amends" else closed
        reason = f" Why: {shortened(change.reason, _REASON_CHARS)}" if change.reason else ""
        yield f"{verb}: {brief_line(change.old)}{reason}"
    if applied.changed:
        yield "To take one back: phasemem supersede ID --undo"
