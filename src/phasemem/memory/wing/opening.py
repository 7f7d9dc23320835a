"""From a project and its layers of settings to an open ledger and the right wing in it."""

import os

from phasemem import config, guard
from phasemem.checkout.project import Project
from phasemem.config import settings, yaml_config
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnavailable, PalaceUnwritable, SettingsError
from phasemem.ledger import Ledger
from phasemem.ledger.database import FILE_NAME, Database
from phasemem.ledger.store import Store
from phasemem.ledger.tables.wings import Wings
from phasemem.memory.wing import identity
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import Progress, Workspace

TUNNELS = "cross_project_tunnels"


class Opening:
    """Owns the database connection. Nothing is created until something is to be written."""

    def __init__(
        self, project: Project, layers: list[config.Layer], deadline: Deadline, progress: Progress, warm: Warm
    ) -> None:
        self.project, self.layers, self.deadline, self.progress = project, layers, deadline, progress
        self.warm = warm
        from_yaml, self.warnings = yaml_config.layer(project, layers)
        # Its values are vetted as it is read. It ranks just above the user's own file.
        self.layers = layers = [*layers[:-1], from_yaml, layers[-1]]
        self.settings = settings.load(layers)
        mined, asker = self.settings.mine_dir, config.winner(layers, "mine_dir")
        if mined and asker and not asker.trusted and not project.holds(mined):
            raise SettingsError(f"mine_dir in {asker.origin} must be inside the project; set MEMPAL_DIR instead")
        if guard.credential(f"{self.settings.wing} {self.settings.project_code}"):
            raise SettingsError("the wing's name holds a credential; choose another")
        named_in = config.winner(layers, "wing")
        self.wish = identity.Wish(self.settings.wing, bool(named_in and named_in.trusted), self.settings.project_code)
        #: What the user should know about how the wing was chosen.
        self.notes: list[str] = []
        self._database: Store | None = None
        self._blank: Database | None = None
        self._space: Workspace | None = None
        self._inode: int | None = None

    def close(self) -> None:
        for database in filter(None, (self._database, self._blank)):
            database.close()
        self._database = self._blank = self._space = None

    @property
    def database(self) -> Store:
        if self._database is None:
            self._database = self._connect(self.settings.palace or "")
            self._inode = self._inode_now()
        return self._database

    def _inode_now(self) -> int | None:
        try:
            return os.stat(f"{self.settings.palace}/{FILE_NAME}").st_ino
        except OSError:
            return None

    def _follow(self) -> None:
        """A connection outlives its file, and what is written to a deleted one is lost."""
        if self._database and self._inode != self._inode_now():
            self.close()

    def _connect(self, palace: str) -> Store:
        if "://" not in palace:
            return Database(palace, self.settings.read_only, self._wait_s)
        if not palace.startswith(("postgresql://", "postgres://")):
            raise PalaceUnavailable("palace is a folder or a postgresql:// URL; check the setting")
        try:
            from phasemem.ledger.postgres import Postgres
        except ImportError:
            raise PalaceUnavailable("a PostgreSQL palace needs the extra phasemem[postgres]; install it") from None
        return Postgres(palace, self.settings.read_only, self._wait_s)

    @property
    def origins(self) -> dict[str, str]:
        winners = {key: config.winner(self.layers, key) for key in settings.Settings.model_fields}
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
        folder = self.settings.palace or ""
        is_absent = not os.path.lexists(folder) or (
            os.path.isdir(folder) and not os.path.lexists(f"{folder}/{FILE_NAME}")
        )
        return "://" in folder or not is_absent

    def _wait_s(self) -> float:
        # A hook keeps most of its time for answering from what it can read.
        return self.settings.deadline_s if self.deadline.endless else self.deadline.left_s * 0.3

    def to_write(self, join: bool = False) -> Workspace:
        """The project's workspace, with the palace and the wing created if need be and if allowed."""
        self._follow()
        if self._space is None or join:
            if self.settings.read_only:
                return self._found(self.database)
            try:
                self._space = self._workspace(
                    self.database, identity.settle(self.database, self.project, self.wish, join)
                )
            except PalaceUnwritable:
                known = identity.identify(self.database, self.project, self.wish)
                if known.wing is None or join:
                    raise
                return self._workspace(self.database, known)
        return self._space

    def to_read(self) -> Workspace:
        """The project's workspace as it is. An unknown project gets an empty one, kept in memory."""
        self._follow()
        return self._space or (self._found(self.database) if self.exists else self.blank())

    def blank(self, name: str | None = None) -> Workspace:
        if self._blank:
            self._blank.close()
        self._blank = Database.blank()
        known = identity.identify(self._blank, self.project, self.wish)
        known.wing = Wings(self._blank).create(name or known.name)
        return Workspace(
            self.project, self.settings, Ledger(self._blank, known.wing), self.deadline, self.progress, self.warm
        )

    def _found(self, database: Store) -> Workspace:
        known = identity.identify(database, self.project, self.wish)
        self.notes = known.notes
        return self._workspace(database, known) if known.wing else self.blank(known.name)

    def _workspace(self, database: Store, known: identity.Identity) -> Workspace:
        assert known.wing
        self.notes, ledger = known.notes, Ledger(database, known.wing)
        asker = config.winner(self.layers, TUNNELS) if self.settings.cross_project_tunnels else None
        may_read = bool(asker and (asker.trusted or ledger.curation.has_consent(TUNNELS)))
        if asker and not may_read:
            self.notes.append(f"{asker.origin} asks for {TUNNELS}; run phasemem init to let it read other projects")
        return Workspace(
            self.project, self.settings, ledger, self.deadline, self.progress, self.warm, may_read, known.marks
        )
