"""Take the answer to a sheet: check every verdict, and only then write them all."""

import json
from collections.abc import Mapping

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError, UsageError
from phasemem.kinds import Judge, Verdict
from phasemem.memory.history import lookup, ruling
from phasemem.memory.history.citations import Citations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.ruled import Rulings
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.history.ruling import Ruling
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Phase

MOST_VERDICTS = 500
MOST_CHARS = 1_000_000
_FIELDS = ("old", "new", "verdict", "reason")
_VERDICTS = (Verdict.REPLACED, Verdict.AMENDED, Verdict.STANDS, Verdict.DONE)
_SHAPE = 'a JSON list such as [{"old": ID, "new": ID, "verdict": "amended", "reason": TEXT}], or []'


def parse(text: str) -> object:
    if len(text) > MOST_CHARS:
        raise UsageError(f"the verdicts are over {MOST_CHARS:,} characters long")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"{error.msg.lower()} at line {error.lineno}, column {error.colno}"
    except (RecursionError, ValueError):
        fault = "they are nested too deeply, or hold too long a number"
    raise UsageError(f"the verdicts are not JSON ({fault}); give {_SHAPE}")


def checked(project: Project, view: Knowledge, phase: Phase, entries: object, by: Judge) -> list[Ruling]:
    """Raises at the first entry that is at fault, and names it."""
    if not isinstance(entries, list | tuple):
        raise UsageError(f"the verdicts must be {_SHAPE}")
    if len(entries) > MOST_VERDICTS:
        raise UsageError(f"there are over {MOST_VERDICTS} verdicts; leave out those that say that a decision stands")
    rulings: dict[Pair, Ruling] = {}
    for number, entry in enumerate(entries, 1):
        try:
            one = _ruling(project, view, phase, entry, by)
            ruling.check(view, one)
            _check_against(rulings, one)
        except PhasememError as error:
            raise UsageError(f"verdict {number}: {error}; nothing was changed") from None
        rulings[one.pair] = one
    return list(rulings.values())


def apply(space: Workspace, view: Knowledge, phase: Phase, rulings: list[Ruling]) -> tuple[list[Ruling], str]:
    """The verdicts that were written, and the file. A model's does not take the place of a person's."""
    confirmed = {each.pair for each in view.derived(Rulings).all if each.by == Judge.PERSON}
    written = [each for each in rulings if each.by == Judge.PERSON or each.pair not in confirmed]
    return written, ruling.write(space, view, phase, written, view.derived(Reviewed).unreviewed(phase))


def _ruling(project: Project, view: Knowledge, phase: Phase, entry: object, by: Judge) -> Ruling:
    if not isinstance(entry, Mapping):
        raise UsageError(f"it must be an object with {', '.join(_FIELDS)}")
    for name, value in entry.items():
        if name not in _FIELDS:
            raise UsageError(f"it has a field {guard.printable(str(name))[:40]!r}; the fields are {', '.join(_FIELDS)}")
        if not isinstance(value, str | None):
            raise UsageError(f"its {name} must be one text")
    given = {name: " ".join((entry.get(name) or "").split()) for name in _FIELDS}
    verdict = given["verdict"].lower()
    if verdict not in _VERDICTS:
        raise UsageError(f"its verdict must be one of {', '.join(_VERDICTS)}")
    if not given["old"]:
        raise UsageError("it has no old")
    if not given["new"] and verdict != Verdict.STANDS:
        raise UsageError("it has no new; give the id of what changed the old one")
    old = lookup.find_item(project, view, given["old"])
    new = _new_item(project, view, phase, given["new"]) if given["new"] else None
    if new and old.phase_key == phase.key and new.phase_key and view.place_of(new) < view.place_of(old):
        raise UsageError(f"{new.id} is the older of the two; give it as old")
    return Ruling(Verdict(verdict), old, new, by, given["reason"])


def _new_item(project: Project, view: Knowledge, phase: Phase, typed: str) -> Item:
    """A label alone is the reviewed phase's own."""
    return view.derived(Citations).defined(phase, typed) or lookup.find_item(project, view, typed)


def _check_against(earlier: Mapping[Pair, Ruling], one: Ruling) -> None:
    if one.pair in earlier and earlier[one.pair].verdict != one.verdict:
        raise UsageError(f"an earlier entry says {earlier[one.pair].verdict} of the same pair")
    if Pair(one.pair.new_id, one.pair.old_id) in earlier:
        raise UsageError("an earlier entry has the same two the other way round")
