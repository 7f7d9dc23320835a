"""An item as an entry of a brief: quoted for the matter in hand, with a citation that takes little room."""

from collections.abc import Callable
from functools import partial

from phasemem.memory.ranking.packing import Entry
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text import quoting
from phasemem.text.quoting import Angle

#: The brief says once that a citation starts with its phase; and `show` gives the date.
_SAID_ELSEWHERE = regex(r"^phase |, \d{4}-\d\d-\d\d(?=,|$)")


def short_citation(item: Item) -> str:
    """As in `03, bxkzgjjd3m`."""
    citation = _SAID_ELSEWHERE.sub("", item.citation) if item.origin != "mempalace" else item.citation
    return quoting.inert(quoting.one_line(citation))


def cited_briefly(item: Item, length: int = quoting.USUAL_CHARS) -> Entry:
    return Entry(quoting.quote(item, length), short_citation(item), item)


def tightly_quoted(item: Item, bearing: Callable[[str], float] | None) -> Entry:
    quote = partial(quoting.quote, item, quoting.USUAL_CHARS)
    return Entry(
        quote(Angle(bearing, is_tight=True)), short_citation(item), item, fuller=partial(quote, Angle(bearing))
    )
