"""The standing record as those who act need it: trouble with how often it came, and what binds."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from phasemem.kinds import DrawerKind, ItemKind, Room
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.recurrence import TROUBLE_KINDS, Recurrence, fullest, what_went_wrong
from phasemem.memory.ranking import worth
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall.entries import short_citation, tightly_quoted
from phasemem.memory.recall.reversals import Reversals
from phasemem.model import Item
from phasemem.patterns import regex
from phasemem.text import quoting
from phasemem.text.code_names import names_in
from phasemem.text.likeness import Kin, terms

#: Trouble with where the work is done, which any plan may meet.
_SURROUNDINGS = regex(
    r"\b(?:worktree|pre-commit|hooks? (?:fail|reject|re)\w*|sandbox|shell|(?:re)?install\w*|venv|environment|env"
    r"|node_modules|(?-i:(?:PYTHON)?PATH)|gitignore\w*|lint\w*)\b",
    re.I,
)
#: Where trouble is told that a reviewer or a verifier found in finished work. It held no executor up.
FOUND_AFTERWARDS = (DrawerKind.REVIEW, DrawerKind.REVIEW_FIX, DrawerKind.VERIFICATION, DrawerKind.UAT)
_PROGRAM = regex(r"[a-z][a-z\d-]+")
_FIX_CHARS = 200
_NAMES_WITHIN_CHARS = 1500
#: One for all, since most items name nothing and each empty set takes 200 bytes.
_NONE = frozenset[str]()
_TROUBLE_ROOMS = (Room.PROBLEMS, "surprises")
_BINDING_KINDS = (ItemKind.DECISION, ItemKind.PATTERN, ItemKind.NOTE)


def is_trouble(item: Item) -> bool:
    return item.kind in TROUBLE_KINDS or (item.kind == ItemKind.NOTE and item.room in _TROUBLE_ROOMS)


def is_of_surroundings(trouble: Item) -> bool:
    return bool(_SURROUNDINGS.search(what_went_wrong(trouble)))


def is_a_trap(trouble: Item) -> bool:
    """Whether it is with the project's tools, and not with its code. What a user reported is with the product."""
    if trouble.artifact in (DrawerKind.DEBUG, DrawerKind.UAT):
        return False
    return worth.is_about_tooling(trouble) or is_of_surroundings(trouble)


class Traits(NamedTuple):
    """What is asked of each trouble for every plan."""

    words: frozenset[str]
    names: frozenset[str]
    #: The words that may name a program, in what went wrong and in its fix.
    programs: frozenset[str]
    #: The names of the files that its own plan changed; and the extensions of those of its fix, or else of these.
    neighbours: frozenset[str]
    file_types: frozenset[str]
    is_tooling: bool
    is_of_surroundings: bool


class Record:
    """Get it with `view.derived(Record)`."""

    def __init__(self, view: Knowledge) -> None:
        self._view = view
        self._reversals = Reversals(view, Before(view, None))
        self._traits: dict[str, Traits] = {}
        self._names: dict[str, frozenset[str]] = {}
        self.troubles = [item for item in view.items.values() if is_trouble(item) and not item.valid_to]

    @cached_property
    def kin(self) -> Kin:
        """Its indexes are those of `troubles`."""
        return Kin([what_went_wrong(item) for item in self.troubles])

    @cached_property
    def recurrence(self) -> Recurrence:
        return Recurrence(self.troubles, self.kin)

    def traits(self, trouble: Item) -> Traits:
        if trouble.id not in self._traits:
            told = what_went_wrong(trouble)
            with_fix = f"{told} {trouble.detail.get('fix', '')[:_FIX_CHARS]}"
            beside = self._view.shelf_of(trouble).outline.files
            self._traits[trouble.id] = Traits(
                words=terms(told),
                names=names_in(told),
                programs=frozenset(map(sys.intern, _PROGRAM.findall(with_fix.lower()))),
                neighbours=frozenset(map(posixpath.basename, beside)),
                file_types=frozenset(posixpath.splitext(path)[1] for path in trouble.detail.get("files") or beside),
                is_tooling=worth.is_about_tooling(trouble),
                is_of_surroundings=is_of_surroundings(trouble),
            )
        return self._traits[trouble.id]

    def names_of(self, item: Item) -> frozenset[str]:
        """The files, functions and libraries that it speaks of."""
        if item.id not in self._names:
            self._names[item.id] = names_in(item.text[:_NAMES_WITHIN_CHARS]) or _NONE
        return self._names[item.id]

    def binds(self, item: Item) -> bool:
        """Whether it is a decision or a pattern that stands. The host reads its own instruction files."""
        if item.kind not in _BINDING_KINDS or item.valid_to or item.room == Room.DIARY or is_trouble(item):
            return False
        if item.artifact == DrawerKind.INSTRUCTIONS or worth.is_a_tag(item) or worth.ended_with_its_phase(item):
            return False
        return not self._reversals.repeats_a_closed_one(item)

    def in_force(self, item: Item) -> Item | None:
        """Itself if it binds, or else the decision that stands in its place."""
        if item.kind == ItemKind.DECISION and item.id in self._view.endings:
            successor = self._view.latest(item)
            if successor is None:
                return None
            item = self._view.now(successor)
        return item if self.binds(item) else None

    def entry(self, item: Item, reason: str) -> Entry:
        """A decision comes with its amendments."""
        return replace(self._reversals.entry(tightly_quoted(item, None)), reason=reason)

    def folded(self, troubles: Iterable[tuple[Item, str]], known: Before | None = None) -> Iterator[Entry]:
        """An entry for each trouble and its reason, but one only for trouble that came back, with its count."""
        told: set[str] = set()
        for trouble, reason in troubles:
            trouble = fullest(self._view, trouble)
            if trouble.id in told:
                continue
            records = self.recurrence.records_of(trouble)
            told.update(record.id for record in (trouble, *records))
            phases = {record.phase_key or record.id for record in records if not known or known.knows(record)}
            count = f"(Met {len(phases)} times) " if len(phases) > 1 else ""
            yield Entry(count + quoting.for_mending(trouble), short_citation(trouble), trouble, reason=reason)
