"""Search by meaning: keep the items' vectors up to date, and compare queries with them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from phasemem.config import is_model_folder
from phasemem.config.settings import DEFAULT_MODEL
from phasemem.deadline import Deadline
from phasemem.embedding import model_files, packages
from phasemem.embedding.embedder import Embedder, Matrix, unpack
from phasemem.errors import ModelUnavailable, PalaceUnwritable
from phasemem.ledger.cache import Slot
from phasemem.memory.capture.digest import gist, gist_hash
from phasemem.memory.history.view import Row
from phasemem.memory.wing.workspace import Workspace

#: Below this cosine, an item that shares no word with the query is not a hit.
LEAST_COSINE = 0.3
_BATCH = 32
_BATCHES_A_WRITE = 8
#: With a hub, a request embeds no more than this, and leaves the rest to the background.
_MOST_WHILE_WAITING = 64
_MOST_AT_HAND = 20_000
_SCAN = 4096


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
    if name.lower() == "none" or is_model_folder(name) or not (files := model_files.locate(name)):
        return []
    try:
        Embedder(files).embed(["a check"])
    except ModelUnavailable as error:
        if isinstance(error.__cause__, ImportError | None):
            return []
        model_files.discard(files)
        return ["the model's files were damaged, and have been removed so that they are fetched again"]
    return []


def is_embedded(row: Row) -> bool:
    """An imported graph may have 50,000 edges, and they are names: keywords find those."""
    return row.item.kind != "fact"


@dataclass(slots=True)
class _Known:
    #: The gists that the ledger has a vector for, up to `cursor`.
    stored: set[str] = field(default_factory=set)
    cursor: int = 0
    at_hand: dict[str, bytes] = field(default_factory=dict)
    #: Vectors that a read-only or locked palace would not take.
    unsaved: dict[str, bytes] = field(default_factory=dict)


#: By the name of a model's shelf.
_KNOWN = Slot[dict[str, _Known]](dict)


class Meaning:
    """One wing's vectors under one model."""

    def __init__(self, space: Workspace, embedder: Embedder) -> None:
        self._space, self._embedder = space, embedder
        self.shelf = space.ledger.vectors.of(embedder.files.identity, space.ledger.cache.epoch)
        self._known = space.ledger.cache[_KNOWN].setdefault(self.shelf.name, _Known())
        self._unsaved = self._known.unsaved
        self.take_in()

    def take_in(self) -> bool:
        """Learn of vectors stored since the last look. True when another process stored some."""
        known, before = self._known, len(self._known.stored)
        if added := self.shelf.gists_after(known.cursor):
            known.stored.update(name for _, name in added)
            known.cursor = added[-1][0]
            for _, name in added if known.unsaved else ():
                known.unsaved.pop(name, None)
        return len(known.stored) > before

    def missing(self, rows: Sequence[Row]) -> list[Row]:
        stored, unsaved = self._known.stored, self._unsaved
        return [row for row in rows if row.gist not in stored and row.gist not in unsaved and is_embedded(row)]

    def embed(self, rows: Sequence[Row], deadline: Deadline, threads: int | None = None) -> int:
        """Embed those of `rows` that have no vector, in order, until the deadline. Returns how many were."""
        todo = list({row.gist: row for row in self.missing(rows)}.values())
        done = 0
        while done < len(todo) and not deadline.passed:
            batch = todo[done : done + _BATCH]
            vectors = self._embedder.embed([gist(row.item) for row in batch], threads).astype("<f2")
            self._unsaved.update((row.gist, vector.tobytes()) for row, vector in zip(batch, vectors, strict=True))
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

    def _vectors(self, gists: Sequence[str]) -> list[bytes | None]:
        known = self._known
        if len(known.at_hand) > _MOST_AT_HAND:
            known.at_hand.clear()
        known.at_hand.update(self.shelf.get({n for n in gists if n not in known.at_hand and n in known.stored}))
        return [known.at_hand.get(name) or self._unsaved.get(name) for name in gists]

    def asked(self, queries: Sequence[str]) -> Matrix:
        """A vector for each query. A phase's own decisions have theirs stored already."""
        names = list(map(gist_hash, queries))
        vectors = dict(zip(names, self._vectors(names), strict=True))
        if new := {name: query for name, query in zip(names, queries, strict=True) if vectors[name] is None}:
            embedded = self._embedder.embed(list(new.values())).astype("<f2")
            for name, vector in zip(new, embedded, strict=True):
                vectors[name] = self._known.at_hand[name] = vector.tobytes()
        return unpack([vectors[name] or b"" for name in names])

    def cosines(self, asked: Matrix, rows: Sequence[Row]) -> Matrix:
        """Of each query (a line) with each row (a column); NaN for a row with no vector."""
        vectors = self._vectors([row.gist for row in rows])
        cosines = np.full((len(asked), len(rows)), np.nan, dtype=np.float32)
        if held := [at for at, vector in enumerate(vectors) if vector]:
            cosines[:, held] = asked @ unpack([vectors[at] or b"" for at in held]).T
        return cosines

    def nearest(self, vector: Matrix, most: int) -> list[str]:
        """The gists of the wing that are nearest to `vector`: from the hub's index, else by an exact scan."""
        index = self._space.warm.index
        found = index.nearest(self.shelf, vector, most) if index else None
        found = found or self.shelf.nearest(vector.astype("<f2").tobytes(), most)
        if found is None:
            best: list[tuple[float, str]] = []
            cursor = 0
            while batch := self.shelf.after(cursor, _SCAN):
                cosines, cursor = unpack([each for _, _, each in batch]) @ vector, batch[-1][0]
                best += [(float(cosines[at]), batch[at][1]) for at in np.argsort(-cosines)[:most]]
            found = [name for _, name in sorted(best, reverse=True)[:most]]
        return [*found, *self._unsaved]


def prepared(
    space: Workspace, queries: Sequence[str], first: Sequence[Row]
) -> tuple[Meaning | None, Matrix, list[str]]:
    """The wing's vectors and the queries', as far as time and the model allow, with notes on what fell short.

    `first` are the rows worth embedding now, the most useful first.
    """
    nothing = np.zeros((0, 0), dtype=np.float32)
    has_helper = space.warm.has_helper
    try:
        # Only a person at a command waits for the download; a hook never does.
        embedder = open_embedder(space.settings.model, 60 if space.deadline.endless and not has_helper else 0)
        if embedder is None:
            return None, nothing, []
        meaning = Meaning(space, embedder)
        todo = meaning.missing(first)
        is_left_to_helper = has_helper and len(todo) > _MOST_WHILE_WAITING and not space.settings.read_only
        with contextlib.suppress(PalaceUnwritable):
            meaning.embed([] if is_left_to_helper else todo, space.deadline.share(0.4))
        if space.deadline.left_s < 0.7 and not has_helper:
            return None, nothing, ["ranked by keywords and structure alone: no time was left for the embedding model"]
        asked = meaning.asked(queries)
    except ModelUnavailable as error:
        return None, nothing, [f"ranked by keywords and structure alone: {error}"]
    waiting = len(meaning.missing(todo))
    note = f"{waiting} items are not embedded yet and rank by keywords; phasemem sync finishes that"
    return meaning, asked, [note] if waiting else []
