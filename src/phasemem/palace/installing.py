"""Switching memory on, and installing it into a host."""

import contextlib
import os
from dataclasses import dataclass, field, replace

from phasemem import config
from phasemem.checkout.repository import GitFailed, Repository
from phasemem.config import pi_config
from phasemem.errors import NotFound, PhasememError, Refused, UsageError
from phasemem.hosts import claude, exclude, gsd, pi, switch, worktree
from phasemem.hosts.changes import Changes
from phasemem.hosts.gsd import runtimes
from phasemem.memory.wing.opening import TUNNELS
from phasemem.model import Synced
from phasemem.palace.filing import Filing

HOSTS = {"gsd": gsd, "claude": claude, "pi": pi}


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


class Installing(Filing):
    def is_on(self) -> bool:
        """Whether hooks run in this checkout: `enabled` is on, and `disabled` is not."""
        return config.is_on(worktree.with_main_switch(self.project, self._opening.layers))

    def init(self) -> Initialised:
        """Switch hooks on for this project, join the wing that its settings name, and sync."""
        opening, project = self._opening, self.project
        is_in_pi = bool(pi_config.trust())
        if not (os.path.isdir(project.planning) or os.path.lexists(f"{project.root}/.git") or is_in_pi):
            raise NotFound(
                f"there is no {project.relative(project.planning)} or repository in {project.root}; give --project"
            )
        if self.settings.read_only:
            raise Refused("init writes to the palace; turn read_only off first")
        changes = Changes("init", project, False, False)
        changes.read(switch.settings_file(changes))
        # Running `init` is the user's own word for whichever wing the settings name.
        opening.wish = replace(opening.wish, trusted=True)
        ledger = opening.to_write(join=True).ledger
        if self.settings.cross_project_tunnels:
            with ledger.transaction():
                ledger.curation.consent(TUNNELS)
            opening.to_write(join=True)
        wing = opening.layers[0].values.get("wing")
        try:
            switch.switch_on(changes, **({"wing": wing} if wing else {}))
            if is_in_pi:
                switch.pi_settings(changes)
        except OSError as error:
            raise PhasememError(f"cannot write the project's settings: {error.strerror}") from None
        return Initialised(ledger.wing.name, changes.changed, self._sync())

    def install(self, host: str, *, everywhere: bool = False, dry_run: bool = False) -> Installed:
        """Install into `gsd`, `claude` or `pi`, switch this project's hooks on, and file its history."""
        changes = self._changes(host, everywhere, dry_run)
        has_history = os.path.isdir(self.project.planning)
        try:
            # A rehearsal first: whatever would stop the install does so before anything is changed.
            for each in (self._changes(host, everywhere, True), changes)[dry_run:]:
                HOSTS[host].install(each)
                if has_history or not everywhere:
                    switch.switch_on(each)
                exclude.keep_out(each)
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
        synced = None
        if has_history and not dry_run:
            try:
                synced = self.sync()
            except PhasememError as error:
                changes.notes.append(f"the history is not filed yet: {error}")
        phases = len(self._opening.warm.scans.scan(self.project).phases)
        scope = "global" if everywhere else "project"
        changed = list(dict.fromkeys(changes.changed))
        return Installed(host, scope, dry_run, changed, changes.notes, phases, synced, self._next_steps(changes))

    def _next_steps(self, changes: Changes) -> list[str]:
        if changes.dry_run:
            return ["Run this again without --dry-run."]
        steps = []
        settings = changes.shown(switch.settings_file(changes))
        if settings in changes.changed and self._is_in_git(settings):
            steps.append(f"Commit {settings}: GSD runs hooks only in worktrees and clones that have its switch.")
        if changes.host == "gsd":
            in_use = gsd.runtimes_of(self.project)
            names = ", ".join(runtime.name for runtime in in_use)
            if runtimes.PI in in_use:
                steps.append("Run phasemem install pi, which gives Pi the skills and tools.")
            steps.append(f"Restart your agent ({names}), then plan a phase: its planner reads MEMORY-RECALL.md.")
        else:
            steps.append("Start a new conversation: it opens with what the project remembers.")
        return [*steps, "Run phasemem doctor if memory seems to be missing."]

    def _is_in_git(self, source: str) -> bool:
        """Whether git has the file's folder. If not, a worktree uses the main checkout's."""
        try:
            return not os.path.isabs(source) and Repository(self.project).tracks(os.path.dirname(source))
        except GitFailed:
            return True

    def uninstall(self, host: str, *, everywhere: bool = False, dry_run: bool = False) -> Installed:
        """Take out what `install` put in. The palace is never touched."""
        changes = self._changes(host, everywhere, dry_run)
        try:
            for each in (self._changes(host, everywhere, True), changes)[dry_run:]:
                switch.switch_back(each)
                exclude.let_in(each)
                HOSTS[host].uninstall(each)
        except OSError as error:
            raise PhasememError(f"cannot change {error.filename}: {error.strerror}") from None
        changed = list(dict.fromkeys(changes.changed))
        return Installed(host, "global" if everywhere else "project", dry_run, changed, changes.notes)

    def _changes(self, host: str, everywhere: bool, dry_run: bool) -> Changes:
        if host not in HOSTS:
            raise UsageError(f"the host is one of {', '.join(HOSTS)}")
        return Changes(host, self.project, everywhere, dry_run)
