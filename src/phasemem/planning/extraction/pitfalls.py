"""Trouble that research foresees: what goes wrong, how to avoid it, and in which phase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.kinds import ItemKind
from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction.pitfall_phases import MAPPING, Mapping, addressed_to
from phasemem.planning.syntax import entries, prose
from phasemem.planning.syntax.blocks import Block, Section

#: The heading of a group of them.
HEADING = regex(
    r"^[\W\d]*(?:[\w/&-]{1,20} ){0,4}(?:pitfalls|anti-?patterns|gotchas|performance traps|security mistakes|armadilhas"
    r"|anti-?padrões)\b(?! [A-Z]?\d)|^.{0,8}(?:陷阱|反模式)(?! ?\d)",
    re.I,
)
#: The heading of one.
NUMBERED = regex(
    r"^\W*(?:pitfall|anti-?pattern|armadilha|陷阱) ?#?(?P<number>[A-Z]{0,4}-?[\d.-]{0,8}[a-z]?)(?: \([^()]{0,40}\))?"
    r"(?: ?[:：—–]| --? |(?<=\d\.) ) ?",
    re.I,
)
_OTHER_NUMBER = regex(r"(?P<number>[A-Z]{1,5}-?\d[\d.]{0,5}|\d{1,2})(?:[:.)]| [—–-]+) ")
#: Where a summary of the research repeats the worst of them.
_REPEATED = regex(r"^\W*key findings", re.I)
_SETTLED = regex(r"[—–(-] ?RESOLVED\b")
_FIELDS = entries.Labels(
    issue=r"what goes wrong|what happens|what people do|what|problem|risk|symptom|o que dá errado|问题|现象",
    harm=r"why it['’]s (?:wrong|bad)|why bad|consequences?",
    avoid=r"how to (?:avoid|prevent|handle)|prevention(?: strategy)?|avoid(?:ance)?|mitigation|solution|fix"
    r"|do this instead|instead|correct approach|recommendation|como evitar|如何避免|避免方法",
    phase=r"phases? to address|(?:target|prevention) phase|phase",
    other=r"why it (?:happens|bites|matters)|why|root cause|reality|warning signs?|detection"
    r"|sources?|evidence|confidence|example|verification|por que acontece|sina(?:l|is) de alerta|原因",
)


@dataclass(frozen=True, slots=True)
class _Pitfall:
    place: Block
    title: str
    issue: str
    avoid: str
    phase: str = ""
    number: str = ""


def in_sections(sections: list[Section]) -> Iterator[Excerpt]:
    mapping = Mapping(sections)
    for section, blocks in _with_subsections(sections):
        if section.under(_REPEATED) or section.under(MAPPING):
            continue
        group = next((prose.plain(each) for each in section.headings if HEADING.match(each)), "")
        for pitfall in _in(section, blocks):
            if not prose.is_placeholder(pitfall.title):
                yield _excerpt(pitfall, group, mapping)


def _with_subsections(sections: list[Section]) -> list[tuple[Section, list[Block]]]:
    """Under a numbered pitfall, a heading such as "How to avoid" is one of its fields."""
    found: list[tuple[Section, list[Block]]] = []
    for section in sections:
        if found and any(map(NUMBERED.match, section.headings[:-1])) and not NUMBERED.match(section.heading):
            label = Block("paragraph", f"**{prose.plain(section.heading)}:**", section.line, section.line)
            found[-1][1].extend([label, *section.blocks])
        else:
            found.append((section, list(section.blocks)))
    return found


def _in(section: Section, blocks: list[Block]) -> Iterator[_Pitfall]:
    if not blocks:
        return
    if HEADING.match(section.heading) and not NUMBERED.match(section.heading):
        yield from _listed(blocks)
        return
    fields = _FIELDS.of(entries.text_of(blocks))
    is_in_a_group = section.under(HEADING)
    if is_in_a_group and not NUMBERED.match(section.heading) and _is_list(blocks, fields):
        yield from _listed(blocks)
    elif is_in_a_group or NUMBERED.match(section.heading) or {"issue", "avoid"} <= fields.keys():
        yield from _described(section.heading, fields, prose.section_block(section, blocks))


def _is_list(blocks: list[Block], fields: dict[str, str]) -> bool:
    return blocks[0].kind != "paragraph" and bool(fields["opening"].strip("- "))


def _listed(blocks: list[Block]) -> Iterator[_Pitfall]:
    for block in _entries(blocks):
        if entries.is_struck(block.text) or entries.is_empty(block.text):
            continue
        if block.kind == "row":
            yield from _in_row(block)
            continue
        text = block.whole()
        if numbered := NUMBERED.match(text):
            text = re.sub(r"\w.*", "", numbered[0]) + text[numbered.end() :]
        name, rest = entries.named(text)
        yield from _described(name, _FIELDS.of(rest), block, may_be_bare=True)


def _entries(blocks: list[Block]) -> list[Block]:
    """Bullets and rows; and a paragraph that opens with a pitfall's number, with all that follows it."""
    groups: list[list[Block]] = []
    is_in_prose = False
    for block in blocks:
        if block.kind == "paragraph" and NUMBERED.match(block.text):
            groups.append([block])
            is_in_prose = True
        elif is_in_prose:
            groups[-1].append(block)
        elif block.kind != "paragraph":
            groups.append([block])
    return [prose.joined(first, rest) if rest else first for first, *rest in groups]


def _described(heading: str, fields: dict[str, str], place: Block, may_be_bare: bool = False) -> Iterator[_Pitfall]:
    issue = " — ".join(filter(None, (fields.get("issue") or fields["opening"], fields.get("harm"))))
    avoid = fields.get("avoid", "")
    if entries.is_struck(heading) or _SETTLED.search(heading) or not (issue or avoid or may_be_bare):
        return
    title = entries.title(heading)
    number = ""
    if numbered := NUMBERED.match(title) or _OTHER_NUMBER.match(title):
        number = numbered["number"]
        title = title[numbered.end() :]
    yield _Pitfall(place, title, issue, avoid, fields.get("phase", ""), number)


def _in_row(row: Block) -> Iterator[_Pitfall]:
    title = entries.cell(row, r"integration|trap|mistake|pitfall|anti.?pattern|gotcha|armadilha|陷阱", r"(?!#|id$).")
    issue = entries.cell(row, r"common mistake|what goes|symptom|(?:user )?impact|risk|why|problem|consequence")
    avoid = entries.cell(row, r"correct|prevent|better|how to|mitigat|.{0,16}instead|fix|solution|alternative|como")
    if issue == title:
        issue = ""
    if issue or avoid:
        yield _Pitfall(row, entries.title(title), issue, avoid, entries.cell(row, "phase"))


def _excerpt(pitfall: _Pitfall, group: str, mapping: Mapping) -> Excerpt:
    issue = _filled(pitfall.issue)
    avoid = _filled(pitfall.avoid)
    title = pitfall.title
    # Alone, "Polling the server" would read as advice.
    label = "Anti-pattern" if re.search("anti", group, re.I) else "Pitfall"
    text = entries.lines((label, title), ("", issue), ("How to avoid", avoid))
    addressed = addressed_to(_filled(pitfall.phase) or mapping.phase_of(pitfall.number, title))
    block = Block("item", text, pitfall.place.line, pitfall.place.end_line)
    return prose.excerpt(
        ItemKind.PITFALL,
        block,
        group,
        title=title,
        issue=issue,
        avoid=avoid,
        phases=addressed.ids,
        phase_named=addressed.words,
    )


def _filled(part: str) -> str:
    if prose.is_placeholder(part):
        return ""
    return entries.shortened(part)
