"""Tunnels: links to other projects that met the same subject, each resting on one item from either side."""

from collections.abc import Iterator

from phasemem import log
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

MOST_A_PHASE = 3
MOST_FOLLOWED = 4
_KINDS = ("decision", "pattern", "problem", "surprise", "note")
#: How alike two items must be to open a tunnel; and an item and a question, to come through one.
_ALIKE_TO_OPEN, _ALIKE_TO_FOLLOW = 0.35, 0.22
_LEAST_SHARED = 3


class _Side:
    """What another wing has to offer."""

    def __init__(self, view: Knowledge) -> None:
        self.view = view
        self.items = _shareable(list(view.items.values()))
        self.kin = Kin([_subject(item) for item in self.items])


def _shareable(items: list[Item]) -> list[Item]:
    return [i for i in items if i.kind in _KINDS and i.room != "diary" and not i.valid_to and not is_chore(i)]


def _subject(item: Item) -> str:
    return quoting.trouble(item.detail, 200).strip() or item.text


def _others(space: Workspace, only: set[int] | None = None) -> Iterator[Knowledge]:
    database = space.ledger.database
    for wing in Wings(database).all():
        if wing.id != space.ledger.wing.id and (only is None or wing.id in only) and not space.deadline.passed:
            yield remembered(Ledger(database, wing))


def listed(space: Workspace, view: Knowledge) -> list[Tunnel]:
    """The tunnels whose evidence is still there on both sides."""
    stored = space.ledger.curation.tunnels()
    others = {other.ledger.wing.id: other for other in _others(space, {each.other_wing for each in stored})}
    found = []
    for each in stored:
        other = others.get(each.other_wing)
        if other and (ours := view.items.get(each.item)) and (theirs := other.items.get(each.other_item)):
            shared = terms(_subject(theirs))
            words = [word for stem, word in spelled(_subject(ours)).items() if stem in shared]
            label = ", ".join(sorted(sorted(words, key=lambda word: -len(word))[:4], key=words.index))
            found.append(Tunnel(other.ledger.wing.name, label, (ours, theirs), each.at))
    return found


def propose(space: Workspace, view: Knowledge, phase: Phase) -> int:
    """Open the best few tunnels from a phase. Returns how many are new."""
    own = _shareable(view.items_of(phase))
    others = {other.ledger.wing.id: other for other in _others(space)} if own else {}
    # A tunnel whose evidence was edited away is closed, and must not bar the way for a new one.
    stored = [
        each
        for each in space.ledger.curation.tunnels()
        if each.item in view.items
        and (each.other_wing not in others or each.other_item in others[each.other_wing].items)
    ]
    room = MOST_A_PHASE - sum(view.items[each.item].phase_key == phase.key for each in stored)
    offers = []
    for side in map(_Side, others.values()) if room > 0 else ():
        if space.deadline.passed:
            break
        for item in own:
            for likeness, at in side.kin.like(terms(_subject(item)), _LEAST_SHARED)[:1]:
                if likeness >= _ALIKE_TO_OPEN:
                    offers.append((-likeness, item.id, side.view.ledger.wing.id, side.items[at].id))
    opened: list[StoredTunnel] = []
    for _, name, wing, other in sorted(offers):
        words = terms(_subject(view.items[name]))
        is_repeat = any(
            each.other_item == other or len(words & terms(_subject(view.items[each.item]))) * 2 > len(words)
            for each in (*stored, *opened)
            if each.other_wing == wing
        )
        if not is_repeat and len(opened) < room:
            opened.append(StoredTunnel(name, wing, other, log.now()))
    if opened:
        with space.ledger.transaction():
            for tunnel in opened:
                space.ledger.curation.add_tunnel(tunnel)
    return len(opened)


def follow(space: Workspace, view: Knowledge, question: Question) -> list[Item]:
    """What the projects at the other end of this wing's tunnels know that bears on the question."""
    stored = [each for each in space.ledger.curation.tunnels() if each.item in view.items]
    best: dict[tuple[str, str], tuple[float, Item]] = {}
    for other in _others(space, {each.other_wing for each in stored}) if stored else ():
        if not any(each.other_item in other.items for each in stored if each.other_wing == other.ledger.wing.id):
            continue
        side = _Side(other)
        for part in question.parts:
            for likeness, at in side.kin.like(terms(part), min(2, len(terms(part))))[:MOST_FOLLOWED]:
                item = side.items[at]
                if likeness >= max(_ALIKE_TO_FOLLOW, best.get((item.wing, item.id), (0, item))[0]):
                    best[item.wing, item.id] = likeness, item
    ranked = sorted(best.values(), key=lambda pair: (-pair[0], pair[1].wing, pair[1].id))
    return [item for _, item in ranked[:MOST_FOLLOWED]]
