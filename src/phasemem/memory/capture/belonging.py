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


class _History:
    """The contents and the paths that some commits wrote."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        """`commits` come newest first."""
        #: For each blob, how many other blobs have been written since it last was.
        self.ages: dict[str, int] = {}
        last_path_of_blob: dict[str, str] = {}
        last_blob_at_path: dict[str, str] = {}
        for commit in commits:
            for change in commit.changes:
                if change.new_blob:
                    self.ages.setdefault(change.new_blob, len(self.ages))
                    last_path_of_blob.setdefault(change.new_blob, change.path)
                    last_blob_at_path.setdefault(change.path, change.new_blob)
        #: Without those whose file moved on, since a later milestone may use such a path for another.
        self.paths = {path for path, blob in last_blob_at_path.items() if last_path_of_blob[blob] == path}


#: By the hash of a version.
_BLOB_IDS = Slot[dict[str, set[str]]](dict)
#: One entry, by the commit and the folders that git was asked about.
_HISTORY_OF_HEAD = Slot[dict[tuple[str, frozenset[str]], _History]](dict)


class Belonging:
    """git is asked only when a text is in doubt. `ledger` must be set to one that is open."""

    def __init__(self, ledger: Ledger, found: Survey, checkout: Checkout) -> None:
        self.ledger = ledger
        self._found = found
        self._checkout = checkout
        self._archived_phases = {phase.key for phase in found.remembered if phase.archived}
        self._fault = ""

    def standing(self, drawer: Drawer, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        """The version that stands in place of a file that is gone or not filed. None when all are elsewhere."""
        last_seen = self._last_seen(drawer, versions)
        if not self._checkout.repository.exists:
            return last_seen or versions[-1]
        if last_seen and not self._left_with_its_branch(last_seen):
            return last_seen
        return self._last_committed(versions) or self._last_draft(drawer, versions)

    def is_foreign(self, version: StoredVersion) -> bool:
        """Whether a version that does not stand is another checkout's wording, and not an earlier one of ours."""
        if not self._checkout.repository.exists or self._is_in(self._behind_head, version):
            return False
        return self._is_on_other_branch(version) or (version.drawer, version.hash) in self._in_other_worktrees

    def was_committed(self, drawer: Drawer) -> bool:
        history = self._behind_head
        if drawer.source in history.paths:
            return True
        return any(self._is_in(history, version) for version in self._found.versions.get(drawer.id, ()))

    def branch_of(self, version: StoredVersion) -> str:
        key = (version.drawer, version.hash)
        origin = self._origins.get(key)
        if origin and origin.branch:
            return origin.branch
        if worktree := self._in_other_worktrees.get(key):
            return worktree.branch or _NO_BRANCH
        return _NO_BRANCH

    def disowned(self) -> Iterator[str]:
        """The paths at which this checkout saw what was another branch's. Noted, since git forgets a deleted one."""
        found = self._found
        for drawer_id in found.departed:
            last_seen = self._last_seen(found.drawers[drawer_id], found.versions[drawer_id])
            if last_seen and self._left_with_its_branch(last_seen):
                yield found.sightings[drawer_id].source

    def git_fault(self) -> str:
        """Why git could not say what this checkout or the other branches have held. Empty when it could."""
        # A fault shows only once git has been asked for both.
        _ = self._behind_head
        _ = self._off_head
        return self._fault

    def _last_seen(self, drawer: Drawer, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        sighting = self._found.sightings.get(drawer.id)
        if sighting is None:
            return None
        return next((version for version in versions if version.hash == sighting.hash), None)

    def _last_committed(self, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        committed = []
        for version in versions:
            age = self._age(version, self._behind_head)
            if age is not None:
                committed.append((age, version))
        if not committed:
            return None
        _, newest = min(committed)
        return newest

    def _last_draft(self, drawer: Drawer, versions: Sequence[StoredVersion]) -> StoredVersion | None:
        """Among versions that were never committed here, the last that may be this checkout's."""
        drafts = [version for version in versions if not self._is_on_other_branch(version)]
        if drawer.source not in self._behind_head.paths:
            drafts = [version for version in drafts if not self._was_filed_elsewhere(drawer, version)]
        return drafts[-1] if drafts else None

    def _left_with_its_branch(self, version: StoredVersion) -> bool:
        return self._is_on_other_branch(version) and not self._is_kept_out_of_git

    def _is_on_other_branch(self, version: StoredVersion) -> bool:
        return self._is_in(self._off_head, version) and not self._is_in(self._behind_head, version)

    def _was_filed_elsewhere(self, drawer: Drawer, version: StoredVersion) -> bool:
        """For a version that git does not know: it was never committed, or its branch is long gone or not fetched."""
        key = (version.drawer, version.hash)
        if key in self._in_other_worktrees:
            return True
        origin = self._origins.get(key)
        if origin is None or self._checkout.marks.isdisjoint(origin.marks.split()):
            return False
        if not self._is_history_whole:
            return drawer.phase not in self._archived_phases and origin.branch != self._checkout.origin.branch
        return bool(origin.linked) or not self._is_kept_out_of_git

    def _is_in(self, history: _History, version: StoredVersion) -> bool:
        return self._age(version, history) is not None

    def _age(self, version: StoredVersion, history: _History) -> int | None:
        """None when those commits never wrote it."""
        if not history.ages:
            return None
        known_ids = self.ledger.cache[_BLOB_IDS]
        if version.hash not in known_ids:
            any_blob = next(iter(history.ages))
            known_ids[version.hash] = blob_ids(self.ledger.drawers.content(version.id), like=any_blob)
        ages = [history.ages[blob] for blob in known_ids[version.hash] if blob in history.ages]
        return min(ages, default=None)

    @cached_property
    def _tops(self) -> frozenset[str]:
        return tops([drawer.source for drawer in self._found.drawers.values() if drawer.phase])

    @cached_property
    def _behind_head(self) -> _History:
        """This checkout's own history."""
        cached = self.ledger.cache[_HISTORY_OF_HEAD]
        key = (self._checkout.head, self._tops)
        if key in cached:
            return cached[key]
        cached.clear()
        history = self._ask_git(self._checkout.commits().behind_head)
        if not self._fault:
            cached[key] = history
        return history

    @cached_property
    def _off_head(self) -> _History:
        """The commits that only other branches have."""
        return self._ask_git(self._checkout.commits().off_head)

    def _ask_git(self, log: Callable[[Collection[str]], list[Commit]]) -> _History:
        if not self._checkout.repository.exists:
            return _History([])
        try:
            return _History(log(self._tops))
        except GitFailed as error:
            self._fault = str(error)
            return _History([])

    @property
    def _is_history_whole(self) -> bool:
        return not self._checkout.repository.is_shallow and not self.git_fault()

    @cached_property
    def _is_kept_out_of_git(self) -> bool:
        """Then the files stay through a change of branch, and git cannot say which ones were here."""
        if self._is_history_whole and not self._behind_head.ages and not self._off_head.ages:
            return True
        project = self._checkout.project
        any_phase = project.relative(os.path.join(project.planning, "phases", "any"))
        return self._checkout.repository.ignores(any_phase)

    @cached_property
    def _origins(self) -> dict[VersionKey, Origin]:
        return self.ledger.provenance.origins()

    @cached_property
    def _in_other_worktrees(self) -> dict[VersionKey, Repository]:
        """The versions that another worktree of this repository has on its disk."""
        checkout = self._checkout
        by_root: dict[str, Repository] = {}
        worktrees = {}
        for other_checkout, sighting in self.ledger.drawers.other_sightings(checkout.key):
            if not other_checkout.startswith(checkout.machine):
                continue
            root = other_checkout.removeprefix(checkout.machine)
            if not os.path.exists(os.path.join(root, sighting.source)):
                continue
            if root not in by_root:
                by_root[root] = Repository(Project(root))
            if by_root[root].path == checkout.repository.path:
                worktrees[sighting.drawer, sighting.hash] = by_root[root]
        return worktrees
