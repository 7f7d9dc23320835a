"""How artifacts point at decisions and phases: `D-04`, `Phase 3 D-04/05`, `D-16-12`, `03-CONTEXT.md`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from phasemem.model import Reference
from phasemem.patterns import regex
from phasemem.planning.syntax.names import BRACKETED, DASHED, ID, NUMBER, plain_id
from phasemem.text.labels import LABEL

_LABEL = regex(rf"(?=D)(?<![A-Za-z\d_])(?<![A-Za-z]-){LABEL}", re.A)
#: Each way of naming a phase. The first lookahead only makes the search fast.
_PHASE = regex(
    rf"(?=[A-Zpf阶\d])(?:(?:\b[PpFf]h?ases?[ -]?|\bPHASE |阶段 ?)(?P<listed>{DASHED})(?![A-Za-z\d])"
    rf"|\b(?P<bracketed>{BRACKETED})(?:-CONTEXT|-\d\d-SUMMARY)?(?![A-Za-z\d])"
    # In the middle of a sentence, capitals after "phase" are more often a requirement than an id.
    rf"|\b(?:Phase |phase (?=\S{{2,60}} D-))(?P<named>{ID})(?![A-Za-z\d])"
    rf"|\b(?P<file>{DASHED})-(?:CONTEXT|\d\d-SUMMARY)\b"
    rf"|phases/(?:[A-Z]+-)?({DASHED})-|\bP({DASHED})(?= D-)"
    rf"|(?<![\w./-])((?:\d\d?-0\d|\d\d)[A-Z]?(?:\.\d+[A-Za-z]?)?)(?='s D-| D-))",
    re.A,
)
#: The further phases of a list, as in "Phases 3, 4 and 7".
_MORE_NUMBERS = regex(rf"(?:/|, ?| and | & |\+)({NUMBER})(?![\w-])")
_MORE_DASHED = regex(rf"(?:/|, ?| and | & |\+)(?!\d{{4}})({DASHED})(?![\w-])")
#: "Phases 3-5" are several, so an id beside them is not surely of the first.
_SEVERAL = regex(r"[A-Za-z]+ses[ -]?\d[\w.]*-[1-9]")
#: What may stand between a phase and a decision's id that is surely of that phase.
_BESIDE = regex(r"""(?:\.md|['’]s|CONTEXT|[Dd]ecisions?|locked|Plan \d+|[\s`*:,(\[§—–-])*""")
#: What may stand between two ids of one list, and between the two ends of a range.
_BETWEEN = regex(r"(?:\([^()]{0,120}\)|and|or|[\s`*,;/+&])*")
_RANGE = regex(r"[`* ]*(?:\.{2,3}|…|–|through|thru)[`* ]*")
_NAMED = rf"(?:[PpFf]h?ase[ -]?({DASHED})|Phase ({ID})|\[?({BRACKETED}))"
#: A phase that is named right after an id, as in "D-04 (Phase 3)" or "D-04 from Phase 3".
_AFTER = regex(rf"[`*]* ?(?:\(|(?:from|in|of|da|na|de) (?:the )?){_NAMED}(?![A-Za-z\d])")
#: A further id that is given by its number alone, as in `D-04/05` or `D-04..07`.
_SHORTHAND = regex(r"(?P<joint>/|\.\.)-?(?P<number>\d{1,3}[a-z]?)(?![\w.-]\w)")
_COUNTED = regex(r"(?P<prefix>.*?)(?P<digits>\d+)")
_BLOCK_START = regex(r"[\s>]*(?:[-*+] |\d+[.)] |#|\||</?\w+>$|$)")
_MAX_RANGE = 40
#: A phase this far before an id is not beside it. Of the text between two ids, only so much is looked at.
_FAR_CHARS = 40
_MOST_GAP_CHARS = 200
#: In one artifact, counting those that ranges stand for.
MAX_REFERENCES = 20_000
_REQUIREMENT = regex(r"\b[A-Z][A-Z\d]{1,9}-\d{1,3}\b")


class Mention(NamedTuple):
    """A reference, with where it starts and ends in its passage."""

    start: int
    end: int
    reference: Reference


class _Owner(NamedTuple):
    """The phase that an id seems to be of, and whether that is sure (`tight`) or a guess (`loose`)."""

    phase: str
    bond: str


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Equal for every spelling of one id: `D-01`, `d-1` and `D1`."""
    return "-".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[a-z]+", label.lower()))


def mentioned_phases(text: str) -> list[str]:
    """The phase numbers in `text`, once for each mention."""
    numbers = []
    for match in _PHASE.finditer(text):
        numbers.append(_id_in(match))
        if not match["listed"]:
            continue
        further = _MORE_DASHED if "-" in numbers[-1] else _MORE_NUMBERS
        position = match.end()
        while more := further.match(text, position):
            numbers.append(more[1])
            position = more.end()
    return numbers


def _id_in(match: re.Match[str]) -> str:
    """Of a pattern's several forms, only the group of the one that matched has a value."""
    return plain_id(match[match.lastindex or 0])


def find_references(text: str) -> list[Reference]:
    """Every mention of a decision's id in an artifact, each way of mentioning it once."""
    found: dict[tuple[str, str, str], Reference] = {}
    for _, _, reference in islice(_mentions(text), MAX_REFERENCES):
        found.setdefault((reference.label, reference.phase, reference.bond), reference)
    return list(found.values())


def _mentions(text: str) -> Iterator[Mention]:
    for line, passage in passages(text):
        # Every id has a D, and this is far quicker than the pattern.
        if "D" in passage:
            yield from references_in(passage, line)


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each bullet, paragraph or heading, unwrapped, with its first line."""
    start = 1
    held: list[str] = []
    # The empty line at the end closes the last passage.
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if held and (_BLOCK_START.match(line) or held[0].startswith("#")):
            yield start, " ".join(held)
            held = []
        if line.strip():
            if not held:
                start = number
            held.append(line.strip().lstrip("> "))


def references_in(passage: str, line: int) -> Iterator[Mention]:
    """The ids in one passage, with those that its ranges and shorthands stand for."""
    labels = list(_LABEL.finditer(passage))
    if not labels:
        return
    phases = list(_PHASE.finditer(passage))
    phases_passed = 0
    # Past a bullet's own mark.
    end_of_first_word = passage.find(" ", 2)
    previous: Reference | None = None
    previous_end = 0
    for label in labels:
        while phases_passed < len(phases) and phases[phases_passed].end() <= label.start():
            phases_passed += 1
        phase_before = phases[phases_passed - 1] if phases_passed else None
        gap = passage[max(previous_end, label.start() - _MOST_GAP_CHARS) : label.start()]
        ends_range = previous is not None and bool(_RANGE.fullmatch(gap))

        owner = _owner_beside(passage, label, phase_before)
        if not owner and previous and previous.phase and (ends_range or _BETWEEN.fullmatch(gap)):
            owner = _Owner(previous.phase, previous.bond)
        if not owner:
            owner = _owner_further_back(phase_before, end_of_first_word)
        reference = Reference(label[0], owner.phase, line, owner.bond)

        if previous and ends_range:
            for between in _span(previous, reference.label):
                yield Mention(label.start(), label.end(), between)
        for mention in _with_shorthands(passage, Mention(label.start(), label.end(), reference)):
            yield mention
            previous = mention.reference
            previous_end = mention.end


def _owner_beside(passage: str, label: re.Match[str], phase_before: re.Match[str] | None) -> _Owner | None:
    """The phase that is named right before an id, or else right after it."""
    if phase_before:
        is_near = label.start() - phase_before.end() < _FAR_CHARS
        if is_near and _BESIDE.fullmatch(passage, phase_before.end(), label.start()):
            return _Owner(_id_in(phase_before), "loose" if _SEVERAL.match(phase_before[0]) else "tight")
    if phase_after := _AFTER.match(passage, label.end()):
        return _Owner(_id_in(phase_after), "tight")
    return None


def _owner_further_back(phase_before: re.Match[str] | None, end_of_first_word: int) -> _Owner:
    if not phase_before:
        return _Owner("", "loose")
    # A bullet that opens with another phase's file lists that phase's decisions.
    opens_with_file = phase_before["file"] and phase_before.start() <= end_of_first_word
    return _Owner(_id_in(phase_before), "tight" if opens_with_file else "loose")


def _with_shorthands(passage: str, mention: Mention) -> Iterator[Mention]:
    """A mention, and then the ids that follow it by their numbers alone."""
    yield mention
    while short := _SHORTHAND.match(passage, mention.end):
        last = mention.reference
        label = re.sub(r"\d+[a-z]?$", short["number"], last.label)
        if short["joint"] == "..":
            for between in _span(last, label):
                yield Mention(short.start(), short.end(), between)
        mention = Mention(short.start(), short.end(), Reference(label, last.phase, last.line, last.bond))
        yield mention


def _span(first: Reference, last_label: str) -> Iterator[Reference]:
    """The ids strictly between the two ends of a range."""
    low = _COUNTED.fullmatch(first.label)
    high = _COUNTED.fullmatch(last_label)
    if not low or not high or low["prefix"] != high["prefix"]:
        return
    start = int(low["digits"])
    stop = int(high["digits"])
    if stop - start > _MAX_RANGE:
        return
    width = len(low["digits"])
    for number in range(start + 1, stop):
        yield Reference(f"{low['prefix']}{number:0{width}}", first.phase, first.line, "range")


def requirements_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_REQUIREMENT.findall(text)))
