"""`phasemem supersede`."""

import argparse
import re

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.commands.why import report
from phasemem.cli.lines import possible_reversal
from phasemem.cli.options import add_judge_option, optional_argument
from phasemem.errors import UsageError
from phasemem.planning.syntax.names import DASHED
from phasemem.text.labels import LABEL

LISTING = Listing("rule that one decision replaces another, or does not", place=100, hub="uses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no ids, it lists the possible reversals that wait for a ruling."
    parser.add_argument("old", nargs="?", metavar="OLD", help="an id, a citation, or '3 D-02'")
    parser.add_argument("new", nargs="*", metavar="NEW", help="the same, for the decision that changes it")
    ruling = parser.add_mutually_exclusive_group()
    ruling.add_argument("--partial", action="store_true", help="NEW only amends OLD, which still stands")
    ruling.add_argument("--dismiss", action="store_true", help="NEW does not replace OLD")
    ruling.add_argument("--undo", action="store_true", help="take back a ruling, or overrule an artifact's statement")
    ruling.add_argument("--withdraw", action="store_true", help="OLD no longer stands, and nothing took its place")
    parser.add_argument("--reason", metavar="TEXT", help="why, in a sentence")
    add_judge_option(parser, default="person")


def run(call: Call, options: argparse.Namespace) -> None:
    ruling = {name: getattr(options, name) for name in ("partial", "dismiss", "undo", "withdraw")}
    if options.old:
        reason = optional_argument(options.reason) or ""
        old, new = _two_decisions([options.old, *options.new])
        story = call.palace.supersede(old, new, reason=reason, by=options.by, **ruling)
        kept = [f"\nRecorded in {story.path}; commit that file to share it."] if story.path else []
        call.answer(story, [*report(story), *kept], story.notes)
    elif options.reason or any(ruling.values()):
        raise UsageError("give the old decision, then the new one; see phasemem supersede --help")
    else:
        found = call.palace.candidates()
        listed = "\n\n".join(map(possible_reversal, found))
        call.answer({"candidates": found}, [listed or "No possible reversal waits."])


def _two_decisions(words: list[str]) -> tuple[str, str | None]:
    """`3 D-02` needs no quotes: a label belongs to the phase's number before it."""
    names: list[str] = []
    for word in words:
        if names and re.fullmatch(DASHED, names[-1]) and re.fullmatch(LABEL, word):
            names[-1] += f" {word}"
        else:
            names.append(word)
    if len(names) > 2:
        raise UsageError("give the old decision, then the new one; put a name of several words in quotes")
    return names[0], names[1] if len(names) > 1 else None
