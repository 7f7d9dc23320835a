"""What a brief says it lacks. It speaks only of related phases; `status` has the whole list."""

from collections.abc import Collection, Iterable

from phasemem.memory.history.view import View
from phasemem.model import Capture, Item, Phase
from phasemem.text import quoting

_MOST_NAMED = 3
_NAME_CHARS = 30


def notes(view: View, related_keys: Collection[str], refused: list[Capture]) -> list[str]:
    phase_keys = {entry.artifact.source: entry.phase.key for entry in view.survey.entries}
    sources = [capture.source or "" for capture in refused]
    # A folder that could not be entered may be any phase's.
    related = [source for source in sources if source not in phase_keys or phase_keys[source] in related_keys]
    shelves = (shelved for key in related_keys for shelved in view.by_phase.get(key, ()))
    in_conflict = sorted(shelved.source or "" for shelved in shelves if shelved.outline.is_in_conflict)
    said = []
    if related:
        said.append(f"refused, so not recalled: {_listed(related)} (phasemem status says why)")
    if in_conflict:
        said.append(f"in mid-merge, so neither side of a conflict is recalled: {_listed(in_conflict)}")
    return said


def unreviewed(view: View, pending: list[Phase], shown: Iterable[Item]) -> str:
    """Those of `pending`, newest first, that came after any of the `shown` items. Empty when none did."""
    places = [view.place_of(item) for item in shown if item.origin == "palace" and item.phase_key]
    oldest = min(places, default=len(view.phases))
    names = [quoting.excerpt(phase.short_name, _NAME_CHARS) for phase in pending if view.position[phase.key] > oldest]
    return _listed(names[::-1])


def _listed(sources: list[str]) -> str:
    named = ", ".join(sources[-_MOST_NAMED:])
    more = len(sources) - _MOST_NAMED
    return f"{named} and {more} more" if more > 0 else named
