"""Cut a CONTEXT's decisions out of its sections, each whole and apart from its neighbours."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.references import label_key, mentioned_phases
from phasemem.text.labels import LABEL

HEADING = regex(r"decision|decided|decis[õoãa]|décision|entscheidung|решени|决策|决定|決定|결정|^\W*locked", re.I)
DISCRETION = regex(
    # Only the discretion of whoever builds the phase: "at the manager's discretion" is a rule of the product.
    r"(?:^\W*(?:the )?\w+['’]s?|(?:^\W*|[(\[]|\bthe )agent(?:['’]s?)?"
    r"|\b(?:claude|codex|gemini|ai|planner|researcher|executor|implementer|implementation)(?:['’]s?)?) discretion\b"
    r"|^\W*discretion\b(?! [a-z])"
    r"|crit[ée]rio d[oa] (?:claude|agente)|自由裁量|自行决定|claude.{0,3}ermessen",
    re.I,
)
DEFERRED = regex(
    r"^\W*(?:deferred\W*(?:$|ideas?|items?|to\b|work)|(?:ideias )?adiad|延后|推迟)|\(deferred\)$|not folded",
    re.I,
)
_UNDECIDED = regex(r"^\W*(?:open questions?\W*$|questions for|folded todos|undecided)", re.I)
_CARRIED = regex(
    r"carr(?:ied|y|ying)[ -](?:forward|over|from)|inherited|restated|(?:from )?(?:prior|earlier|previous) phases",
    re.I,
)
_FOOTER = regex(r"[*_]+(?:phase|context gathered|gathered|status)\b[^:]{0,20}:", re.I)
#: What follows an id that is being defined.
_DEFINING = regex(r"(?: \([^)]*\))?(?::|\*\*:| [—–-] )")
_EXPLAINS = regex(r"\W*(?:rationale|why|reason|because|rejected|alternatives?|trade-?offs?|note)\b[^:.]{0,25}:", re.I)
#: An id that closes a short title: `**Money (D-01):**`, `**Money** (D-01):`, `Money — D-01:`.
_ID_AFTER_TITLE = regex(rf"[^.:;()]{{1,50}}(?:[(\[]({LABEL})[)\]]|[—–] ({LABEL}))(?:\*\*)?:")
#: An id in a table's cell, or at the end of a decision or of its heading.
_LATE_ID = regex(rf"\| \**({LABEL})\**(?: \||$)|[(\[]\**({LABEL})\**[)\]]\.?$")
#: The tags under which an author may go on deciding. The others list what is already there.
_NEIGHBOURING_TAGS = ("domain", "specifics")
#: How much of a block's opening may say what sort of block it is.
_LEAD_CHARS = 40
#: A bullet this short above nested decisions only names their topic.
_TOPIC_WORDS = 3


def in_sections(sections: list[Section]) -> list[Excerpt]:
    deciding = _deciding(sections)
    decisions = _without_preface([found for section in deciding for found in _in_section(section)], deciding)
    decisions += _astray(sections, decisions)
    return _with_late_ids(decisions)


def is_content(block: Block) -> bool:
    return not (_FOOTER.match(block.text) or prose.is_blank(block.whole()))


def first_binding_line(sections: list[Section]) -> int:
    """Where there is text in a decision's place, by a test that knows nothing of ids. 0 when there is none."""
    for section in _deciding(sections):
        for block in takewhile(lambda block: not _opens_discretion(block), section.blocks):
            if is_content(block) and not DISCRETION.search(block.text):
                return block.line
    return 0


def _deciding(sections: list[Section]) -> list[Section]:
    has_tag = any(section.tag == "decisions" for section in sections)

    def decides(section: Section) -> bool:
        if section.under(DEFERRED) or section.under(_UNDECIDED):
            return False
        if section.tag:
            return section.tag == "decisions"
        return _defines_ids(section) or (not has_tag and section.under(HEADING))

    return [
        _after_discretion(section) if section.under(DISCRETION) else section for section in filter(decides, sections)
    ]


def _defines_ids(section: Section) -> bool:
    return any(prose.defined_label(text) for text in (*section.headings, *(block.text for block in section.blocks)))


def _after_discretion(section: Section) -> Section:
    """What follows a lead-in such as "Inherited constraints:" binds, though no new heading opens it."""
    for index, block in enumerate(section.blocks):
        is_lead_in = block.kind == "paragraph" and block.text.rstrip("*").endswith(":")
        if is_lead_in and _CARRIED.search(block.text[:_LEAD_CHARS]):
            listed = list(takewhile(lambda each: each.kind != "paragraph", section.blocks[index + 1 :]))
            return Section(section.tag, ("Inherited",), block.line, listed)
    return Section(section.tag, (), section.line)


def _without_preface(decisions: list[Excerpt], sections: list[Section]) -> list[Excerpt]:
    """Plain prose between the main heading and its first subheading introduces the decisions below."""
    top = next((section for section in sections if section.blocks), None)
    if top is None or len(top.headings) > 1 or not all(block.kind == "paragraph" for block in top.blocks):
        return decisions
    preface = {block.line for block in top.blocks if not block.text.startswith("**")}
    return [found for found in decisions if found.label or found.line not in preface] or decisions


def _astray(sections: list[Section], decisions: list[Excerpt]) -> Iterator[Excerpt]:
    """Decisions with new ids that were written outside the decisions."""
    known = {label_key(found.label) for found in decisions}
    for section in sections:
        if section.tag not in _NEIGHBOURING_TAGS:
            continue
        for block in section.blocks:
            label = prose.defined_label(block.text)
            if label and label_key(label) not in known and _is_boldly_defined(block, label):
                yield from _decision(block, prose.plain(section.heading), section.under(_CARRIED))


def _with_late_ids(decisions: list[Excerpt]) -> list[Excerpt]:
    """An id that does not open a decision is its own, if no other decision has it."""
    # Where some decisions open with an id, one at the end of another is a citation.
    may_trail = not any(found.label for found in decisions)
    labels = [found.label or _late_id(found, may_trail) for found in decisions]
    counts = Counter(labels)
    return [
        replace(found, label=label) if counts[label] == 1 else found
        for found, label in zip(decisions, labels, strict=True)
    ]


def _late_id(decision: Excerpt, may_trail: bool) -> str:
    first_line = decision.text.partition("\n")[0][:2000]
    late = _ID_AFTER_TITLE.match(first_line)
    if may_trail and not late:
        late = _LATE_ID.search(first_line) or _LATE_ID.search(decision.heading)
    if not late or decision.detail.get("carried") or mentioned_phases(f"{decision.heading} {first_line}"):
        return ""
    return late[late.lastindex or 0]


def _in_section(section: Section) -> Iterator[Excerpt]:
    is_carried = section.under(_CARRIED)
    blocks = [block for block in section.blocks if not _FOOTER.match(block.text)]
    if label := prose.defined_label(section.heading):
        own = list(takewhile(lambda block: not prose.defined_label(block.text), blocks))
        heading = prose.plain(section.headings[-2]) if len(section.headings) > 1 else ""
        yield from _decision(prose.section_block(section, own), heading, is_carried, label)
        blocks = blocks[len(own) :]
    cut = _with_ids if any(prose.defined_label(block.text) for block in blocks) else _without_ids
    for heading, block in cut(replace(section, blocks=blocks)):
        if not DISCRETION.search(heading):
            yield from _decision(block, heading, is_carried or bool(_CARRIED.search(heading)))


def _without_ids(section: Section) -> Iterator[tuple[str, Block]]:
    """Each statement, with the rationale that follows it."""
    groups: list[tuple[str, list[Block]]] = []
    for heading, block in prose.statements(section):
        if groups and _EXPLAINS.match(block.text):
            groups[-1][1].append(block)
        elif not _introduces(block, section):
            groups.append((heading, [block]))
    for heading, (first, *rest) in groups:
        yield heading, prose.joined(first, rest)


def _introduces(block: Block, section: Section) -> bool:
    """Whether a paragraph straight under the main heading is a preface to the list after it."""
    if block.kind != "paragraph" or len(section.headings) > 1 or block is not section.blocks[0]:
        return False
    return not block.text.startswith("**") and section.blocks[-1].kind != "paragraph"


def _with_ids(section: Section) -> Iterator[tuple[str, Block]]:
    """Each decision with what continues it. Among decisions that have ids, loose prose is commentary."""
    heading = prose.plain(section.heading)
    blocks = section.blocks
    start = 0
    while start < len(blocks):
        block = blocks[start]
        end = start + 1
        has_id = bool(prose.defined_label(block.text))
        while has_id and end < len(blocks) and _continues(block, blocks[end]):
            end += 1
        if has_id or block.kind != "paragraph":
            yield heading, prose.joined(block, blocks[start + 1 : end])
        elif prose.is_caption(block):
            heading = prose.plain(block.text)
        start = end


def _opens_discretion(block: Block) -> bool:
    return block.kind == "paragraph" and bool(DISCRETION.search(block.text[:_LEAD_CHARS]))


def _continues(decision: Block, block: Block) -> bool:
    if prose.defined_label(block.text) or _opens_discretion(block):
        return False
    if decision.kind == "paragraph" or _EXPLAINS.match(block.text):
        return True
    return block.kind == "row" and decision.kind == "item"


def _decision(block: Block, heading: str, is_carried: bool, label: str = "") -> Iterator[Excerpt]:
    """A block as a decision, and then the decisions that are nested in it."""
    label = label or prose.defined_label(block.text)
    title = re.split(r"[:：.;]| [-—–] ", block.text.replace(label, "", 1).lstrip("*_: "))[0]
    if DISCRETION.search(title[:_LEAD_CHARS]):
        return
    nested = [inner for inner in block.children if _defines_anew(inner, label)]
    own = [inner for inner in block.children if not _defines_anew(inner, label)]
    if nested:
        block = prose.joined(Block(block.kind, block.text, block.line, max(block.line, nested[0].line - 1)), own)
    is_topic = bool(nested) and len(block.text.split()) <= _TOPIC_WORDS
    if not label and not own and (is_topic or prose.is_caption(block)):
        heading = prose.plain(block.text)
    elif not prose.is_placeholder(block.whole()) and not prose.says_undecided(block.text):
        yield prose.excerpt(ItemKind.DECISION, block, heading, label, carried=is_carried)
    for inner in nested:
        yield from _decision(inner, heading, is_carried)


def _defines_anew(block: Block, outer_label: str) -> bool:
    """Whether a nested bullet is a decision of its own, and not a remark on some decision."""
    label = prose.defined_label(block.text)
    if not label or label == outer_label or block.kind == "paragraph":
        return False
    return label.startswith(outer_label) or _is_boldly_defined(block, label)


def _is_boldly_defined(block: Block, label: str) -> bool:
    opening = f"**{label}"
    return block.text.startswith(opening) and bool(_DEFINING.match(block.text, len(opening)))
