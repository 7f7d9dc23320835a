"""What ROADMAP.md says: a phase's entry, and which phases are in the milestone in hand."""

import re
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.planning import state
from phasemem.planning.syntax import names

_BEFORE_COLON = r"(?=(?: ?\([^)]{0,200}\))?\**:)"
# With no colon after it, `Phase 3-5` is a range and `Phase one` is prose.
_OPENING = re.compile(
    rf"(?:(?P<hashes>#{{1,5}}) |\s*[-*] (?:\[(?P<tick>.)\] )?)\W{{0,4}}"
    rf"(?:(?P<bracketed>{names.BRACKETED})|(?:[^\[\]]{{1,40}}\] ?)?phase "
    rf"(?:(?P<whole>{names.ID}|[a-z][\w.-]{{0,80}}){_BEFORE_COLON}|(?:[A-Z][A-Z\d]*-)?(?P<number>{names.NUMBER})))"
    r"(?!\w|\.\d)(?: ?\([^)]{0,200}\)(?=:))?\W*(?P<rest>.*)",
    re.I,
)
_HEADING_OR_BOX = re.compile(r"^(?:#|[ \t]*[-*] \[).{0,200}", re.M)
_FOLDED = re.compile(r"<details>(?:[^<]++|<(?!/?details>))*+</details>")
_MILESTONE_HEADING = re.compile(r"(#{1,3}) .*?\bv\d+(?:\.\d+)+")


@dataclass(frozen=True, slots=True)
class RoadmapEntry:
    id: str
    #: Its id without the bracket.
    number: str
    title: str
    text: str
    done: bool


def roadmap_entry(project: Project, workstream: str, wanted: str) -> RoadmapEntry | None:
    """What ROADMAP.md says of a phase. Where the id repeats, an entry still to do wins."""
    lines = state.record(project, workstream, "ROADMAP.md")[1].split("\n")
    key = names.number_key(wanted)
    openings = {at: match for at, line in enumerate(lines) if (match := _OPENING.match(line))}
    matches = {at: match for at, match in openings.items() if key in map(names.number_key, _ids(match))}
    if not matches:
        return None
    ticks = [_is_ticked(match) for match in matches.values() if match["tick"]]
    best = max(matches, key=lambda at: (bool(matches[at]["hashes"]), not _is_ticked(matches[at]), at))
    opening = matches[best]
    body = [opening["rest"]]
    for line in lines[best + 1 : best + 60] if opening["hashes"] else ():
        if re.match(r"#{1,5} |\W*plans\W*:|</details>", line, re.I):
            break
        body.append(line)
    return RoadmapEntry(*_ids(opening), _title(opening), "\n".join(body).strip(), bool(ticks) and all(ticks))


def still_to_do(text: str) -> set[tuple[str, str]]:
    """The number and title of each phase that is not ticked off, nor folded away with a shipped milestone."""
    planned = set()
    ticked = set()
    for line in _HEADING_OR_BOX.findall(_FOLDED.sub("", text)):
        if opening := _OPENING.match(line):
            entry = _ids(opening)[1], _title(opening)
            planned.add(entry)
            if _is_ticked(opening):
                ticked.add(entry)
    return planned - ticked


def open_keys(project: Project, workstream: str) -> set[names.Key]:
    """The keys of the phases under STATE.md's milestone; with no heading for that, of every phase listed."""
    lines = state.record(project, workstream, "ROADMAP.md")[1].split("\n")
    section = _section(lines, state.named_milestone(project, workstream))
    return _keys(section) or _keys(lines)


def _section(lines: list[str], milestone: str) -> list[str]:
    """The lines under each heading that names `milestone`, as far as the heading of another."""
    naming = re.compile(rf"(?<![\w.]){re.escape(milestone)}(?!\w|\.\d)", re.I)
    section = []
    is_inside = False
    for line in lines:
        if _MILESTONE_HEADING.match(line) and not _OPENING.match(line):
            is_inside = bool(milestone and naming.search(line))
        elif is_inside:
            section.append(line)
    return section


def _keys(lines: list[str]) -> set[names.Key]:
    return {names.number_key(_ids(match)[0]) for line in lines if (match := _OPENING.match(line))}


def _ids(opening: re.Match[str]) -> tuple[str, str]:
    """An entry's id, with and without its bracket."""
    whole = names.plain_id(opening["bracketed"] or opening["whole"] or opening["number"])
    if opening["bracketed"]:
        return whole, whole.partition("-")[2]
    number = names.split_code(whole)[1]
    return number, number


def _title(opening: re.Match[str]) -> str:
    return re.split(r"\*\*| [-—–] | \(", opening["rest"])[0].strip()


def _is_ticked(opening: re.Match[str]) -> bool:
    return opening["tick"] in ("x", "X")
