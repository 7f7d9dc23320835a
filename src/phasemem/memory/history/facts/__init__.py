"""The facts of a wing: the edges of its temporal graph, each with when it held and when it was learned."""

from collections import defaultdict
from dataclasses import replace

from phasemem.memory.history.facts import sources
from phasemem.memory.history.facts.sources import Found
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.model import Fact, Tunnel
from phasemem.text.likeness import spelled


def facts(at: Moment, topic: str | None = None, history: bool = False) -> list[Fact]:
    """Oldest first. With a topic, those that share most of its words."""
    view = at.view
    distinct: dict[tuple[str, str, str], Found] = {}
    for found in view.derived(_with_former if history or at.day is not None else _standing):
        if at.admits(found.item, history):
            fact = found.fact
            distinct.setdefault((fact.subject_id, fact.predicate, fact.object_id), found)
    chosen = list(distinct.values())
    if topic:
        chosen = _about(topic, chosen)

    def order(found: Found) -> tuple[int, str, int, str, str]:
        fact = found.fact
        return view.place_of(found.item), fact.source or "", fact.line, fact.predicate, fact.object_id

    return [found.fact for found in sorted(chosen, key=order)]


def _standing(view: Knowledge) -> list[Found]:
    return list(sources.every(view, with_former=False))


def _with_former(view: Knowledge) -> list[Found]:
    return list(sources.every(view, with_former=True))


def stored(at: Moment) -> list[Fact]:
    """Only the facts that items state outright."""
    return [found.fact for found in sources.stored(at.view, with_former=False) if at.admits(found.item)]


def with_wings(view: Knowledge, found: list[Fact], tunnels: list[Tunnel]) -> list[Fact]:
    """`found`, and the edges that make a whole graph of it: the wing to its phases and along its tunnels."""
    wing = view.ledger.wing.name
    holds = Fact(
        subject=wing,
        predicate="holds",
        object="",
        valid_from=None,
        valid_to=None,
        learned_at="",
        source=None,
        line=0,
        item=None,
        subject_id=f"wing:{wing}",
    )
    names = {}
    for fact in found:
        names[fact.subject_id] = fact.subject
        names[fact.object_id] = fact.object
    to_phases = [
        replace(holds, object=name, object_id=node) for node, name in names.items() if node.startswith("phase:")
    ]
    to_wings = [
        replace(holds, predicate="tunnel", object=tunnel.wing, object_id=f"wing:{tunnel.wing}", provenance=tunnel.label)
        for tunnel in tunnels
    ]
    return [*to_phases, *found, *to_wings]


def _about(topic: str, candidates: list[Found]) -> list[Found]:
    stems = spelled(topic).keys()
    literal = topic.strip().casefold()
    # A plain word is matched by its stem alone, or "tax" would find "syntax".
    is_plain_word = bool(stems) and literal.isalpha() and literal.isascii()
    # Stemming every fact is slow, and it changes no more than the last two letters that it leaves of a word.
    openings = [stem[:-2] or stem[0] for stem in stems]
    texts = [f"{fact.subject} {fact.predicate} {fact.object} {other_words}" for fact, _, other_words in candidates]
    scores = [0] * len(candidates)
    #: By the most stems that they can share.
    possible = defaultdict(list)
    for at, (found, text) in enumerate(zip(candidates, texts, strict=True)):
        lowered = text.casefold()
        if literal == found.item.id or (literal in lowered and not is_plain_word):
            scores[at] = len(stems) + 1
        else:
            possible[sum(map(lowered.__contains__, openings)) if text.isascii() else len(stems)].append(at)

    # An id or a path that is found as typed is not also a search for its parts.
    is_name = len(literal.split()) == 1 and literal.isascii()

    def needed() -> int:
        return max(min(max(scores, default=0), len(stems) + is_name), 1)

    for most in sorted(possible, reverse=True):
        if most >= needed():
            for at in possible[most]:
                scores[at] = len(stems & spelled(texts[at]).keys())
    least = needed()
    return [found for found, score in zip(candidates, scores, strict=True) if score >= least]
