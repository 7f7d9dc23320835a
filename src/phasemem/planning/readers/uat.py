"""UAT: the gaps between what was expected and what was found."""

import re
from collections.abc import Iterator

from phasemem.model import Excerpt
from phasemem.patterns import regex
from phasemem.planning.extraction import problems
from phasemem.planning.extraction.source import Cuttings, Source
from phasemem.planning.syntax import lenient_yaml, prose, raw_sections
from phasemem.planning.syntax.blocks import Block, Section
from phasemem.planning.syntax.lenient_yaml import Value

_LISTED_GAP = regex(r"^( *)- +(?:truth|id|gap_id):.*(?:\n(?:\1 .*|[ \t]*$))*+", re.I | re.M)
_GAP_KEY = regex(r" (truth|status|reason|severity|test|root_cause|artifacts|missing|fix|resolution|debug_session): ")
_REFLOWED = regex(r'" (?:status|reason): ')
_FIX_KEYS = ("fix", "resolution", "fix-applied", "resolved-by", "fixed-by", "fixed-in")


def read(source: Source) -> Cuttings:
    """Gaps in prose count only where none is listed in YAML."""
    in_prose = [excerpt for section in source.document.sections for excerpt in _in_prose(section)]
    gaps = _yaml_gaps(source)
    return Cuttings(_excerpts(gaps) if gaps else in_prose)


def listed_gaps(source: Source) -> Cuttings:
    return Cuttings(_excerpts(_yaml_gaps(source)))


def _yaml_gaps(source: Source) -> list[Value]:
    """Those in the front matter and under a heading."""
    gaps = [gap for gap in source.front.find("gaps") if gap.fields]
    for section in raw_sections.under(source.body, "gaps"):
        # One gap at a time: people write prose between them.
        for listed in _LISTED_GAP.finditer(section.text):
            line = section.line_at(listed.start())
            value, faults = lenient_yaml.load(listed[0], line)
            if faults or any(_REFLOWED.search(gap.get("truth")) for gap in value.entries):
                gaps.append(_reflowed_gap(listed[0], line))
            else:
                gaps += value.entries
    return gaps


def _reflowed_gap(text: str, line: int) -> Value:
    """A gap that a Markdown formatter took for a paragraph, and ran its keys together."""
    parts = _GAP_KEY.split(" ".join(text.split()))
    last_line = line + text.rstrip().count("\n")
    pairs = reversed(list(zip(parts[1::2], parts[2::2], strict=True)))
    return Value(line, fields={key.replace("_", "-"): Value(last_line, value.strip(' "[]|')) for key, value in pairs})


def _in_prose(section: Section) -> Iterator[Excerpt]:
    if section.headings and re.fullmatch(r"\W*gaps\W*", section.headings[0], re.I):
        for title, block in problems.troubles(section):
            if not problems.NO_TROUBLE.match(block.text):
                yield from problems.worth_keeping(title, block, "Gaps")


def _excerpts(gaps: list[Value]) -> list[Excerpt]:
    return list(filter(None, map(_excerpt, gaps)))


def _excerpt(gap: Value) -> Excerpt | None:
    is_settled = problems.is_settled(gap.get("status"))
    fix = gap.get(*_FIX_KEYS)
    if is_settled and not fix:
        fix = gap.get("missing")
    stated = {"Expected": gap.get("truth"), "Found": gap.get("reason"), "Root cause": gap.get("root-cause"), "Fix": fix}
    parts = {name: value for name, value in stated.items() if not prose.is_placeholder(value)}
    if not parts:
        return None
    return problems.excerpt(
        Block("item", "\n".join(f"{name}: {value}" for name, value in parts.items()), gap.line, gap.end_line),
        "Gaps",
        title=f"Expected: {parts['Expected']}" if "Expected" in parts else "",
        issue=parts.get("Root cause") or parts.get("Found", ""),
        fix=parts.get("Fix", "") if is_settled else "",
        files=prose.file_paths(gap.get("artifacts")),
    )
