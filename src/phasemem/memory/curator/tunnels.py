"""Tunnels: links to other projects that met the same subject, each resting on one item from either side."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from phasemem import log
from phasemem.kinds import ItemKind, Room
from phasemem.ledger import Ledger
from phasemem.ledger.tables.curation import StoredTunnel
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.history.knowledge import Knowledge, remembered
from phasemem.memory.ranking.question import Question
from phasemem.memory.ranking.worth import is_chore
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase, Tunnel
from phasemem.text import quoting
from phasemem.text.likeness import Kin, spelled, terms

#: How many tunnels one phase may open, and how many items may come through them for one question.
MOST_A_PHASE = 3
MOST_FOLLOWED = 4
_KINDS = (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.PROBLEM, ItemKind.SURPRISE, ItemKind.NOTE)
#: To open a tunnel, two items must be this alike and share this many terms.
_ALIKE_TO_OPEN = 0.35
_SHARED_TO_OPEN = 3
#: The same, for an item to come through a tunnel in answer to a question.
_ALIKE_TO_FOLLOW = 0.22
_SHARED_TO_FOLLOW = 2
#: An item with more than this share of its terms in an open tunnel's item is about the same subject.
_SAME_SUBJECT = 0.5
_LABEL_WORDS = 4
_TROUBLE_CHARS = 200


class _Match(NamedTuple):
    likeness: float
    item: Item


class _Offer(NamedTuple):
    """A tunnel that could be opened."""

    likeness: float
    item: str
    other_wing: int
    other_item: str


class _Side:
    """What another wing has to offer."""

    def __init__(self, view: Knowledge) -> None:
        self._items = _shareable(view.items.values())
        self._kin = Kin([_subject(item) for item in self._items])

    def most_like(self, text: str, least_shared: int, most: int) -> list[_Match]:
        best = self._kin.like(terms(text), least_shared)[:most]
        return [_Match(likeness, self._items[at]) for likeness, at in best]


def listed(space: Workspace, view: Knowledge) -> list[Tunnel]:
    """The tunnels whose evidence is still there on both sides."""
    stored = space.ledger.curation.tunnels()
    others = dict(_other_wings(space, only={tunnel.other_wing for tunnel in stored}))
    found = []
    for tunnel in stored:
        other = others.get(tunnel.other_wing)
        if not other:
            continue
        ours = view.items.get(tunnel.item)
        theirs = other.items.get(tunnel.other_item)
        if ours and theirs:
            found.append(Tunnel(other.ledger.wing.name, _label(ours, theirs), (ours, theirs), tunnel.at))
    return found


def _label(ours: Item, theirs: Item) -> str:
    """The longest few words that the two share, spelled and ordered as in our item."""
    their_terms = terms(_subject(theirs))
    shared = [word for stem, word in spelled(_subject(ours)).items() if stem in their_terms]
    longest = sorted(shared, key=len, reverse=True)[:_LABEL_WORDS]
    return ", ".join(sorted(longest, key=shared.index))


def propose(space: Workspace, view: Knowledge, phase: Phase) -> int:
    """Open the best few tunnels from a phase. Returns how many are new."""
    own_items = _shareable(view.items_of(phase))
    if not own_items:
        return 0
    others = dict(_other_wings(space))
    # A tunnel whose evidence was edited away is closed, and must not bar the way for a new one.
    standing = [tunnel for tunnel in space.ledger.curation.tunnels() if _is_open(tunnel, view, others)]
    from_this_phase = [tunnel for tunnel in standing if view.items[tunnel.item].phase_key == phase.key]
    allowed = MOST_A_PHASE - len(from_this_phase)
    if allowed <= 0:
        return 0

    opened: list[StoredTunnel] = []
    for offer in _best_offers(space, own_items, others):
        if len(opened) == allowed:
            break
        if not any(_repeats(offer, tunnel, view) for tunnel in (*standing, *opened)):
            opened.append(StoredTunnel(offer.item, offer.other_wing, offer.other_item, log.now()))
    if opened:
        with space.ledger.transaction():
            for tunnel in opened:
                space.ledger.curation.add_tunnel(tunnel)
    return len(opened)


def _is_open(tunnel: StoredTunnel, view: Knowledge, others: dict[int, Knowledge]) -> bool:
    if tunnel.item not in view.items:
        return False
    # A wing that there was no time to read is taken to have its end still.
    other = others.get(tunnel.other_wing)
    return other is None or tunnel.other_item in other.items


def _best_offers(space: Workspace, own_items: list[Item], others: dict[int, Knowledge]) -> list[_Offer]:
    """For each of our items and each other wing, its closest item there, if that is close enough. Best first."""
    offers = []
    for wing, other in others.items():
        if space.deadline.passed:
            break
        side = _Side(other)
        for item in own_items:
            for match in side.most_like(_subject(item), _SHARED_TO_OPEN, most=1):
                if match.likeness >= _ALIKE_TO_OPEN:
                    offers.append(_Offer(match.likeness, item.id, wing, match.item.id))
    return sorted(offers, key=lambda offer: (-offer.likeness, offer.item, offer.other_wing, offer.other_item))


def _repeats(offer: _Offer, tunnel: StoredTunnel, view: Knowledge) -> bool:
    if tunnel.other_wing != offer.other_wing:
        return False
    if tunnel.other_item == offer.other_item:
        return True
    offered = terms(_subject(view.items[offer.item]))
    shared = offered & terms(_subject(view.items[tunnel.item]))
    return len(shared) > _SAME_SUBJECT * len(offered)


def follow(space: Workspace, view: Knowledge, question: Question) -> list[Item]:
    """What the projects at the other end of this wing's tunnels know that bears on the question."""
    stored = [tunnel for tunnel in space.ledger.curation.tunnels() if tunnel.item in view.items]
    if not stored:
        return []
    best: dict[tuple[str, str], _Match] = {}
    for wing, other in _other_wings(space, only={tunnel.other_wing for tunnel in stored}):
        if not any(tunnel.other_item in other.items for tunnel in stored if tunnel.other_wing == wing):
            continue
        for match in _answers(_Side(other), question):
            key = (match.item.wing, match.item.id)
            if key not in best or match.likeness >= best[key].likeness:
                best[key] = match
    ranked = sorted(best.values(), key=lambda match: (-match.likeness, match.item.wing, match.item.id))
    return [match.item for match in ranked[:MOST_FOLLOWED]]


def _answers(side: _Side, question: Question) -> Iterator[_Match]:
    for part in question.parts:
        least_shared = min(_SHARED_TO_FOLLOW, len(terms(part)))
        for match in side.most_like(part, least_shared, MOST_FOLLOWED):
            if match.likeness >= _ALIKE_TO_FOLLOW:
                yield match


def _other_wings(space: Workspace, only: set[int] | None = None) -> Iterator[tuple[int, Knowledge]]:
    """Each other wing's id and what it knows, for as long as there is time."""
    database = space.ledger.database
    for wing in Wings(database).all():
        is_wanted = wing.id != space.ledger.wing.id and (only is None or wing.id in only)
        if is_wanted and not space.deadline.passed:
            yield wing.id, remembered(Ledger(database, wing))


def _shareable(items: Iterable[Item]) -> list[Item]:
    return [
        item
        for item in items
        if item.kind in _KINDS and item.room != Room.DIARY and not item.valid_to and not is_chore(item)
    ]


def _subject(item: Item) -> str:
    """For a problem, the openings of its title, issue and fix. For any other item, its text."""
    return quoting.trouble(item.detail, _TROUBLE_CHARS).strip() or item.text
