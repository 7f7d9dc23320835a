"""Trouble that came back, the most frequent first. Its counts are those that a recall gives."""

from typing import Any, NamedTuple

from phasemem import guard
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.recall.action.record import Record
from phasemem.model import Item
from phasemem.viewer import cards
from phasemem.viewer.request import Request


class _Recurring(NamedTuple):
    #: The record that the most others are like.
    trouble: Item
    #: One record for each phase or task that met it, oldest first.
    times: list[Item]


def trouble(request: Request) -> object:
    view = request.view
    recurring = view.derived(_recurring)
    matching = [each for each in recurring if any(request.has_the_words(item.text) for item in each.times)]
    entries = [
        {"item": cards.shortened(each.trouble), "times": [_time(view, time) for time in each.times]}
        for each in matching[: request.limit]
    ]
    return {"total": len(recurring), "matching": len(matching), "entries": entries}


def _recurring(view: Knowledge) -> list[_Recurring]:
    record = view.derived(Record)
    recurrence = record.recurrence
    counted = [_Recurring(item, recurrence.times(item)) for item in reversed(record.troubles)]
    told: set[str] = set()
    recurring = []
    for each in sorted(counted, key=lambda each: -len(each.times)):
        untold = [time for time in each.times if time.id not in told]
        # Likeness is no equivalence, so the records around one trouble give several lists that mostly overlap.
        is_news = each.trouble.id not in told and len(untold) > len(each.times) / 2
        if len(each.times) > 1 and is_news and not any(guard.credential(time.text) for time in each.times):
            told.update(item.id for item in recurrence.records_of(each.trouble))
            recurring.append(each)
    return recurring


def _time(view: Knowledge, item: Item) -> dict[str, Any]:
    phase = view.phase(item.phase_key)
    return {"item": cards.shortened(item), "label": cards.label_of(phase) if phase else item.kind}
