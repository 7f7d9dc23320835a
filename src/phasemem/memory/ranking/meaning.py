"""Search by meaning: keep the items' vectors up to date, and compare queries with them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from phasemem.config import is_model_folder
from phasemem.config.layers import DEFAULT_MODEL
from phasemem.deadline import Deadline
from phasemem.embedding import model_files, packages
from phasemem.embedding.embedder import Embedder, Matrix, pack, unpack
from phasemem.errors import ModelUnavailable, PalaceUnwritable
from phasemem.kinds import ItemKind
from phasemem.ledger.cache import Slot
from phasemem.memory.capture.digest import gist, gist_hash
from phasemem.memory.history.view import Row
from phasemem.memory.wing.workspace import Workspace

#: Below this cosine, an item that shares no word with the query is not a hit.
LEAST_COSINE = 0.3
#: The deadline is looked at after each batch of texts, and their vectors are written after several batches.
_BATCH = 32
_BATCHES_A_WRITE = 8
#: With a hub, a request embeds no more than this, and leaves the rest to the background.
_MOST_WHILE_WAITING = 64
#: How many vectors are kept in memory, and how many an exact scan reads at a time.
_MOST_AT_HAND = 20_000
_SCAN_BATCH = 4096
_DOWNLOAD_WAIT_S = 60
#: The part of a request's time that may go into embedding items.
_EMBEDDING_SHARE = 0.4
#: With less time than this, a process that has not loaded the model does without it.
_LOADING_S = 0.7


def open_embedder(name: str, download_wait_s: float) -> Embedder | None:
    """The model, downloaded if there is time for that. None when the user wants none."""
    if name.lower() == "none":
        return None
    files = model_files.locate(name)
    if files and all(map(packages.is_installed, packages.needed_for(files.weights))):
        return Embedder(files)
    kinds = _weights_that_run(name)
    files = model_files.locate(name, kinds)
    if files is None and not download_wait_s:
        raise ModelUnavailable("the embedding model is not downloaded yet; phasemem sync fetches it")
    return Embedder(files or model_files.download(name, download_wait_s, kinds))


def _weights_that_run(name: str) -> tuple[str, ...]:
    """The files that this installation could run the model from. Raises when there are none, so nothing is fetched."""
    packages.require("tokenizers")
    # The default model is published as ONNX alone.
    if name != DEFAULT_MODEL and packages.is_installed("safetensors") and packages.fault("onnxruntime"):
        return (model_files.SAFETENSORS,)
    packages.require("onnxruntime")
    return model_files.WEIGHTS


def discard_if_broken(name: str) -> list[str]:
    """Remove a downloaded model that does not load, so that it is fetched again. A folder of the user's is theirs."""
    if name.lower() == "none" or is_model_folder(name):
        return []
    files = model_files.locate(name)
    if not files:
        return []
    try:
        Embedder(files).embed(["a check"])
    except ModelUnavailable as error:
        # A package that is missing is no fault of the model's files.
        if isinstance(error.__cause__, ImportError | None):
            return []
        model_files.discard(files)
        return ["the model's files were damaged, and have been removed so that they are fetched again"]
    return []


def is_embedded(row: Row) -> bool:
    """An imported graph may have 50,000 edges, and they are names: keywords find those."""
    return row.item.kind != ItemKind.FACT


@dataclass(slots=True)
class _Known:
    #: The gists that the ledger has a vector for, up to `cursor`.
    stored: set[str] = field(default_factory=set)
    cursor: int = 0
    #: By gist, the vectors that have been read or worked out lately.
    at_hand: dict[str, bytes] = field(default_factory=dict)
    #: Vectors that a read-only or locked palace would not take.
    unsaved: dict[str, bytes] = field(default_factory=dict)


#: By the name of a model's shelf.
_KNOWN = Slot[dict[str, _Known]](dict)


class Meaning:
    """One wing's vectors under one model."""

    def __init__(self, space: Workspace, embedder: Embedder) -> None:
        self._space = space
        self.embedder = embedder
        self.shelf = space.ledger.vectors.of(embedder.files.identity, space.ledger.cache.epoch)
        self._known = space.ledger.cache[_KNOWN].setdefault(self.shelf.name, _Known())
        self._unsaved = self._known.unsaved
        self.take_in()

    def take_in(self) -> bool:
        """Learn of vectors stored since the last look. True when another process stored some."""
        known = self._known
        added = self.shelf.gists_after(known.cursor)
        if not added:
            return False
        count_before = len(known.stored)
        known.stored.update(name for _, name in added)
        known.cursor, _ = added[-1]
        if known.unsaved:
            for _, name in added:
                known.unsaved.pop(name, None)
        return len(known.stored) > count_before

    def missing(self, rows: Sequence[Row]) -> list[Row]:
        """Those of `rows` that should have a vector and have none."""
        stored = self._known.stored
        unsaved = self._unsaved
        return [row for row in rows if row.gist not in stored and row.gist not in unsaved and is_embedded(row)]

    def embed(self, rows: Sequence[Row], deadline: Deadline, threads: int | None = None) -> int:
        """Embed those of `rows` that have no vector, in order, until the deadline. Returns how many were."""
        one_for_each_gist = {row.gist: row for row in self.missing(rows)}
        todo = list(one_for_each_gist.values())
        done = 0
        while done < len(todo) and not deadline.passed:
            batch = todo[done : done + _BATCH]
            vectors = self.embedder.embed([gist(row.item) for row in batch], threads)
            for row, vector in zip(batch, vectors, strict=True):
                self._unsaved[row.gist] = pack(vector)
            done += len(batch)
            if done % (_BATCH * _BATCHES_A_WRITE) == 0:
                self._save()
            self._space.progress("Embedding", done, len(todo))
        self._save()
        return done

    def _save(self) -> None:
        if self._unsaved and not self._space.settings.read_only:
            with self._space.ledger.transaction():
                self.shelf.add(self._unsaved.items())
            self._known.stored.update(self._unsaved)
            self._unsaved.clear()

    def _vectors(self, gists: Sequence[str]) -> list[bytes]:
        """The vector of each gist; empty for one that has none."""
        known = self._known
        if len(known.at_hand) > _MOST_AT_HAND:
            known.at_hand.clear()
        to_read = {name for name in gists if name not in known.at_hand and name in known.stored}
        known.at_hand.update(self.shelf.get(to_read))
        return [known.at_hand.get(name) or self._unsaved.get(name, b"") for name in gists]

    def asked(self, queries: Sequence[str]) -> Matrix:
        """A vector for each query. A phase's own decisions have theirs stored already."""
        names = list(map(gist_hash, queries))
        vectors = dict(zip(names, self._vectors(names), strict=True))
        new = {name: query for name, query in zip(names, queries, strict=True) if not vectors[name]}
        if new:
            embedded = self.embedder.embed(list(new.values()))
            for name, vector in zip(new, embedded, strict=True):
                vectors[name] = pack(vector)
                self._known.at_hand[name] = vectors[name]
        return unpack([vectors[name] for name in names])

    def cosines(self, asked: Matrix, rows: Sequence[Row]) -> Matrix:
        """Of each query (a line) with each row (a column); NaN for a row with no vector."""
        vectors = self._vectors([row.gist for row in rows])
        cosines = np.full((len(asked), len(rows)), np.nan, dtype=np.float32)
        columns = [column for column, vector in enumerate(vectors) if vector]
        if columns:
            cosines[:, columns] = asked @ unpack([vectors[column] for column in columns]).T
        return cosines

    def nearest(self, vector: Matrix, most: int) -> list[str]:
        """The gists that are nearest to `vector`: from the hub's index, else from the database, else by a scan."""
        index = self._space.warm.index
        found = index.nearest(self.shelf, vector, most) if index else None
        if not found:
            found = self.shelf.nearest(pack(vector), most)
        if found is None:
            found = self._scan(vector, most)
        # None of the three knows the vectors that could not be saved.
        return [*found, *self._unsaved]

    def _scan(self, vector: Matrix, most: int) -> list[str]:
        best: list[tuple[float, str]] = []
        cursor = 0
        while batch := self.shelf.after(cursor, _SCAN_BATCH):
            cosines = unpack([stored.vector for stored in batch]) @ vector
            for at in np.argsort(-cosines)[:most]:
                best.append((float(cosines[at]), batch[at].gist))
            cursor = batch[-1].serial
        return [name for _, name in sorted(best, reverse=True)[:most]]


class Prepared(NamedTuple):
    #: None when the ranking must do without the model.
    meaning: Meaning | None
    #: A vector for each query.
    asked: Matrix
    #: What fell short.
    notes: list[str]


def prepared(space: Workspace, queries: Sequence[str], first: Sequence[Row]) -> Prepared:
    """The wing's vectors and the queries', as far as time and the model allow.

    `first` are the rows worth embedding now, the most useful first.
    """
    has_helper = space.warm.has_helper
    # Only a person at a command waits for the download; a hook never does.
    may_wait = space.deadline.endless and not has_helper
    try:
        embedder = open_embedder(space.settings.model, _DOWNLOAD_WAIT_S if may_wait else 0)
        if embedder is None:
            return _without_model()
        meaning = Meaning(space, embedder)
        todo = meaning.missing(first)
        is_left_to_helper = has_helper and len(todo) > _MOST_WHILE_WAITING and not space.settings.read_only
        with contextlib.suppress(PalaceUnwritable):
            meaning.embed([] if is_left_to_helper else todo, space.deadline.share(_EMBEDDING_SHARE))
        if space.deadline.left_s < _LOADING_S and not has_helper:
            return _without_model("no time was left for the embedding model")
        asked = meaning.asked(queries)
    except ModelUnavailable as error:
        return _without_model(str(error))
    notes = []
    if waiting := len(meaning.missing(todo)):
        notes.append(f"{waiting} items are not embedded yet and rank by keywords; phasemem sync finishes that")
    return Prepared(meaning, asked, notes)


def _without_model(cause: str = "") -> Prepared:
    """With no `cause`, the user wants no model, and needs no note of that."""
    notes = [f"ranked by keywords and structure alone: {cause}"] if cause else []
    return Prepared(None, np.zeros((0, 0), dtype=np.float32), notes)
