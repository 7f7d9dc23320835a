"""What ROADMAP.md says: a phase's entry, and which phases are in the milestone in hand."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from phasemem.checkout.project import Project
from phasemem.patterns import regex
from phasemem.planning import state
from phasemem.planning.syntax import names

_BEFORE_COLON = r"(?=(?: ?\([^)]{0,200}\))?\**:)"
#: The heading or bullet that opens a phase's entry, as `### Phase 3: Tax` or `- [x] **Phase 3: Tax**`.
#: With no colon after it, `Phase 3-5` is a range and `Phase one` is prose.
_OPENING = regex(
    rf"(?:(?P<hashes>#{{1,5}}) |\s*[-*] (?:\[(?P<tick>.)\] )?)\W{{0,4}}"
    rf"(?:(?P<bracketed>{names.BRACKETED})|(?:[^\[\]]{{1,40}}\] ?)?phase "
    rf"(?:(?P<whole>{names.ID}|[a-z][\w.-]{{0,80}}){_BEFORE_COLON}|(?:[A-Z][A-Z\d]*-)?(?P<number>{names.NUMBER})))"
    r"(?!\w|\.\d)(?: ?\([^)]{0,200}\)(?=:))?\W*(?P<rest>.*)",
    re.I,
)
_HEADING_OR_BOX = regex(r"^(?:#|[ \t]*[-*] \[).{0,200}", re.M)
#: An innermost `<details>` block, which is how a shipped milestone is folded away.
_FOLDED = regex(r"<details>(?:[^<]++|<(?!/?details>))*+</details>")
_MILESTONE_HEADING = regex(r"(#{1,3}) .*?\bv\d+(?:\.\d+)+")
#: An entry ends at the next heading, at its list of plans, or with its fold; and after this many lines at most.
_ENTRY_END = regex(r"#{1,5} |\W*plans\W*:|</details>", re.I)
_MOST_ENTRY_LINES = 60
#: By the index of its line. A phase usually opens two entries: a box in the list at the top, and a heading.
_Openings = dict[int, re.Match[str]]


class _Ids(NamedTuple):
    whole: str
    #: Without the bracket.
    number: str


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
    return Roadmap(project, workstream).entry(wanted)


class Roadmap:
    """One reading of the file, for asking about many phases."""

    def __init__(self, project: Project, workstream: str) -> None:
        self._lines, self._openings = _indexed(state.record(project, workstream, "ROADMAP.md").text)

    def entry(self, wanted: str) -> RoadmapEntry | None:
        return _entry(self._lines, self._openings.get(names.number_key(wanted), {}))


@lru_cache(maxsize=4)
def _indexed(text: str) -> tuple[list[str], dict[names.Key, _Openings]]:
    lines = text.split("\n")
    openings: dict[names.Key, _Openings] = {}
    for index, line in enumerate(lines):
        if opening := _OPENING.match(line):
            for key in map(names.number_key, _ids(opening)):
                openings.setdefault(key, {})[index] = opening
    return lines, openings


def _entry(lines: list[str], openings: _Openings) -> RoadmapEntry | None:
    if not openings:
        return None

    def merit(index: int) -> tuple[bool, bool, int]:
        is_heading = bool(openings[index]["hashes"])
        return is_heading, not _is_ticked(openings[index]), index

    best = max(openings, key=merit)
    opening = openings[best]
    body = [opening["rest"]]
    if opening["hashes"]:
        following = lines[best + 1 : best + _MOST_ENTRY_LINES]
        body += takewhile(lambda line: not _ENTRY_END.match(line), following)
    boxes = [each for each in openings.values() if each["tick"]]
    is_done = bool(boxes) and all(map(_is_ticked, boxes))
    ids = _ids(opening)
    return RoadmapEntry(ids.whole, ids.number, _title(opening), "\n".join(body).strip(), is_done)


def still_to_do(text: str) -> set[tuple[str, str]]:
    """The number and title of each phase that is not ticked off, nor folded away with a shipped milestone."""
    planned = set()
    ticked = set()
    for line in _HEADING_OR_BOX.findall(_FOLDED.sub("", text)):
        if opening := _OPENING.match(line):
            entry = _ids(opening).number, _title(opening)
            planned.add(entry)
            if _is_ticked(opening):
                ticked.add(entry)
    return planned - ticked


def open_keys(project: Project, workstream: str) -> set[names.Key]:
    """The keys of the phases under STATE.md's milestone; with no heading for that, of every phase listed."""
    lines = _lines(project, workstream)
    section = _section(lines, state.named_milestone(project, workstream))
    return _keys(section) or _keys(lines)


def _lines(project: Project, workstream: str) -> list[str]:
    return state.record(project, workstream, "ROADMAP.md").text.split("\n")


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
    openings = filter(None, map(_OPENING.match, lines))
    return {names.number_key(_ids(opening).whole) for opening in openings}


def _ids(opening: re.Match[str]) -> _Ids:
    whole = names.plain_id(opening["bracketed"] or opening["whole"] or opening["number"])
    if opening["bracketed"]:
        return _Ids(whole, whole.partition("-")[2])
    _, number = names.split_code(whole)
    return _Ids(number, number)


def _title(opening: re.Match[str]) -> str:
    return re.split(r"\*\*| [-—–] | \(", opening["rest"])[0].strip()


def _is_ticked(opening: re.Match[str]) -> bool:
    return opening["tick"] in ("x", "X")
