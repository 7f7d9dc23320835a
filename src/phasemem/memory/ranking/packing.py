"""Fill a brief: share the budget among its sections, and say each thing once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from phasemem import guard
from phasemem.model import Item
from phasemem.text import quoting
from phasemem.text.repeats import Said

#: How many candidates in a row may fail to fit before a section is taken to be full.
_PATIENCE = 4
#: Sections that may speak again of what another has said.
_APART = ("builds_on", "changed")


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


def entry_for(item: Item, length: int = quoting.USUAL_CHARS) -> Entry:
    return Entry(quoting.quote(item, length), quoting.inert(quoting.one_line(item.citation)), item)


def fill(
    candidates: Mapping[str, Iterable[Entry]],
    turns: Sequence[tuple[str, float]],
    budget: int,
    render: Callable[[Sections], str],
) -> tuple[Sections, str]:
    """The entries that fit, by section, and the text that they make. Candidates come best first.

    In each of `turns`, a section may take that share of the budget; its first entry may exceed it.
    """
    chosen: Sections = {name: [] for name in candidates}
    said = Said()
    queues = {name: _Queue(entries, Said() if name in _APART else said) for name, entries in candidates.items()}
    room = whole = budget - len(render(chosen))
    order: list[str] = []
    for name, share in turns:
        if name not in queues:
            continue
        taken = list(queues[name].fitting(min(whole * share, room), most=budget))
        taken = taken or ([] if chosen[name] else list(queues[name].fitting(room / 2, most=1)))
        chosen[name] += taken
        order += [name] * len(taken)
        room -= sum(entry.size for entry in taken)
    while len(text := render(chosen)) > budget and order:
        # Headings of optional sections, or a project's own template, took more than was reckoned.
        chosen[order.pop()].pop()
    return chosen, text


@lru_cache(maxsize=2048)
def _is_safe(text: str) -> bool:
    return not guard.credential(text)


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
            elif _is_safe(entry.text) and self._said.is_new(entry.item):
                allowance, most = allowance - entry.size, most - 1
                yield entry
        self._passed_over += waiting
