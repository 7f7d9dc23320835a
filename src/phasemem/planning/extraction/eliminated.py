"""The hypotheses that a debug note ruled out, each with the evidence against it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import prose
from phasemem.planning.syntax.stretches import Labels, Lines, Part, Stretch

_HEADING = regex(r"\W*(?:hypotheses\W+)?(?:eliminated|ruled.out|ausgeschlossen|descartad|已?排除)", re.I)
_LABELS = Labels(
    {
        "hypothesis": r"hypothes[ie]s?|hipótese|theory",
        "evidence": r"evidence|reason|why|eliminated[_ ]by|disproved[_ ]by|result|evidência",
        "other": r"timestamp|status",
    },
    yaml_keys=True,
)
#: Where an entry without fields turns from the hypothesis to the evidence, the surest first.
_TURNS = (
    regex(r"[ :—–-]{1,5}\**(?:eliminated|ruled out|disproved|refuted)\**[ :.—–-]{1,5}", re.I),
    regex(r" (?:—|–|--|→|\|) |:\** |(?<=\.)\** "),
)
_CODE = regex(r"`[^`]*`|\([^()]*\)")
_NUMBER = regex(r"^(?:H\d+|\(\w\)|\d+ \|)[ :.—–-]+")
#: A table's head, or a field that was never filled.
_NO_ENTRY = regex(r"\W*(?:hypothes[ie]s|theory|#)\s*[|:]", re.I)


class Eliminated(NamedTuple):
    hypothesis: str
    evidence: str
    where: Part


def in_stretch(stretch: Stretch) -> Iterator[Eliminated]:
    if not any(map(_HEADING.match, stretch.headings)):
        return
    lines = stretch.prose if stretch.prose.text.strip() else stretch.typed
    found = list(_in_fields(lines))
    if not found and not _HEADING.match(stretch.heading) and (evidence := lines.part()):
        found = [Eliminated(stretch.heading, evidence.text, evidence._replace(line=stretch.line))]
    for each in found or map(_in_entry, lines.entries()):
        if each.hypothesis and not prose.says_none(each.hypothesis):
            yield each._replace(hypothesis=_NUMBER.sub("", prose.plain(each.hypothesis)))


def _in_fields(lines: Lines) -> Iterator[Eliminated]:
    fields = list(_LABELS.fields(lines))
    for (role, value), (next_role, following) in zip(fields, [*fields[1:], ("", Part())], strict=False):
        if role == "hypothesis" and next_role == "evidence":
            yield Eliminated(value.text, following.text, value._replace(end_line=following.end_line))
        elif role == "hypothesis":
            yield _split(value)


def _in_entry(entry: Lines) -> Eliminated:
    part = entry.part()
    if _NO_ENTRY.match(part.text):
        return Eliminated("", "", part)
    return _split(part._replace(text=_NUMBER.sub("", part.text.strip("| "))))


def _split(part: Part) -> Eliminated:
    outside_code = _CODE.sub(lambda code: "x" * len(code[0]), part.text)
    for turn in _TURNS:
        if found := turn.search(outside_code):
            return Eliminated(part.text[: found.start()].strip('"'), part.text[found.end() :], part)
    return Eliminated(part.text, "", part)
