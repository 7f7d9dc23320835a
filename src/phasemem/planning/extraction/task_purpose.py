"""Whether a quick task fixed a fault, as opposed to adding a feature or tidying up."""

import re

from phasemem.patterns import regex
from phasemem.planning.extraction import outlines
from phasemem.planning.extraction.fault_words import CODE, DEED, FAULT, MENDS, ROUTINE, count_in
from phasemem.planning.extraction.source import Source
from phasemem.planning.extraction.task_account import (
    Account,
    Sentence,
    name_in_words,
)
from phasemem.planning.syntax.blocks import Section

_BUG_TAG = regex(r"\b(?:bug|bug-?fix|hotfix|fix)\b", re.I)
#: Mending these mends nothing that the product does.
_CHORE = regex(
    r"\b(?:typos?|spelling|\w*lint\w*|sonar\w*|smells?|formatting|readme|docs|documentation|changelog|wording)\b", re.I
)
_NEW_WORK = regex(r"\W*(?:add|implement|create|refactor|rename|document|convert|adopt|amend|migrate|bump)", re.I)
_SAYS_FIXED = regex(
    r"(?:^|[.;:—] )\W*(?:fix(?:e[sd])?|corrected|repaired)\b|\b(?:the|this|bug|only|\w+'s) ?fix\b|\b(?:the|a) bug\b",
    re.I,
)
_COMMIT_TYPE = regex(r"\b(fix|feat|refactor)(?:\([^()\n]{1,60}\))?: ")
_NOT_DONE = regex(r"\W*(?:halted|blocked|abandoned|aborted|cancel|reverted|failed|incomplete)", re.I)
_NOTHING_MENDED = regex(r"(?-i:\bHALTED\b)|\bno (?:code changes?|fix) (?:was |is )?(?:needed|required)", re.I)

#: A SUMMARY says in its opening what the work was for.
_OPENING_SENTENCES = 6


def fixed_a_fault(source: Source, whole: Account, sections: list[Section]) -> bool:
    told = " ".join(sentence.part.text for sentence in whole.sentences)
    if _NOT_DONE.match(source.front.get("status")) or _NOTHING_MENDED.search(whole.title):
        return False
    changed = outlines.files_in(source.front)
    if changed and all(path.startswith(".planning/") for path in changed):
        return False
    names = (name_in_words(source), whole.title)
    name = " . ".join(names)
    if "cause" in whole.labelled or _BUG_TAG.search(source.front.get("tags", "type")):
        return True
    if _CHORE.search(name):
        return bool(MENDS.search(name)) and count_in(_opening(whole)) > 0
    if MENDS.search(name):
        return True
    if _NOTHING_MENDED.search(told):
        return False
    if changed and all(path.endswith(".md") for path in changed):
        return False

    opening = _opening(whole)
    signs = min(count_in(opening), 2)
    signs += signs > 0 and any(map(_tells_only_the_fault, whole.sentences[:_OPENING_SENTENCES]))
    signs += 2 * whole.names_a_fault
    signs += 2 * bool(_SAYS_FIXED.search(opening))
    signs += 2 * _commits_are_fixes(sections)
    signs -= any(map(_NEW_WORK.match, names))
    return signs >= 2


def _opening(whole: Account) -> str:
    reasons = [each for each in whole.sentences[_OPENING_SENTENCES:] if each.is_under_why]
    chosen = whole.sentences[:_OPENING_SENTENCES] + reasons[:_OPENING_SENTENCES]
    return " ".join(sentence.part.text for sentence in chosen)


def _tells_only_the_fault(sentence: Sentence) -> bool:
    text = CODE.sub("", sentence.part.text)
    return bool(FAULT.search(text)) and not DEED.search(text) and not ROUTINE.search(text)


def _commits_are_fixes(sections: list[Section]) -> bool:
    types = [kind for section in sections for block in section.blocks for kind in _COMMIT_TYPE.findall(block.whole())]
    return types.count("fix") * 2 > len(types)
