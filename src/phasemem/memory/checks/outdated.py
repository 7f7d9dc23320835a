"""Where a plan leans on a decision that no longer stands, or restates the part of one that was amended."""

from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.kinds import ItemKind
from phasemem.memory.checks.plans import Plan, cited
from phasemem.memory.history.citations import LIKELY, Citations
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links import Link
from phasemem.model import Finding, Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax import prose, references
from phasemem.text import quoting
from phasemem.text.clauses import clauses, content_words, phrases
from phasemem.text.labels import LABEL
from phasemem.text.likeness import terms

#: A plan that speaks of a dead decision in these words knows that it is dead, unless they are the decision's own.
_OF_AN_ENDING = regex(r"superse|revers|revert|retir|obsole|no longer|overrid|amend")
#: These may say so too, but plans use them of much else.
_OF_A_CHANGE = regex(r"replac|remov|delet|\bdrop|instead of|migrat|\b(?:old|former|legacy|not|never|was)\b|previous")
_LABEL = regex(LABEL)
_OBEYS = regex(rf"\b(?i:per|follow(?:s|ing)?|according to|honou?r(?:s|ing)?) (?:\S+ ){{0,3}}?\W*{LABEL}")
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
            cited_ids = _cited_in(view, phase, plan, passage)
            for old in list(closed.values()):
                new = view.latest(old)
                leans = old.id in cited_ids or _restates(passage, old, new)
                if leans and not (new and new.id in cited_ids) and not _knows_of_the_change(passage, old):
                    del closed[old.id]
                    yield _of_closed(view, old, new, plan, line)
            said = content_words(passage) if amended else []
            for old_id, part in list(amended.items()):
                leans = part.new.id not in cited_ids and part.is_restated_in(said)
                if leans and not _knows_of_the_change(passage, part.link.old):
                    del amended[old_id]
                    yield _of_amended(view, part, plan, line)


def _knows_of_the_change(passage: str, old: Item) -> bool:
    """An everyday word counts only in a clause that is about the decision, and does not obey it."""
    own = _hints(old.text)
    if set(_OF_AN_ENDING.findall(passage.lower())) - own:
        return True
    subject = terms(old.text)
    about_it = (clause for clause in clauses(passage) if _LABEL.search(clause) or subject & terms(clause))
    return any(_hints(clause) - own and not _OBEYS.search(clause) for clause in about_it)


def _hints(text: str) -> set[str]:
    return {*_OF_AN_ENDING.findall(text.lower()), *_OF_A_CHANGE.findall(text.lower())}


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
    parts = [frozenset(content_words(phrase)) for phrase in phrases(_without_paths(link.old.text))]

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


def _without_paths(decision: str) -> str:
    """A file's path says where a rule holds. Its many words would outweigh those of the rule."""
    line = quoting.one_line(decision)
    for path in prose.file_paths(line):
        line = line.replace(path, "") if "/" in path else line
    return line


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
