"""Search by meaning: keep the items' vectors up to date, and compare queries with them."""

import contextlib
from collections.abc import Sequence

import numpy as np

from phasemem.deadline import Deadline
from phasemem.errors import ModelUnavailable, PalaceUnwritable
from phasemem.index import model_files
from phasemem.index.embedder import Embedder, Matrix
from phasemem.memory.digest import gist, gist_hash
from phasemem.memory.view import Row
from phasemem.memory.workspace import Workspace

_BATCH = 32
_BATCHES_A_WRITE = 8


def open_embedder(name: str, download_wait_s: float) -> Embedder | None:
    """The model, downloaded if there is time for that. None when the user wants none."""
    if name.lower() == "none":
        return None
    files = model_files.locate(name)
    if files is None and not download_wait_s:
        raise ModelUnavailable("the embedding model is not downloaded yet; phasemem sync fetches it")
    return Embedder(files or model_files.download(name, download_wait_s))


def is_embedded(row: Row) -> bool:
    """An imported graph may have 50,000 edges, and they are names: keywords find those."""
    return row.item.kind != "fact"


class Meaning:
    """One wing's vectors under one model."""

    def __init__(self, space: Workspace, embedder: Embedder) -> None:
        self._space, self._embedder = space, embedder
        self._model = embedder.files.identity
        self._vectors = {name: vector for _, name, vector in space.ledger.vectors.since(self._model)}

    def missing(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row.gist not in self._vectors and is_embedded(row)]

    def embed(self, rows: Sequence[Row], deadline: Deadline) -> int:
        """Embed those of `rows` that have no vector, in order, until the deadline. Returns how many were."""
        todo = list({row.gist: row for row in self.missing(rows)}.values())
        unsaved: list[tuple[str, bytes]] = []
        done = 0
        while done < len(todo) and not deadline.passed:
            batch = todo[done : done + _BATCH]
            vectors = self._embedder.embed([gist(row.item) for row in batch]).astype("<f2")
            unsaved += [(row.gist, vector.tobytes()) for row, vector in zip(batch, vectors, strict=True)]
            done += len(batch)
            if len(unsaved) >= _BATCH * _BATCHES_A_WRITE:
                self._keep(unsaved)
            self._space.progress("Embedding", done, len(todo))
        self._keep(unsaved)
        return done

    def _keep(self, vectors: list[tuple[str, bytes]]) -> None:
        self._vectors.update(vectors)
        if vectors and not self._space.settings.read_only:
            with self._space.ledger.transaction():
                self._space.ledger.vectors.add(self._model, vectors)
        vectors.clear()

    def similarity(self, queries: Sequence[str], rows: Sequence[Row]) -> Matrix:
        """The cosine of each query (a line) with each row (a column); NaN for a row with no vector."""
        known = {query: self._vectors.get(gist_hash(query)) for query in queries}
        if new := [query for query, vector in known.items() if vector is None]:
            known |= zip(new, (vector.tobytes() for vector in self._embedder.embed(new).astype("<f2")), strict=True)
        asked = _matrix([known[query] or b"" for query in queries])
        held = [at for at, row in enumerate(rows) if row.gist in self._vectors]
        cosines = np.full((len(queries), len(rows)), np.nan, dtype=np.float32)
        if held:
            cosines[:, held] = asked @ _matrix([self._vectors[rows[at].gist] for at in held]).T
        return cosines


def _matrix(vectors: list[bytes]) -> Matrix:
    return np.frombuffer(b"".join(vectors), dtype="<f2").reshape(len(vectors), -1).astype(np.float32)


def similarities(
    space: Workspace, queries: Sequence[str], rows: Sequence[Row], first: Sequence[Row]
) -> tuple[Matrix | None, list[str]]:
    """Compare by meaning as far as time and the model allow, with a note on what fell short.

    `first` are the rows worth embedding now, the most useful first.
    """
    if not rows or not queries:
        return None, []
    try:
        # Only a person at a command waits for the download; a hook never does.
        embedder = open_embedder(space.settings.model, 60 if space.deadline.endless else 0)
        if embedder is None:
            return None, []
        meaning = Meaning(space, embedder)
        with contextlib.suppress(PalaceUnwritable):
            meaning.embed(first, space.deadline.share(0.4))
        if space.deadline.left_s < 0.7:
            return None, ["ranked by keywords and structure alone: no time was left for the embedding model"]
        cosines = meaning.similarity(queries, rows)
    except ModelUnavailable as error:
        return None, [f"ranked by keywords and structure alone: {error}"]
    waiting = len(meaning.missing(first))
    return cosines, [f"{waiting} items are not embedded yet and rank by keywords; phasemem sync finishes that"] * bool(
        waiting
    )
