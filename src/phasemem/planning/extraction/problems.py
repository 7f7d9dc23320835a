"""Trouble as prose tells of it, and how it was mended. The readers of several artifacts share this."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Document, Section

_TROUBLE_HEADING = regex(
    r"deviat|auto-?fix|issues? (?:encountered|found)|problems?\b|gotcha|surprise|pitfall|^\W*issues\W*$|desvio"
    r"|problemas|abweichung|probleme|偏差|偏离|问题",
    re.I,
)
#: A heading that names a group of troubles, and not one.
_GROUP_HEADING = regex(
    r"^\W*(?:\w+[ -]){0,3}(?:issues|deviations?|desvios|problems|notes|fixes|adjustments|changes|items"
    r"|discoveries)\b.{0,40}$",
    re.I,
)
_TALLY = regex(r"\W*(?:total(?: de)? (?:deviations|desvios)|impact(?: on plan)?|scope impact|no scope creep)\b", re.I)
NO_TROUBLE = regex(r"\W*(?:no|none(?! of )|nothing|nenhum\w*|all)\b[^.;:—]{0,50}(?:\W*$|[—|])", re.I)
_NUMBERED = regex(r"\W*(?:\d+[.)]|\[?(?:rule|regra) \d)", re.I)
#: As in `1. [Rule 1 - Bug] `.
_TITLE_OPENING = regex(r"^\W*?(?:\d+[.)] *)?(?:\[[^\]]{0,80}\] *)?(?=[\w`\"'(])")
_RULE = regex(r"(?:rule|regra) (\d)", re.I)

_ISSUE_FIELDS = ("issue", "problem", "root cause", "cause", "symptom", "problema", "causa", "问题")
_FIX_FIELDS = tuple(
    "fix,resolution,solution,resolved,workaround,fix applied,adjustment,correção,conserto,修复".split(",")
)
_FILE_FIELDS = ("files modified", "files", "file")
_BOOKKEEPING_FIELD = regex(r"found during|files?(?: \w+ed)?|verification|committed in|commits?")
_UNMARKED_FIELD = regex(r"^[ -]*(\w[\w ]{1,20}): (.+)", re.M)
#: Where running text turns from the trouble to its fix.
_MENDED = regex(
    r"(?:^|(?<=[.;:—–-] ))(?:\*\*)?(?:(?:resolved|fixed|solved|worked around|mitigated) (?:by|with|via|through|using)\b"
    r"|(?:fix|resolution|solution|workaround)\**:)",
    re.I,
)
_SETTLED = ("resolved", "fixed", "closed", "verified", "done", "complete", "passed")
#: What follows "None" must be this long to be worth keeping.
_ASIDE_CHARS = 200


class Trouble(NamedTuple):
    title: str
    block: Block


def excerpt(block: Block, heading: str = "", *, fix: str, **detail: Any) -> Excerpt:
    """A `problem` if it has a fix, else a `surprise`."""
    return prose.excerpt(ItemKind.PROBLEM if fix else ItemKind.SURPRISE, block, heading, fix=fix, **detail)


def is_settled(status: str) -> bool:
    return status.lower().startswith(_SETTLED)


def in_document(document: Document) -> Iterator[Excerpt]:
    for section in document.sections:
        if section.under(_TROUBLE_HEADING):
            for title, block in troubles(section):
                yield from worth_keeping(title, block, prose.plain(section.headings[0]))


def worth_keeping(title: str, block: Block, heading: str) -> Iterator[Excerpt]:
    text = block.whole()
    if prose.says_none(text):
        # "None - as planned. One thing worth recording: ..." does have something to say.
        aside = "".join(re.split(r"(?<=[.!]) |\n", text, maxsplit=1)[1:])
        if len(aside) > _ASIDE_CHARS:
            yield excerpt(Block(block.kind, aside, block.line, block.end_line), heading, fix="", aside=True)
    elif not (_TALLY.match(text) or prose.is_placeholder(text) or NO_TROUBLE.fullmatch(text)):
        found = _read(title, block, heading)
        if found.detail.get("issue") or not _is_field(block):
            yield found


def troubles(section: Section) -> Iterator[Trouble]:
    blocks = [block for block in section.blocks if not _TALLY.match(block.text)]
    titles = [index for index, block in enumerate(blocks) if _is_title(block, blocks[index + 1 : index + 2])]
    has_numbered_titles = any(_NUMBERED.match(blocks[index].text) for index in titles)
    if blocks and _names_one_trouble(section) and not has_numbered_titles:
        if not prose.says_none(blocks[0].text):
            yield Trouble(section.heading, prose.section_block(section, blocks))
        return
    untitled = blocks[: titles[0]] if titles else blocks
    yield from _untitled(replace(section, blocks=untitled), is_preface=bool(titles))
    for block in _runs(blocks, titles):
        # Without a field that follows it on the same line.
        yield Trouble(re.split(r"(?<=\*\*) (?=\*\*\w)", block.text)[0], block)


def _names_one_trouble(section: Section) -> bool:
    if len(section.headings) < 2:
        return False
    return bool(_NUMBERED.match(section.heading) or not _GROUP_HEADING.match(section.heading))


def _untitled(section: Section, is_preface: bool) -> Iterator[Trouble]:
    blocks = section.blocks
    if blocks and _is_field(blocks[0]):
        # Each time the first field comes again, another trouble starts.
        first_field = prose.opens_with_field(blocks[0].text)
        starts = [index for index, block in enumerate(blocks) if prose.opens_with_field(block.text) == first_field]
        yield from (Trouble("", block) for block in _runs(blocks, starts))
        return
    for _, block in prose.statements(section):
        if block.kind != "paragraph" or not is_preface:
            yield Trouble(block.text if any(map(_is_field, block.children)) else "", block)


def _runs(blocks: list[Block], starts: list[int]) -> Iterator[Block]:
    """Each starting block, joined with those up to the next."""
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        yield prose.joined(blocks[start], blocks[start + 1 : end])


def _is_field(block: Block) -> bool:
    name = prose.opens_with_field(block.text) or re.split("[:：]", block.text[:20])[0].lower()
    return name in (*_ISSUE_FIELDS, *_FIX_FIELDS) or bool(_BOOKKEEPING_FIELD.fullmatch(name))


def _is_title(block: Block, following: list[Block]) -> bool:
    if _is_field(block) or prose.says_none(block.text):
        return False
    if block.kind == "paragraph" and block.text.startswith("**") and _NUMBERED.match(block.text):
        return True
    return any(map(_is_field, following))


def _read(title: str, block: Block, heading: str) -> Excerpt:
    text = block.whole()
    fields = _fields(block)
    issue = _first(fields, _ISSUE_FIELDS)
    fix = _first(fields, _FIX_FIELDS)
    mended = _MENDED.search(text)
    if not fix and mended and mended.start():
        issue = issue or text[: mended.start()].rstrip(" —–-")
        fix = text[mended.start() :]
    rule = _RULE.search(title or text[:40])
    return excerpt(
        block,
        heading,
        title=_TITLE_OPENING.sub("", prose.plain(title), count=1),
        issue=issue,
        fix="" if prose.is_blank(fix) else fix,
        files=prose.file_paths(" ".join(fields.get(name, "") for name in _FILE_FIELDS)),
        rule=rule and rule[1],
    )


def _fields(block: Block) -> dict[str, str]:
    """By lower-case name: from `Name: value` lines, bold fields and a table's columns."""
    text = block.whole()
    unmarked = {name.lower(): value for name, value in _UNMARKED_FIELD.findall(text)}
    return unmarked | prose.fields_of(text) | {name.lower(): cell for name, cell in block.cells}


def _first(fields: dict[str, str], names: tuple[str, ...]) -> str:
    return next((fields[name] for name in names if fields.get(name)), "")
