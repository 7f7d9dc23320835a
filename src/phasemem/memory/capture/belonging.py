"""Whose history a stored text is: this checkout's, or only that of another branch or worktree.

A text is elsewhere only where something shows that it is. One of unknown origin, such as an imported one, belongs here.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from phasemem.checkout.commits import Commit, blob_ids
from phasemem.checkout.project import Project
from phasemem.checkout.repository import GitFailed, Repository
from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.ledger.tables.provenance import Origin, VersionKey
from phasemem.memory.capture.survey import Survey
from phasemem.memory.wing.checkout import Checkout, tops

#: In place of a branch's name, for a text that was filed on none.
_NO_BRANCH = "unknown"


class Held:
    """What some commits held."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        #: For each blob, how many changes ago it was last written.
        self.ages: dict[str, int] = {}
        last_path: dict[str, str] = {}
        last_blob: dict[str, str] = {}
        for change in (change for commit in commits for change in commit.changes if change.new_blob):
            self.ages.setdefault(change.new_blob, len(self.ages))
            last_path.setdefault(change.new_blob, change.path)
            last_blob.setdefault(change.path, change.new_blob)
        #: Without those whose file moved on, since a later milestone may use such a path for another.
        self.paths = {path for path, blob in last_blob.items() if last_path[blob] == path}


#: By the hash of a version.
_BLOB_IDS = Slot[dict[str, set[str]]](dict)
#: One entry, by the commit and the folders that git was asked about.
_HELD_BY_HEAD = Slot[dict[tuple[str, frozenset[str]], Held]](dict)


class Belonging:
    """git is asked only when a text is in doubt. `ledger` must be set to one that is open."""

    def __init__(self, ledger: Ledger, found: Survey, checkout: Checkout) -> None:
        self.ledger = ledger
        self._found = found
        self._checkout = checkout
        self._phases = {phase.key: phase for phase in found.remembered}
        self._fault = ""

    def standing(self, drawer: Drawer, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        """The version that stands in place of a file that is gone or not filed. None when all are elsewhere."""
        if not self._checkout.repository.exists:
            return self._last_seen(drawer, versions) or versions[-1]
        seen = self._last_seen(drawer, versions)
        if seen and (not self._is_on_other_branch(seen) or self._is_kept_out_of_git):
            return seen
        held = self._behind_head
        committed = [(age, version) for version in versions if (age := self._age(version, held)) is not None]
        if committed:
            return min(committed)[1]
        drafts = [version for version in versions if not self._is_on_other_branch(version)]
        if drawer.source not in held.paths:
            drafts = [version for version in drafts if not self._was_filed_elsewhere(drawer, version)]
        return drafts[-1] if drafts else None

    def is_foreign(self, version: StoredVersion) -> bool:
        """Whether a version that does not stand is another checkout's wording, and not an earlier one of ours."""
        if not self._checkout.repository.exists or self._age(version, self._behind_head) is not None:
            return False
        return self._is_on_other_branch(version) or (version.drawer, version.hash) in self._in_other_worktrees

    def was_committed(self, drawer: Drawer) -> bool:
        held = self._behind_head
        versions = self._found.versions.get(drawer.id, ())
        return drawer.source in held.paths or any(self._age(version, held) is not None for version in versions)

    def branch_of(self, version: StoredVersion) -> str:
        key = (version.drawer, version.hash)
        if (origin := self._origins.get(key)) and origin.branch:
            return origin.branch
        worktree = self._in_other_worktrees.get(key)
        return (worktree.branch if worktree else "") or _NO_BRANCH

    def disowned(self) -> Iterator[str]:
        """The paths at which this checkout saw what was another branch's. Noted, since git forgets a deleted one."""
        for name in self._found.departed:
            sighting = self._found.sightings[name]
            seen = self._last_seen(self._found.drawers[name], self._found.versions[name])
            if seen and self._is_on_other_branch(seen) and not self._is_kept_out_of_git:
                yield sighting.source

    def git_fault(self) -> str:
        """Why git could not say what this checkout or the other branches have held. Empty when it could."""
        _ = self._behind_head, self._off_head
        return self._fault

    def _last_seen(self, drawer: Drawer, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        sighting = self._found.sightings.get(drawer.id)
        return next((version for version in versions if sighting and version.hash == sighting.hash), None)

    def _is_on_other_branch(self, version: StoredVersion) -> bool:
        return self._age(version, self._off_head) is not None and self._age(version, self._behind_head) is None

    def _was_filed_elsewhere(self, drawer: Drawer, version: StoredVersion) -> bool:
        """For a version that git does not know: it was never committed, or its branch is long gone or not fetched."""
        key = (version.drawer, version.hash)
        if key in self._in_other_worktrees:
            return True
        origin = self._origins.get(key)
        if origin is None or self._checkout.marks.isdisjoint(origin.marks.split()):
            return False
        if not self._is_history_whole:
            is_archived = drawer.phase in self._phases and self._phases[drawer.phase].archived
            return not is_archived and origin.branch != self._checkout.origin.branch
        return bool(origin.linked) or not self._is_kept_out_of_git

    def _age(self, version: StoredVersion, held: Held) -> int | None:
        if not held.ages:
            return None
        known = self.ledger.cache[_BLOB_IDS]
        if version.hash not in known:
            known[version.hash] = blob_ids(self.ledger.drawers.content(version.id), like=next(iter(held.ages)))
        return min((held.ages[blob] for blob in known[version.hash] if blob in held.ages), default=None)

    @cached_property
    def _tops(self) -> frozenset[str]:
        return tops([drawer.source for drawer in self._found.drawers.values() if drawer.phase])

    @cached_property
    def _behind_head(self) -> Held:
        kept = self.ledger.cache[_HELD_BY_HEAD]
        key = (self._checkout.head, self._tops)
        if key not in kept:
            kept.clear()
            held = self._held_by(self._checkout.commits().behind_head)
            if self._fault:
                return held
            kept[key] = held
        return kept[key]

    @cached_property
    def _off_head(self) -> Held:
        return self._held_by(self._checkout.commits().off_head)

    def _held_by(self, log: Callable[[Collection[str]], list[Commit]]) -> Held:
        try:
            return Held(log(self._tops) if self._checkout.repository.exists else [])
        except GitFailed as error:
            self._fault = str(error)
            return Held([])

    @property
    def _is_history_whole(self) -> bool:
        return not (self._checkout.repository.is_shallow or self.git_fault())

    @cached_property
    def _is_kept_out_of_git(self) -> bool:
        """Then the files stay through a change of branch, and git cannot say which ones were here."""
        project = self._checkout.project
        phases = project.relative(os.path.join(project.planning, "phases", "any"))
        is_untracked = self._is_history_whole and not self._behind_head.ages and not self._off_head.ages
        return is_untracked or self._checkout.repository.ignores(phases)

    @cached_property
    def _origins(self) -> dict[VersionKey, Origin]:
        return self.ledger.provenance.origins()

    @cached_property
    def _in_other_worktrees(self) -> dict[VersionKey, Repository]:
        """The versions that another worktree of this repository has on its disk."""
        checkout = self._checkout
        worktrees: dict[str, Repository] = {}
        found = {}
        for key, sighting in self.ledger.drawers.other_sightings(checkout.key):
            root = key.removeprefix(checkout.machine)
            if key.startswith(checkout.machine) and os.path.exists(os.path.join(root, sighting.source)):
                if root not in worktrees:
                    worktrees[root] = Repository(Project(root))
                if worktrees[root].path == checkout.repository.path:
                    found[sighting.drawer, sighting.hash] = worktrees[root]
        return found
