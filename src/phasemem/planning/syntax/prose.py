"""Cutting prose into whole items: what every kind of artifact's reader shares."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.text.labels import LABEL

#: "None", in English, Portuguese, German, French and Spanish.
_NONE_WORD = r"(?:none|nothing|nenhuma?|nada|keine|aucune?|ninguna?o?)"
#: The word stands alone, or an explanation is set off from it: "None - the plan held".
_THEN_A_STOP = r"[\W_]*$|[*_]*\s*[-—–.,;:(]"
#: Words after it that still leave nothing to record: "None so far", "Nothing of note".
_THEN_A_QUALIFIER = (
    r" (?:yet|new|so far|material|substantive|significant|blocking|beyond|other|outside"
    r"|of (?:note|substance|consequence)|that|for"
    r"|of the (?:\S+ ){0,2}(?:above|discussion|deviations?|issues|problems|fixes|changes|rules)"
    r"|from|in|during|affecting|required|needed|identified|encountered|raised|surfaced|deferred|found|to report"
    r"|at this|this|requiring|functional\w*|structural\w*|desvio|besides|apart)\b"
)
_WAYS_TO_SAY_NONE = (
    rf"{_NONE_WORD}(?:{_THEN_A_STOP}|{_THEN_A_QUALIFIER})",
    r"n/a\b",
    r"(?:当前|暂)?无(?:\W|$|新增)",
    r"没有",
    r"no (?:\w+[ -]){0,3}(?:deviations?|issues|problems|decisions|gaps|blockers|deferred|auto-fix\w*|surprises)\b",
    r"(?:the )?plan (?:was )?(?:executed|followed) (?:exactly )?as",
    r"followed (?:the )?plan",
    r"discussion stayed",
)
_NONE = regex(rf"[\W_]*(?:{'|'.join(_WAYS_TO_SAY_NONE)})", re.I)
_MAY_OPEN_A_DECISION = regex(r"\W*(?:nothing|none of the|nada|没有|no (?!.{0,30}(?:decision|deviation)))", re.I)

#: A template's gap: `[text]` that is no link, `{{text}}`, `{name}`, `<name>` or TBD.
_SLOT = regex(r"\[[^\[\]]*\](?!\()|\{\{[^{}]*\}\}|\{[a-z_ ]+\}|<[a-z_ ]+>|\b(?:TBD|TODO|tbd)\b")
_NUMBERED_SLOT_NAME = regex(r"\W*(?:[Pp]attern|[Dd]ecision) \d\W*")
_LETTER = regex(r"[^\W\d_]")
_MOST_PLACEHOLDER_CHARS = 400
_LEAST_OWN_LETTERS = 3

#: A label at the start of a text, perhaps after a symbol such as a tick, with the markup before it and what follows.
_LEAD = regex(rf"(?:[^\w\s*_~`\[(\"']+ ?)?(?P<open>[*_~`\[]*)(?P<label>(?i:{LABEL}))(?P<rest>.{{0,12}})", re.S)
#: What follows a label that is only mentioned: "D-01's", "D-01/D-02", "D-01..D-04", "D-01 and D-02".
_AFTER_A_MENTION = regex(r"['’]s|[`*]*(?:[/,+]| ?\.\.| [/+&] | and D)")
#: What sets a label off from its statement: "D-01:", "D-01 - ", "D-01 (locked)", or the end of the text.
_SEPARATOR = regex(r"[*_~`\]]*(?: ?[:：.)(\[|—–]| -+ |$)")
_NEW_SENTENCE = regex(r" [A-Z`]")

#: `**Name:**` or `**Name**:`.
_EMPHASIS = regex(r"(?P<code>`[^`\n]{1,200}`|__\w{1,40}__\.py\b)|\*\*|__")
_FIELD = regex(r"(?:\*\*|__)([^*:]{1,30}?)(?::(?:\*\*|__)|(?:\*\*|__) ?:)[ \t]*")
#: All in bold, or a phrase that ends in a colon.
_CAPTION = regex(r"\*\*[^*]+\*\*:?|[^.`]+[:：]\**")
_MOST_CAPTION_CHARS = 70

_PATH = regex(r"(?<![\w./@-])(?:[\w.@\[\]-]{1,100}+/){0,12}[\w.@-]{1,100}\.[A-Za-z]\w{0,7}(?![\w/(])")
#: Shorter ones are abbreviations, such as "e.g".
_LEAST_PATH_CHARS = 4
_DATE = regex(r"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
#: How far into a text each is sought.
_PATHS_WITHIN_CHARS = 20_000
_DATE_WITHIN_CHARS = 200


def says_undecided(text: str) -> bool:
    """Narrower than `says_none`, since "Nothing is cached" and "None of them log" are decisions."""
    return says_none(text) and not _MAY_OPEN_A_DECISION.match(text)


def says_none(text: str) -> bool:
    """Whether `text` opens by saying that its section has nothing to tell."""
    return bool(_NONE.match(text))


def is_placeholder(text: str) -> bool:
    """Whether `text` is an unfilled part of a template, such as `**D-01:** [Specific decision made]`."""
    if len(text) > _MOST_PLACEHOLDER_CHARS or not _SLOT.search(text):
        return not re.search(r"\w", text)
    own_words = _SLOT.sub("", text)
    own_words = re.sub(LABEL, "", own_words)
    own_words = _FIELD.sub("", own_words)
    if _NUMBERED_SLOT_NAME.fullmatch(own_words):
        return True
    return len(_LETTER.findall(own_words)) < _LEAST_OWN_LETTERS


def is_blank(text: str) -> bool:
    return says_none(text) or is_placeholder(text)


def defined_label(text: str) -> str:
    """The id that `text` opens by defining. `**D-01's rule** also...` only mentions one."""
    lead = _LEAD.match(text)
    if not lead or _AFTER_A_MENTION.match(lead["rest"]):
        return ""
    is_emphasised = "*" in lead["open"] or "_" in lead["open"]
    if is_emphasised or _SEPARATOR.match(lead["rest"]) or _NEW_SENTENCE.match(lead["rest"]):
        return lead["label"]
    return ""


def plain(text: str) -> str:
    """A heading or a label without its emphasis. A code span and a name such as `__init__.py` stay whole."""
    return _EMPHASIS.sub(lambda found: found["code"] or "", text).strip(" :*")


def fields_of(text: str) -> dict[str, str]:
    """The `**Name:** value` fields in a text, by lower-case name. Of two with one name, the first counts."""
    parts = _FIELD.split(text)
    names = parts[1::2]
    values = parts[2::2]
    fields = {}
    for name, value in zip(reversed(names), reversed(values), strict=True):
        # Where the fields were a list, each value ends in the next one's bullet.
        fields[name.lower()] = value.strip().removesuffix("-").strip()
    return fields


def opens_with_field(text: str) -> str:
    field = _FIELD.match(text)
    return field[1].lower() if field else ""


def find_date(text: str) -> str | None:
    for match in _DATE.finditer(text[:_DATE_WITHIN_CHARS]):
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
    return len(block.text) <= _MOST_CAPTION_CHARS and bool(_CAPTION.fullmatch(block.text))


def statements(section: Section) -> Iterator[tuple[str, Block]]:
    """A section's separate statements, each with the caption or heading that it stands under."""
    heading = plain(section.heading)
    for paragraph, listed in _paragraphs_with_lists(section.blocks):
        if paragraph is None:
            found = listed
        elif is_caption(paragraph):
            heading = plain(paragraph.text)
            found = listed
        elif listed and _introduces_a_list(paragraph):
            found = [joined(paragraph, listed)]
        else:
            found = [paragraph, *listed]
        for block in found:
            yield heading, block


def _paragraphs_with_lists(blocks: list[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Each paragraph with the items and rows that follow it. Those before any paragraph come with None."""
    paragraph = None
    listed: list[Block] = []
    for block in blocks:
        if block.kind == "paragraph":
            yield paragraph, listed
            paragraph = block
            listed = []
        else:
            listed.append(block)
    yield paragraph, listed


def _introduces_a_list(paragraph: Block) -> bool:
    return paragraph.text.rstrip("*").endswith((":", "：")) and not says_none(paragraph.text)


def excerpt(kind: str, block: Block, heading: str = "", label: str = "", **detail: Any) -> Excerpt:
    kept = {key: value for key, value in detail.items() if value}
    return Excerpt(kind, block.whole(), block.line, block.end_line, label, heading, kept)


def file_paths(text: str) -> list[str]:
    """The file names in a text, without line numbers."""
    found = _PATH.findall(text[:_PATHS_WITHIN_CHARS])
    # A bracket may be part of a folder's name, as in `[id]/page.tsx`, or open a list or a link.
    found = [path.removeprefix("[") if path.count("[") > path.count("]") else path for path in found]
    paths = (path.removeprefix("./") for path in found if len(path) >= _LEAST_PATH_CHARS)
    return list(dict.fromkeys(paths))
