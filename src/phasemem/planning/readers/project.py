"""PROJECT: the key decisions and constraints that hold for the whole project, and what is out of its scope."""

import re
from collections.abc import Iterator

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import exclusions, rejections
from phasemem.planning.extraction.exclusions import Exclusion
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import entries, prose, skimming
from phasemem.planning.syntax.blocks import Block, Section

_DECISIONS = regex(r"^[\W\d]*(?:(?:key |locked )?decisions|decisões|decisiones|(?:关键|主要)?决策)", re.I)
_CONSTRAINTS = regex(r"^[\W\d]*(?:(?:[\w-]{1,20} )?constraints|restrições|restricciones|约束)", re.I)
_WANTED = regex("|".join(each.pattern for each in (_DECISIONS, _CONSTRAINTS, exclusions.HEADING)), re.I)

_ENDED = (
    r"superseded|reversed|reverted|overturned|obsolete|abandoned|withdrawn|substituíd[ao]|revertid[ao]|已?废弃|已?取代"
)
#: After a tick, "Removed" or "Replaced the queue" tells how the decision was carried out.
_NO_LONGER_HOLDS = regex(
    rf"^\W*(?:{_ENDED})(?! the\b)|^[^\w✓✔✅]*(?:replaced|removed|dropped|retired)\b|^\W*?[✗✘❌⛔]"
    r"|\b(?:later|since|then|now) (?:superseded|reversed|reverted|replaced)\b"
    r"|(?:[—–;(]|--) ?\**(?:superseded|reversed|reverted|replaced) (?:by|in)\b",
    re.I,
)

_VERSION = r"(?:v\d{1,4}(?:\.\d{1,3}){0,3}(?:-(?:alpha|beta|rc)\d{0,3})?|\d{1,4}(?:\.\d{1,3}){1,3})(?![\w+])"
_CURRENT = regex(
    rf"^[#*_ ]{{0,8}}(?:current milestone|milestone atual|当前里程碑)[\s:：*_—–-]{{1,12}}({_VERSION})", re.I | re.M
)
_ANY_VERSION = regex(rf"\b(?=v)({_VERSION})", re.I)
#: "Deferred to v2" and a bare "(v2)" say when it may come, and not when it was left out.
_LEFT_OUT_OF = regex(
    rf"(?:\b(?:scope|skip(?:ped)?|excluded|dropped|cut|not(?: \w+)?) (?:for|in|from|of) |^[*\[(]*|\((?=v\d+\.[\d.]+\)))"
    rf"(?=v)({_VERSION})",
    re.I,
)
_PUT_OFF_TO = regex(r"\b(?:to|until|future|later)\b", re.I)


def read(source: Source) -> Cuttings:
    document = skimming.sections_named(source.body, _WANTED)
    current = _CURRENT.search(source.body)
    milestone = current[1] if current else ""
    excerpts: list[Excerpt] = []
    for section in document.sections:
        if section.under(exclusions.HEADING):
            excerpts += [_out_of_scope(each, milestone) for each in exclusions.in_section(section)]
        elif section.under(_DECISIONS) or section.under(_CONSTRAINTS):
            excerpts += _decisions(section)
    return Cuttings(excerpts, skimming.unread(document))


def _decisions(section: Section) -> Iterator[Excerpt]:
    """One that no longer holds is left to the passages."""
    for block in section.blocks:
        text = _statement(block)
        outcome = entries.shortened(entries.cell(block, "outcome|status|result|结果|状态"))
        if entries.is_empty(text) or entries.is_struck(text) or _NO_LONGER_HOLDS.search(outcome):
            continue
        stated = Block(block.kind, text, block.line, block.end_line)
        label = prose.defined_label(text)
        yield prose.excerpt(ItemKind.DECISION, stated, prose.plain(section.heading), label, outcome=outcome)


def _statement(block: Block) -> str:
    """Without a row's outcome, which is rewritten at each milestone and would change the item's id."""
    if block.kind == "paragraph":
        return ""
    if block.kind == "item":
        return block.whole()
    decision = entries.cell(block, "decis|choice|constraint|restri|决策|决定|约束")
    reason = entries.cell(block, "rationale|reason|why|detail|justifica|motivo|racional|raz|理由|原因")
    if prose.is_placeholder(decision):
        return ""
    if prose.is_placeholder(reason):
        return decision
    return f"{decision} — {reason}"


def _out_of_scope(exclusion: Exclusion, current: str) -> Excerpt:
    milestone = _own_milestone(exclusion) or current
    return rejections.excerpt(
        exclusion.rejection, exclusion.block, "Out of Scope", "Out of scope", out_of_scope=True, milestone=milestone
    )


def _own_milestone(exclusion: Exclusion) -> str:
    if stated := _LEFT_OUT_OF.search(exclusion.block.text[: entries.PART_CHARS]):
        return stated[1]
    for heading in reversed(exclusion.headings):
        version = _ANY_VERSION.search(heading)
        if version and not _PUT_OFF_TO.search(heading):
            return version[1]
    return ""
