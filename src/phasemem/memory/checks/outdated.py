"""Where a plan leans on a decision that no longer stands, or restates the part of one that was amended."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from phasemem.kinds import ItemKind
from phasemem.memory.checks.plans import Plan, cited
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.model import Finding, Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax import references
from phasemem.text import quoting
from phasemem.text.clauses import content_words, phrases
from phasemem.text.likeness import terms

#: A plan that speaks of a dead decision in these words knows that it is dead, unless they are the decision's own.
_KNOWS = regex(
    r"superse|revers|revert|replac|retir|remov|delet|\bdrop|obsole|no longer|instead of|migrat|\b(?:old|former|legacy"
    r"|not|never|was)\b|overrid|previous|amend"
)
_LEAST_WORDS_RESTATED = 3
#: A plan restates a phrase when this share of its words stand within so many more words than it has.
_PHRASE_SHARE = 0.75
_PHRASE_SLACK = 3
_REASON_CHARS = 160


@dataclass(frozen=True, slots=True)
class _OutdatedPart:
    """The phrase of a decision that an amendment changed."""

    link: Link
    new: Item
    words: frozenset[str]
    #: Those of its words that the amendment lacks, and the words that only the amendment has.
    gone: frozenset[str]
    fresh: frozenset[str]

    def is_restated_in(self, said: list[str]) -> bool:
        if self.gone.isdisjoint(said) or any(word.isdigit() and word not in said for word in self.gone):
            return False
        # Two words say too little: the plan must be on the decision's subject as well.
        if len(set(said) & set(content_words(self.link.old.text))) < _LEAST_WORDS_RESTATED:
            return False
        width = len(self.words) + _PHRASE_SLACK
        for start in range(len(said)):
            near = set(said[start : start + width]) if said[start] in self.words else set()
            if len(near & self.words) >= _PHRASE_SHARE * len(self.words) and near & self.gone:
                return len(self.fresh & set(said)) < len(self.fresh) / 2 or not self.fresh
        return False


def outdated(view: Knowledge, before: Before, phase: Phase, plans: list[Plan]) -> Iterator[Finding]:
    """Each decision is reported once."""
    ended = (
        view.now(link.old) for link in view.closures if link.old.kind not in (ItemKind.DEFERRED, ItemKind.REJECTED)
    )
    closed = {old.id: old for old in ended if before.has_ended(old)}
    amended = dict(_outdated_parts(view, before))
    for plan in plans if closed or amended else ():
        for line, passage in references.passages(plan.text):
            hints = _hints(passage)
            cited_ids = _cited_in(view, phase, plan, passage)
            for old in list(closed.values()):
                if hints - _hints(old.text):
                    continue
                new = view.latest(old)
                if not (new and new.id in cited_ids) and (old.id in cited_ids or _restates(passage, old, new)):
                    del closed[old.id]
                    yield _of_closed(view, old, new, plan, line)
            said = content_words(passage) if amended else []
            for old_id, part in list(amended.items()):
                knows = part.new.id in cited_ids or hints - _hints(part.link.old.text)
                if not knows and part.is_restated_in(said):
                    del amended[old_id]
                    yield _of_amended(view, part, plan, line)


@lru_cache(maxsize=1024)
def _hints(text: str) -> frozenset[str]:
    return frozenset(_KNOWS.findall(text.lower()))


def _cited_in(view: Knowledge, phase: Phase, plan: Plan, passage: str) -> set[str]:
    named = (plan.numbers.reference(mention.reference) for mention in references.references_in(passage, line=1))
    resolutions = (view.derived(Citations).resolve(reference, phase) for reference in named)
    return {each.decision.id for each in resolutions if each and each.sureness >= LIKELY}


def _restates(passage: str, old: Item, new: Item | None) -> bool:
    """Whether a passage says all that a dead decision said, and nothing that only its replacement says."""
    wanted = terms(old.text)
    held = terms(passage)
    replacing = terms(new.text if new else "")
    says_all = len(wanted) >= _LEAST_WORDS_RESTATED and wanted <= held
    return says_all and bool(wanted - replacing) and not held & (replacing - wanted)


def _outdated_parts(view: Knowledge, before: Before) -> Iterator[tuple[str, _OutdatedPart]]:
    for old_id, links in view.amendments.items():
        for link in links:
            is_known = link.old.id == old_id and old_id not in view.endings and before.knows(link.new)
            if is_known and link.new and (part := _outdated_part(link, link.new)):
                yield old_id, part


def _outdated_part(link: Link, new: Item) -> _OutdatedPart | None:
    """The phrase that the amendment and its reason speak of most, among those that it does not just repeat."""
    of_new = frozenset(content_words(new.text))
    of_reason = frozenset(content_words(link.reason))
    of_old = frozenset(content_words(link.old.text))
    parts = [frozenset(content_words(phrase)) for phrase in phrases(quoting.one_line(link.old.text))]

    def spoken_of(part: frozenset[str]) -> float:
        # A reason names what has gone, as in "30 days becomes 90".
        return (len(part & (of_new | of_reason)) + len((part - of_new) & of_reason)) / len(part)

    # An amendment may name what it takes away, as in "90 days, not 30".
    may_name_it = _hints(new.text) - _hints(link.old.text)
    changed = [part for part in parts if len(part) > 1 and (part - of_new or may_name_it)]
    words = max(changed, key=spoken_of, default=None)
    if words is None or spoken_of(words) < 1 / 2:
        return None
    gone = words - of_new
    return _OutdatedPart(link, new, words, gone=gone & of_reason or gone or words, fresh=of_new - of_old)


def _of_closed(view: Knowledge, old: Item, new: Item | None, plan: Plan, line: int) -> Finding:
    now = f"Replaced by: {cited(new)}" if new else "It was withdrawn."
    message = f"The plan leans on a decision that no longer stands: {cited(old)} {now}"
    return Finding("superseded", message, plan.source, line, old.citation, old, new and view.now(new))


def _of_amended(view: Knowledge, part: _OutdatedPart, plan: Plan, line: int) -> Finding:
    old = view.now(part.link.old)
    why = f" (Why: {quoting.excerpt(part.link.reason, _REASON_CHARS)})" if part.link.reason else ""
    message = (
        f"The plan restates a part of a decision that has changed: {cited(old)} Amended by: {cited(part.new)}{why}"
    )
    return Finding("amended", message, plan.source, line, old.citation, old, view.now(part.new))
