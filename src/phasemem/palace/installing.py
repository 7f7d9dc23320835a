"""Switching memory on, and installing it into a host."""

import contextlib
import os
from dataclasses import dataclass, field, replace

from phasemem.checkout.repository import GitFailed, Repository
from phasemem.config import pi_config
from phasemem.errors import NotFound, PhasememError, Refused, UsageError
from phasemem.hosts import agreement, exclude, switch, table
from phasemem.hosts.changes import Changes
from phasemem.hosts.gsd import roles
from phasemem.hosts.interface import ProjectModule
from phasemem.memory.checks.review.backlog import backlog
from phasemem.memory.wing.opening import TUNNELS
from phasemem.model import Backlog, Synced
from phasemem.palace.filing import Filing


@dataclass(frozen=True, slots=True)
class Initialised:
    wing: str
    #: The files that were written.
    changed: list[str]
    synced: Synced


@dataclass(frozen=True, slots=True)
class Installed:
    host: str
    scope: str
    dry_run: bool
    changed: list[str]
    notes: list[str]
    #: What the back-fill found.
    phases: int = 0
    synced: Synced | None = None
    #: What the user should do now.
    next_steps: list[str] = field(default_factory=list)
    #: What of the history waits for a review.
    unreviewed: Backlog | None = None


class Installing(Filing):
    def init(self) -> Initialised:
        """Switch hooks on for this project, join the wing that its settings name, and sync."""
        self._check_can_init()
        changes = Changes("init", self.project, is_global=False, dry_run=False)
        # A file that cannot be parsed stops this before any wing is joined.
        changes.read(switch.settings_file(changes))
        wing = self._join_named_wing()
        try:
            switch.switch_on(changes, **self._wing_from_flags())
            if pi_config.trust():
                switch.create_pi_settings(changes)
            for module in map(table.module_of, table.BY_NAME):
                if isinstance(module, ProjectModule):
                    module.after_init(changes)
            agreement.give(self.project)
        except OSError as error:
            raise PhasememError(f"cannot write the project's settings: {error.strerror}") from None
        return Initialised(wing=wing, changed=list(dict.fromkeys(changes.changed)), synced=self._sync())

    def install(self, host: str, *, everywhere: bool = False, dry_run: bool = False) -> Installed:
        """Install into a host, such as `gsd`, switch this project's hooks on, and file its history."""
        changes = self._changes(host, everywhere, dry_run)
        try:
            if not dry_run:
                # A rehearsal first: whatever would stop the install does so before anything is changed.
                _install(self._changes(host, everywhere, dry_run=True))
            _install(changes)
            # Even when nothing changed: another install's uninstall must know that this one needs the switch.
            changes.keep_receipt()
        except OSError as error:
            raise PhasememError(f"cannot write {error.filename}: {error.strerror}") from None
        finally:
            if changes.changed:
                with contextlib.suppress(OSError):
                    changes.keep_receipt()
        if everywhere:
            changes.notes.append("in each other project, phasemem init switches memory on")
        synced = self._file_history(changes)
        phases = self._opening.warm.scans.scan(self.project).phases
        unreviewed = backlog(self._view(), self._opening.settings.review_budget) if synced else None
        installed = replace(_report(changes), phases=len(phases), synced=synced, unreviewed=unreviewed)
        return replace(installed, next_steps=_next_steps(changes))

    def uninstall(self, host: str, *, everywhere: bool = False, dry_run: bool = False) -> Installed:
        """Take out what `install` put in. The palace is never touched."""
        changes = self._changes(host, everywhere, dry_run)
        try:
            if not dry_run:
                _uninstall(self._changes(host, everywhere, dry_run=True))
            _uninstall(changes)
        except OSError as error:
            raise PhasememError(f"cannot change {error.filename}: {error.strerror}") from None
        return _report(changes)

    def _check_can_init(self) -> None:
        project = self.project
        is_project = os.path.isdir(project.planning) or os.path.lexists(os.path.join(project.root, ".git"))
        # Pi works in any folder.
        if not (is_project or pi_config.trust()):
            raise NotFound(
                f"there is no {project.relative(project.planning)} or repository in {project.root}; give --project"
            )
        if self._opening.settings.read_only:
            raise Refused("init writes to the palace; turn read_only off first")

    def _join_named_wing(self) -> str:
        """Running `init` is the user's own word for the wing and the tunnels that the settings ask for."""
        opening = self._opening
        opening.wish = replace(opening.wish, trusted=True)
        ledger = opening.to_write(join=True).ledger
        if self._opening.settings.cross_project_tunnels:
            with ledger.transaction():
                ledger.curation.consent(TUNNELS)
            opening.to_write(join=True)
        return ledger.wing.name

    def _wing_from_flags(self) -> dict[str, object]:
        """The setting that makes a `--wing` last."""
        flags = self._opening.layers[0]
        if wing := flags.values.get("wing"):
            return {"wing": wing}
        return {}

    def _changes(self, host: str, everywhere: bool, dry_run: bool) -> Changes:
        if host not in table.BY_NAME:
            raise UsageError(f"the host is one of {', '.join(table.BY_NAME)}")
        return Changes(host, self.project, is_global=everywhere, dry_run=dry_run)

    def _file_history(self, changes: Changes) -> Synced | None:
        if changes.dry_run or not os.path.isdir(self.project.planning):
            return None
        try:
            return self.sync()
        except PhasememError as error:
            changes.notes.append(f"the history is not filed yet: {error}")
            return None


def _install(changes: Changes) -> None:
    module = table.module_of(changes.host)
    module.install(changes)
    # A global install may be run from a folder that is no project.
    if not changes.is_global or os.path.isdir(changes.project.planning):
        switch.switch_on(changes)
        if isinstance(module, ProjectModule):
            module.after_switch(changes)
        if not changes.dry_run:
            agreement.give(changes.project)
    exclude.keep_out(changes)


def _uninstall(changes: Changes) -> None:
    switch.switch_back(changes)
    exclude.let_in(changes)
    table.module_of(changes.host).uninstall(changes)


def _report(changes: Changes) -> Installed:
    return Installed(
        host=changes.host,
        scope="global" if changes.is_global else "project",
        dry_run=changes.dry_run,
        changed=list(dict.fromkeys(changes.changed)),
        notes=changes.notes,
    )


def _next_steps(changes: Changes) -> list[str]:
    if changes.dry_run:
        return ["Run this again without --dry-run."]
    steps = []
    settings = changes.shown(switch.settings_file(changes))
    if settings in changes.changed and _is_in_git(changes, settings):
        steps.append(f"Commit {settings}: GSD runs hooks only in worktrees and clones that have its switch.")
    skills = changes.shown(roles.folder(changes.project))
    if any(name.startswith(skills) for name in changes.changed) and _is_in_git(changes, settings):
        steps.append(f"Commit {skills} too: the settings name those files, and GSD warns where they are missing.")
    steps += table.module_of(changes.host).next_steps(changes.project)
    steps.append("Run phasemem doctor if memory seems to be missing.")
    return steps


def _is_in_git(changes: Changes, source: str) -> bool:
    """Whether git has the file's folder. If not, a worktree uses the main checkout's."""
    if os.path.isabs(source):
        return False
    try:
        return Repository(changes.project).tracks(os.path.dirname(source))
    except GitFailed:
        return True
