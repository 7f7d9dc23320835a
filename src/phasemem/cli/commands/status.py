"""`phasemem status`."""

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.cli.lines import waiting_for_review

if TYPE_CHECKING:
    from phasemem.memory.upkeep.status import Status

LISTING = Listing("show what is and is not in the palace", place=250, hub="uses")

_MOST_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> int:
    status = call.palace.status()
    call.answer(status, _report(status), status.notes)
    return call.fail_with([status.problem] if status.problem else [])


def _report(status: "Status") -> Iterator[str]:
    hooks = "on" if status.enabled else "off (phasemem init switches them on)"
    work = f"{status.phases} phases, {status.quick_tasks} quick tasks, {status.debug_notes} debug notes"
    held = f"{status.drawers} drawers, {status.items} items, {status.facts} facts"
    rooms = ", ".join(f"{room} {count}" for room, count in status.rooms.items())
    yield f"Wing     {status.wing}"
    yield f"Palace   {status.palace}"
    yield f"Hooks    {hooks}"
    yield f"Covers   {work}"
    yield f"Holds    {held}, {status.diary} diary entries"
    yield f"Rooms    {rooms or 'none'}"
    yield f"Vectors  {_vectors(status.unembedded)}"
    if status.unreviewed:
        yield f"Review   {waiting_for_review(status.unreviewed, status.review_tokens)} (phasemem review --pending)"
    if not status.problem:
        yield from _listed("Not filed yet (phasemem sync files them)", status.uncaptured)
    yield from _listed("Deleted, but still offered (phasemem prune retires them)", list(filter(None, status.deleted)))
    yield from _listed("Refused", [f"{each.source}: {each.reason}" for each in status.refused])
    yield from _listed("Withheld (phasemem doctor says what to do)", [each.line for each in status.withheld])
    yield from _listed("Filed, but not fully read", [f"{each.source}: {each.reason}" for each in status.unread])
    yield from _listed("Passed over", [f"{each.source}: {each.reason}" for each in status.passed_over])
    yield from _listed("Skipped hooks", [f"{each.at} {each.point}: {each.reason}" for each in status.skips])


def _vectors(unembedded: int | None) -> str:
    if unembedded is None:
        return "no model, so keywords alone"
    if unembedded:
        return f"{unembedded} items wait (phasemem sync embeds them)"
    return "complete"


def _listed(heading: str, entries: Sequence[str]) -> Iterator[str]:
    if entries:
        yield f"\n{heading}:"
    for entry in entries[:_MOST_LISTED]:
        yield f"  {entry}"
    if len(entries) > _MOST_LISTED:
        yield f"  and {len(entries) - _MOST_LISTED} more; --json lists all"
