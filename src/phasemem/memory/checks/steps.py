"""A plan's instructions, in pieces that are each about one thing."""

from collections.abc import Iterator
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.text import front_matter

#: What these hold is to be read or checked, and not to be done.
_ASIDES = (
    "context|execution_context|interfaces|read_first|files|verify|done|acceptance_criteria|verification"
    "|success_criteria|threat_model|output|how-to-verify|what-built|resume-signal"
)
_ASIDE_TAG = regex(rf"<(/?)(?:{_ASIDES})>|</?(?:tasks?|action|objective)\b[^<>\n]{{0,200}}>")
_TAG = regex(r"</?[a-z_]+(?: [^<>\n]{0,200})?>")
_BREAK = regex(r"\n[ \t]*+(?:\n|(?=[-*#] |\d+\. ))|(?<=[.!?])\s+(?=[A-Z`])")
#: A heading, a comment in a code example, or a sentence about a test.
_NO_INSTRUCTION = regex(
    r"^(?:#|//)|\b(?:test_\w|tests?/|asserts?\b|assertion|(?:regression|[Tt]his) test\b|Test \d|grep\b)"
)
#: "Do NOT:", and the list under it up to the next empty line.
_FORBIDDEN_LIST = regex(
    r"(?i:\b(?:do not|don['’]t|never|must not|out of scope))[*_]{0,2}:[*_]{0,2}\s{1,200}+(?:[-*]|\d+\.) .*"
    r"(?:\n[ \t]*+\S.*)*"
)
_STEP_CHARS = 450
_STEP_SENTENCES = 3


class Sentence(NamedTuple):
    text: str
    line: int


def steps_of(plan: str) -> Iterator[tuple[Sentence, ...]]:
    """Each sentence alone, and with the next one or two, since there is no telling where a thought ends."""
    for first_line, text in _instructions(plan):
        sentences = tuple(_sentences(text, first_line))
        for start in range(len(sentences)):
            for end in range(start + 1, min(start + _STEP_SENTENCES, len(sentences)) + 1):
                if sum(len(sentence.text) for sentence in sentences[start:end]) <= _STEP_CHARS:
                    yield sentences[start:end]


def _instructions(plan: str) -> Iterator[tuple[int, str]]:
    span = front_matter.find(plan)
    start = span.resume if span else 0
    line = plan.count("\n", 0, start) + 1
    is_aside = False
    for tag in _ASIDE_TAG.finditer(plan, start):
        if not is_aside:
            yield line, plan[start : tag.start()]
        is_aside = tag[1] == ""
        line += plan.count("\n", start, tag.end())
        start = tag.end()
    if not is_aside:
        yield line, plan[start:]


def _sentences(text: str, line: int) -> Iterator[Sentence]:
    text = _FORBIDDEN_LIST.sub(lambda listed: "\n" * listed[0].count("\n"), text)
    start = 0
    ends = [match.end() for match in _BREAK.finditer(text)]
    for end in [*ends, len(text)]:
        typed = text[start:end]
        words = " ".join(_TAG.sub(" ", typed).split())
        first_line = line + typed.count("\n", 0, len(typed) - len(typed.lstrip()))
        if not _NO_INSTRUCTION.search(words):
            for offset in range(0, len(words), _STEP_CHARS):
                yield Sentence(words[offset : offset + _STEP_CHARS], first_line)
        line += typed.count("\n")
        start = end
