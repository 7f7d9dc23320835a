"""Read from a commit's message which phase or quick task it says that it belongs to."""

import re

from phasemem.patterns import regex

QUICK = "quick"

_NUMBER = r"\d{1,4}[A-Z]?(?:\.\d{1,3}){0,3}"
#: `feat(03-01): …`, which a squash merge repeats in its body as `* feat(03-01): …`.
_SCOPE = regex(r"(?:\A|^[*-] |^ {4})\w+\(([^()\n]{1,80})\)!?:", re.M)
_OF_PHASE = regex(rf"(?:phase[- ]?)?({_NUMBER})(?:-[\w.-]+|[,/+ ].*)?", re.I)
_OF_QUICK_TASK = regex(r"quick(?:[-/ ](\d{6}-[a-z\d]{3}|[a-z\d]{1,4})\b.*)?|(\d{6}-[a-z\d]{3})\b.*", re.I)
#: The title of a phase's pull request, as in `Phase 3: Billing (#12)` or `feat: phase 3 — billing`.
_TITLE = regex(rf"(?:\w+(?:\([^()\n]*\))?: )?(?:gsd/)?phase[- ]({_NUMBER})\b", re.I)


def scopes_of(message: str) -> list[str]:
    """Each is a phase's number, or `quick` with as much of the task's number as is given."""
    found = []
    if title := _TITLE.match(message):
        found.append(title[1])
    for scope in _SCOPE.findall(message):
        if task := _OF_QUICK_TASK.fullmatch(scope):
            found.append(f"{QUICK} {task[1] or task[2] or ''}")
        elif phase := _OF_PHASE.fullmatch(scope):
            found.append(phase[1])
    return list(dict.fromkeys(found))
