"""Fill a text up to a budget: share that among its sections, and say each thing once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from phasemem import guard
from phasemem.model import Item
from phasemem.text import quoting
from phasemem.text.repeats import Said

#: How many candidates in a row may fail to fit before a section is taken to be full.
_PATIENCE = 4


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    citation: str
    item: Item
    #: Other items that the entry quotes.
    also: tuple[Item, ...] = ()
    #: Where sections compete for room, the entry of the higher worth gets it.
    worth: float = 0
    #: Why it is there, where a rule chose it.
    reason: str = ""
    #: Gives its text at more length, for when there is room.
    fuller: Callable[[], str] | None = field(default=None, compare=False)

    @property
    def size(self) -> int:
        return len(self.text) + len(self.citation) + len("-  []\n")


class Turn(NamedTuple):
    """A section may take this share of the budget. Its very first entry may exceed it."""

    section: str
    share: float


Sections = dict[str, list[Entry]]


def entry_for(item: Item, length: int = quoting.USUAL_CHARS) -> Entry:
    return Entry(quoting.quote(item, length), quoting.inert(quoting.one_line(item.citation)), item)


def fill(
    candidates: Mapping[str, Iterable[Entry]],
    turns: Sequence[Turn],
    budget: int,
    render: Callable[[Sections], str],
) -> tuple[Sections, str]:
    """The entries that fit, by section, and the text that they make. Candidates come best first."""
    chosen: Sections = {name: [] for name in candidates}
    said = Said()
    queues = {name: _Queue(entries, said) for name, entries in candidates.items()}
    for_entries = budget - len(render(chosen))
    room = for_entries
    order_of_taking: list[str] = []
    for name, share in turns:
        if name not in queues:
            continue
        taken = list(queues[name].fitting(min(for_entries * share, room), most=budget))
        if not taken and not chosen[name]:
            taken = list(queues[name].fitting(room / 2, most=1))
        chosen[name] += taken
        order_of_taking += [name] * len(taken)
        room -= sum(entry.size for entry in taken)

    return chosen, trimmed(chosen, order_of_taking, budget, render)


def trimmed(chosen: Sections, order_of_taking: list[str], budget: int, render: Callable[[Sections], str]) -> str:
    """The text, without the entries taken last if it is too long: a project's own template may take more room."""
    text = render(chosen)
    while len(text) > budget and order_of_taking:
        chosen[order_of_taking.pop()].pop()
        text = render(chosen)
    return text


@lru_cache(maxsize=2048)
def is_safe(text: str) -> bool:
    """The guard again: what an older guard let in must not reach a prompt."""
    return not guard.credential(text)


class _Queue:
    def __init__(self, entries: Iterable[Entry], said: Said) -> None:
        self._entries = iter(entries)
        self._said = said
        self._too_large: list[Entry] = []

    def fitting(self, allowance: float, most: int) -> Iterator[Entry]:
        """Those that were too large for the last allowance are tried first."""
        waiting = iter(self._too_large)
        self._too_large = []
        for entry in chain(waiting, self._entries):
            if entry.size > allowance:
                self._too_large.append(entry)
            elif is_safe(entry.text) and self._said.is_new(entry.item):
                allowance -= entry.size
                most -= 1
                yield entry
            if not most or len(self._too_large) == _PATIENCE:
                break
        self._too_large += waiting
