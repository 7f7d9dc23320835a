"""Statements that an earlier decision no longer holds: `Supersedes Phase 2 D-01`, `[SUPERSEDED by D-09]`.

This reads the wording alone. Which decision is meant is settled later, against the whole wing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from phasemem.model import Change, Excerpt, Extent, Reference
from phasemem.planning.syntax import blanking, prose, references
from phasemem.planning.syntax.names import BRACKETED, DASHED, ID
from phasemem.text import front_matter
from phasemem.text.labels import LABEL

_VERB = re.compile(
    r"(?<![\w/-])(?:"
    r"(?P<ending>super[sc]ed(?:es?|ed|ing)|revers(?:es|ed|ing)|overturn(?:s|ed|ing)|rescind(?:s|ed)|obsolete[sd]"
    r"|revoga(?:d[ao]s?)?)"
    r"|(?P<loose>replac(?:es|ed|ing)|overrid(?:es|den|ing)|revert(?:s|ed|ing)|retire[sd]|revoke[sd]|withdraw[sn]"
    r"|undoes|substitui|substitu[íi]d[ao]s?|ersetzt)"
    r"|(?P<amending>amend(?:s|ed|ing)|revis(?:es|ed)|narrow(?:s|ed)|relax(?:es|ed)|emenda)"
    r"|(?P<hint>no longer|deixa de))(?![\w/-])"
    r"|(?P<han>取代|推翻|替代|废除|废弃|作废)|(?P<han_hint>不再)",
    re.I,
)
_PARTICIPLE = re.compile(r"(?:ed|den|awn|d[ao]s?)$", re.I)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\besp)[.!?][*_)\]\"”]*(?= |$)|[。！？]")
#: Just before the verb: it did not happen, or has yet to.
_UNREAL = re.compile(
    r"(?:\b(?:not|never|neither|nor|without|nothing|none|cannot|no longer|would|could|might|may|should|will|to|can"
    r"|must|avoids?|than|instead of|não|nicht)|n['’]t|\bno(?: \w+)?|[不未没]有?会?被?)"
    r"(?:\W+(?:\w+ly|be|been|being|yet|have|here|later|ever|also|need|thereby|in any way|\w+ (?:or|nor)))*\W*$",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|until|once|rejected|considered|consider|proposed|proposal to|maybe|perhaps|possibly"
    r"|not true that|someday|(?:later|future) phase)\b[^;]*$"
    r"|(?:\b(?:nothing|none|neither|no part|probably|likely|arguably|presumably|doubt|unclear)"
    r"|(?:\bnot|n['’]t) (?:think|believe|mean|say|imply|claim|assume|agree))\b[^;,:(—–]*$",
    re.I,
)
#: Just after the statement: it hangs on something that has yet to happen.
_CONDITION = re.compile(
    r"[*_`]*(?: \([^()]*\))?,? \(?(?:only |but only )?(?:if|unless|once|provided|assuming|pending|subject to)\b", re.I
)
#: Just after an id: that id is the subject of what follows, and so is not the object of the verb before it.
_OPENS_CLAUSE = re.compile(
    r"[*_`]* (?:is|are|was|were|has|have|would|will|could|might|may|still|stays?|stands?|remains?|holds?|unchanged)\b"
)
_WHICH = (
    r"(?:the|our|its|that|both|all of|old|older|earlier|previous|prior|original|former|locked|decisions?|decisão|a|o"
    rf"|this phase['’]s|the new|new|[PpFf]h?ase[ -]?{ID}(?:['’]s)?"
    rf"|(?:{BRACKETED}|P?{DASHED})(?:-CONTEXT(?:\.md)?)?(?:['’]s)?"
    rf"|CONTEXT(?:\.md)?|fully|entirely|了|阶段 ?{DASHED}|的|决定|决策)"
)
_TO_TARGET = re.compile(rf"(?:[\s*_`:,(\[]|{_WHICH}(?![A-Za-z\d]))*+", re.I)
_TO_PART = re.compile(r"[^.;,()]{0,70}?\b(?:of|in|from)\b", re.I)
_PORTION = re.compile(r"\b(?:half|part|parts|portion|clause|piece|aspect|sentence|wording|rest)\b", re.I)
_PARTLY = re.compile(
    r"\b(?:partly|partially|in part|parcialmente|retained|kept as|(?:the )?rest (?:of \S+ )?(?:still )?(?:stands|holds"
    r"|stays|remains)|otherwise (?:stands|holds|unchanged)|still (?:stands|holds|applies))\b|部分",
    re.I,
)
_SCOPE = re.compile(
    r"[*_`]*(?:(?: \([^()]*\))?,? (?:only|except|but only|for|as(?! of)|where|when|on(?! \d)|regarding|until"
    r"|with respect to|insofar|in (?:the|that|this|one) (?!phase|decision)\w+)\b"
    r"| \((?:(?:only|except|for) |[^()]* only\)))",
    re.I,
)
_NARROWED = re.compile(rf"[*_`]*(?:['’]s\b|的)|{_SCOPE.pattern}", re.I)
_SCOPE_FIRST = re.compile(r"\b(?:for [^,;]{1,40} only|only for [^,;]{1,40}|for now),[^,;]*$|\btemporarily\W*$", re.I)
#: Just before a passive's id: the subject is something that belongs to the decision.
_BELONGS = re.compile(r"(?<!\ball)\s(?:(?P<within>of|in|from)|for|per|with|by|under|behind)\s", re.I)
_NOUN_FOLLOWS = re.compile(r"[*_`]* (?!(?:and|because|since|which|with|by|from|in|of|entirely|fully|so|da)\b)[\w`\"]")
_JOINS = re.compile(rf"(?:\([^()]{{0,120}}\)|and|e|或|和|{_WHICH}|\.\.+|through|[\s`*,/+&、–])*+", re.I)
_A_PHASE = rf"(?:[PpFf]h?ase[ -]?{ID}|\[?{BRACKETED})"
_OWN_PHASE = re.compile(rf"[`*]* ?(?:\({_A_PHASE}\)|(?:from|in|of|da) {_A_PHASE})")
_AGENT = re.compile(
    r"[*_ ]*(?P<scope>(?:as|for) [^.;\])]{1,40}? )?(?:(?:here|fully|entirely|in part|partly|(?:on )?[\d-]{10}) )*"
    r"(?:by\b|per\b|in(?= [Pp]hase| \[\w+\.\d)|pel[ao]\b|por\b|[:→—–-]+ ?(?:see\b|by\b)?)",
    re.I,
)
_IS = (
    r"(?:[\s*_~`:,(\[—–>→-]|(?:which|that|is|are|was|were|now|has|have|been|being|then|hereby|later|since|\w+ly"
    r"|foi|é)\b|[已被])*+"
)
_SUBJECT_GAP = re.compile(rf"(?:\s*\([^()]{{0,120}}\))?{_IS}|[*`]* \([^()]{{0,120}}(?:--|[—–;,]|and then){_IS}", re.I)
_PART_OF_SUBJECT = re.compile(rf"[*`]*(?:['’]s)?(?: [\w`-]+){{1,5}}? (?:is|are|was|were|being|\(now) {_IS}", re.I)
#: What may stand between the start of a sentence or bracket and a mark that a decision bears of itself.
_OF_ITSELF = re.compile(
    rf"(?:^|[\[(—–;]|--|~~|[.!] )(?:[\W_]|\d|(?:update|updated|note|status|edit|this|decision|one|it)\b)*+{_IS}$", re.I
)
_HAS_BEEN = re.compile(r"\b(?:is|are|was|were|been|we|this|foi|é)(?: (?:now|hereby|\w+ly))*\W*$", re.I)
_CALLED_OLD = re.compile(r"\b(?:old|older|earlier|previous|prior|original|former)\b", re.I)
_EARLIER = re.compile(rf"{_CALLED_OLD.pattern}|\b(?:current|existing|legacy|deliberate|phase[ -]?\d|v\d)", re.I)
_REQUIREMENT = re.compile(r"\b(?!DEC-)[A-Z][A-Z\d]{1,9}-\d{1,3}\b")
_STRUCK = re.compile(r"~~(?!~)(.+?)~~|<(?:del|s)>((?:(?!<(?:del|s)>).)+?)</(?:del|s)>", re.S)
_QUOTE_CHARS = 400
_MOST_VERBS = 20
#: In one passage. A range makes forty ids of a few characters.
_MOST_IDS = 200


@dataclass(frozen=True, slots=True)
class _Run:
    """Ids that stand together, such as `D-09/D-20 and D-21`."""

    start: int
    end: int
    references: tuple[Reference, ...]
    #: The ids before the first comma or "and", where there is one.
    head: "_Run | None" = None


def find_changes(text: str, excerpts: Sequence[Excerpt], everywhere: bool) -> list[Change]:
    """`everywhere`: also outside the decisions, as in a CONTEXT, all of which is the phase's own word."""
    changes = [_struck(found) for found in excerpts if found.kind in ("decision", "deferred") and _is_struck(found)]
    room = references.MAX_REFERENCES
    for change in _stated(text, excerpts, everywhere) if _VERB.search(text) else ():
        if (room := room - max(len(change.old), 1)) < 0:
            break
        changes.append(change)
    return list(dict.fromkeys(changes))


def _stated(text: str, excerpts: Sequence[Excerpt], everywhere: bool) -> Iterator[Change]:
    hosts = {line: found for found in excerpts for line in range(found.line, found.end_line + 1)}
    front = front_matter.find(text)
    front_lines = front.lines(text) if front else range(0)
    # Front matter is read through its items: YAML's quotation marks do not make its words someone else's.
    for found in excerpts:
        if found.kind == "decision" and found.line in front_lines:
            yield from _in_passage(" ".join(found.text[:6000].split()), found.line, found, not everywhere)
    for line, passage in references.passages(blanking.without_fences(text)):
        host = hosts.get(line)
        is_front = line in front_lines or line + 1 == front_lines.start
        if is_front and not (host and host.kind == "note"):
            continue
        if (host and host.kind in ("decision", "note")) or (everywhere and not (host and host.kind == "deferred")):
            yield from _in_passage(passage[:6000], line, host, not everywhere and bool(host and host.kind != "note"))


def _is_struck(found: Excerpt) -> bool:
    """Whether all that a decision says is struck through. `~~30~~ 90 days` is an edit, and stands."""
    opening = found.text.partition("\n")[0][:6000]
    if not (struck := _STRUCK.search(opening)):
        return False
    rest = re.sub(rf"\[[^\]]*\]|\([^)]*\)|{LABEL}", "", _STRUCK.sub("", opening))
    holds_label = bool(found.label) and found.label in struck[0] and len(struck[0]) > len(found.label) + 12
    opens = not re.search(r"\w", opening[: struck.start()])
    return not re.search(r"\w", rest) or (opens and (holds_label or found.kind == "deferred"))


def _struck(found: Excerpt) -> Change:
    return Change("whole", found.line, found.text[:_QUOTE_CHARS], of_itself=True)


def _in_passage(passage: str, line: int, host: Excerpt | None, is_report: bool) -> Iterator[Change]:
    verbs = list(islice(_VERB.finditer(passage), _MOST_VERBS))
    if not verbs:
        return
    runs = _runs(passage, line)
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(passage)), len(passage)]
    # Quoted or struck words are not this text's own statement.
    masked = [m.span() for m in re.finditer(r'`[^`]*`|"[^"]*"|“[^“”]*”|~~.+?~~|<!--(?:(?!<!--).)*?-->', passage)]
    for verb in verbs:
        start, end = max(at for at in ends if at <= verb.start()), min(at for at in ends if at >= verb.end())
        before, sentence = passage[start : verb.start()][-200:], passage[start:end].strip()
        is_unreal = _UNREAL.search(before) or _SUPPOSED.search(before) or re.search(r"[?？]\W*$", sentence)
        if is_unreal or any(low < verb.start() < high for low, high in masked):
            continue
        said = Change("vague", line, prose.plain(sentence.lstrip("-*+> "))[:_QUOTE_CHARS])
        clause = _Clause(passage[:end], start, verb, [run for run in runs if start <= run.start < end], host, is_report)
        if change := clause.explicit(said) or clause.vague(said):
            yield change


def _runs(passage: str, line: int) -> list[_Run]:
    runs: list[_Run] = []
    for start, end, reference in islice(references.references_in(passage, line), _MOST_IDS):
        if own := _OWN_PHASE.match(passage, end):
            end = own.end()
        if runs and (start <= runs[-1].end or _JOINS.fullmatch(passage, runs[-1].end, start)):
            last = runs[-1]
            head = last.head or (last if re.search(r",|\band\b", passage[last.end : start]) else None)
            runs[-1] = _Run(last.start, end, (*last.references, reference), head)
        else:
            runs.append(_Run(start, end, (reference,)))
    return runs


class _Clause:
    """One verb of change in its sentence. `text` ends where the sentence does."""

    def __init__(
        self, text: str, start: int, verb: re.Match[str], runs: list[_Run], host: Excerpt | None, is_report: bool
    ) -> None:
        """`is_report`: the text tells of work done, as a SUMMARY does, and so mostly speaks of what was built."""
        self.is_report = is_report
        self.text, self.start, self.verb, self.runs, self.host = text, start, verb, runs, host
        self.kind = verb.lastgroup or ""
        self.before = next((run for run in reversed(runs) if run.end <= verb.start()), None)
        self.after = next((run for run in runs if run.start >= verb.end()), None)
        self.tail = text[verb.end() :]

    def explicit(self, said: Change) -> Change | None:
        if self.kind.endswith("hint"):
            return None
        is_passive = _PARTICIPLE.search(self.verb[0]) or (self.kind == "han" and self._is_han_passive())
        # "We reversed D-03" is a past tense; "Amended D-03 followed" only mentions one.
        has_actor = re.search(r"\b(?:we|i|user|this|phase [\d.]+)\W*$", self.text[: self.verb.start()][-20:], re.I)
        return (self._passive(said) if is_passive else None) or (
            self._active(said) if not is_passive or has_actor else None
        )

    def _is_han_passive(self) -> bool:
        return bool(re.search("[被已]", self.text[self.start : self.verb.start()][-30:]))

    def _extent(self, is_part: bool, old: tuple[Reference, ...] = ()) -> Extent:
        is_part |= self.kind == "amending" or bool(_SCOPE_FIRST.search(self.text, self.start, self.verb.start()))
        # "D-02 still stands" says nothing of how much of D-01 is left.
        labels = {each.label for each in old}
        others = {run.end + 1 for run in self.runs if old and run.references[-1].label not in labels}
        is_part |= any(kept.start() not in others for kept in _PARTLY.finditer(self.text, self.start))
        return "part" if is_part else "whole"

    def _active(self, said: Change) -> Change | None:
        if not (target := self.after):
            return None
        if _OPENS_CLAUSE.match(self.text, target.end):
            # "Supersedes D-01, and D-02 is unchanged"; "Reversing D-01 would cost a week".
            if target.head is None:
                return None
            target = target.head
        if _CONDITION.match(self.text, target.end):
            return None
        gap = self.text[self.verb.end() : target.start]
        is_direct, via = _TO_TARGET.fullmatch(gap), _TO_PART.match(gap)
        if not (is_direct or (via and _TO_TARGET.fullmatch(gap, via.end()))):
            return None
        is_part = not is_direct or bool(_NARROWED.match(self.text, target.end))
        old = target.references
        if is_direct and (named := references.mentioned_phases(gap)):
            old = tuple(replace(each, phase=named[-1], bond="tight") if each.bond == "loose" else each for each in old)
        extent = self._extent(is_part, old)
        is_of_a_thing = _NOUN_FOLLOWS.match(self.text, target.end) if is_direct else not _PORTION.search(gap)
        if (
            (self.kind == "loose" or (self.is_report and self.kind == "ending"))
            and is_of_a_thing
            and not (is_direct and is_part)
        ):
            # "Replaces the D-16 demo screen" speaks of something that was built, and maybe not of the decision.
            extent = "vague"
        actor = self.before
        is_actor = actor and re.fullmatch(_IS, self.text[actor.end : self.verb.start()], re.I)
        new = actor.references[-1:] if actor and is_actor else ()
        return replace(said, extent=extent, old=old, new=new, called_old=bool(_CALLED_OLD.search(gap)))

    def _passive(self, said: Change) -> Change | None:
        agent = _AGENT.match(self.tail)
        rest = self.tail[agent.end() :] if agent else ""
        if self.kind == "han":
            rest = self.text[self.start : self.verb.start()].rpartition("被")[2]
            rest = rest if "被" in self.text[self.start : self.verb.start()] else ""
        # Read apart from the rest, so that a phase named for the old decision is not taken for the new one's.
        named = _runs(rest, said.line)[:1]
        new = named[0].references[:1] if named and _TO_TARGET.fullmatch(rest, 0, named[0].start) else ()
        phases = () if new else tuple(references.mentioned_phases(rest[:40])[:1])
        is_bare = not re.match(r"[*_ ]*[\w`]", self.tail) or bool(re.match(r" (?:on )?\d{4}-", self.tail))
        # "is replaced by a queue" and "(revised)" are how decisions talk about the product and themselves.
        is_mark = self.kind in ("ending", "han") or self.verb[0].lower() in ("withdrawn", "retired", "reverted")
        beyond = rest[named[0].end :] if new else re.sub(rf"^\W*{_A_PHASE}", "", rest, flags=re.I)
        beyond = (beyond if new or phases else "") if agent else self.tail
        is_scoped = bool(_SCOPE.match(beyond) or (agent and agent["scope"]))
        if _CONDITION.match(beyond) or not (new or phases or (is_mark and (is_bare or agent or is_scoped))):
            return None
        said = replace(said, extent=self._extent(is_scoped), new=new, phases=phases)
        stop = self.text.rfind("被", 0, self.verb.start()) if self.kind == "han" and rest else self.verb.start()
        subject = self.before
        if stop < self.verb.start():
            subject = next((run for run in reversed(_runs(self.text[:stop], said.line))), None)
        host = self.host if self.host and self.host.kind == "decision" else None
        if subject and not (host and subject.references[0].label == host.label and subject.start < 12):
            gap = self.text[subject.end : stop]
            is_old = bool(_CALLED_OLD.search(self.text[: subject.start][-14:]))
            said = replace(said, old=subject.references, called_old=is_old)
            if _SUBJECT_GAP.fullmatch(gap):
                return self._of_subject(said, subject)
            if _PART_OF_SUBJECT.fullmatch(gap):
                return replace(said, extent="part" if re.match(r"\W*['’]s", gap) else "vague")
            said = replace(said, old=(), called_old=False)
        lead = self.text[self.start : stop]
        is_of_requirement = _REQUIREMENT.search(lead[-16:])
        if (
            host
            and not is_of_requirement
            and _OF_ITSELF.search(lead.replace(host.label, "", 1)[-80:] if host.label else lead[-80:])
        ):
            is_shouted = self.verb[0].isupper() or re.search(r"[\[(*]\W*$|status\W*$", lead, re.I)
            # "Its state (SUPERSEDED) is shown in grey" is about the product.
            is_aside = re.search(r"[a-z] \W*$", lead) and re.match(r"\W*[\])] [a-z]", self.tail)
            if (
                new
                or phases
                or (is_shouted and is_bare and not is_aside)
                or (agent and self.verb[0].lower().startswith("super"))
            ):
                return replace(said, of_itself=True)
        return None

    def _of_subject(self, said: Change, subject: _Run) -> Change:
        """`said`, or less where the sentence is about "the worker clause of D-01" or "the tests for D-01"."""
        for word in _BELONGS.finditer(self.text, self.start, subject.start):
            is_next = _TO_TARGET.fullmatch(self.text, word.end(), subject.start)
            if is_next and not re.search(r"[,:(]", self.text[word.end() : subject.start]):
                is_portion = self.kind != "loose" or _PORTION.search(self.text, self.start, subject.start)
                return replace(said, extent="part" if word["within"] and is_portion else "vague")
        return said

    def vague(self, said: Change) -> Change | None:
        """A decision that says it changes something earlier, without saying which decision that was."""
        sentence = self.text[self.start :]
        is_heading = sentence.startswith("#")
        if not (is_heading or (self.host and self.host.kind in ("decision", "note"))):
            return None
        is_passive = bool(_PARTICIPLE.search(self.verb[0]))
        if is_passive and not _HAS_BEEN.search(self.text[: self.verb.start()][-30:]):
            return None  # "The retired helper" changes nothing.
        about = self.text[self.start : self.verb.start()] if is_passive else self.tail[:120]
        requirement = _REQUIREMENT.search(about[-60:] if is_passive else about[:40])
        near = about[-60:] if is_passive else about[:60]
        phases = references.mentioned_phases(near) or re.findall(rf"\b({DASHED}) Plan \d", near)
        if not phases and re.match(r"\W*(?:this|that|it)(?: ?[^\w\s]|$| [a-z]+ly\b)", self.tail, re.I):
            phases = references.mentioned_phases(self.text[: self.verb.start()])[::-1]
            phases += re.findall(rf"\b({DASHED}) Plan \d", self.text)
        is_change = self.kind != "loose" and self.kind != "amending"
        is_change |= self.verb[0].lower().startswith("retire") or bool(_EARLIER.search(about[:50]))
        if not (is_change or phases or requirement):
            return None
        return replace(said, phases=tuple(phases[:3]), requirement=requirement[0] if requirement else "")
