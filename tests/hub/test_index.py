"""Chroma gives the exact scan's hits, and no damage to it, or to the keyword tables, outlasts a repair."""

import os
import shutil

import numpy as np
import pytest
from hub_kit import invented, until
from palace_kit import call, found, ledger_file, sql, sync

from phasemem import log
from phasemem.embedding.chroma import Chroma
from phasemem.embedding.embedder import unpack
from phasemem.memory.ranking import meaning

REFUNDS = "Refunds take a fortnight"
PARAPHRASE = "how long until customers get their money back"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", REFUNDS, "Parcels are weighed at the depot", goal="Issue invoices.")
    project.phase("02-export", "Invoices are exported as CSV", goal="Export each tenant's invoices.")
    return project


class Shelf:
    """Vectors in clusters, as a ledger would offer them."""

    name, epoch = "wing1-invented", 1

    def __init__(self, count):
        chance = np.random.default_rng(0)
        vectors = chance.normal(size=(40, 384))[chance.integers(40, size=count)] + chance.normal(size=(count, 384))
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
        self.rows = [(at, f"gist{at}", vector.tobytes()) for at, vector in enumerate(vectors, 1)]

    def count(self, up_to=None):
        return len(self.rows[:up_to])

    def after(self, serial, limit):
        return self.rows[serial : serial + limit]


def overlap(index, shelf):
    """With the exact scan's top ten, for queries that lie between two stored vectors."""
    rows = shelf.after(0, 10**6)
    vectors, shares = unpack([row[2] for row in rows]), []
    for pair in np.random.default_rng(1).integers(len(rows), size=(30, 2)):
        query = vectors[pair].mean(axis=0)
        exact = {rows[at][1] for at in np.argsort(-(vectors @ query))[:10]}
        shares.append(len(exact & set(index.nearest(shelf, query, 10)[:10])) / 10)
    return np.mean(shares)


def cut_in_half(folder, pattern="*"):
    files = [path for path in folder.rglob(pattern) if path.is_file() and path.stat().st_size]
    assert files
    for path in files:
        os.truncate(path, path.stat().st_size // 2)


def test_the_index_gives_the_exact_scans_hits_and_search_uses_it(project, model, tmp_path, monkeypatch):
    invented.file_with_random_vectors(invented.write_history(project.root, 45))
    index = Chroma(str(tmp_path / "chroma"))
    try:
        with project.served() as palace:
            space = palace.opening.to_write()
            query = " ".join(palace.search("phase").items[0].text.split()[:6])
            exact = palace.search(query)
            shelf = meaning.Meaning(space, meaning.open_embedder(palace.settings.model, 0)).shelf
            assert list(index.follow(shelf))[-1] == 0 and index.size == shelf.count() > 2000
            assert overlap(index, shelf) >= 0.95

            space.warm.index, answers, nearest = index, [], index.nearest
            monkeypatch.setattr(index, "nearest", lambda *asked: answers.append(nearest(*asked)) or answers[-1])
            assert palace.search(query) == exact
            palace.recall(topic=query)
            assert answers and all(answers)
            palace.save(REFUNDS)
            assert palace.search(PARAPHRASE).items[0].text == REFUNDS
    finally:
        index.close()


@pytest.fixture(scope="module")
def closed_index(tmp_path_factory):
    """Large enough for Chroma to have written its graph to files."""
    folder, shelf = tmp_path_factory.mktemp("closed") / "chroma", Shelf(1300)
    index = Chroma(str(folder))
    list(index.follow(shelf))
    index.close()
    return folder, shelf


def test_a_sound_index_is_reused_and_one_of_another_epoch_is_not(closed_index, tmp_path, monkeypatch):
    folder, shelf = shutil.copytree(closed_index[0], tmp_path / "chroma"), closed_index[1]
    index = Chroma(str(folder))
    assert list(index.follow(shelf)) == [] and index.size == 1300
    other = Shelf(5)
    other.epoch = 2
    assert index.nearest(other, np.ones(384, np.float32), 3) is None
    assert list(index.follow(other)) == [0] and index.size == 5
    index.close()


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("pattern", ["data_level0.bin", "*"])
def test_an_index_with_files_cut_short_is_refilled(closed_index, tmp_path, pattern, is_open):
    folder, shelf = shutil.copytree(closed_index[0], tmp_path / "chroma"), closed_index[1]
    index = Chroma(str(folder))
    if is_open:
        list(index.follow(shelf))
    cut_in_half(folder, pattern)
    index.close()
    index = Chroma(str(folder))
    list(index.follow(shelf))
    assert overlap(index, shelf) >= 0.95
    index.close()


@pytest.mark.real
def test_a_hub_outlives_damage_to_its_index_and_a_kill(shop, hub, model):
    def assert_whole():
        assert shop.json("search", PARAPHRASE)["items"][0]["text"].endswith(REFUNDS)
        until(lambda: hub.settled().indexed == sql("SELECT count(*) FROM vectors")[0][0])

    sync(shop)
    pid = call(shop, "hub", "start").pid
    assert_whole()
    cut_in_half(hub.index)
    assert_whole()
    call(shop, "save", "Quinces are sold by weight")
    assert_whole()
    assert hub.status.pid == pid

    hub.kill()
    cut_in_half(hub.index)
    assert_whole()

    cut_in_half(hub.index)
    pid = hub.status.pid
    assert shop.json("repair")["wings"] == 1
    assert hub.status.pid not in (pid, None)
    assert_whole()
    assert not list(log.read("crash"))


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE words_1_items",
        "DROP TABLE words_1_passages_terms",
        "DROP TABLE words_1_items_data",
        "DROP TABLE words_1_items_config",
        "DELETE FROM words_1_items_config",
        "DELETE FROM words_1_items_data",
        "UPDATE words_1_items_data SET block = x'ffffffffffffffffffffffff'",
    ],
)
def test_repair_rebuilds_the_keyword_index(shop, damage):
    call(shop, "save", "Quinces are sold by weight")
    before = found(shop, "refunds quinces"), call(shop, "recall", 2).text, call(shop, "facts")
    sql(damage)
    (palace,) = [check for check in call(shop, "doctor") if check.name == "palace"]
    assert palace.status == "fail" and "phasemem repair" in palace.detail
    assert call(shop, "repair").versions == 3
    assert (found(shop, "refunds quinces"), call(shop, "recall", 2).text, call(shop, "facts")) == before
    assert REFUNDS in before[0] and sql("PRAGMA integrity_check") == [("ok",)]
    assert all(check.status != "fail" for check in call(shop, "doctor"))


def test_repair_is_refused_when_read_only(shop):
    sync(shop)
    before = ledger_file().read_bytes()
    assert "read-only" in shop.json("repair", "--set", "read_only=true", code=1)["error"]
    assert ledger_file().read_bytes() == before
