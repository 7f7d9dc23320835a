"""`phasemem status`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from phasemem.cli.call import Call

if TYPE_CHECKING:
    from phasemem.memory.upkeep.status import Status

_MOST_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> int:
    status = call.palace.status()
    call.answer(status, _report(status), status.notes)
    if status.problem:
        call.warn(status.problem)
    return int(bool(status.problem))


def _report(status: "Status") -> Iterator[str]:
    yield f"Wing     {status.wing}"
    yield f"Palace   {status.palace}"
    yield f"Hooks    {'on' if status.enabled else 'off (phasemem init switches them on)'}"
    held = f"{status.phases} phases, {status.drawers} drawers, {status.items} items, {status.facts} facts"
    yield f"Holds    {held}, {status.diary} diary entries"
    yield f"Rooms    {', '.join(f'{room} {count}' for room, count in status.rooms.items()) or 'none'}"
    waiting = f"{status.unembedded} items wait (phasemem sync embeds them)" if status.unembedded else "complete"
    yield f"Vectors  {'no model, so keywords alone' if status.unembedded is None else waiting}"
    lists = {
        "Not filed yet (phasemem sync files them)": [] if status.problem else status.uncaptured,
        "Refused": [f"{each.source}: {each.reason}" for each in status.refused],
        "Filed, but not fully read": [f"{each.source}: {each.reason}" for each in status.unread],
        "Skipped hooks": [f"{each.at} {each.point}: {each.reason}" for each in status.skips],
    }
    for heading, lines in lists.items():
        if lines:
            yield f"\n{heading}:"
            yield from (f"  {line}" for line in lines[:_MOST_LISTED])
        if len(lines) > _MOST_LISTED:
            yield f"  and {len(lines) - _MOST_LISTED} more; --json lists all"
