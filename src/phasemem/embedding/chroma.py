"""The hub's vector index: one Chroma collection for each wing and model, refilled from the ledger at any doubt.

Only the hub opens it, because several writers corrupt it without any error.
"""

import contextlib
import json
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
#: How many stored vectors are looked up when a collection is opened, and how far from itself each may be found.
_PROBES = 8
_PROBE_TOLERANCE = 0.05
#: A search that would wait longer than this for a write scans the ledger instead.
_LOCK_WAIT_S = 0.02


class VectorShelf(Protocol):
    """One wing's vectors under one model, as the ledger has them."""

    @property
    def name(self) -> str: ...

    @property
    def epoch(self) -> int: ...

    def count(self, up_to: int | None = None) -> int: ...

    def after(self, serial: int, limit: int) -> Sequence[tuple[int, str, bytes]]:
        """The serial, the gist and the vector of each that was stored after `serial`."""


@dataclass(frozen=True, slots=True)
class _Indexed:
    """A collection that is known to be sound, and how far it has followed the ledger."""

    collection: Any
    #: Its wing's epoch when it was filled.
    epoch: int
    #: The serial of the last vector in it.
    cursor: int = 0
    size: int = 0


class Chroma:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._client: Any = None
        self._is_closed = False
        #: The sizes of the graphs' files after the last write. They only ever grow.
        self._written: dict[str, int] = {}
        #: How often the whole index has been dropped.
        self.drops = 0
        #: By the name of a shelf.
        self._open: dict[str, _Indexed] = {}

    @property
    def size(self) -> int:
        # A copy, since another thread may be adding a collection.
        return sum(indexed.size for indexed in list(self._open.values()))

    @cached_property
    def _can_run(self) -> bool:
        """Without chromadb the index stays empty, and every search scans the ledger."""
        if cause := packages.fault("chromadb"):
            log.write("info", "index", reason=cause)
        return cause is None

    def nearest(self, shelf: VectorShelf, vector: Matrix, most: int) -> list[str] | None:
        """The gists nearest to `vector`, and all that are not indexed yet. None: scan the ledger instead."""
        indexed = self._open.get(shelf.name)
        if not indexed or not indexed.size or indexed.epoch != shelf.epoch:
            return None
        newer = shelf.after(indexed.cursor, _BATCH)
        is_far_behind = len(newer) == _BATCH
        if is_far_behind or not self._lock.acquire(timeout=_LOCK_WAIT_S):
            return None
        try:
            found = indexed.collection.query(
                query_embeddings=vector[None], n_results=min(most, indexed.size), include=[]
            )
            return [*found["ids"][0], *(gist for _, gist, _ in newer)]
        except BaseException as error:  # noqa: BLE001 - a panic in its Rust core is no Exception
            self._discard(error)
            return None
        finally:
            self._lock.release()

    def follow(self, shelf: VectorShelf) -> Iterator[int]:
        """Bring a collection up to the ledger a batch at a time, saying after each how many are left."""
        total = shelf.count()
        is_retry = False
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
        indexed = self._open.get(shelf.name)
        if not indexed or indexed.epoch != shelf.epoch:
            indexed = self._opened(shelf)
            self._open[shelf.name] = indexed
        batch = shelf.after(indexed.cursor, _BATCH)
        if not batch:
            return 0
        serials, gists, vectors = zip(*batch, strict=True)
        indexed.collection.upsert(ids=list(gists), embeddings=unpack(vectors))
        # The cursor moves last: replaying a batch is harmless, and skipping one is not.
        indexed = replace(indexed, cursor=serials[-1], size=indexed.size + len(batch))
        indexed.collection.modify(metadata={"epoch": str(indexed.epoch), "cursor": indexed.cursor})
        self._open[shelf.name] = indexed
        return indexed.size

    def _opened(self, shelf: VectorShelf) -> _Indexed:
        """The shelf's collection, emptied if it does not agree with the ledger."""
        if not self._client:
            self._client = self._connect()
        client = self._client
        options = {
            "name": shelf.name,
            # Vectors are passed in: its own embedder would download a model.
            "embedding_function": None,
            "configuration": {"hnsw": {"space": "ip", "ef_search": 400, "num_threads": 1}},
        }
        collection = client.get_or_create_collection(**options)
        size = collection.count()
        if not size:
            return _Indexed(collection, shelf.epoch)
        noted = collection.metadata or {}
        cursor = noted.get("cursor", 0)
        if noted.get("epoch") != str(shelf.epoch) or size != shelf.count(cursor):
            client.delete_collection(shelf.name)
            return _Indexed(client.create_collection(**options), shelf.epoch)
        _probe(collection, shelf, cursor)
        return _Indexed(collection, shelf.epoch, cursor, size)

    def _connect(self) -> Any:
        import chromadb

        seal = Path(self._folder, _SEAL)
        is_sealed = False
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
        client = self._client
        self._client = None
        self._open = {}
        self._written = {}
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


def _probe(collection: Any, shelf: VectorShelf, cursor: int) -> None:
    """Damage can be silent, so vectors from all along the shelf must find themselves."""
    vectors = []
    for part in range(_PROBES):
        _, _, vector = shelf.after(cursor * part // _PROBES, 1)[0]
        vectors.append(vector)
    found = collection.query(query_embeddings=unpack(vectors), n_results=1, include=["distances"])
    if not np.isclose(found["distances"], 0, atol=_PROBE_TOLERANCE).all():
        raise ValueError("a stored vector was not found")
