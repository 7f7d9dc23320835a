"""The marks by which a palace knows a project again: its path, its root commit and its remote.

Each starts with its kind, as in `path:/work/shop#` or `root:4f2a…`.
"""

import os
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.ledger.store import Store
from phasemem.ledger.tables.drawers import Drawers, Sighting
from phasemem.ledger.tables.wings import Membership
from phasemem.memory.wing.workspace import checkout_key

#: How many files are compared to know a folder again.
_SAMPLED_FILES = 20


@dataclass(frozen=True, slots=True)
class Marks:
    path: str
    #: The root commit and the remote, as far as the project has them.
    in_git: frozenset[str]
    #: What the palace knows under this path was left by an unrelated repository, which is gone.
    is_path_reused: bool

    @property
    def every(self) -> frozenset[str]:
        return self.in_git | {self.path}

    def is_stale(self, membership: Membership) -> bool:
        return self.is_path_reused and membership.mark == self.path


def marks_of(database: Store, project: Project, repository: Repository, memberships: list[Membership]) -> Marks:
    path = repository.path_mark
    wings_here = {member.wing for member in memberships if member.mark == path}
    of_those_wings = {member.mark for member in memberships if member.wing in wings_here}
    known_in_git = {mark for mark in of_those_wings if not mark.startswith("path:")}

    root = _known_root(repository, known_in_git) or repository.root_mark
    in_git = {mark for mark in (root, repository.remote_mark) if mark}

    is_path_reused = False
    if _are_unrelated(in_git, known_in_git):
        is_path_reused = not any(_has_same_files(database, wing, project.root, project) for wing in wings_here)
    return Marks(path, frozenset(in_git), is_path_reused)


def memberships_of(database: Store, project: Project, marks: Marks, memberships: list[Membership]) -> list[Membership]:
    """Those of `memberships` that are this project's."""
    every_mark = marks.every
    own = [member for member in memberships if member.mark in every_mark and not marks.is_stale(member)]
    return own or _from_before_a_move(database, project, memberships)


def _known_root(repository: Repository, known: set[str]) -> str | None:
    for mark in sorted(known):
        if mark.startswith("root:") and repository.has_root(mark):
            return mark
    return None


def _are_unrelated(ours: set[str], theirs: set[str]) -> bool:
    """Whether they have a kind of mark in common, and agree on no mark."""
    our_kinds = {mark.partition(":")[0] for mark in ours}
    their_kinds = {mark.partition(":")[0] for mark in theirs}
    return bool(our_kinds & their_kinds) and ours.isdisjoint(theirs)


def _from_before_a_move(database: Store, project: Project, memberships: list[Membership]) -> list[Membership]:
    """A folder without git has only its path, so after a move it is known by its untouched files."""
    on_this_machine = f"path:{database.machine}"
    for member in memberships:
        if not member.mark.startswith(on_this_machine):
            continue
        old_root, _, subproject = member.mark.removeprefix(on_this_machine).rpartition("#")
        if subproject != project.subproject or os.path.exists(old_root):
            continue
        if _has_same_files(database, member.wing, old_root, project):
            return [other for other in memberships if other.mark == member.mark]
    return []


def _has_same_files(database: Store, wing: int, old_root: str, project: Project) -> bool:
    """Whether most of what was seen under `old_root` is here, with the same size and time of change."""
    sightings = Drawers(database, wing).sightings(database.machine + checkout_key(old_root))
    sample = list(sightings.values())[-_SAMPLED_FILES:]
    untouched = sum(_is_untouched(project, sighting) for sighting in sample)
    return untouched > len(sample) / 2


def _is_untouched(project: Project, sighting: Sighting) -> bool:
    try:
        status = os.stat(project.absolute(sighting.source))
    except OSError:
        return False
    return sighting.stamp.startswith(f"{status.st_size}:{status.st_mtime_ns}:")
