"""A debug note's item as release 0.1.0 worded it. Its id is a hash of these words, so they must not change."""

import re
from collections import defaultdict
from typing import NamedTuple

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import problems
from phasemem.planning.extraction.source import Source
from phasemem.planning.syntax import prose, raw_sections
from phasemem.planning.syntax.blocks import Block

#: At the start of a line; or in lower case after a space, where a formatter has run the lines together.
_KEY = regex(r"(?:^[-* ]*|(?-i:(?<= )(?=[a-z])))(root[_ ]cause|fix|verification|files[_ ]changed)\**:\**", re.I | re.M)
_HEADING = regex(r"\W*(root cause|fix)\b", re.I)
_PENDING = regex(r"\W*(?:pending|awaiting|not |empty)", re.I)


class _Field(NamedTuple):
    line: int = 0
    text: str = ""


def first_wording(source: Source) -> Excerpt | None:
    fields = _fields(source)
    cause = fields["root cause"]
    if prose.is_blank(cause.text):
        return None
    fix = fields["fix"].text
    if prose.is_blank(fix) or not has_held(source, fields["verification"].text):
        fix = ""
    trigger = source.front.get("trigger")
    title = trigger if " " in trigger else source.title
    lines = (title, f"Root cause: {cause.text}", fix and f"Fix: {fix}")
    block = Block("item", "\n".join(filter(None, lines)), cause.line, max(cause.line, fields["fix"].line))
    files = prose.file_paths(fields["files changed"].text)
    return problems.excerpt(block, title=title, issue=cause.text, fix=fix, files=files)


def has_held(source: Source, verification: str) -> bool:
    is_verified = not prose.is_blank(verification) and not _PENDING.match(verification)
    return is_verified or problems.is_settled(source.front.get("status"))


def _fields(source: Source) -> dict[str, _Field]:
    """The keys under Resolution; or else sections with headings of those names."""
    fields: dict[str, _Field] = defaultdict(_Field)
    for raw in raw_sections.under(source.body, "resolution"):
        keys = list(_KEY.finditer(raw.text))
        ends = [*(key.start() for key in keys[1:]), len(raw.text)]
        for key, end in zip(keys, ends, strict=False):
            value = " ".join(raw.text[key.end() : end].split()).lstrip("|>- ").strip('"')
            fields[key[1].lower().replace("_", " ")] = _Field(raw.line_at(key.start()), value)
    for section in source.document.sections:
        if section.blocks and (named := _HEADING.match(section.heading)):
            text = prose.joined(section.blocks[0], section.blocks[1:]).whole()
            fields.setdefault(named[1].lower(), _Field(section.line, text))
    return fields
