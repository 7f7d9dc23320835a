"""What a quick task's SUMMARY says of its own work, as sentences and labelled parts."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.extraction import fault_words, gathered
from phasemem.planning.extraction.source import Source
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.stretches import Labels, Lines, Part

_LABELS = Labels(
    {
        "cause": fault_words.CAUSE,
        "symptom": rf"{fault_words.SYMPTOM}|(?:the )?(?:bugs?|problem|issue|defect)|problema|问题",
        "fix": rf"{fault_words.FIX}|resolution|final approach",
        "other": rf"{fault_words.FILES}|commits?|verification|tests?|status",
    }
)
#: What is told under these is not the task's own fault.
BESIDE_THE_POINT = regex(
    r"deviat|auto-?fix|issues? (?:encountered|found)|surprise|desvio|abweichung|偏差|self.check|deferred|follow.?up"
    r"|out.of.scope|not (?:done|fixed)|\bstubs?\b|\btdd\b|decisions|^\W*(?:final |test )?(?:verif|validation|tests?\b"
    r"|threat|next|performance|success|known|user setup|regression|coverage|files|key files|metrics|notes?\b)",
    re.I,
)
_WHY = regex(
    r"\W*(?:why|warum|por qu[eê]|background|context|objective|goal|motivation|what was (?:fixed|wrong|broken))\b", re.I
)
_TASK_NUMBER = regex(r"^(?:\d{6}-[a-z\d]{3}|\d+)-")
_TITLE_NUMBER = regex(r"^(?:summary|quick|\d{6})[^:—]{0,40}(?:[:—] *|$)(?:\d{6}-\w+ — )?", re.I)
_ONE_LINER = regex(r"^\W*(?:one.liner|task|summary)\W*:\W*?(?: |$)", re.I)
_SENTENCE_END = regex(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\d\.) (?=[A-Z`*_\"(])|(?<=[。！？])")
_FIXED_BY = regex(r" (?=(?:Fixed|Resolved|Solved) by\b)")

_BOOKKEEPING_FIELDS = "status date completed commit branch duration base requirement plan".split()
_MOST_SENTENCES = 200
_TITLE_CHARS = 300


class Sentence(NamedTuple):
    part: Part
    is_under_why: bool


@dataclass
class Account:
    """What some sections say."""

    title: str = ""
    #: By role, what a field or a heading names as the symptom, the cause or the fix.
    labelled: dict[str, Part] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)

    @property
    def names_a_fault(self) -> bool:
        return "cause" in self.labelled or "symptom" in self.labelled


def _title(source: Source) -> str:
    stated = (_TITLE_NUMBER.sub("", source.title), source.front.get("title", "description", "task"))
    return next((gathered.shortened(title, _TITLE_CHARS) for title in stated if " " in title), "")


def name_in_words(source: Source) -> str:
    return _TASK_NUMBER.sub("", source.quick_task).replace("-", " ")


def account_of(section: Section) -> Account:
    account = Account(section.heading)
    is_under_why = bool(_WHY.match(section.heading))
    parts = [Part(text, block.line, block.end_line) for block in section.blocks if (text := _words_of(block))]
    if not parts:
        return account
    for part in parts:
        for sentence in _SENTENCE_END.split(part.text):
            if " " in sentence or not sentence.isascii():
                account.sentences.append(Sentence(part._replace(text=sentence), is_under_why))
    # One line to a block, so a field's lines are indexes into `parts`.
    for role, value in _LABELS.fields(Lines("\n".join(part.text for part in parts), first_line=0)):
        if role == "lead":
            role = _LABELS.role_of(section.heading)
        if role in ("symptom", "cause", "fix") and not prose.says_none(value.text):
            text = value.text if role == "fix" else _FIXED_BY.split(value.text)[0]
            account.labelled.setdefault(role, Part(text, parts[value.line].line, parts[value.end_line].end_line))
    return account


def _words_of(block: Block) -> str:
    text = _ONE_LINER.sub("", " ".join(block.whole().split()))
    is_bookkeeping = prose.opens_with_field(text) in _BOOKKEEPING_FIELDS
    return "" if block.kind == "row" or is_bookkeeping or prose.is_placeholder(text) else text


def merged(accounts: list[Account], source: Source) -> Account:
    whole = Account(_title(source))
    for stated in source.front.find("one-liner")[:1]:
        whole.sentences.append(Sentence(Part(stated.words(), stated.line, stated.end_line), is_under_why=False))
    for account in accounts:
        whole.sentences += account.sentences
        whole.labelled = account.labelled | whole.labelled
    del whole.sentences[_MOST_SENTENCES:]
    return whole
