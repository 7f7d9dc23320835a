"""A decision's story, and ruling by hand that one replaces another."""

from typing import Literal

from phasemem import log
from phasemem.errors import NotFound, Refused, UsageError
from phasemem.ledger.tables.curation import Verdict
from phasemem.memory.history import relations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link, place_of
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Citation, Item, Replacement, Why


def replacement(view: Knowledge, link: Link) -> Replacement:
    return Replacement(link.relation, view.now(link.old), link.new and view.now(link.new), link.statement)


def why(view: Knowledge, item: Item) -> Why:
    links = [link for link in view.links if link.relation != "candidate"] + view.candidates
    ending = view.endings.get(item.id)
    # An echo, such as a SUMMARY's copy of a decision, shares the original's fate.
    names = {item.id, ending.link.old.id if ending else item.id}
    known = view.items | {link.new.id: view.now(link.new) for link in links if link.new} | {item.id: item}
    cited_by = [
        Citation(
            view.cite(each.shelved, each.by.id if each.by else f"{each.shelved.drawer.id}:{each.line}"),
            each.shelved.source,
            each.line,
            phase.name,
        )
        for each in relations.citings(view)
        if each.cited.id == item.id and (phase := view.phase(each.shelved.drawer.phase))
    ]
    return Why(
        item,
        "superseded" if ending else _status(item),
        tuple(known[name] for name in view.chains.through(ending.link.old.id if ending else item.id)),
        tuple(replacement(view, link) for link in links if link.new and link.new.id == item.id),
        tuple(replacement(view, link) for link in links if link.old.id in names),
        tuple(sorted(cited_by, key=lambda each: (each.source or "", each.line))),
    )


def _status(item: Item) -> Literal["standing", "amended", "retired", "elsewhere"]:
    if item.elsewhere:
        return "elsewhere"
    if item.valid_to:
        return "retired"
    return "amended" if item.amended_by else "standing"


def _between(links: list[Link], old: Item, new: Item) -> list[Link]:
    return [link for link in links if link.new and (link.old.id, link.new.id) == (old.id, new.id)]


def rule(space: Workspace, view: Knowledge, old: Item, new: Item, verdict: str | None) -> None:
    """Record a verdict on a pair. None takes the last word back: a verdict, or else an artifact's statement."""
    if old.id == new.id:
        raise UsageError("a decision cannot replace itself; give the old one, then the new one")
    for item in (old, new):
        if item.elsewhere:
            raise UsageError(f"{item.id} is only on the branch {item.elsewhere}; rule on it there, or merge that first")
        if item.id not in view.items:
            raise UsageError(f"{item.id} is not an item that its file still holds; give a decision's or a note's id")
    earlier = [each for each, a, b in view.finder.ruled() if (a.id, b.id) == (old.id, new.id)]
    if verdict == "supersedes" and old.id in view.chains.later(new.id):
        raise Refused(f"{old.id} has itself replaced {new.id}; undo that first with supersede --undo")
    if verdict in ("supersedes", "amends") and _between(view.candidates, new, old):
        raise Refused(f"{new.id} is the older of the two; give it first, or dismiss that pair first")
    stated = [] if earlier else _between(view.links, old, new)
    if any(link.relation == verdict for link in stated):
        return
    if verdict is None and not earlier:
        if not any(link.relation != "candidate" for link in stated):
            raise NotFound(f"nothing says that {new.id} replaces {old.id}, so there is nothing to undo")
        verdict = "dismissed"
    if [each.verdict for each in earlier] == [verdict]:
        return
    with space.ledger.transaction():
        for each in earlier:
            space.ledger.curation.unrule(each)
        if verdict:
            space.ledger.curation.rule(Verdict(old.id, new.id, place_of(old), place_of(new), verdict, log.now()))
