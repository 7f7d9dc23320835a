"""DISCUSSION-LOG: for each question, the options that were not chosen.

To call a chosen option rejected would mislead a planner, so a question whose answer is in doubt gives nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import rejections
from phasemem.planning.extraction.rejections import Rejection
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section

_OPTION_COLUMN = r"option(?!s)|opção|opción|选项|方案"
_MARK_COLUMN = r"select|chosen|picked|escolh|selecion|gewählt|选择|选中|已选"
_TICK = regex(r"[*\[( ]*(?:[✓✔✅☑√]|:(?:heavy|white)_check_mark:|(?:yes|x|auto|selected|chosen|sim|ja|是)\b)", re.I)
_NO_TICK = regex(r"[*_ ]*(?:|[-—–✗✘❌]|\[ \]|no|não|nein|否|rejected|not selected)[*_ ]*", re.I)
_SECOND_THOUGHTS = regex(r"initial|tentativ|at first|revis|revers|supersed|overrid|chang", re.I)
_RECOMMENDED = regex(r" ?[(（\[](?:recommended|recomendad[oa]|empfohlen|推荐)[^()\[\]]{0,40}[)）\]]", re.I)
_NO_REAL_OPTION = regex(
    r"\W*(?:(?:let |up to )?(?:you|claude|planner|the planner) (?:decides?|picks?|chooses?)\b"
    r"|(?:claude|planner|agent|the agent)(?:['’]s)? discretion|você decide|du entscheidest|你来?决定|let me\b"
    r"|(?:other|custom|outr[oa]|其他|something else|adjust|adjust parts|none of (?:these|the above))\W*(?:$|\())",
    re.I,
)
#: A question about the discussion itself.
_PROCEDURE = regex(
    r"gr[ae]y.areas?|areas? (?:selection|selected|to discuss)|which areas|(?:to|should we) discuss|next area"
    r"|more questions|ready for context|(?:create|write) (?:the )?context|\bfold\b.{0,60}\btodos?\b"
    r"|\btodos?\b.{0,20}\bfold",
    re.I,
)
_COMBINED = regex(
    r"\b(?:both|combin\w+|hybrid|mix(?:ture)?|blend|all (?:of|\d|two|three|four|five|options)|amb[oa]s|beide)\b"
    r"|\b(?:options? )?\(?[1-5a-d]\)? ?(?:\+|&|and|plus) ?(?:option )?\(?[1-5a-d]\b|两者|结合",
    re.I,
)
#: Where "Both" or "Hybrid" is chosen, the other options are its parts, unless they shut each other out.
_EXCLUSIVE = regex(r"\b(?:only|just|alone|neither|no|none|só|apenas|nur)\b|仅|只", re.I)
_BY_NUMBER = regex(r"\boption (\d)\b", re.I)
_AFTER = entries.Labels(
    final=r"final (?:decision|choice|answer)|user['’]s (?:final|revised) \w+",
    answer=r"user['’]?s? (?:choice|chose|decision|response)|choice|selected|auto.(?:selected|choice)"
    r"|escolha[\w ]{0,12}|用户选择",
    notes=r"notes?|rationale|notas?",
)
_ASKED = regex(r"^\W*(?:(?:question|frage|pergunta|问题|q) ?[\d.]{0,5}[a-z]?|\d{1,2}(?=\.))\** ?[:：.—–-]\** ", re.I)
_AREA = regex(r"^(?:gray )?area \w{1,2} ?[:—–-] ", re.I)
_DESCRIPTION_CHARS = 200


class _Option(NamedTuple):
    name: str
    description: str
    mark: str


@dataclass(slots=True)
class _Question:
    asked: str
    rows: list[Block] = field(default_factory=list)
    after: list[Block] = field(default_factory=list)


def read(source: Source) -> Cuttings:
    excerpts: list[Excerpt] = []
    for section in source.document.sections:
        for question in _questions(section):
            excerpts += _rejected(section, question)
    return Cuttings(excerpts)


def _questions(section: Section) -> list[_Question]:
    """Each table of options, with the question before it and the answer after it."""
    questions: list[_Question] = []
    asked = ""
    last_row_line = 0
    for block in section.blocks:
        if _is_option(block):
            if block.line != last_row_line + 1 or not questions:
                questions.append(_Question(asked))
                asked = ""
            questions[-1].rows.append(block)
            last_row_line = block.line
        elif _is_question(block):
            asked = block.text
        elif questions and not asked:
            questions[-1].after.append(block)
    return questions


def _is_option(block: Block) -> bool:
    """A line typed straight under a table is a row to Markdown, whose first cell holds all of it."""
    name = entries.cell(block, _OPTION_COLUMN)
    return bool(name) and not (name == block.text and _is_answer(block))


def _is_answer(block: Block) -> bool:
    return len(_AFTER.of(block.text)) > 1


def _is_question(block: Block) -> bool:
    if block.kind != "paragraph" or _is_answer(block):
        return False
    return bool(_ASKED.match(block.text)) or block.text.rstrip("*_").endswith(("?", "？")) or prose.is_caption(block)


def _rejected(section: Section, question: _Question) -> Iterator[Excerpt]:
    options = [_option(row) for row in question.rows]
    subject = _subject(section, question)
    if _PROCEDURE.search(subject) or any(_PROCEDURE.match(option.name) for option in options):
        return
    said = _AFTER.of(entries.text_of(question.after))
    answer = entries.shortened(said.get("final") or said.get("answer", ""))
    chosen = _chosen(options, answer)
    if not chosen or _is_in_doubt(chosen, answer):
        return
    chosen_names = _words(entries.shortened(" ".join(option.name for option in chosen)))
    others = [option for option in options if _is_passed_over(option, _words(answer), chosen_names)]
    if any(_COMBINED.match(option.name) for option in chosen):
        others = [option for option in others if _EXCLUSIVE.search(option.name)]
    numbers = {int(number) for number in _BY_NUMBER.findall(answer)}
    numbered = {option for number, option in enumerate(options, 1) if number in numbers}
    others = [option for option in others if option not in numbered]
    if not others:
        return
    names = tuple(option.name for option in others)
    rejection = Rejection(names, _trade_offs(others), "; ".join(option.name for option in chosen), subject)
    answers = [block for block in question.after if _is_answer(block)]
    place = prose.joined(question.rows[0], [*question.rows[1:], *answers])
    yield rejections.excerpt(rejection, place, prose.plain(section.heading))


def _option(row: Block) -> _Option:
    name = entries.title(_RECOMMENDED.sub("", entries.cell(row, _OPTION_COLUMN)))
    description = entries.cell(row, "descri|beschreibung|描述|说明|trade|detail")
    return _Option(name, description, entries.cell(row, _MARK_COLUMN))


def _subject(section: Section, question: _Question) -> str:
    """The area and the question, since "Where does it go?" says nothing alone."""
    parts = [_AREA.sub("", _ASKED.sub("", part)) for part in (*section.headings[-2:], question.asked)]
    return " — ".join(filter(None, map(entries.title, parts)))


def _chosen(options: list[_Option], answer: str) -> list[_Option]:
    """Those with a tick; or else the one that the answer is, word for word."""
    if ticked := [option for option in options if _TICK.match(option.mark)]:
        return ticked
    stated = _words(entries.named(_RECOMMENDED.sub("", answer)).name)
    return [option for option in options if stated.strip() and _words(option.name) == stated]


def _is_in_doubt(chosen: list[_Option], answer: str) -> bool:
    """Where the choice was left open, or was made in the user's own words, any option may be part of it."""
    for option in chosen:
        if _NO_REAL_OPTION.match(option.name) or prose.is_placeholder(option.name):
            return True
        if _SECOND_THOUGHTS.search(option.mark):
            return True
    offered = " ".join(f"{option.name} {option.description}" for option in chosen).lower()
    is_combined = any(words.lower() not in offered for words in _COMBINED.findall(answer))
    return is_combined or bool(_NO_REAL_OPTION.match(answer))


def _is_passed_over(option: _Option, answer: str, chosen_names: str) -> bool:
    """Any remark in the place of a tick, such as "(as a fallback)", means that some of it was taken."""
    if not _NO_TICK.fullmatch(option.mark) or _NO_REAL_OPTION.match(option.name) or prose.is_placeholder(option.name):
        return False
    name = _words(option.name.partition(" (")[0])
    if name == chosen_names:
        # The two differ only in their brackets.
        name = _words(option.name)
    return name not in answer and name not in chosen_names


def _words(text: str) -> str:
    """Spaced so that one such text is found in another only by whole words, or by Chinese characters."""
    words = re.findall(r"[一-鿿]|[^\W一-鿿]+", text.lower())
    return f" {' '.join(words)} "


def _trade_offs(options: list[_Option]) -> str:
    described = [option for option in options if not prose.is_placeholder(option.description)]
    return " • ".join(f"{each.name}: {entries.shortened(each.description, _DESCRIPTION_CHARS)}" for each in described)
