"""Switching memory on, and installing it into a host."""

import contextlib
import os
from dataclasses import dataclass, replace

from phasemem import pi_config
from phasemem.errors import NotFound, PhasememError, Refused, UsageError
from phasemem.hosts import claude, gsd, pi, switch
from phasemem.hosts.changes import Changes
from phasemem.model import Synced
from phasemem.opening import TUNNELS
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


class Installing(Filing):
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
        return Installed(
            host, "global" if everywhere else "project", dry_run, changes.changed, changes.notes, phases, synced
        )

    def uninstall(self, host: str, *, everywhere: bool = False, dry_run: bool = False) -> Installed:
        """Take out what `install` put in. The palace is never touched."""
        changes = self._changes(host, everywhere, dry_run)
        try:
            for each in (self._changes(host, everywhere, True), changes)[dry_run:]:
                switch.switch_back(each)
                HOSTS[host].uninstall(each)
        except OSError as error:
            raise PhasememError(f"cannot change {error.filename}: {error.strerror}") from None
        changed = list(dict.fromkeys(changes.changed))
        return Installed(host, "global" if everywhere else "project", dry_run, changed, changes.notes)

    def _changes(self, host: str, everywhere: bool, dry_run: bool) -> Changes:
        if host not in HOSTS:
            raise UsageError(f"the host is one of {', '.join(HOSTS)}")
        return Changes(host, self.project, everywhere, dry_run)
