"""Where facts come from: the ledger's own rows, artifacts' outlines, citations, items and reversals."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from phasemem.memory.history import relations
from phasemem.memory.history.facts.first_learned import FirstLearned
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Fact, Item, Phase, make_id
from phasemem.planning.syntax.names import number_key
from phasemem.planning.syntax.references import label_key


class Found(NamedTuple):
    fact: Fact
    #: The item whose lifetime it shares.
    item: Item
    #: What a topic finds it by, besides its own words.
    other_words: str = ""


class _Node(NamedTuple):
    id: str
    words: str


def every(view: Knowledge, with_former: bool) -> Iterator[Found]:
    """`with_former`: also the facts of items that an edit took away."""
    first = FirstLearned(view)
    yield from stored(view, with_former)
    yield from _of_outlines(view, first)
    yield from _of_citations(view, first)
    yield from _of_items(view, first)
    yield from _of_links(view, first)


def stored(view: Knowledge, with_former: bool) -> Iterator[Found]:
    items = dict(view.items)
    if with_former:
        items |= {row.item.id: row.item for row in view.former_rows}
    learned_at = {shelved.version.reading: shelved.learned_at for shelved in view.shelves.values()}
    learned_at |= {former.version.reading: former.version.captured_at for former in view.former_versions()}

    def node(name: str) -> _Node:
        kind, _, key = name.partition(":")
        if kind == "item":
            return _quoted(items[key])
        if kind != "phase":
            return _Node(f"{kind}:{make_id(key)}", key)
        if phase := view.phase(key):
            return _phase(phase)
        return _Node(f"wing:{view.ledger.wing.name}", view.ledger.wing.name)

    # Earliest first: a fact was learned with the first version that held it.
    for reading, triple in sorted(view.ledger.readings.facts(learned_at), key=lambda pair: learned_at[pair[0]]):
        if item := items.get(triple.item or ""):
            yield _found(node(triple.subject), triple.predicate, node(triple.object), item, learned_at[reading])


def _of_outlines(view: Knowledge, first: FirstLearned) -> Iterator[Found]:
    for shelved in view.shelves.values():
        phase = view.phase(shelved.drawer.phase)
        if phase is None or not shelved.has_facts:
            continue
        subject = _phase(phase)
        whole = view.as_a_whole(shelved)
        for other in relations.required(view, shelved):
            yield _found(subject, "requires", _phase(other), whole, first.of(shelved, number_key(other.number)))
        for path in shelved.outline.files:
            yield _found(subject, "touches", _file(path), whole, first.of(shelved, path))
        for name in shelved.outline.requirements:
            yield _found(subject, "addresses", _Node(f"requirement:{name}", name), whole, first.of(shelved, name))


def _of_citations(view: Knowledge, first: FirstLearned) -> Iterator[Found]:
    for citing in relations.citings(view):
        shelved = citing.shelved
        phase = view.phase(shelved.drawer.phase)
        if phase is None or not shelved.has_facts:
            continue
        cited = _named(citing.cited)
        if citing.by:
            yield _found(_named(citing.by), "cites", cited, citing.by, first.of(shelved, citing.by.id))
        else:
            learned_at = first.of(shelved, label_key(citing.cited.label))
            yield _found(_phase(phase), "cites", cited, view.as_a_whole(shelved, citing.line), learned_at)


def _of_items(view: Knowledge, first: FirstLearned) -> Iterator[Found]:
    for item in view.items.values():
        shelved = view.shelf_of(item)
        phase = view.phase(item.phase_key)
        if phase is None or not shelved.has_facts:
            continue
        for number in relations.deferred_to(view, item):
            later = view.meant(number, phase, ahead=True)
            target = _phase(later) if later else _Node(f"phase:planned-{number}", f"phase {number}")
            yield _found(_quoted(item), "deferred_to", target, item, first.of(shelved, item.id))
        for path in item.detail.get("files", ()):
            yield _found(_quoted(item), "touches", _file(path), item, first.of(shelved, item.id))


def _of_links(view: Knowledge, first: FirstLearned) -> Iterator[Found]:
    for link in view.links:
        if link.new is None or link.is_candidate or not view.shelf_of(link.old).has_facts:
            continue
        new = view.now(link.new)
        if link.closes:
            # That one decision replaced another stays true when it is replaced in its turn.
            new = replace(new, valid_to=None)
        fact = _found(_named(new), link.relation.value, _named(link.old), new, link.learned_at).fact
        if said := link.statement:
            learned_at = first.of(view.shelf_of(said), said.text)
            fact = replace(fact, learned_at=learned_at, source=said.source, line=said.line, provenance="stated")
        else:
            fact = replace(fact, provenance="ruled" if link.is_unconfirmed else "confirmed")
        yield Found(fact, new, other_words=f"{new.text} {link.old.text}")


def _found(subject: _Node, predicate: str, target: _Node, item: Item, learned_at: str) -> Found:
    fact = Fact(
        subject=subject.words,
        predicate=predicate,
        object=target.words,
        valid_from=item.valid_from,
        valid_to=item.valid_to,
        learned_at=learned_at,
        source=item.source,
        line=item.line,
        item=item.id or None,
        subject_id=subject.id,
        object_id=target.id,
        phase=item.phase,
        provenance=item.detail.get("source") or item.detail.get("confidence") or None,
    )
    return Found(fact, item)


def _phase(phase: Phase) -> _Node:
    return _Node(f"phase:{phase.key}", phase.name)


def _file(path: str) -> _Node:
    return _Node(f"file:{path}", path)


def _quoted(item: Item) -> _Node:
    return _Node(f"item:{item.id}", item.detail.get("issue") or item.text)


def _named(item: Item) -> _Node:
    """An item by its name, where its words would pass for a statement that still holds."""
    return _Node(f"item:{item.id}", " ".join(filter(None, (item.phase, item.label or item.id))))
