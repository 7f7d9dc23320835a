"""The ideas that were put off to a phase, and that none of its plans takes up."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.memory.checks.plans import Plan, cited
from phasemem.memory.history import relations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Finding, Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax import references
from phasemem.text.likeness import spelled, terms

#: An idea that a phase only might take up was not promised to it.
_HEDGED = regex(r"\b(?:may|might|could|possibly|perhaps|if|candidate|or later|or a? ?(?:future|backlog))\b|\d\+", re.I)
_END_OF_NAME = regex(r"\*\*\W|[:(]| [—–→-]+ |\. ")
#: A plan takes an idea up when one passage has this share of its words, or this many; or all of it has this share.
_SHARE_IN_ONE_PLACE = 0.5
_ENOUGH_IN_ONE_PLACE = 3
_SHARE_ANYWHERE = 0.7
#: Two ideas that share this much are reported as one.
_SAME_IDEA = 0.75


def dropped(view: Knowledge, before: Before, phase: Phase, plans: list[Plan]) -> Iterator[Finding]:
    ideas = [idea for idea in view.derived(relations.Deferrals).to(phase) if before.holds(idea)]
    ideas = [idea for idea in ideas if len(relations.deferred_to(view, idea)) == 1 and not _HEDGED.search(idea.text)]
    if not ideas:
        return
    places = [frozenset(spelled(passage)) for plan in plans for _, passage in references.passages(plan.text)]
    # The phase's CONTEXT may have put it off again, or decided against it.
    places += [terms(item.text) for item in view.items_of(phase) if item.kind == ItemKind.DEFERRED]
    everywhere = frozenset().union(*places)
    told: list[frozenset[str]] = []
    for idea in ideas:
        wanted = _words_of(idea)
        in_one_place = max((len(wanted & place) for place in places), default=0)
        if in_one_place >= min(_SHARE_IN_ONE_PLACE * len(wanted), _ENOUGH_IN_ONE_PLACE):
            continue
        if len(wanted & everywhere) >= _SHARE_ANYWHERE * len(wanted):
            continue
        if not any(len(wanted & other) >= _SAME_IDEA * min(len(wanted), len(other)) for other in told):
            told.append(wanted)
            message = f"An idea deferred to this phase is in none of its plans: {cited(idea)}"
            yield Finding("deferred", message, plans[0].source, 1, idea.citation, idea)


def _words_of(idea: Item) -> frozenset[str]:
    """Those of the name that it opens with, where that has more than one."""
    of_name = terms(_END_OF_NAME.split(idea.text.lstrip("* "), maxsplit=1)[0])
    return of_name if len(of_name) > 1 else terms(idea.text)
