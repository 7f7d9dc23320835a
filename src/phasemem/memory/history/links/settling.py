"""Settle on one link for each pair of decisions, and work out when each closed decision ended."""

from collections import defaultdict
from dataclasses import dataclass, replace

from phasemem.kinds import ItemKind, PhaseKind
from phasemem.memory.history.links.chains import Chains
from phasemem.memory.history.links.choices import passed_over_for
from phasemem.memory.history.links.echoes import echoes
from phasemem.memory.history.links.finished import finished_todos
from phasemem.memory.history.links.link import Link, Pair, Relation
from phasemem.memory.history.links.ruled import Rulings
from phasemem.memory.history.links.stated import stated
from phasemem.memory.history.view import View
from phasemem.memory.history.view.shelves import day_part
from phasemem.model import Item

#: Among statements on one pair. A decision that is said to be kept in part is kept, whatever else is said.
_PRECEDENCE = (Relation.AMENDS, Relation.SUPERSEDES, Relation.CANDIDATE)


@dataclass(frozen=True, slots=True)
class Settled:
    links: list[Link]
    chains: Chains
    #: The pairs that have a verdict, even one that makes no link.
    judged: set[Pair]


@dataclass(frozen=True, slots=True)
class Ending:
    """When a decision stopped standing, by the order of phases and by the calendar."""

    #: For an echo, this is the link of its original.
    link: Link
    place: int
    day: str


def settle(view: View) -> Settled:
    """A verdict overrules whatever artifacts state of its pair. A link that would make a circle is left out."""
    rulings = view.derived(Rulings).decisive()
    judged = {ruling.pair for ruling in rulings}
    by_verdict = filter(None, (ruling.link for ruling in rulings))
    said = (*stated(view), *finished_todos(view))
    by_statement = sorted((link for link in said if link.pair not in judged), key=_precedence)
    chains = Chains()
    links: dict[Pair, Link] = {}
    for link in (*by_verdict, *by_statement):
        if link.pair in links:
            continue
        is_a_step = link.closes and link.new
        if not is_a_step or chains.join(link.pair.old_id, link.pair.new_id):
            links[link.pair] = link
    # A bare strike or mark adds nothing where another statement says what became of the decision.
    replaced_ids = {link.old.id for link in links.values() if link.closes and link.new}
    kept = [link for link in links.values() if link.new or link.ruled_by or link.old.id not in replaced_ids]
    kept.sort(key=lambda link: link.pair)
    return Settled(kept, chains, judged)


def _precedence(link: Link) -> tuple[int, int]:
    line = link.new.line if link.new else 0
    return _PRECEDENCE.index(link.relation), -line


def endings_of(view: View, settled: Settled) -> dict[str, Ending]:
    """By id, for each closed decision, each echo of one, and each option that was rejected in its favour."""
    closing: dict[str, list[Link]] = defaultdict(list)
    for link in settled.links:
        if link.closes:
            closing[link.old.id].append(link)
    endings = {}
    for old_id, links in closing.items():
        further = [link for later_id in settled.chains.later(old_id) for link in closing.get(later_id, ())]
        endings[old_id] = _ending(view, links, further)
    for ending in list(endings.values()):
        original = ending.link.old
        successor_ids = settled.chains.later(original.id)
        for echo in (*echoes(view, original, ending.link.new), *passed_over_for(view, original)):
            if echo.id not in endings and echo.id not in successor_ids:
                place = max(ending.place, view.place_of(echo))
                day = max(ending.day, _day_begun(view, echo))
                endings[echo.id] = Ending(ending.link, place, day)
    return endings


def _ending(view: View, links: list[Link], further: list[Link]) -> Ending:
    """`links` close one decision, and `further` close its successors."""
    old = links[0].old

    def lateness(link: Link) -> tuple[int, bool, bool]:
        is_mere_passage = link.new is not None and link.new.kind == ItemKind.PASSAGE
        return view.place_of(_moment_of(link)), is_mere_passage, link.is_unconfirmed

    first = min(links, key=lateness)
    # Against all its successors, so that no two of a chain overlap even where dates run backwards.
    successors = [_moment_of(link) for link in (*links, *further)]
    first_place = min(map(view.place_of, successors))
    first_day = min(map(view.day_of, successors))
    return Ending(
        link=first,
        place=max(first_place, view.place_of(old)),
        day=max(first_day, _day_begun(view, old)) or day_part(first.learned_at),
    )


def _day_begun(view: View, item: Item) -> str:
    """An undated file of no phase, as PROJECT.md is, comes last in the order. That says nothing of its age."""
    place = view.phase(item.phase_key)
    return (item.valid_from or "") if place and place.kind == PhaseKind.FILE else view.day_of(item)


def _moment_of(link: Link) -> Item:
    """An item that began when the link's old decision ended."""
    if link.day:
        return replace(link.old, phase_key="", valid_from=link.day)
    return link.new or link.old
