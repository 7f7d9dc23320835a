"""What the drills share: an invented project with its own home folder, model cache and TMPDIR."""

import contextlib
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import invented

from phasemem import Palace
from phasemem.config.layers import DEFAULT_MODEL
from phasemem.embedding import model_files

Row = tuple[str, str, bool]
PROGRAM = [sys.executable, "-P", "-m", "phasemem"]
REVISION = "0" * 40
_NOT_INHERITED = ("PHASEMEM_", "MEMPAL", "GSD_", "XDG_", "HF_", "HUGGINGFACE_")


def word(chance: random.Random) -> str:
    """One that no other text has, and that the stemmer leaves alone."""
    return "".join(chance.choice("bdfgkmprvz") + chance.choice("aou") for _ in range(7)) + "k"


def note(chance: random.Random) -> str:
    return " ".join(word(chance) for _ in range(4))


def until(condition: Callable[[], Any], seconds: float = 90) -> Any:
    """The condition's first true value, or its last false one."""
    ends = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < ends:
        time.sleep(0.1)
    return value


def model_sources() -> dict[str, Path]:
    """The real model's files by their names in its repository. They are only ever read."""
    files = model_files.locate(DEFAULT_MODEL) or model_files.download(DEFAULT_MODEL, 1800)
    root = Path(files.tokenizer).parent
    return {path.relative_to(root).as_posix(): path for path in map(Path, (files.tokenizer, files.weights))}


class Rig:
    def __init__(self, folder: Path, phases: int, seed: int, *, hub: bool, model: bool) -> None:
        self.folder, self.phases = folder, phases
        self.project, self.home, self.tmp, self.cache = (folder / name for name in ("shop", "home", "tmp", "models"))
        self.palace = self.home / "palace"
        self.ledger = self.palace / "ledger.sqlite3"
        self.model = self.cache / f"models--{DEFAULT_MODEL.replace('/', '--')}"
        for each in (self.home, self.tmp):
            each.mkdir(parents=True)
        invented.write_history(self.project, phases, seed)
        self.variables = {key: value for key, value in os.environ.items() if not key.startswith(_NOT_INHERITED)} | {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "HF_HUB_CACHE": str(self.cache),
            "HF_HUB_OFFLINE": "1",
            "PHASEMEM_HOME": str(self.home),
            "PHASEMEM_HUB": str(hub).lower(),
            "PHASEMEM_MODEL": DEFAULT_MODEL if model else "none",
            # Even a drill that is killed leaves no hub for long.
            "PHASEMEM_HUB_IDLE_S": "120",
            # The drills are about faults, and must give the same verdict on a busy machine.
            "PHASEMEM_DEADLINE_S": "60",
        }
        if model:
            self.copy_model()

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *_: object) -> None:
        if (self.home / "hubs").exists():
            self.run("hub", "stop")
        until(lambda: not self.processes(), 30)

    def copy_model(self) -> None:
        """Laid out as the Hugging Face client does it."""
        shutil.rmtree(self.cache, ignore_errors=True)
        for name, source in model_sources().items():
            blob, link = self.model / "blobs" / source.resolve().name, self.model / "snapshots" / REVISION / name
            for each in (blob, link):
                each.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(shutil.copyfile(source, blob))
        (self.model / "refs").mkdir()
        (self.model / "refs" / "main").write_text(REVISION)

    def run(self, *arguments: object, under: Sequence[str] = (), **variables: str) -> subprocess.CompletedProcess[str]:
        """`under` is a command that sets limits and then runs the program."""
        return subprocess.run(
            [*under, *PROGRAM, *map(str, arguments), "--json"],
            cwd=self.project,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )

    def json(self, *arguments: object, **options: Any) -> dict[str, Any]:
        done = self.run(*arguments, **options)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} exited {done.returncode}: {done.stderr[-400:]}")
        return json.loads(done.stdout)

    def hooks(self, points: Sequence[str], **options: Any) -> list[dict[str, Any]]:
        """Each hook's reply, with its exit `code`. They run two at a time."""

        def one(point: str) -> dict[str, Any]:
            done = self.run("hook", point, "--phase", self.phases, **options)
            return {"status": None, "reason": None, **json.loads(done.stdout or "{}"), "code": done.returncode}

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(one, points))

    @contextlib.contextmanager
    def opened(self) -> Iterator[Palace]:
        """The palace in this process, which is quicker than a command where no fault is being provoked."""
        before = dict(os.environ)
        os.environ.clear()
        os.environ.update(self.variables)
        try:
            with Palace(self.project) as palace:
                yield palace
        finally:
            os.environ.clear()
            os.environ.update(before)

    def sql(self, statement: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.ledger, timeout=60)) as connection:
            return connection.execute(statement).fetchall()

    def stored(self) -> Counter[bytes]:
        """How often the ledger holds each text."""
        return Counter(content for (content,) in self.sql("SELECT content FROM contents"))

    def is_sound(self) -> bool:
        return self.sql("PRAGMA integrity_check") == [("ok",)] and not self.sql("PRAGMA foreign_key_check")

    def crashes(self) -> int:
        """Errors that phasemem could not explain."""
        return sum(path.read_text().count('"event": "crash"') for path in self.home.glob("logs/*"))

    def processes(self) -> list[int]:
        """Those that run with this home folder. They are counted, and never signalled."""
        mark, found = os.fsencode(f"PHASEMEM_HOME={self.home}"), []
        for each in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                found += [int(each.name)] * (mark in (each / "environ").read_bytes().split(b"\0"))
        return found
