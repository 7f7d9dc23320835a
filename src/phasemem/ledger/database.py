"""The SQLite file: opening it safely, migrating it, and transactions that give up in time."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from phasemem.config import is_mempalace
from phasemem.errors import PalaceDamaged, PalaceUnavailable, PalaceUnwritable, Refused
from phasemem.files import draft_of, make_private_folder, sweep_drafts
from phasemem.ledger.store import FORMAT_VERSION, MIGRATIONS, OLDEST_READABLE_FORMAT, READ_ONLY, Store, too_new
from phasemem.ledger.tables.keywords import Keywords

FILE_NAME = "ledger.sqlite3"
#: "PHSM": tells our file from any other SQLite database.
APPLICATION_ID = 0x5048534D
#: SQLite itself waits only this long for a lock. Longer waits are retries, which keep to the caller's deadline.
_BUSY_TIMEOUT_MS = 50
_MOST_RETRY_PAUSE_S = 0.02
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
T = TypeVar("T")


class Database(Store):
    def __init__(self, folder: str, read_only: bool, wait_s: Callable[[], float]) -> None:
        """`wait_s` says how long a lock may be waited for at the moment that it is met."""
        self.folder = folder
        self.read_only = read_only
        self._wait_s = wait_s
        self.path = os.path.join(folder, FILE_NAME)
        with self._translated():
            self._connection = self._connect()
        try:
            with self._translated():
                self._patiently(self._prepare)
        except BaseException:
            self.close()
            raise

    @classmethod
    def blank(cls) -> "Database":
        """An empty ledger in memory, for looking at a project without creating a palace for it."""
        return cls("", read_only=False, wait_s=lambda: 0)

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._translated():
            return self._connection.execute(sql, values).fetchall()

    def run(self, sql: str, *values: object) -> None:
        self.rows(sql, *values)

    def insert(self, sql: str, key: str, rows: Sequence[Sequence[object]]) -> list[int]:
        with self._translated():
            return [self._connection.execute(sql, values).lastrowid or 0 for values in rows]

    def keywords(self, wing: int) -> Keywords:
        return Keywords(self, wing)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._translated():
            self._connection.executemany(sql, rows)

    def now(self) -> float:
        return time.time()

    def transaction(self, wing: int = 0) -> contextlib.AbstractContextManager[None]:
        if self.read_only:
            raise Refused(READ_ONLY)
        return self._in_transaction("BEGIN IMMEDIATE")

    def snapshot(self) -> contextlib.AbstractContextManager[None]:
        return self._in_transaction("BEGIN")

    def scrub(self) -> str | None:
        self.rows(f"PRAGMA busy_timeout = {int(self._wait_s() * 1000)}")
        try:
            is_held_up = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.rows(f"PRAGMA busy_timeout = {_BUSY_TIMEOUT_MS}")
        if is_held_up:
            return "another process has the palace open; the text leaves its write-ahead log when that one ends"
        return None

    def image(self) -> bytes:
        """The whole database as its file would have it."""
        import tempfile

        with self._translated(), tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            path = Path(scratch, FILE_NAME)
            with contextlib.closing(sqlite3.connect(path)) as copy:
                self._connection.backup(copy)
            return path.read_bytes()

    def damage(self) -> str | None:
        verdict = self.value("PRAGMA integrity_check(1)")
        return None if verdict == "ok" else str(verdict)

    @contextlib.contextmanager
    def _in_transaction(self, begin: str) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        with self._translated():
            self._patiently(lambda: self._connection.execute(begin))
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def _connect(self) -> sqlite3.Connection:
        if not self.folder:
            return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        if os.path.lexists(self.folder) and not os.path.isdir(self.folder):
            raise PalaceUnavailable(f"the palace {self.folder} is not a folder; set palace to a folder's path")
        if not os.path.lexists(self.path):
            self._create()
        elif not os.path.isfile(self.path):
            raise PalaceUnavailable(f"{self.path} is not a regular file; move it away")
        elif not os.path.getsize(self.path):
            # SQLite would take it for a new database, and nobody would learn that the notes are gone.
            raise PalaceDamaged(f"the palace in {self.folder} is damaged (its ledger is empty); run phasemem repair")
        # Even to read: a `mode=ro` connection cannot take away the scratch files that it makes.
        options = "mode=rw"
        is_writable = os.access(self.folder, os.W_OK) and os.access(self.path, os.W_OK)
        if not is_writable and not os.path.exists(f"{self.path}-wal"):
            # Reading a WAL database takes a scratch file beside it, unless nothing can change it. That file
            # would copy a read-only ledger's rights, and go on barring writes after the ledger's are mended.
            options = "mode=ro&immutable=1"
        address = f"{Path(self.path).absolute().as_uri()}?{options}"
        return sqlite3.connect(
            address, timeout=_BUSY_TIMEOUT_MS / 1000, isolation_level=None, uri=True, check_same_thread=False
        )

    def _create(self) -> None:
        if self.read_only:
            raise PalaceUnavailable(f"there is no palace in {self.folder} yet, and read_only is on")
        if is_mempalace(self.folder):
            raise PalaceUnavailable(f"{self.folder} belongs to MemPalace; set palace to a folder of phasemem's own")
        make_private_folder(self.folder)
        if not os.listdir(self.folder):
            with contextlib.suppress(PermissionError):
                os.chmod(self.folder, 0o700)
        sweep_drafts(self.folder)
        _create_file(self.path)

    def _prepare(self) -> None:
        connection = self._connection
        connection.execute(f"PRAGMA query_only = {int(self.read_only)}")
        version = self._checked_version()
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")
        if version == FORMAT_VERSION or (self.read_only and version >= OLDEST_READABLE_FORMAT):
            self.format = version
            return
        if self.read_only:
            raise PalaceUnavailable(f"the palace in {self.folder} needs an upgrade; run once with read_only off")
        self._migrate()

    def _migrate(self) -> None:
        connection = self._connection
        connection.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            # Another process may have migrated it while this one waited for the lock.
            for migration in MIGRATIONS[self._checked_version() :]:
                for statement in _statements(migration.read_text(encoding="utf-8")):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _checked_version(self) -> int:
        version, owner, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or tables):
            raise PalaceUnavailable(f"{self.path} is not a phasemem ledger; set palace to another folder")
        if version > FORMAT_VERSION:
            raise PalaceUnavailable(too_new(f"the palace in {self.folder}", version))
        return int(version)

    def _patiently(self, attempt: Callable[[], T]) -> T:
        try:
            return attempt()
        except sqlite3.Error as error:
            if _code(error) not in _LOCKED:
                raise
        from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

        retrying = Retrying(
            retry=retry_if_exception(lambda error: _code(error) in _LOCKED),
            stop=stop_after_delay(self._wait_s()),
            wait=wait_random(0, _MOST_RETRY_PAUSE_S),
            reraise=True,
        )
        return retrying(attempt)

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        """Turns SQLite's errors into ours, which say what to do. Those that mean a bug in our SQL pass as they are."""
        try:
            yield
        except OSError as error:
            cause = f"cannot open the palace in {self.folder}: {error.strerror}"
            raise PalaceUnavailable(f"{cause}; check its disk and rights") from error
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            where = f"the palace in {self.folder}"
            code = _code(error)
            if code in _LOCKED:
                raise PalaceUnwritable(f"{where} is locked by another process; try again") from error
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_PERM):
                raise PalaceUnwritable(f"{where} is not writable ({error}); check its disk and rights") from error
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR):
                raise PalaceUnavailable(f"{where} cannot be used ({error}); check its disk and rights") from error
            raise PalaceDamaged(f"{where} is damaged ({error}); run phasemem repair") from error


def _create_file(path: str) -> None:
    """The file appears with its first page in place, so that an empty ledger can only be a damaged one."""
    draft = draft_of(path)
    try:
        _write_new(draft, b"")
        with contextlib.closing(sqlite3.connect(draft)) as blank:
            blank.execute("PRAGMA journal_mode = OFF")  # A kill would leave the journal behind.
            blank.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        first_page = Path(draft).read_bytes()
        # Another process may have been quicker, and its file is as good.
        with contextlib.suppress(FileExistsError):
            try:
                os.link(draft, path)
            except OSError:  # Some file systems have no links.
                _write_new(path, first_page)
    finally:
        Path(draft).unlink(missing_ok=True)


def _write_new(path: str, content: bytes) -> None:
    with open(path, "xb", opener=lambda target, flags: os.open(target, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _code(error: BaseException) -> int:
    """SQLite's primary result code, which is the low byte of the extended one. 0 for any other error."""
    return (getattr(error, "sqlite_errorcode", 0) or 0) & 0xFF


def _statements(script: str) -> Iterator[str]:
    """A script's statements one by one, since `executescript` would commit the open transaction."""
    pending = ""
    for line in script.splitlines(keepends=True):
        pending += line
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
