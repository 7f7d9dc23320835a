"""Fill a brief: share the budget among its sections, and say each thing once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from phasemem import guard, quoting
from phasemem.memory.repeats import Said
from phasemem.model import Item

#: The part of the budget that each section may claim before any other gets what is left.
SHARES = {
    "changed": 0.12,
    "deferred": 0.06,
    "builds_on": 0.07,
    "patterns": 0.10,
    "surprises": 0.15,
    "decisions": 1.0,
}
#: How many candidates in a row may fail to fit before a section is taken to be full.
_PATIENCE = 4


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    citation: str
    item: Item
    #: Other items that the entry quotes.
    also: tuple[Item, ...] = ()

    @property
    def size(self) -> int:
        return len(self.text) + len(self.citation) + len("-  []\n")


Sections = dict[str, list[Entry]]


def entry_for(item: Item, length: int = 200) -> Entry:
    return Entry(quoting.quote(item, length), quoting.inert(quoting.one_line(item.citation)), item)


def fill(
    candidates: Mapping[str, Iterable[Entry]], budget: int, render: Callable[[Sections], str]
) -> tuple[Sections, str]:
    """The entries that fit, by section, and the text that they make. Candidates come best first."""
    chosen: Sections = {name: [] for name in candidates}
    said = {"": Said(), "builds_on": Said(), "changed": Said()}
    queues = {name: _Queue(entries, said.get(name, said[""])) for name, entries in candidates.items()}
    room = budget - len(render(chosen))
    shares = {name: share for name, share in SHARES.items() if name in candidates} or dict.fromkeys(candidates, 0.3)
    order: list[str] = []

    def take(name: str, allowance: float, most: int = 1000) -> None:
        nonlocal room
        for entry in queues[name].fitting(min(allowance, room), most):
            chosen[name].append(entry)
            order.append(name)
            room -= entry.size

    # Decisions choose first, so that what is said both as a decision and as a pattern stays a decision.
    if "decisions" in queues:
        take("decisions", room * 0.5)
    whole = budget - len(render({name: [] for name in candidates}))
    for name, share in shares.items():
        take(name, whole * share)
        if not chosen[name]:
            take(name, room / 2, most=1)
    for name in shares:
        take(name, room)
    while len(text := render(chosen)) > budget and order:
        # Headings of optional sections, or a project's own template, took more than was reckoned.
        chosen[order.pop()].pop()
    return chosen, text


class _Queue:
    def __init__(self, entries: Iterable[Entry], said: Said) -> None:
        self._entries, self._said = iter(entries), said
        self._passed_over: list[Entry] = []

    def fitting(self, allowance: float, most: int) -> Iterator[Entry]:
        waiting, self._passed_over = iter(self._passed_over), []
        while (
            most and len(self._passed_over) < _PATIENCE and (entry := next(waiting, None) or next(self._entries, None))
        ):
            if entry.size > allowance:
                self._passed_over.append(entry)
            # The guard again: what an older guard let in must not reach a prompt.
            elif not guard.credential(entry.text) and self._said.is_new(entry.item):
                allowance, most = allowance - entry.size, most - 1
                yield entry
        self._passed_over += waiting
