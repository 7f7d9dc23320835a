"""The facts of a wing: the edges of its temporal graph, each with when it held and when it was learned."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from phasemem.memory.history import relations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.memory.history.view import Shelved
from phasemem.model import Excerpt, Fact, Item, Outline, Phase, make_id
from phasemem.planning.syntax.names import number_key, readings_of
from phasemem.planning.syntax.references import label_key
from phasemem.text.likeness import spelled

#: A node's id and its words.
_End = tuple[str, str]
#: A fact, the item whose lifetime it shares, and the words by which a topic finds it.
_Found = tuple[Fact, Item, str]


class _FirstLearned:
    """When a drawer first said a thing: an edit elsewhere in its file teaches nothing new."""

    def __init__(self, view: Knowledge) -> None:
        self._times: dict[str, dict[object, str]] = defaultdict(dict)
        former = {version.reading: shelved.drawer.id for shelved, version, _ in view.former_versions()}
        outlines = view.ledger.readings.outlines(former)
        said = {reading: _sayings(outline) for reading, (outline, *_) in outlines.items()}
        for item in view.ledger.readings.items(said):
            said[item.reading].append(item.id)
        for reading in sorted(said, key=lambda reading: outlines[reading][1], reverse=True):
            self._times[former[reading]] |= dict.fromkeys(said[reading], outlines[reading][1])

    def __call__(self, shelved: Shelved, saying: object) -> str:
        return min(shelved.learned_at, self._times[shelved.drawer.id].get(saying, shelved.learned_at))


def _sayings(outline: Outline) -> list[object]:
    return [
        *(number_key(reading) for number in outline.requires for reading in readings_of(number)),
        *outline.files,
        *outline.requirements,
        *(label_key(reference.label) for reference in outline.references),
        *(change.quote for change in outline.changes),
    ]


def facts(at: Moment, topic: str | None = None, history: bool = False) -> list[Fact]:
    """Oldest first. With a topic, those that share most of its words."""
    view = at.view
    first = _FirstLearned(view)
    every = (
        *_stored(view, history or at.day is not None),
        *_of_outlines(view, first),
        *_of_items(view, first),
        *_of_links(view, first),
    )
    found: dict[tuple[str, str, str], _Found] = {}
    for fact, item, words in every:
        if at.admits(item, history):
            found.setdefault((fact.subject_id, fact.predicate, fact.object_id), (fact, item, words))
    chosen = _about(topic, list(found.values())) if topic else list(found.values())
    chosen.sort(key=lambda f: (view.place_of(f[1]), f[0].source or "", f[0].line, f[0].predicate, f[0].object_id))
    return [fact for fact, _, _ in chosen]


def stored(at: Moment) -> list[Fact]:
    """Only the facts that items state outright."""
    return [fact for fact, item, _ in _stored(at.view, False) if at.admits(item)]


def with_wings(view: Knowledge, found: list[Fact], tunnels: list[tuple[str, str]]) -> list[Fact]:
    """`found`, and the edges that make a whole graph of it: the wing to its phases and along its tunnels."""
    wing = view.ledger.wing.name
    ends = {end: name for f in found for end, name in ((f.subject_id, f.subject), (f.object_id, f.object))}
    holds = Fact(wing, "holds", "", None, None, "", None, 0, None, f"wing:{wing}")
    return [
        *(replace(holds, object=name, object_id=end) for end, name in ends.items() if end.startswith("phase:")),
        *found,
        *(
            replace(holds, predicate="tunnel", object=to, object_id=f"wing:{to}", provenance=label)
            for to, label in tunnels
        ),
    ]


def _about(topic: str, found: list[_Found]) -> list[_Found]:
    wanted, literal = spelled(topic).keys(), topic.strip().casefold()
    scores = []
    for fact, item, words in found:
        text = f"{fact.subject} {fact.predicate} {fact.object} {words}"
        is_literal = literal == item.id or (
            literal in text.casefold() and not (wanted and literal.isalpha() and literal.isascii())
        )
        scores.append(len(wanted) + 1 if is_literal else len(wanted & spelled(text).keys()))
    # An id or a path that is found as typed is not also a search for its parts.
    is_name = len(literal.split()) == 1 and literal.isascii()
    needed = max(min(max(scores, default=0), len(wanted) + is_name), 1)
    return [each for each, score in zip(found, scores, strict=True) if score >= needed]


def _fact(subject: _End, predicate: str, target: _End, item: Item, learned_at: str) -> Fact:
    return Fact(
        *(subject[1], predicate, target[1], item.valid_from, item.valid_to, learned_at, item.source, item.line),
        item=item.id or None,
        subject_id=subject[0],
        object_id=target[0],
        phase=item.phase,
        provenance=item.detail.get("source") or item.detail.get("confidence") or None,
    )


def _phase(phase: Phase) -> _End:
    return f"phase:{phase.key}", phase.name


def _named(item: Item) -> _End:
    """An item by its name, where its words would pass for a statement that still holds."""
    return f"item:{item.id}", " ".join(filter(None, (item.phase, item.label or item.id)))


def _stored(view: Knowledge, with_former: bool) -> Iterator[_Found]:
    items = view.items | ({row.item.id: row.item for row in view.former_rows} if with_former else {})
    learned = {shelved.version.reading: shelved.learned_at for shelved in view.shelves.values()}
    learned |= {version.reading: version.captured_at for _, version, _ in view.former_versions()}

    def end(name: str) -> _End:
        kind, _, key = name.partition(":")
        if kind == "phase":
            return (
                _phase(phase)
                if (phase := view.phase(key))
                else (f"wing:{view.ledger.wing.name}", view.ledger.wing.name)
            )
        if kind == "item":
            return name, items[key].detail.get("issue") or items[key].text
        return f"{kind}:{make_id(key)}", key

    # Earliest first: a fact was learned with the first version that held it.
    for reading, triple in sorted(view.ledger.readings.facts(learned), key=lambda pair: learned[pair[0]]):
        if item := items.get(triple.item or ""):
            yield _fact(end(triple.subject), triple.predicate, end(triple.object), item, learned[reading]), item, ""


def _whole(view: Knowledge, shelved: Shelved, line: int = 1) -> Item:
    return view.item(shelved, "", Excerpt("passage", "", line, line))


def _of_outlines(view: Knowledge, first: _FirstLearned) -> Iterator[_Found]:
    for shelved in view.shelves.values():
        phase, outline = view.phase(shelved.drawer.phase), shelved.outline
        if phase is None or not shelved.has_facts:
            continue
        targets: list[tuple[str, _End, object]] = [
            *(("requires", _phase(each), number_key(each.number)) for each in relations.required(view, shelved)),
            *(("touches", (f"file:{path}", path), path) for path in outline.files),
            *(("addresses", (f"requirement:{name}", name), name) for name in outline.requirements),
        ]
        whole = _whole(view, shelved)
        for predicate, target, saying in targets:
            yield _fact(_phase(phase), predicate, target, whole, first(shelved, saying)), whole, ""
    for citing in relations.citings(view):
        shelved = citing.shelved
        if shelved.has_facts and (phase := view.phase(shelved.drawer.phase)):
            item = citing.by or _whole(view, shelved, citing.line)
            subject = _named(citing.by) if citing.by else _phase(phase)
            learned_at = first(shelved, item.id or label_key(citing.cited.label))
            yield _fact(subject, "cites", _named(citing.cited), item, learned_at), item, ""


def _of_items(view: Knowledge, first: _FirstLearned) -> Iterator[_Found]:
    for item in view.items.values():
        shelved, source = view.shelves[item.drawer or ""], view.phase(item.phase_key)
        if not (shelved.has_facts and source):
            continue
        subject = f"item:{item.id}", item.detail.get("issue") or item.text
        for number in relations.deferred_to(view, item):
            later = view.meant(number, source, ahead=True)
            target = _phase(later) if later else (f"phase:planned-{number}", f"phase {number}")
            yield _fact(subject, "deferred_to", target, item, first(shelved, item.id)), item, ""
        for path in item.detail.get("files", ()):
            yield _fact(subject, "touches", (f"file:{path}", path), item, first(shelved, item.id)), item, ""


def _of_links(view: Knowledge, first: _FirstLearned) -> Iterator[_Found]:
    for link in view.links:
        if link.new and link.relation != "candidate" and view.shelves[link.old.drawer or ""].has_facts:
            new, said = view.now(link.new), link.statement
            # That one decision replaced another stays true when it is replaced in its turn.
            new = replace(new, valid_to=None) if link.relation == "supersedes" else new
            learned_at = first(view.shelves[said.drawer or ""], said.text) if said else link.learned_at
            fact = _fact(_named(new), link.relation, _named(link.old), new, learned_at)
            fact = replace(fact, source=said.source, line=said.line) if said else fact
            yield replace(fact, provenance="stated" if said else "confirmed"), new, f"{new.text} {link.old.text}"
