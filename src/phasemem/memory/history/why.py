"""A decision's story: what it replaced, what replaced it, and who cited it."""

from typing import Literal

from phasemem.memory.history import relations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.model import Citation, Item, Replacement, Why


def replacement(view: Knowledge, link: Link) -> Replacement:
    new = view.now(link.new) if link.new else None
    return Replacement(link.relation.value, view.now(link.old), new, link.statement, link.reason, link.ruled_by)


def why(view: Knowledge, item: Item) -> Why:
    links = [link for link in view.links if not link.is_candidate] + view.candidates
    amending = view.amendments.get(item.id, ())
    # An echo, such as a SUMMARY's copy of a decision, shares the original's fate.
    ending = view.endings.get(item.id)
    original_id = ending.link.old.id if ending else item.id
    known = view.items | {link.new.id: view.now(link.new) for link in links if link.new} | {item.id: item}
    return Why(
        item=item,
        status=_status(view, item),
        chain=tuple(known[step] for step in view.chains.through(original_id)),
        replaces=tuple(replacement(view, link) for link in links if link.pair.new_id == item.id),
        replaced_by=tuple(
            replacement(view, link) for link in links if link.old.id in (item.id, original_id) or link in amending
        ),
        cited_by=tuple(_citations_of(view, item)),
    )


def _status(view: Knowledge, item: Item) -> Literal["standing", "amended", "superseded", "retired", "elsewhere"]:
    if item.id in view.endings:
        return "superseded"
    if item.elsewhere:
        return "elsewhere"
    if item.valid_to:
        return "retired"
    return "amended" if item.amended_by else "standing"


def _citations_of(view: Knowledge, item: Item) -> list[Citation]:
    citations = []
    for citing in relations.citings(view):
        shelved = citing.shelved
        phase = view.phase(shelved.drawer.phase)
        if phase and citing.cited.id == item.id:
            citer_id = citing.by.id if citing.by else f"{shelved.drawer.id}:{citing.line}"
            citations.append(Citation(view.cite(shelved, citer_id), shelved.source, citing.line, phase.name))
    return sorted(citations, key=lambda citation: (citation.source or "", citation.line))
