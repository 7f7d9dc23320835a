"""How artifacts point at decisions and phases: `D-04`, `Phase 3 D-04/05`, `D-16-12`, `03-CONTEXT.md`."""

import re
from collections.abc import Iterator
from itertools import islice

from phasemem.model import Reference
from phasemem.planning.syntax.names import BRACKETED, DASHED, ID, NUMBER, plain_id
from phasemem.text.labels import LABEL

_LABEL = re.compile(rf"(?=D)(?<![A-Za-z\d_])(?<![A-Za-z]-){LABEL}", re.A)
_PHASE = re.compile(
    rf"(?=[A-Zpf阶\d])(?:(?:\b[PpFf]h?ases?[ -]?|\bPHASE |阶段 ?)(?P<listed>{DASHED})(?![A-Za-z\d])"
    rf"|\b(?P<bracketed>{BRACKETED})(?:-CONTEXT|-\d\d-SUMMARY)?(?![A-Za-z\d])"
    # In the middle of a sentence, capitals after "phase" are more often a requirement than an id.
    rf"|\b(?:Phase |phase (?=\S{{2,60}} D-))(?P<named>{ID})(?![A-Za-z\d])"
    rf"|\b(?P<file>{DASHED})-(?:CONTEXT|\d\d-SUMMARY)\b"
    rf"|phases/(?:[A-Z]+-)?({DASHED})-|\bP({DASHED})(?= D-)"
    rf"|(?<![\w./-])((?:\d\d?-0\d|\d\d)[A-Z]?(?:\.\d+[A-Za-z]?)?)(?='s D-| D-))",
    re.A,
)
_MORE_NUMBERS = re.compile(rf"(?:/|, ?| and | & |\+)({NUMBER})(?![\w-])")
_MORE_DASHED = re.compile(rf"(?:/|, ?| and | & |\+)(?!\d{{4}})({DASHED})(?![\w-])")
#: "Phases 3-5" are several, so an id beside them is not surely of the first.
_SEVERAL = re.compile(r"[A-Za-z]+ses[ -]?\d[\w.]*-[1-9]")
_BESIDE = re.compile(r"""(?:\.md|['’]s|CONTEXT|[Dd]ecisions?|locked|Plan \d+|[\s`*:,(\[§—–-])*""")
_BETWEEN = re.compile(r"(?:\([^()]{0,120}\)|and|or|[\s`*,;/+&])*")
_RANGE = re.compile(r"[`* ]*(?:\.{2,3}|…|–|through|thru)[`* ]*")
_NAMED = rf"(?:[PpFf]h?ase[ -]?({DASHED})|Phase ({ID})|\[?({BRACKETED}))"
_AFTER = re.compile(rf"[`*]* ?(?:\(|(?:from|in|of|da|na|de) (?:the )?){_NAMED}(?![A-Za-z\d])")
_SHORTHAND = re.compile(r"(/|\.\.)-?(\d{1,3}[a-z]?)(?![\w.-]\w)")
_BLOCK_START = re.compile(r"[\s>]*(?:[-*+] |\d+[.)] |#|\||</?\w+>$|$)")
_MAX_RANGE = 40
#: In one artifact, counting those that ranges stand for.
MAX_REFERENCES = 20_000


def label_key(label: str) -> str:
    """Equal for every spelling of one id: `D-01`, `d-1` and `D1`."""
    return "-".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[a-z]+", label.lower()))


def mentioned_phases(text: str) -> list[str]:
    """The phase numbers in `text`, once for each mention."""
    numbers = []
    for match in _PHASE.finditer(text):
        numbers.append(_id_in(match))
        at = match.end()
        listing = _MORE_DASHED if "-" in numbers[-1] else _MORE_NUMBERS
        while match["listed"] and (more := listing.match(text, at)):
            numbers.append(more[1])
            at = more.end()
    return numbers


def _id_in(match: re.Match[str]) -> str:
    return plain_id(match[match.lastindex or 0])


def find_references(text: str) -> list[Reference]:
    """Every mention of a decision's id in an artifact, each way of mentioning it once."""
    found: dict[tuple[str, str, str], Reference] = {}
    mentions = (each for line, passage in passages(text) if "D" in passage for each in references_in(passage, line))
    for _, _, reference in islice(mentions, MAX_REFERENCES):
        found.setdefault((reference.label, reference.phase, reference.bond), reference)
    return list(found.values())


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each bullet, paragraph or heading, unwrapped, with its first line."""
    start, held = 1, list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if held and (_BLOCK_START.match(line) or held[0].startswith("#")):
            yield start, " ".join(held)
            held = []
        if line.strip():
            start = start if held else number
            held.append(line.strip().lstrip("> "))


def references_in(passage: str, line: int) -> Iterator[tuple[int, int, Reference]]:
    """The ids in one passage, each with where it starts and ends."""
    labels = list(_LABEL.finditer(passage))
    phases = list(_PHASE.finditer(passage)) if labels else []
    passed, previous_end, first_space = 0, 0, passage.find(" ", 2)
    previous: Reference | None = None
    for match in labels:
        while passed < len(phases) and phases[passed].end() <= match.start():
            passed += 1
        before = phases[passed - 1] if passed else None
        gap = passage[max(previous_end, match.start() - 200) : match.start()]
        ranged = previous is not None and bool(_RANGE.fullmatch(gap))
        phase, bond = "", "loose"
        if before and match.start() - before.end() < 40 and _BESIDE.fullmatch(passage, before.end(), match.start()):
            phase = _id_in(before)
            bond = "loose" if _SEVERAL.match(before[0]) else "tight"
        elif after := _AFTER.match(passage, match.end()):
            phase, bond = _id_in(after), "tight"
        elif previous and previous.phase and (ranged or _BETWEEN.fullmatch(gap)):
            phase, bond = previous.phase, previous.bond
        elif before:
            phase = _id_in(before)
            # A bullet that opens with another phase's file lists that phase's decisions.
            bond = "tight" if before["file"] and first_space >= before.start() else "loose"
        current, previous_end = Reference(match[0], phase, line, bond), match.end()
        if previous and ranged:
            yield from ((match.start(), match.end(), each) for each in _span(previous, current.label))
        yield match.start(), match.end(), current
        while short := _SHORTHAND.match(passage, previous_end):
            sibling = re.sub(r"\d+[a-z]?$", short[2], current.label)
            if short[1] == "..":
                yield from ((short.start(), short.end(), each) for each in _span(current, sibling))
            current, previous_end = Reference(sibling, phase, line, bond), short.end()
            yield short.start(), short.end(), current
        previous = current


def _span(first: Reference, last_label: str) -> Iterator[Reference]:
    """The ids strictly between the two ends of a range."""
    low, high = (re.fullmatch(r"(.*?)(\d+)", label) for label in (first.label, last_label))
    if low and high and low[1] == high[1] and int(high[2]) - int(low[2]) <= _MAX_RANGE:
        for number in range(int(low[2]) + 1, int(high[2])):
            yield Reference(f"{low[1]}{number:0{len(low[2])}}", first.phase, first.line, "range")
