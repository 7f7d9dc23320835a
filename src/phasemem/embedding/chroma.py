"""The hub's vector index: one Chroma collection for each wing and model, refilled from the ledger at any doubt.

Only the hub opens it, because several writers corrupt it without any error.
"""

import contextlib
import json
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from phasemem import log
from phasemem.embedding import packages
from phasemem.embedding.embedder import Matrix, unpack
from phasemem.errors import PhasememError, one_line
from phasemem.files import make_private_folder

_BATCH = 256
#: The size of each file at a clean close. Chroma reads a file that was cut short without any error, and then
#: misses hits; so files that have no seal, as after a kill, or that differ from it, are removed unopened.
_SEAL = "seal.json"
_PROBES = 8


class VectorShelf(Protocol):
    """One wing's vectors under one model, as the ledger has them."""

    @property
    def name(self) -> str: ...

    @property
    def epoch(self) -> int: ...

    def count(self, up_to: int | None = None) -> int: ...

    def after(self, serial: int, limit: int) -> Sequence[tuple[int, str, bytes]]:
        """The serial, the gist and the vector of each that was stored after `serial`."""


class Chroma:
    def __init__(self, folder: str) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._client: Any = None
        self._is_closed = False
        #: The sizes of the graphs' files after the last write. They only ever grow.
        self._written: dict[str, int] = {}
        #: How often the whole index has been dropped.
        self.drops = 0
        #: For each collection that is known to be sound: itself, its wing's epoch, its cursor and its size.
        self._open: dict[str, tuple[Any, int, int, int]] = {}

    @property
    def size(self) -> int:
        return sum(each[3] for each in list(self._open.values()))

    @cached_property
    def _can_run(self) -> bool:
        """Without chromadb the index stays empty, and every search scans the ledger."""
        if cause := packages.fault("chromadb"):
            log.write("info", "index", reason=cause)
        return cause is None

    def nearest(self, shelf: VectorShelf, vector: Matrix, most: int) -> list[str] | None:
        """The gists nearest to `vector`, and all that are not indexed yet. None: scan the ledger instead."""
        collection, epoch, cursor, size = self._open.get(shelf.name, (None, 0, 0, 0))
        newer = shelf.after(cursor, _BATCH) if size and epoch == shelf.epoch else None
        if newer is None or len(newer) == _BATCH or not self._lock.acquire(timeout=0.02):
            return None
        try:
            found = collection.query(query_embeddings=vector[None], n_results=min(most, size), include=[])
            return [*found["ids"][0], *(gist for _, gist, _ in newer)]
        except BaseException as error:  # noqa: BLE001 - a panic in its Rust core is no Exception
            self._discard(error)
            return None
        finally:
            self._lock.release()

    def follow(self, shelf: VectorShelf) -> Iterator[int]:
        """Bring a collection up to the ledger a batch at a time, saying after each how many are left."""
        total, is_retry = shelf.count(), False
        while total and self._can_run:
            with self._lock:
                try:
                    if self._is_closed:
                        return
                    self._check_files()
                    size = self._advance(shelf)
                    self._written = {name: length for name, length in self._sizes().items() if "/" in name}
                except PhasememError:
                    raise
                except BaseException as error:
                    self._discard(error)
                    if is_retry:
                        raise PhasememError(f"the vector index cannot be built ({one_line(error)})") from error
                    is_retry = True
                    continue
            if not size:
                return
            yield max(total - size, 0)

    def _sizes(self) -> dict[str, int]:
        files = (path for path in Path(self._folder).rglob("*") if path.is_file() and path.name != _SEAL)
        return {path.relative_to(self._folder).as_posix(): path.stat().st_size for path in files}

    def _check_files(self) -> None:
        sizes = self._sizes()
        if any(sizes.get(name, -1) < size for name, size in self._written.items()):
            raise ValueError("one of its files was cut short")

    def _advance(self, shelf: VectorShelf) -> int:
        """Add one batch. Returns the collection's new size, or 0 when there was nothing to add."""
        if shelf.name not in self._open or self._open[shelf.name][1] != shelf.epoch:
            self._open[shelf.name] = self._collection(shelf)
        collection, epoch, cursor, size = self._open[shelf.name]
        if not (batch := shelf.after(cursor, _BATCH)):
            return 0
        collection.upsert(ids=[gist for _, gist, _ in batch], embeddings=unpack([each for _, _, each in batch]))
        # The cursor moves last: replaying a batch is harmless, and skipping one is not.
        collection.modify(metadata={"epoch": str(epoch), "cursor": batch[-1][0]})
        self._open[shelf.name] = collection, epoch, batch[-1][0], size + len(batch)
        return size + len(batch)

    def _collection(self, shelf: VectorShelf) -> tuple[Any, int, int, int]:
        client = self._client = self._client or self._connect()
        options = {
            "name": shelf.name,
            # Vectors are passed in: its own embedder would download a model.
            "embedding_function": None,
            "configuration": {"hnsw": {"space": "ip", "ef_search": 400, "num_threads": 1}},
        }
        collection = client.get_or_create_collection(**options)
        noted, size = collection.metadata or {}, collection.count()
        cursor = noted.get("cursor", 0)
        if size and (noted.get("epoch") != str(shelf.epoch) or size != shelf.count(cursor)):
            client.delete_collection(shelf.name)
            return client.create_collection(**options), shelf.epoch, 0, 0
        if size:
            # Damage can be silent, so stored vectors must find themselves.
            probes = unpack([shelf.after(cursor * part // _PROBES, 1)[0][2] for part in range(_PROBES)])
            distances = collection.query(query_embeddings=probes, n_results=1, include=["distances"])["distances"]
            if not np.isclose(distances, 0, atol=0.05).all():
                raise ValueError("a stored vector was not found")
        return collection, shelf.epoch, cursor if size else 0, size

    def _connect(self) -> Any:
        import chromadb

        seal, is_sealed = Path(self._folder, _SEAL), False
        with contextlib.suppress(OSError, ValueError):
            is_sealed = json.loads(seal.read_bytes()) == self._sizes()
        if not is_sealed:
            shutil.rmtree(self._folder, ignore_errors=True)
        seal.unlink(missing_ok=True)
        make_private_folder(self._folder)
        # Its settings also come from the environment and from a .env file, which could name a server.
        for name in [name for name in os.environ if name.upper().startswith("CHROMA_")]:
            del os.environ[name]
        options: dict[str, Any] = {"anonymized_telemetry": False, "_env_file": None}
        return chromadb.PersistentClient(self._folder, chromadb.config.Settings(**options))

    def _discard(self, error: BaseException) -> None:
        log.write("warning", "index", reason=f"dropped, to be refilled from the ledger: {one_line(error)}")
        self.drops += 1
        with contextlib.suppress(BaseException):
            self._release()
        with contextlib.suppress(BaseException):
            from chromadb.api.shared_system_client import SharedSystemClient

            SharedSystemClient.clear_system_cache()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _release(self) -> None:
        client, self._client, self._open, self._written = self._client, None, {}, {}
        if client:
            client.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._client:
                try:
                    self._check_files()
                    self._release()
                    Path(self._folder, _SEAL).write_text(json.dumps(self._sizes()))
                except (OSError, ValueError) as error:
                    self._discard(error)
