"""From a project and its layers of settings to an open ledger and the right wing in it."""

import os

from phasemem import config, guard
from phasemem.checkout.project import Project
from phasemem.config import yaml_config
from phasemem.config.resolving import resolved
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnavailable, PalaceUnwritable, SettingsError
from phasemem.ledger import Ledger
from phasemem.ledger.database import FILE_NAME, Database
from phasemem.ledger.store import Store
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.wing import identity
from phasemem.memory.wing.identity import Identity, Wish
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Progress, Workspace

TUNNELS = "cross_project_tunnels"
#: How much of its time a hook may wait for a lock. It keeps the rest for answering from what it can read.
_LOCK_WAIT_SHARE = 0.3


class Opening:
    """Owns the database connection. Nothing is created until something is to be written."""

    def __init__(
        self, project: Project, layers: list[config.Layer], deadline: Deadline, progress: Progress, warm: Warm
    ) -> None:
        self.project = project
        self.deadline = deadline
        self.progress = progress
        self.warm = warm

        from_yaml, self.warnings = yaml_config.layer(project, layers)
        # Its values are vetted as it is read. It ranks just above the user's own file.
        self.layers = [*layers[:-1], from_yaml, layers[-1]]
        self.settings = resolved(self.layers)
        self._check_settings()
        self.wish = self._wish()
        #: What the user should know about how the wing was chosen.
        self.notes: list[str] = []

        self._database: Store | None = None
        self._blank: Database | None = None
        self._space: Workspace | None = None
        self._connected_inode: int | None = None

    def _check_settings(self) -> None:
        mine_dir = self.settings.mine_dir
        asker = config.winner(self.layers, "mine_dir")
        if mine_dir and asker and not asker.trusted and not self.project.holds(mine_dir):
            raise SettingsError(f"mine_dir in {asker.origin} must be inside the project; set MEMPAL_DIR instead")
        if guard.credential(f"{self.settings.wing} {self.settings.project_code}"):
            raise SettingsError("the wing's name holds a credential; choose another")

    def _wish(self) -> Wish:
        asker = config.winner(self.layers, "wing")
        is_trusted = asker is not None and asker.trusted
        return Wish(name=self.settings.wing, trusted=is_trusted, project_code=self.settings.project_code)

    def close(self) -> None:
        if self._database:
            self._database.close()
        if self._blank:
            self._blank.close()
        self._database = None
        self._blank = None
        self._space = None

    @property
    def database(self) -> Store:
        if self._database is None:
            self._database = self._connect(self.settings.palace or "")
            self._connected_inode = self._ledger_inode()
        return self._database

    @property
    def origins(self) -> dict[str, str]:
        """Where each setting that is not at its default comes from."""
        winners = {key: config.winner(self.layers, key) for key in self.settings._fields}
        return {key: layer.origin for key, layer in winners.items() if layer}

    @property
    def is_open(self) -> bool:
        return self._space is not None

    @property
    def has_wing(self) -> bool:
        """Whether the last `to_read` found this project in the palace."""
        return self._blank is None

    @property
    def exists(self) -> bool:
        """Whether there is anything in the palace's place, sound or not."""
        palace = self.settings.palace or ""
        if "://" in palace:
            return True
        if os.path.isdir(palace):
            return os.path.lexists(f"{palace}/{FILE_NAME}")
        return os.path.lexists(palace)

    def to_write(self, join: bool = False) -> Workspace:
        """The project's workspace, with the palace and the wing created if need be and if allowed."""
        self._close_if_replaced()
        if self._space and not join:
            return self._space
        if self.settings.read_only:
            return self._as_it_is()
        try:
            known = identity.settle(self.database, self.project, self.wish, join)
            self._space = self._workspace(known)
        except PalaceUnwritable:
            known = identity.identify(self.database, self.project, self.wish)
            if known.wing is None or join:
                raise
            return self._workspace(known)
        return self._space

    def to_read(self) -> Workspace:
        """The project's workspace as it is. An unknown project gets an empty one, kept in memory."""
        self._close_if_replaced()
        if self._space:
            return self._space
        if not self.exists:
            return self.blank()
        return self._as_it_is()

    def blank(self, name: str | None = None) -> Workspace:
        """An empty workspace, kept in memory."""
        if self._blank:
            self._blank.close()
        self._blank = Database.blank()
        known = identity.identify(self._blank, self.project, self.wish)
        wing = Wings(self._blank).create(name or known.name)
        return Workspace(
            project=self.project,
            settings=self.settings,
            ledger=Ledger(self._blank, wing),
            deadline=self.deadline,
            progress=self.progress,
            warm=self.warm,
        )

    def _as_it_is(self) -> Workspace:
        known = identity.identify(self.database, self.project, self.wish)
        if known.wing:
            return self._workspace(known)
        self.notes = known.notes
        return self.blank(known.name)

    def _workspace(self, known: Identity) -> Workspace:
        assert known.wing
        self.notes = known.notes
        ledger = Ledger(self.database, known.wing)
        return Workspace(
            project=self.project,
            settings=self.settings,
            ledger=ledger,
            deadline=self.deadline,
            progress=self.progress,
            warm=self.warm,
            reads_other_wings=self._may_read_other_wings(ledger),
            marks=known.marks,
        )

    def _may_read_other_wings(self, ledger: Ledger) -> bool:
        """A repository's own file can only ask for that, and a note then says how to allow it."""
        if not self.settings.cross_project_tunnels:
            return False
        asker = config.winner(self.layers, TUNNELS)
        if asker is None:
            return False
        if asker.trusted or ledger.curation.has_consent(TUNNELS):
            return True
        self.notes.append(f"{asker.origin} asks for {TUNNELS}; run phasemem init to let it read other projects")
        return False

    def _connect(self, palace: str) -> Store:
        if "://" not in palace:
            return Database(palace, self.settings.read_only, self._lock_wait_s)
        if not palace.startswith(("postgresql://", "postgres://")):
            raise PalaceUnavailable("palace is a folder or a postgresql:// URL; check the setting")
        try:
            from phasemem.ledger.postgres import Postgres
        except ImportError:
            raise PalaceUnavailable("a PostgreSQL palace needs the extra phasemem[postgres]; install it") from None
        return Postgres(palace, self.settings.read_only, self._lock_wait_s)

    def _lock_wait_s(self) -> float:
        if self.deadline.endless:
            return self.settings.deadline_s
        return self.deadline.left_s * _LOCK_WAIT_SHARE

    def _close_if_replaced(self) -> None:
        """A connection outlives its file, and what is written to a deleted one is lost."""
        if self._database and self._connected_inode != self._ledger_inode():
            self.close()

    def _ledger_inode(self) -> int | None:
        try:
            return os.stat(f"{self.settings.palace}/{FILE_NAME}").st_ino
        except OSError:
            return None
