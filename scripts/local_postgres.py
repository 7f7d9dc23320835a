"""A scratch PostgreSQL server with pgvector on loopback, for tests and benchmarks."""

import contextlib
import os
import secrets
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import provide
import psycopg

_UNPRIVILEGED = 65534


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder, self.password = folder, f"pw{secrets.token_hex(8)}"
        self._programs, self._who = provide.postgres(), {}
        if provide.IS_ROOT:
            self._who = {"user": _UNPRIVILEGED, "group": _UNPRIVILEGED, "extra_groups": []}
            os.chown(folder, _UNPRIVILEGED, _UNPRIVILEGED)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(self.password)
        self._run(
            "initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
        )

    def _run(self, program: str, *arguments: str) -> None:
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **self._who
        )

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        # Only a crash of the whole machine needs fsync, and with it a busy disk makes every test wait.
        options += " -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self, mode: str = "fast") -> None:
        """`immediate` is a crash."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, database: str) -> str:
        return f"postgresql://owner:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        name = f"palace_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextlib.contextmanager
def running() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop("immediate")
