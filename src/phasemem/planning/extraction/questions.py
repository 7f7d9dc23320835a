"""The questions that research leaves open. Most of those that it lists, it also settles."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import closure
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section

_GAPS = regex(r"^[\W\d]*gaps to (?:address|fill)", re.I)
HEADING = regex(
    rf"^[\W\d]*(?:open questions|(?:perguntas|questões) (?:abertas|em aberto)|开放问题|未决问题|待解决)"
    rf"|{_GAPS.pattern}",
    re.I,
)
_FIELDS = entries.Labels(
    known=r"what we know|o que sabemos|已知",
    unclear=r"what(?:['’]s| is| remains) unclear|unclear|o que não está claro|不明确",
    answer=r"answer|resolution|decision|conclusion|verdict|resposta",
    advice=r"(?:[a-z]{1,12} )?recommend(?:ation|ed)?(?: \w{1,12}){0,3}|recomendação|建议",
)
#: Advice settles a question, unless it hands the question on to a later phase.
_PUTS_OFF = regex(
    r"^\W*(?:defer|postpone|adiar)\b(?!\W+(?:\w+ ){0,3}(?:to|until) (?:the )?(?:plan|implement|execut|wave|CONTEXT))"
    r"|(?<!not )(?<!n't )\b(?:defer|leave|postpone|revisit|flag|track)\b[^.;]{0,60}"
    r" (?:to|for|in|until|as) (?:an? |the )?"
    r"(?:(?:future|later|follow-up|next) (?:phase|milestone|release)|backlog|v\d)"
    r"|^\W*(?:leave|keep) (?:it |this )?open\b",
    re.I,
)
_ADVISES = regex(r"\brecommend|\brecomend|建议", re.I)
#: The phase's own plans will answer it.
_FOR_THE_PLANNER = regex(
    r"\bplanner\b|\bplan-phase\b|\bthe plan\b|\bduring (?:planning|implementation|execution)", re.I
)
_ANSWERED_AT_ONCE = regex(r"\W*(?:yes|no|confirmed|verified|sim|não)\b[*_]*(?:[.,;:]| [—–-])", re.I)
_NUMBER = regex(r"^(?:(?:O?Q|question )-?\d{1,2}|\d{1,2})(?:[:.)]| [—–-]+) ", re.I)


def in_section(section: Section) -> Iterator[Excerpt]:
    if not section.blocks or not section.under(HEADING) or any(map(closure.in_name, section.headings)):
        return
    first = section.blocks[0]
    if first.kind == "paragraph" and (prose.says_none(first.text) or _are_all_settled(first.text)):
        return
    if not HEADING.match(section.heading):
        yield from _open(section.heading, entries.text_of(section.blocks), prose.section_block(section), section)
        return
    for block in _entries(section.blocks):
        if not entries.is_struck(block.text) and not entries.is_empty(block.text):
            name, rest = entries.named(block.whole())
            yield from _open(name, rest, block, section)


def _are_all_settled(opening: str) -> bool:
    return bool(re.match(r"\W*(?:all|both|no)\b[^.]{0,80}\b(?:resolved|answered|open|blocking|remain)", opening, re.I))


def _entries(blocks: list[Block]) -> list[Block]:
    """Each bullet; or each paragraph in bold, with the fields that follow it."""
    groups: list[list[Block]] = []
    for block in blocks:
        fields = _FIELDS.of(block.text)
        is_field = len(fields) > 1 and not fields["opening"]
        if is_field and groups:
            groups[-1].append(block)
        elif block.kind == "item" or (block.kind == "paragraph" and block.text.startswith("**")):
            groups.append([block])
    return [prose.joined(first, rest) for first, *rest in groups]


def _open(name: str, body: str, place: Block, section: Section) -> Iterator[Excerpt]:
    if closure.in_name(name) or closure.at_start(body) or closure.in_body(body) or _ANSWERED_AT_ONCE.match(body):
        return
    fields = _FIELDS.of(body)
    advice = entries.shortened(fields.get("advice", ""))
    is_advised = "advice" in fields or bool(_ADVISES.search(body))
    is_taken_up = is_advised or bool(_FOR_THE_PLANNER.search(body))
    if "answer" in fields or (is_taken_up and not section.under(_GAPS) and not _PUTS_OFF.search(advice)):
        return
    title = _NUMBER.sub("", entries.title(name))
    unclear = entries.shortened(fields.get("unclear") or fields["opening"] or fields.get("known", ""))
    if prose.is_placeholder(title) or not (unclear or advice or title.endswith(("?", "？"))):
        return
    text = entries.lines(("Open question", title), ("", unclear), ("Recommendation", advice))
    block = Block("item", text, place.line, place.end_line)
    yield prose.excerpt(ItemKind.DEFERRED, block, prose.plain(section.heading), question=True, title=title)
