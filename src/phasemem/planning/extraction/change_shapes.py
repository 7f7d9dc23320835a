"""The few ways of wording a change that leave no doubt. Each works on one sentence whose ids are replaced by `ID`."""

import re
from typing import NamedTuple

from phasemem.model import Extent
from phasemem.patterns import regex
from phasemem.planning.syntax import names

ID = "§"
VERB = regex(
    r"(?<![\w/-])(?:(?P<ending>super[sc]ed(?:es?|ed|ing)|revers(?:es|ed|ing)|overturn(?:s|ed|ing)|rescind(?:s|ed)"
    r"|obsolete[sd]|retire[sd]|withdraw[sn]|revoga(?:d[ao]s?)?|no longer|deixa de)"
    r"|(?P<common>replac(?:es|ed|ing)|overrid(?:es|den|ing)|revert(?:s|ed|ing)|revoke[sd]|undoes|substitui"
    r"|substitu[íi]d[ao]s?|ersetzt)|(?P<amending>amend(?:s|ed|ing)|revis(?:es|ed)|narrow(?:s|ed)|relax(?:es|ed)|emenda))"
    r"(?![\w/-])|取代|推翻|替代|废除|废弃|作废|不再",
    re.I,
)
#: In the clause before a verb, or right after its object: it did not happen, or has yet to.
_DENIED = regex(
    r"(?:\b(?:not|never|neither|nor|no way|without|nothing|none|cannot|would|could|might|may|should|will|than|if"
    r"|unless|whether|once|considered|probably|perhaps|não|nicht)\b|n['’]t|[不未没])[^;,:(—–]*$|\b(?:if|unless)\b[^;]*$",
    re.I,
)
_SUPPOSED = regex(rf"[^{ID};]*{ID}\W*(?:(?:only |but only )?if|unless|once|would|could|was rejected)\b", re.I)

_GAP = r"[\s*_`]*"
_PHASE = rf"(?:(?:ph|f)ase[ -]?{names.ID}|阶段 ?{names.DASHED}|\[?{names.BRACKETED}\]?|P?{names.DASHED})"
_CALLED_OLD = r"old|older|earlier|previous|prior|original|former"
_WHICH = (
    rf"(?:(?:the|our|both|all of|{_CALLED_OLD}|new|locked|decisions?|decisão|a|o|了|的|fully|entirely|this phase['’]s"
    rf"|{_PHASE}(?:-CONTEXT(?:\.md)?)?`?(?:['’]s)?|CONTEXT(?:\.md)?)(?![A-Za-z\d]){_GAP})*+"
)
_ONE = rf"{_WHICH}{ID}{_GAP}(?:\({_PHASE}\)|(?:from|in|of|da) {_PHASE})?+"
#: A few words in brackets that only say which decision it is.
_GLOSS = r"(?:\s*\((?:(?!only|except|\bfor\b|part)[^()§]){1,120}\))?+"
_LIST = rf"{_ONE}{_GLOSS}(?:(?:[\s,/+&、]|and\b|e\b|和|(?:\.\.|–|through\b)(?= ?{ID}))*+{_ONE}{_GLOSS})*+"
_IS = rf"(?:{_GAP}(?:(?:is|was|has|been|now|hereby|fully|entirely|partially|partly|foi|é)\b|[已被]))*+{_GAP}"
_START = r"(?:^[\W\d]*|[;(\[—–…]|--|, and)[\s*_:…]*"
#: A second change follows, which takes nothing back from the first.
_AND_CHANGES = r"(?<=[ *)])and (?:supersedes|reverses|replaces|retires|amends|revises|narrows|relaxes)\b"
_END = rf"{_GAP}(?:[.!;:)\]—–。…]|--|,? (?:because|since)\b|{_AND_CHANGES}|$)"
_AGENT = (
    r"(?:here|(?:on )?[\d-]{10}|by this (?:decision|phase)"
    rf"|(?:by|in|pel[ao]|por|[:→] ?(?:see )?){_GAP}(?P<new>{_ONE}|{_PHASE}))"
)
#: After the object: it goes on to say where, or for what.
_SCOPE = r"(?P<scope>['’]s\b|的|,? ?\(?(?:only|except|for|in part|when|where)\b| ?\([^()]* only\)| as (?!of))"
_PORTION = r"(?P<portion>the [^.;,()§]{0,50}?\b(?:half|parts?|portion|clause|aspect|wording) of )?"

#: What stands before the verb, and what after it, in "This supersedes D-01".
_ACTOR = regex(
    rf"(?:{_START}|(?P<only>\bonly,) )(?:this(?: decision| phase)?|it|we|(?P<new>{_ONE})|{_PHASE})?"
    rf"{_GAP}(?:(?:also|hereby|explicitly|deliberately|intentionally|fully|partially|partly|temporarily) )?{_GAP}$",
    re.I,
)
_OBJECT = regex(rf"{_GAP}:?{_GAP}{_PORTION}(?P<old>{_LIST})(?:{_SCOPE}|{_END})", re.I)
#: The same in "D-01 is superseded by D-09", and in a decision's own mark, such as "[SUPERSEDED by D-09]".
_SUBJECT = regex(rf"{_START}{_PORTION}(?P<old>{_ONE}){_GLOSS}{_IS}$", re.I)
_MARK = regex(rf"{_START}(?:(?:update|updated|note|status|this decision|this)\b[\W\d]*)?{_IS}$", re.I)
_BY = regex(rf"{_GAP}(?P<role>as \w+ )?(?P<agent>{_AGENT})?{_GLOSS}(?:{_SCOPE}|{_END})", re.I)
_PARTICIPLE = regex(r"(?:ed|den|awn|d[ao]s?)$", re.I)
_PARTLY = regex(
    r"\b(?:partly|partially|temporarily|in part|for now|parcialmente|retained|kept as|the rest\b|otherwise\b)"
    rf"|(?<!{ID} )\bstill (?:stands|holds|applies|true|valid|binding)|部分",
    re.I,
)
_EARLIER = regex(rf"\b(?:{_CALLED_OLD}|current|existing|legacy|deliberate|phase[ -]?\d|v\d|[A-Z]{{2,}}-\d)|{ID}", re.I)
_HAS_BEEN = regex(r"\b(?:is|are|was|were|been|we|this|foi|é)(?: (?:now|hereby|\w+ly))*\W*$", re.I)
#: How far from its verb a vague statement's object is sought, and how much of a clause is looked at.
_REACH_CHARS = 60
_CLAUSE_CHARS = 240
_NOWHERE = range(0)


class Shape(NamedTuple):
    extent: Extent
    #: Where the old decisions are named. Empty for a mark on the decision itself.
    old: range
    #: Where the new decision or its phase is.
    new: range
    calls_it_old: bool


def is_asserted(sentence: str, verb: re.Match[str]) -> bool:
    """False for a negation, a question or a supposition."""
    before = sentence[max(0, verb.start() - _CLAUSE_CHARS) : verb.start()]
    return not (_DENIED.search(before) or _SUPPOSED.match(sentence, verb.end()) or re.search(r"[?？]\W*$", sentence))


def shape_of(sentence: str, verb: re.Match[str]) -> Shape | None:
    """None unless the verb's whole clause has one of the plain shapes."""
    if verb[0].lower() in ("no longer", "deixa de", "不再") or verb.start() > _CLAUSE_CHARS * 10:
        return None
    is_participle = bool(_PARTICIPLE.search(verb[0]))
    actor = _ACTOR.search(sentence, 0, verb.start())
    # "We reversed D-03" is a past tense; "Amended D-03" may only mention one.
    if actor and (not is_participle or re.search(r"[a-z]", actor[0])) and (rest := _OBJECT.match(sentence, verb.end())):
        return _shape(sentence, verb, old=rest, new=actor)
    rest = _BY.match(sentence, verb.end())
    if not rest or not is_participle:
        return None
    if subject := _SUBJECT.search(sentence, 0, verb.start()):
        # "D-01 revised" may only name the present wording of D-01.
        is_a_name = verb.lastgroup == "amending" and not rest["new"] and not _HAS_BEEN.search(subject[0])
        return None if is_a_name else _shape(sentence, verb, old=subject, new=rest)
    mark = _MARK.search(sentence, 0, verb.start())
    # "(revised)" and "its state (SUPERSEDED)" are how decisions talk of themselves and of the product.
    is_shouted = verb.lastgroup == "ending" and re.fullmatch(
        r"[\W\d]*|.*(?:\[|status\W*)", sentence[: verb.start()], re.I
    )
    if mark and (rest["new"] or (is_shouted and not rest["scope"])):
        return _shape(sentence, verb, old=mark, new=rest)
    return None


def _shape(sentence: str, verb: re.Match[str], old: re.Match[str], new: re.Match[str]) -> Shape:
    parts = {name: text for match in (old, new) for name, text in match.groupdict().items() if text}
    is_part = verb.lastgroup == "amending" or parts.keys() & {"scope", "portion", "only", "role"}
    return Shape(
        extent="part" if is_part or _PARTLY.search(sentence) else "whole",
        old=range(*old.span("old")) if "old" in parts else _NOWHERE,
        new=range(*new.span("new")) if "new" in parts else _NOWHERE,
        calls_it_old=bool(re.search(_CALLED_OLD, parts.get("old", ""), re.I)),
    )


def says_something_changed(sentence: str, verb: re.Match[str], is_of_a_decision: bool) -> range | None:
    """Where the sentence names what changed. None when it more likely speaks of the product."""
    is_passive = bool(_PARTICIPLE.search(verb[0])) and not re.match(rf"\W*{_WHICH}{ID}", sentence[verb.end() :], re.I)
    if is_passive:
        near = range(max(0, verb.start() - _REACH_CHARS), verb.start())
    else:
        near = range(verb.end(), verb.end() + _REACH_CHARS)
    words = sentence[near.start : near.stop]
    if re.search(rf"(?<!\(){ID}", re.sub(r"\([^()]*\)\W*$", "", words)):
        return near
    if not is_of_a_decision or ID in words or (is_passive and not _HAS_BEEN.search(words)):
        return None
    is_strong = verb.lastgroup not in ("common", "amending") or verb[0].lower().startswith("revert")
    return near if is_strong or _EARLIER.search(words) else None
