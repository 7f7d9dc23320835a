"""The fault that a quick task fixed, from its SUMMARY. No template asks for it, so it is found by its wording."""

import re
from collections.abc import Iterator
from typing import Any

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.planning.extraction import fault_words, gathered, outlines
from phasemem.planning.extraction.fault_words import CODE, DEED, FORMER_STATE, ROUTINE, count_in
from phasemem.planning.extraction.source import Source
from phasemem.planning.extraction.task_account import (
    BESIDE_THE_POINT,
    Account,
    Sentence,
    account_of,
    merged,
    name_in_words,
)
from phasemem.planning.extraction.task_purpose import fixed_a_fault
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.stretches import Part

_TOLD_SENTENCES = 3
#: A sentence this far into a SUMMARY counts half.
_HALVING_PLACE = 12
_LEAST_TELLING = 0.4
_NEARLY_AS_TELLING = 0.7
#: A sentence is known by its ending, since a field's name is cut from its opening.
_ENDING_CHARS = 40
_PART_CHARS = 700
_ENOUGH_FIX_CHARS = 200
_MOST_FILES = 20


def in_summary(source: Source) -> list[Excerpt]:
    """One item; or one for each section, where several tell a fault and its fix."""
    sections = [section for section in source.document.sections if not section.under(BESIDE_THE_POINT)]
    accounts = list(map(account_of, sections))
    whole = merged(accounts, source)
    if not whole.sentences or not fixed_a_fault(source, whole, sections):
        return []
    files = _files(source, sections)
    separate = [each for each in accounts if each.title and each.names_a_fault and "fix" in each.labelled]
    return [_excerpt(source, account, files) for account in (separate if len(separate) > 1 else [whole])]


def _files(source: Source, sections: list[Section]) -> list[str]:
    """Those of the front matter; or else those that the text lists as changed; or else any that it names."""
    lists = [section for section in source.document.sections if re.search(r"\bfiles\b", section.heading, re.I)]
    files = [path for path in outlines.files_in(source.front) if not path.startswith(".planning/")]
    for among in (lists, sections):
        files = files or fault_words.files_in(" ".join(prose.section_block(section).whole() for section in among))
    return files[:_MOST_FILES]


def _excerpt(source: Source, account: Account, files: list[str]) -> Excerpt:
    symptom = account.labelled.get("symptom", Part())
    cause = account.labelled.get("cause", Part())
    trouble = [part for part in (symptom, cause) if part] or _telling_sentences(account)
    mending = [account.labelled["fix"]] if "fix" in account.labelled else list(_mending_sentences(account, trouble))
    if not mending:
        # One sentence tells both.
        mending = trouble[:1] or [account.sentences[0].part]
        trouble = trouble[1:]
    issue = " ".join(gathered.shortened(part.text, _PART_CHARS) for part in trouble)
    fix = gathered.shortened(" ".join(part.text for part in mending), _PART_CHARS)

    # A folder's name stays out of the text, so that renaming it changes no id.
    text = "\n".join(filter(None, (account.title, issue, f"Fix: {fix}")))
    first = (trouble or mending)[0]
    title = account.title or name_in_words(source).capitalize()
    detail: dict[str, Any] = {
        "title": title if issue else "",
        "issue": issue or title,
        "symptom": gathered.shortened(symptom.text, _PART_CHARS),
        "cause": gathered.shortened(cause.text, _PART_CHARS),
        "fix": fix,
        "files": files,
        "is_task": True,
        gathered.GATHERED_FROM: gathered.places([*trouble, *mending]),
    }
    return prose.excerpt(ItemKind.PROBLEM, Block("item", text, first.line, first.end_line), **detail)


def _telling_sentences(account: Account) -> list[Part]:
    """Those that say most of what was wrong, in their own order."""
    sentences = account.sentences
    scores = [_how_telling(sentence, place) for place, sentence in enumerate(sentences)]
    best = scores.index(max(scores))
    if scores[best] < _LEAST_TELLING:
        return []
    chosen = {place for place, score in enumerate(scores) if score >= scores[best] * _NEARLY_AS_TELLING}
    chosen = set(sorted(chosen, key=lambda place: -scores[place])[:_TOLD_SENTENCES])
    # The cause often stands beside the symptom, in plain words.
    for place in (best - 1, best + 1):
        if 0 <= place < len(sentences) and sentences[place].part.line == sentences[best].part.line:
            text = sentences[place].part.text
            if not DEED.search(text) and not ROUTINE.search(text):
                chosen.add(place)
    return [sentences[place].part for place in sorted(chosen)]


def _how_telling(sentence: Sentence, place: int) -> float:
    text = sentence.part.text
    if place and ROUTINE.search(CODE.sub("", text)):
        return 0
    score = 2.0 * min(count_in(text), 2) + min(len(FORMER_STATE.findall(text)), 2) + 2 * sentence.is_under_why
    if DEED.search(text):
        score /= 2
    return score / (1 + place / _HALVING_PLACE)


def _mending_sentences(account: Account, trouble: list[Part]) -> Iterator[Part]:
    """The first that say what was done, without those that already tell the trouble."""
    told = " ".join(part.text for part in trouble)
    others = [
        (place, sentence.part)
        for place, sentence in enumerate(account.sentences)
        if sentence.part.text[-_ENDING_CHARS:] not in told and not (place and ROUTINE.search(sentence.part.text))
    ]
    # The one-liner says what was done, however it is worded.
    deeds = [part for place, part in others if place == 0 or DEED.search(part.text)]
    chars = 0
    for part in (deeds or [part for _, part in others])[:_TOLD_SENTENCES]:
        if chars < _ENOUGH_FIX_CHARS:
            chars += len(part.text)
            yield part
