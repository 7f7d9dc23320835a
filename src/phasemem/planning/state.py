"""Where STATE.md says that the work stands: the phase and the milestone in hand."""

import os
import re
from collections.abc import Iterator

from phasemem.checkout.project import Project
from phasemem.files import child
from phasemem.planning.syntax.names import ID, number_key, plain_id, readings_of, typed_number
from phasemem.text import front_matter

_POSITION = re.compile(r"^(#{2,3}) +current position[ \t]*$", re.I | re.M)
#: The ways to write a field, in the order in which GSD tries them. The last is for files edited by hand.
_FIELDS = (
    r"^[ \t]*\*\*{}:\*\*(.*)",
    r"^{}:(.*)",
    r"^\|[ \t]*{}[ \t]*\|([^|\n]*)\|[ \t]*$",
    r"^[-* ]{{0,9}}{}\**:(.*)",
)
_OPENING = r"[\s*`\"']*(?:phase +)?"
_ID = re.compile(rf"{_OPENING}({ID})(?!\w|\.\d)", re.I)
_ONE_WORD = re.compile(rf"{_OPENING}([a-z][\w.-]*)[*`\"']*(?:\s*$| \(| of | [—–-] )", re.I)


def record(project: Project, workstream: str, name: str) -> tuple[str, str]:
    """The path from the root, and the text, of one of a workstream's own files."""
    path = child(project.folder_of(workstream), name)
    return project.relative(path), project.text(path)


def current_phase(project: Project) -> str:
    """The id of the phase that STATE.md says is in hand."""
    values = list(_phase_fields(record(project, project.workstream, "STATE.md")[1]))
    ids = [plain_id(match[1]) for value in values if (match := _ID.match(value))]
    ids += [match[1] for value in values if (match := _ONE_WORD.match(value))]
    numbers = list(filter(None, map(typed_number, ids)))
    if not numbers:
        # A word in that place may be a custom id, or only a status.
        return next(iter(ids), "")
    # GSD copies `Phase: 2-01` into the front matter as `2`.
    surest = number_key(numbers[0])
    return max((each for each in numbers if surest in map(number_key, readings_of(each))), key=lambda n: n.count("-"))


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
            yield found[1][:200]


def _current_position(state: str) -> str | None:
    heading = _POSITION.search(state)
    if not heading:
        return None
    return re.split(rf"(?m)^#{{1,{len(heading[1])}}} ", state[heading.end() :], maxsplit=1)[0]


def named_milestone(project: Project, workstream: str) -> str:
    state = record(project, workstream, "STATE.md")[1]
    named = re.search(r"^[-* ]*(?:current )?milestone\**:\**[ \t]*[\"']?([\w.-]+)", state, re.I | re.M)
    return named[1] if named else ""


def open_milestone(project: Project, workstream: str) -> str:
    """The milestone that STATE.md names, unless there is a sign that it has shipped."""
    named = named_milestone(project, workstream)
    state = record(project, workstream, "STATE.md")[1]
    if not named or re.search(r"^\**status\**:.{0,40}(?:shipped|archived|milestone.complete)", state, re.I | re.M):
        return ""
    archive = child(project.folder_of(workstream), "milestones")
    return "" if os.path.exists(child(archive, f"{named}-ROADMAP.md")) else named
