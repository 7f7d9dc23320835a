"""Where STATE.md says that the work stands: the phase and the milestone in hand."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from phasemem.checkout.project import Project
from phasemem.files import child
from phasemem.patterns import regex
from phasemem.planning.syntax.names import ID, number_key, plain_id, readings_of, typed_number
from phasemem.text import front_matter, typography

_POSITION = regex(r"^(#{2,3}) +current position[ \t]*$", re.I | re.M)
#: The ways to write a field, in the order in which GSD tries them. The last is for files edited by hand.
_FIELDS = (
    r"^[ \t]*\*\*{}:\*\*(.*)",
    r"^{}:(.*)",
    r"^\|[ \t]*{}[ \t]*\|([^|\n]*)\|[ \t]*$",
    r"^[-* ]{{0,9}}{}\**:(.*)",
)
_MOST_VALUE_CHARS = 200
#: What may stand in a field before its phase: markup, quotes and the word itself.
_OPENING = r"[\s*`\"']*(?:phase +)?"
_ID = regex(rf"{_OPENING}({ID})(?!\w|\.\d)", re.I)
_ONE_WORD = regex(rf"{_OPENING}([a-z][\w.-]*)[*`\"']*(?:\s*$| \(| of | [—–-] )", re.I)
_MILESTONE = regex(r"^[-* ]*(?:current )?milestone\**:\**[ \t]*[\"']?([\w.-]+)", re.I | re.M)
_SHIPPED = regex(r"^\**status\**:.{0,40}(?:shipped|archived|milestone.complete)", re.I | re.M)


class Record(NamedTuple):
    #: Its path from the project's root.
    source: str
    text: str


def record(project: Project, workstream: str, name: str) -> Record:
    """One of a workstream's own files, such as STATE.md."""
    path = child(project.folder_of(workstream), name)
    return Record(project.relative(path), typography.plain(project.text(path)))


def current_phase(project: Project) -> str:
    """The id of the phase that STATE.md says is in hand."""
    values = list(_phase_fields(record(project, project.workstream, "STATE.md").text))
    ids = [plain_id(match[1]) for match in map(_ID.match, values) if match]
    ids += [match[1] for match in map(_ONE_WORD.match, values) if match]
    numbers = [number for number in map(typed_number, ids) if number]
    if not numbers:
        # A word in that place may be a custom id, or only a status.
        return ids[0] if ids else ""
    # GSD copies `Phase: 2-01` into the front matter as `2`, so the fullest that agrees with the surest is taken.
    surest = number_key(numbers[0])
    agreeing = [number for number in numbers if surest in map(number_key, readings_of(number))]
    return max(agreeing, key=lambda number: number.count("-"))


def _phase_fields(state: str) -> Iterator[str]:
    """What each field that may name the phase holds, the surest first."""
    if front := front_matter.find(state):
        yield from _field(state[front.start : front.end], "current_phase")
    position = _current_position(state)
    if position is not None:
        yield from _field(position, "current[_ ]phase")
        yield from _field(position, "phase")
    yield from _field(state, "current[_ ]phase")
    # Outside that section, a line about a phase is as likely to be history.
    if position is None:
        yield from _field(state, "phase")


def _field(text: str, name: str) -> Iterator[str]:
    for form in _FIELDS:
        if found := re.search(form.format(name), text, re.I | re.M):
            yield found[1][:_MOST_VALUE_CHARS]


def _current_position(state: str) -> str | None:
    heading = _POSITION.search(state)
    if not heading:
        return None
    level = len(heading[1])
    next_heading = rf"(?m)^#{{1,{level}}} "
    return re.split(next_heading, state[heading.end() :], maxsplit=1)[0]


def named_milestone(project: Project, workstream: str) -> str:
    named = _MILESTONE.search(record(project, workstream, "STATE.md").text)
    return named[1] if named else ""


def open_milestone(project: Project, workstream: str) -> str:
    """The milestone that STATE.md names, unless there is a sign that it has shipped."""
    state = record(project, workstream, "STATE.md").text
    named = _MILESTONE.search(state)
    if not named or _SHIPPED.search(state):
        return ""
    milestone = named[1]
    archive = child(project.folder_of(workstream), "milestones")
    has_archived_roadmap = os.path.exists(child(archive, f"{milestone}-ROADMAP.md"))
    return "" if has_archived_roadmap else milestone
