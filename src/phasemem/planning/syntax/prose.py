"""Cutting prose into whole items: what every kind of artifact's reader shares."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

from phasemem.model import Excerpt
from phasemem.planning.syntax.markdown import Block, Section
from phasemem.text.labels import LABEL

_NONE = re.compile(
    r"[\W_]*(?:(?:none|nothing|nenhuma?|nada|keine|aucune?|ninguna?o?)(?:[\W_]*$|[*_]*\s*[-—–.,;:(]| (?:yet|new|so far"
    r"|material|substantive|significant|blocking|beyond|other|outside|of (?:note|substance|consequence)|that|for"
    r"|of the (?:\S+ ){0,2}(?:above|discussion|deviations?|issues|problems|fixes|changes|rules)"
    r"|from|in|during|affecting|required|needed|identified|encountered|raised|surfaced|deferred|found|to report"
    r"|at this|this|requiring|functional\w*|structural\w*|desvio|besides|apart)\b)|n/a\b"
    r"|(?:当前|暂)?无(?:\W|$|新增)|没有"
    r"|no (?:\w+[ -]){0,3}(?:deviations?|issues|problems|decisions|gaps|blockers|deferred|auto-fix\w*|surprises)\b"
    r"|(?:the )?plan (?:was )?(?:executed|followed) (?:exactly )?as|followed (?:the )?plan|discussion stayed)",
    re.I,
)
_SLOT = re.compile(r"\[[^\[\]]*\](?!\()|\{\{[^{}]*\}\}|\{[a-z_ ]+\}|<[a-z_ ]+>|\b(?:TBD|TODO|tbd)\b")
_LEAD = re.compile(rf"(?:[^\w\s*_~`\[(\"']+ ?)?(?P<open>[*_~`\[]*)(?P<label>(?i:{LABEL}))(?P<rest>.{{0,12}})", re.S)
_FIELD = re.compile(r"(?:\*\*|__)([^*:]{1,30}?)(?::(?:\*\*|__)|(?:\*\*|__) ?:)[ \t]*")
_PATH = re.compile(r"(?<![\w./@-])(?:[\w.@\[\]-]{1,100}+/){0,12}[\w.@-]{1,100}\.[A-Za-z]\w{0,7}(?![\w/(])")
_DATE = re.compile(r"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def says_undecided(text: str) -> bool:
    """Narrower than `says_none`, since "Nothing is cached" and "None of them log" are decisions."""
    return says_none(text) and not re.match(
        r"\W*(?:nothing|none of the|nada|没有|no (?!.{0,30}(?:decision|deviation)))", text, re.I
    )


def says_none(text: str) -> bool:
    return bool(_NONE.match(text))


def is_placeholder(text: str) -> bool:
    """Whether `text` is an unfilled part of a template, such as `**D-01:** [Specific decision made]`."""
    if len(text) > 400 or not _SLOT.search(text):
        return not re.search(r"\w", text)
    own = _FIELD.sub("", re.sub(LABEL, "", _SLOT.sub("", text)))
    return len(re.findall(r"[^\W\d_]", own)) < 3 or bool(re.fullmatch(r"\W*(?:[Pp]attern|[Dd]ecision) \d\W*", own))


def is_blank(text: str) -> bool:
    return says_none(text) or is_placeholder(text)


def defined_label(text: str) -> str:
    """The id that `text` opens by defining. `**D-01's rule** also...` only mentions one."""
    lead = _LEAD.match(text)
    if not lead:
        return ""
    rest = lead["rest"]
    if re.match(r"['’]s|[`*]*(?:[/,+]| ?\.\.| [/+&] | and D)", rest):
        return ""
    marked = re.match(r"[*_~`\]]*(?: ?[:：.)(\[|—–]| -+ |$)", rest)
    emphasised = "*" in lead["open"] or "_" in lead["open"]
    return lead["label"] if marked or emphasised or re.match(r" [A-Z`]", rest) else ""


def plain(text: str) -> str:
    """A heading or a label without its emphasis."""
    return re.sub(r"\*\*|__", "", text).strip(" :*")


def fields_of(text: str) -> dict[str, str]:
    """The `**Name:** value` fields in a text, by lower-case name."""
    parts = _FIELD.split(text)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return {name.lower(): value.strip().removesuffix("-").strip() for name, value in reversed(list(pairs))}


def opens_with_field(text: str) -> str:
    field = _FIELD.match(text)
    return field[1].lower() if field else ""


def find_date(text: str) -> str | None:
    for match in _DATE.finditer(text[:200]):
        try:
            return datetime.date(*map(int, match.groups())).isoformat()
        except ValueError:
            continue
    return None


def joined(first: Block, rest: list[Block]) -> Block:
    """One block that holds `first` and the blocks that continue it."""
    end_line = max(block.end_line for block in (first, *rest))
    return Block(first.kind, first.text, first.line, end_line, [*first.children, *rest])


def section_block(section: Section, blocks: list[Block] | None = None) -> Block:
    """A section as one block, its heading first."""
    heading = Block("paragraph", section.heading, section.line, section.line)
    return joined(heading, section.blocks if blocks is None else blocks)


def is_caption(block: Block) -> bool:
    """Whether a block only names what follows it, as a heading would."""
    return len(block.text) <= 70 and bool(re.fullmatch(r"\*\*[^*]+\*\*:?|[^.`]+[:：]\**", block.text))


def statements(section: Section) -> Iterator[tuple[str, Block]]:
    """A section's separate statements, each with the caption or heading that it stands under."""
    heading, blocks, at = plain(section.heading), section.blocks, 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        if block.kind == "paragraph":
            while end < len(blocks) and blocks[end].kind != "paragraph":
                end += 1
        listed = blocks[at + 1 : end]
        if block.kind == "paragraph" and is_caption(block):
            heading = plain(block.text)
        elif listed and block.text.rstrip("*").endswith((":", "：")) and not says_none(block.text):
            yield heading, joined(block, listed)
            at = end - 1
        else:
            yield heading, block
        at += 1


def excerpt(kind: str, block: Block, heading: str = "", label: str = "", **detail: Any) -> Excerpt:
    kept = {key: value for key, value in detail.items() if value}
    return Excerpt(kind, block.whole(), block.line, block.end_line, label, heading, kept)


def file_paths(text: str) -> list[str]:
    """The file names in a text, without line numbers."""
    found = _PATH.findall(text[:20_000])
    return list(dict.fromkeys(path.removeprefix("./") for path in found if len(path) > 3))
