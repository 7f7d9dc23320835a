"""Facts and their endings in MemPalace's knowledge graph."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from phasemem import log
from phasemem.memory.exchange.mirror.parcels import Parcel
from phasemem.memory.history import facts
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import Moment
from phasemem.mempalace.client import MemPalace, name
from phasemem.model import Fact, make_id
from phasemem.text import quoting

#: The longest name that its graph takes.
_MOST_NAME_CHARS = 128
#: An item's id is shown as it is when shorter than this, and as a digest otherwise.
_LONG_ID_CHARS = 20


class FactCourier:
    def __init__(self, client: MemPalace, wing: str) -> None:
        self._client = client
        self._wing = wing
        #: What MemPalace knows of each subject, as it was when first asked for.
        self._facts_of: dict[str, list[dict[str, Any]]] = {}

    def parcels(self, view: Knowledge) -> Iterator[Parcel]:
        for fact in facts.facts(Moment(view), history=True):
            subject = _subject(self._wing, fact)
            predicate = name(fact.predicate).lower().replace(" ", "_")
            target = _target(fact)
            # Words go in the object. Our rows keep only its digest, so that forgotten words do not stay in them.
            triple = [subject, predicate, _digest(target)]
            yield Parcel(
                key=f"fact:{make_id(*triple)}",
                state=fact.valid_to or "open",
                handle=[self._wing, *triple],
                deliver=partial(self._deliver, fact, subject, predicate, target),
            )

    def withdraw(self, kind: str, handle: list[str]) -> None:
        _, subject, predicate, target_digest = handle
        for copy in self._copies(subject, predicate, target_digest):
            self._end(copy, log.now())

    def _deliver(self, fact: Fact, subject: str, predicate: str, target: str) -> None:
        # It asks first, because adding a fact that has ended would make it current again.
        copies = self._copies(subject, predicate, _digest(target))
        add = partial(
            self._client.call, "kg_add", subject=subject, predicate=predicate, object=target, valid_from=fact.valid_from
        )
        if not fact.valid_to:
            if all(copy["valid_to"] for copy in copies):
                add(valid_to=fact.valid_to)
            return
        # A bare date would include that day, and so let the old and the new both hold on it.
        ended = _midnight(max(fact.valid_to, fact.valid_from or ""))
        if not copies:
            add(valid_to=ended)
        for copy in copies:
            self._end(copy, ended)

    def _copies(self, subject: str, predicate: str, target_digest: str) -> list[dict[str, Any]]:
        """Each time that MemPalace has held this fact, whether it has ended or not."""
        if subject not in self._facts_of:
            answer = self._client.call("kg_query", entity=subject, direction="outgoing")
            self._facts_of[subject] = answer.get("facts", [])
        return [
            copy
            for copy in self._facts_of[subject]
            if copy["predicate"] == predicate and _digest(copy["object"]) == target_digest
        ]

    def _end(self, copy: dict[str, Any], at: str) -> None:
        if copy["valid_to"]:
            return
        if copy["valid_from"]:
            # Nothing may end before it began.
            at = max(at, _midnight(copy["valid_from"][: len("2000-01-01")]))
        self._client.call(
            "kg_invalidate", subject=copy["subject"], predicate=copy["predicate"], object=copy["object"], ended=at
        )


def _midnight(date: str) -> str:
    return f"{date}T00:00:00Z"


def _subject(wing: str, fact: Fact) -> str:
    """Its graph has no wings, so each subject names ours."""
    kind, _, own_id = fact.subject_id.partition(":")
    if kind == "phase":
        label = fact.subject
    elif kind == "wing":
        label = "notes"
    else:
        label = own_id
    return _fitted(f"{wing}/{label}", own_id)


def _target(fact: Fact) -> str:
    """The fact's object. An item always carries its id, since two items may have the same words."""
    text = quoting.one_line(fact.object)
    kind, _, item_id = fact.object_id.partition(":")
    if kind != "item" or not item_id:
        return _fitted(text, fact.object_id)
    return _tagged(text, item_id if len(item_id) < _LONG_ID_CHARS else make_id(item_id))


def _fitted(text: str, identity: str) -> str:
    """Within the length of a name. A cut or empty text gets an id, so that two cannot become one."""
    if 0 < len(text) <= _MOST_NAME_CHARS:
        return text
    return _tagged(text, make_id(identity))


def _tagged(text: str, tag: str) -> str:
    ending = f" [{tag}]"
    kept = text[: _MOST_NAME_CHARS - len(ending)].rstrip()
    return (kept + ending).strip()


def _digest(entity: str) -> str:
    """Equal for the spellings that its graph takes for one name."""
    return make_id(entity.lower().replace(" ", "_").replace("'", ""))
