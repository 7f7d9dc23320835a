"""CONTEXT: a phase's goal, its decisions and the ideas that it put off."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.readers import summary
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.markdown import Block, Document, Section

_DECISIONS = re.compile(
    r"decision|decided|decis[õoãa]|décision|entscheidung|решени|决策|决定|決定|결정|^\W*locked", re.I
)
_DISCRETION = re.compile(
    # Only the discretion of whoever builds the phase: "at the manager's discretion" is a rule of the product.
    r"(?:^\W*(?:the )?\w+['’]s?|(?:^\W*|[(\[]|\bthe )agent(?:['’]s?)?"
    r"|\b(?:claude|codex|gemini|ai|planner|researcher|executor|implementer|implementation)(?:['’]s?)?) discretion\b"
    r"|^\W*discretion\b(?! [a-z])"
    r"|crit[ée]rio d[oa] (?:claude|agente)|自由裁量|自行决定|claude.{0,3}ermessen",
    re.I,
)
_DEFERRED = re.compile(
    r"^\W*(?:deferred\W*(?:$|ideas?|items?|to\b|work)|(?:ideias )?adiad|延后|推迟)|\(deferred\)$|not folded",
    re.I,
)
_UNDECIDED = re.compile(r"^\W*(?:open questions?\W*$|questions for|folded todos|undecided)", re.I)
_CARRIED = re.compile(
    r"carr(?:ied|y|ying)[ -](?:forward|over|from)|inherited|restated|(?:from )?(?:prior|earlier|previous) phases",
    re.I,
)
_GOAL = re.compile(r"^\W*(?:phase boundary|goals?|objective|why this phase|scope|domain)\b", re.I)
_FOOTER = re.compile(r"[*_]+(?:phase|context gathered|gathered|status)\b[^:]{0,20}:", re.I)
_DEFINING = re.compile(r"(?: \([^)]*\))?(?::|\*\*:| [—–-] )")
_EXPLAINS = re.compile(
    r"\W*(?:rationale|why|reason|because|rejected|alternatives?|trade-?offs?|note)\b[^:.]{0,25}:", re.I
)


def read(source: Source) -> Cuttings:
    document = source.document
    goals = [s for s in document.sections if s.tag == "domain" or (not s.tag and _GOAL.search(s.heading))]
    deferring = [s for s in document.sections if s.tag == "deferred" or s.under(_DEFERRED)]
    deciding = _decision_sections(document)
    decisions = [found for section in deciding for found in _decisions(section)]
    decisions = _without_preface(decisions, deciding)
    excerpts = [*_goal(goals), *decisions]
    for section in deferring:
        for heading, block in prose.statements(section):
            if _is_content(block):
                excerpts.append(prose.excerpt("deferred", block, heading))
    excerpts += summary.in_front_matter(ItemKind.DECISION, source.front)
    return Cuttings(excerpts, [] if decisions else _unread(document, deciding))


def _without_preface(decisions: list[Excerpt], sections: list[Section]) -> list[Excerpt]:
    """Plain prose between the main heading and its first subheading introduces the decisions below."""
    top = next((section for section in sections if section.blocks), None)
    if top is None or len(top.headings) > 1 or not all(b.kind == "paragraph" for b in top.blocks):
        return decisions
    preface = {block.line for block in top.blocks if not block.text.startswith("**")}
    return [found for found in decisions if found.label or found.line not in preface] or decisions


def _decision_sections(document: Document) -> list[Section]:
    tagged = any(section.tag == "decisions" for section in document.sections)
    return [
        _after_discretion(section) if section.under(_DISCRETION) else section
        for section in document.sections
        if not (section.under(_DEFERRED) or section.under(_UNDECIDED))
        if section.tag == "decisions"
        or (not section.tag and (_defines_ids(section) or (not tagged and section.under(_DECISIONS))))
    ]


def _after_discretion(section: Section) -> Section:
    """What follows a lead-in such as "Inherited constraints:" binds, though no new heading opens it."""
    for at, block in enumerate(section.blocks):
        if block.kind == "paragraph" and block.text.rstrip("*").endswith(":") and _CARRIED.search(block.text[:40]):
            listed = list(takewhile(lambda each: each.kind != "paragraph", section.blocks[at + 1 :]))
            return Section(section.tag, ("Inherited",), block.line, listed)
    return Section(section.tag, (), section.line)


def _defines_ids(section: Section) -> bool:
    return any(prose.defined_label(text) for text in (*section.headings, *(b.text for b in section.blocks)))


def _goal(sections: list[Section]) -> Iterator[Excerpt]:
    blocks = [block for section in sections for block in section.blocks if _is_content(block)]
    if blocks:
        yield prose.excerpt("goal", prose.joined(blocks[0], blocks[1:]))


def _is_content(block: Block) -> bool:
    return not (_FOOTER.match(block.text) or prose.is_blank(block.whole()))


def _decisions(section: Section) -> Iterator[Excerpt]:
    carried = section.under(_CARRIED)
    blocks = [block for block in section.blocks if not _FOOTER.match(block.text)]
    if label := prose.defined_label(section.heading):
        first = next((at for at, block in enumerate(blocks) if prose.defined_label(block.text)), len(blocks))
        heading = prose.plain(section.headings[-2]) if len(section.headings) > 1 else ""
        yield from _decision(prose.section_block(section, blocks[:first]), heading, carried, label)
        blocks = blocks[first:]
    for heading, block in _statements(section, blocks):
        if not _DISCRETION.search(heading):
            yield from _decision(block, heading, carried or bool(_CARRIED.search(heading)))


def _statements(section: Section, blocks: list[Block]) -> Iterator[tuple[str, Block]]:
    """Each decision with what continues it. Among decisions that have ids, loose prose is commentary."""
    labelled = [at for at, block in enumerate(blocks) if prose.defined_label(block.text)]
    if not labelled:
        held: list[tuple[str, list[Block]]] = []
        for heading, block in prose.statements(replace(section, blocks=blocks)):
            if held and _EXPLAINS.match(block.text):
                held[-1][1].append(block)
            elif block.kind != "paragraph" or len(section.headings) > 1 or not _introduces(block, blocks):
                held.append((heading, [block]))
        yield from ((heading, prose.joined(parts[0], parts[1:])) for heading, parts in held)
        return
    heading, at = prose.plain(section.heading), 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        has_id = bool(prose.defined_label(block.text))
        while has_id and end < len(blocks) and _continues(block, blocks[end]):
            end += 1
        if not has_id and block.kind == "paragraph":
            heading = prose.plain(block.text) if prose.is_caption(block) else heading
        else:
            yield heading, prose.joined(block, blocks[at + 1 : end])
        at = end


def _introduces(paragraph: Block, blocks: list[Block]) -> bool:
    """Whether a paragraph straight under the main heading is a preface to the list after it."""
    return paragraph is blocks[0] and not paragraph.text.startswith("**") and blocks[-1].kind != "paragraph"


def _opens_discretion(block: Block) -> bool:
    return block.kind == "paragraph" and bool(_DISCRETION.search(block.text[:40]))


def _continues(decision: Block, block: Block) -> bool:
    if prose.defined_label(block.text) or _opens_discretion(block):
        return False
    if decision.kind == "paragraph" or _EXPLAINS.match(block.text):
        return True
    return block.kind == "row" and decision.kind == "item"


def _decision(block: Block, heading: str, carried: bool, label: str = "") -> Iterator[Excerpt]:
    label = label or prose.defined_label(block.text)
    if _DISCRETION.search(re.split(r"[:：.;]| [-—–] ", block.text.replace(label, "", 1).lstrip("*_: "))[0][:40]):
        return
    nested = [inner for inner in block.children if _defines_anew(inner, label)]
    own = [inner for inner in block.children if not _defines_anew(inner, label)]
    if nested:
        block = prose.joined(Block(block.kind, block.text, block.line, max(block.line, nested[0].line - 1)), own)
    is_caption = not label and not own and prose.is_caption(block)
    if not is_caption and not prose.is_placeholder(block.whole()) and not prose.says_undecided(block.text):
        yield prose.excerpt("decision", block, heading, label, carried=carried)
    for inner in nested:
        yield from _decision(inner, prose.plain(block.text) if is_caption else heading, carried)


def _defines_anew(block: Block, outer_label: str) -> bool:
    """Whether a nested bullet is a decision of its own, and not a remark on some decision."""
    label = prose.defined_label(block.text)
    if not label or label == outer_label or block.kind == "paragraph":
        return False
    is_part = label.startswith(outer_label)
    is_bold = block.text.startswith(f"**{label}")
    return is_part or (is_bold and bool(_DEFINING.match(block.text, len(label) + 2)))


def _unread(document: Document, deciding: list[Section]) -> list[str]:
    """Tell "has no decisions" from "could not read them", by a test that knows nothing of ids."""
    binding = (takewhile(lambda block: not _opens_discretion(block), section.blocks) for section in deciding)
    stated = [block for blocks in binding for block in blocks if _is_content(block)]
    if words := [block for block in stated if not _DISCRETION.search(block.text)]:
        return [f"no decision could be read from the text at line {words[0].line}"]
    has_place = any(s.tag == "decisions" or s.under(_DECISIONS) or s.under(_DISCRETION) for s in document.sections)
    others = [b for s in document.sections if s.tag != "domain" and not _GOAL.search(s.heading) for b in s.blocks]
    if not has_place and sum(len(block.whole()) for block in others) > 200:
        return ["it has no decisions section; its text is searchable, but gives no decisions"]
    return []
