"""Statements that an earlier decision no longer holds: `Supersedes Phase 2 D-01`, `[SUPERSEDED by D-09]`.

A statement closes or amends only when a whole clause has one of a few plain shapes. Any other mention of a change
is `vague`, and goes on the review sheet. Which decision an id means is settled later, against the whole wing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from phasemem.kinds import ItemKind
from phasemem.model import Change, Excerpt, Reference
from phasemem.patterns import regex
from phasemem.planning.extraction.change_shapes import ID, VERB, Shape, is_asserted, says_something_changed, shape_of
from phasemem.planning.syntax import blanking, prose, references
from phasemem.planning.syntax.names import DASHED
from phasemem.text import front_matter
from phasemem.text.labels import LABEL

_SENTENCE_END = regex(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\besp)[.!?][*_)\]\"”]*(?= |$)|[。！？]")
#: Quoted or struck words are not the text's own statement, and neither is code, unless it is just an id or a file.
_NOT_SAID = regex(rf'`(?!{LABEL}`|[^` ]*CONTEXT[^` ]*`)[^`]*`|"[^"]*"|“[^“”]*”|~~.+?~~|<!--(?:(?!<!--).)*?-->')
_STRUCK = regex(r"~~(?!~)(.+?)~~|<(?:del|s)>((?:(?!<(?:del|s)>).)+?)</(?:del|s)>", re.S)
_REQUIREMENT = regex(r"\b(?!DEC-)[A-Z][A-Z\d]{1,9}-\d{1,3}\b")
_PLAN_OF_A_PHASE = regex(rf"\b({DASHED}) Plan \d")
_PASSAGE_CHARS = 6000
_QUOTE_CHARS = 400
#: In one passage. A range makes forty ids of a few characters.
_MOST_VERBS = 20
_MOST_IDS = 200
#: Of a vague statement's ids and phases, those nearest to its verb are kept.
_MOST_NAMED = 4


def find_changes(text: str, excerpts: Sequence[Excerpt], everywhere: bool) -> list[Change]:
    """`everywhere`: also outside the decisions, as in a CONTEXT, all of which is the phase's own word."""
    struck = [each for each in excerpts if each.kind in (ItemKind.DECISION, ItemKind.DEFERRED) and _is_struck(each)]
    changes = [Change("whole", each.line, each.text[:_QUOTE_CHARS], of_itself=True) for each in struck]
    if not VERB.search(text):
        return changes
    room = references.MAX_REFERENCES
    for line, passage, host in _own_words(text, excerpts, everywhere):
        for change in islice(_in_passage(passage[:_PASSAGE_CHARS], line, host), _MOST_VERBS):
            room -= max(len(change.old), 1)
            if room >= 0:
                changes.append(change)
    return list(dict.fromkeys(changes))


def _is_struck(found: Excerpt) -> bool:
    """Whether all that a decision says is struck through. `~~30~~ 90 days` is an edit, and stands."""
    opening = found.text.partition("\n")[0][:_PASSAGE_CHARS]
    struck = _STRUCK.search(opening)
    if not struck:
        return False
    rest = re.sub(rf"\[[^\]]*\]|\([^)]*\)|{LABEL}", "", _STRUCK.sub("", opening))
    if not re.search(r"\w", rest):
        return True
    opens_struck = not re.search(r"\w", opening[: struck.start()])
    holds_label_and_more = bool(found.label) and found.label in struck[0] and len(struck[0]) > len(found.label) + 12
    return opens_struck and (holds_label_and_more or found.kind == ItemKind.DEFERRED)


def _own_words(text: str, excerpts: Sequence[Excerpt], everywhere: bool) -> Iterator[tuple[int, str, Excerpt | None]]:
    """Each passage that may state a change, with its line and the decision or note that it is part of."""
    hosts = {line: found for found in excerpts for line in range(found.line, found.end_line + 1)}
    front = front_matter.find(text)
    front_lines = front.lines(text) if front else range(0)
    # Front matter is read through its items: YAML's quotation marks do not make its words someone else's.
    for found in excerpts:
        if found.kind == ItemKind.DECISION and found.line in front_lines:
            yield found.line, " ".join(found.text[:_PASSAGE_CHARS].split()), found
    for line, passage in references.passages(blanking.without_fences(text)):
        host = hosts.get(line)
        kind = host.kind if host else ""
        is_front = line in front_lines or line + 1 == front_lines.start
        if kind == ItemKind.NOTE or (kind == ItemKind.DECISION and not is_front):
            yield line, passage, host
        elif everywhere and not is_front and kind != ItemKind.DEFERRED:
            yield line, passage, None


def _in_passage(passage: str, line: int, host: Excerpt | None) -> Iterator[Change]:
    if not VERB.search(passage):
        return
    said = _NOT_SAID.sub(lambda hidden: "…" * len(hidden[0]), passage)
    mentions = list(islice(references.references_in(said, line), _MOST_IDS))
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(said)), len(said)]:
        if VERB.search(said, start, end):
            quote = prose.plain(passage[start:end].strip().lstrip("-*+> "))[:_QUOTE_CHARS]
            sentence = _Sentence(said, range(start, end), mentions, host)
            yield from sentence.changes(Change("vague", line, quote))
        start = end


class _Sentence:
    """One sentence, in which each decision's id is replaced by the one character `ID`."""

    def __init__(self, passage: str, span: range, mentions: list[references.Mention], host: Excerpt | None) -> None:
        self._host = host
        self._text = ""
        #: By the place of an `ID` in the text. One that ends a range stands for all of that.
        self._named: dict[int, list[Reference]] = {}
        position = span.start
        for start, end, reference in mentions:
            is_hosts_label = bool(host) and not re.search(r"[^\W\d]", passage[:start]) and not reference.phase
            if start not in span or (is_hosts_label and host and host.label == reference.label):
                position = end if start in span else position
            elif start < position:
                self._named[len(self._text) - 1].append(reference)
            else:
                self._text += passage[position:start].replace(ID, " ") + ID
                self._named[len(self._text) - 1] = [reference]
                position = end
        self._text += passage[position : span.stop].replace(ID, " ")

    def changes(self, vague: Change) -> Iterator[Change]:
        for verb in VERB.finditer(self._text):
            if not is_asserted(self._text, verb):
                continue
            shape = shape_of(self._text, verb)
            if shape and (shape.old or self._is_in_a_decision):
                yield self._explicit(vague, shape)
            elif change := self._vague(vague, verb):
                yield change

    @property
    def _is_in_a_decision(self) -> bool:
        return self._host is not None and self._host.kind == ItemKind.DECISION

    def _references(self, span: range) -> tuple[Reference, ...]:
        return tuple(reference for at, named in self._named.items() if at in span for reference in named)

    def _explicit(self, vague: Change, shape: Shape) -> Change:
        old = self._references(shape.old)
        new = self._references(shape.new)[:1]
        if phases := references.mentioned_phases(self._text[shape.old.start : shape.old.stop]):
            # As in "phase 2's original D-01".
            old = tuple(replace(each, phase=phases[0], bond="tight") if each.bond == "loose" else each for each in old)
        new_phases = references.mentioned_phases(self._text[shape.new.start : shape.new.stop])
        if new and not new_phases:
            # The old decision's phase is not the new one's.
            new = (replace(new[0], phase="", bond="loose"),)
        # Outside a decision, ids are listed for many reasons. Brackets after a range may pick one of it.
        is_open = self._host is None and any(each.bond == "loose" for each in old)
        is_open |= any(each.bond == "range" for each in old) and "(" in self._text[shape.old.start : shape.old.stop]
        old = tuple(replace(each, bond=old[0].bond) if each.bond == "range" else each for each in old)
        return replace(
            vague,
            extent="vague" if is_open else shape.extent,
            old=old,
            new=new,
            of_itself=not old,
            called_old=shape.calls_it_old,
            phases=() if new else tuple(new_phases[:1]),
        )

    def _vague(self, vague: Change, verb: re.Match[str]) -> Change | None:
        """A statement whose target or extent is open."""
        near = says_something_changed(self._text, verb, is_of_a_decision=bool(self._host) or "#" in self._text[:1])
        if near is None:
            return None
        if old := self._references(near):
            return replace(vague, old=old[:_MOST_NAMED])
        phases = [*references.mentioned_phases(self._text), *_PLAN_OF_A_PHASE.findall(self._text)]
        requirement = _REQUIREMENT.search(self._text, near.start, near.stop)
        return replace(vague, phases=tuple(phases[:_MOST_NAMED]), requirement=requirement[0] if requirement else "")
