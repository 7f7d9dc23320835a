"""Choosing a model: by folder, in another format, for other languages, and changing it later."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hub_kit import invented
from kit import REPOSITORY
from palace_kit import call, sql, sync

from phasemem.embedding import model_files
from phasemem.embedding.embedder import Embedder, unpack

REFUNDS = "Refunds take a fortnight"
PARAPHRASE = "how long until customers get their money back"
CHINESE = ["退款在十四天内退回原来的银行卡", "包裹在仓库称重之后才能发出", "所有密码必须每三个月更换一次"]
PORTUGUESE = [
    "As faturas são enviadas por correio no primeiro dia de cada mês",
    "Os cães não podem entrar na loja sem uma trela",
    "O armazém fecha aos domingos e nos feriados da cidade",
]


def first_hit(project, query, **settings):
    return call(project, "search", query, settings=settings).items[0].text


@pytest.mark.real
def test_the_numpy_encoder_agrees_with_onnx(model_formats, tmp_path):
    def opened(weights):
        (folder := tmp_path / weights).mkdir()
        for name in (weights, "tokenizer.json", "config.json"):
            (folder / name).symlink_to(model_formats[name])
        return Embedder(model_files.locate(str(folder)))

    texts = [REFUNDS, "Retry `send_invoice` 3 times, then page the on-call.", "Parcels are weighed. " * 60, "é"]
    cosines = opened("model.safetensors").embed(texts) @ opened("model.onnx").embed(texts).T
    assert cosines.diagonal().min() > 0.999 and cosines[0, 1] < 0.5


def test_a_copy_in_a_folder_shares_the_downloaded_models_vectors(project, model, tmp_path, monkeypatch):
    project.phase("01-a", REFUNDS, "Parcels are weighed at the depot")
    assert call(project, "sync").embedded == 3
    (folder := tmp_path / "model").mkdir()
    for path in (model.weights, model.tokenizer):
        shutil.copy(path, folder)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("PHASEMEM_MODEL", "../model")
    assert call(project, "sync").embedded == 0
    assert first_hit(project, PARAPHRASE).endswith(REFUNDS)


@pytest.mark.parametrize("files", [(), ("model.onnx",), ("model.safetensors",)])
def test_a_folder_without_a_sound_model_leaves_keywords(project, model, tmp_path, files):
    project.phase("01-a", REFUNDS)
    shutil.copy(model.tokenizer, tmp_path)
    for name in files:
        (tmp_path / name).write_bytes(b"scribble")
    hits = call(project, "search", "refunds", settings={"model": tmp_path})
    assert REFUNDS in hits.items[0].text and str(tmp_path) in hits.notes[0]


def test_models_that_share_most_of_their_weights_are_told_apart(tmp_path):
    (tmp_path / "tokenizer.json").touch()
    identities = set()
    for last_layer in (b"a", b"b"):
        (tmp_path / "model.onnx").write_bytes(bytes(900_000) + last_layer * 100_000)
        identities.add(model_files.locate(str(tmp_path)).identity)
    assert len(identities) == 2


@pytest.mark.real
def test_a_change_of_model_is_embedded_in_the_background_and_kept_apart(project, model, hub, monkeypatch):
    project.phase("01-a", *CHINESE, *PORTUGUESE)
    sync(project)
    before = sql("SELECT * FROM vectors")
    call(project, "hub", "start")
    assert hub.settled().indexed == len(before)

    monkeypatch.setenv("PHASEMEM_MODEL", "multilingual")
    project.json("wake-up")
    assert hub.settled().indexed == 2 * len(before)
    assert sql(f"SELECT * FROM vectors WHERE model = '{model.identity}'") == before
    old, new = (
        unpack(
            [row[0] for row in sql(f"SELECT vector FROM vectors WHERE model {test} '{model.identity}' ORDER BY gist")]
        )
        for test in ("=", "!=")
    )
    assert (old * new).sum(axis=1).max() < 0.9
    # None shares a word, or a pair of characters, with its answer.
    for query, answer in (
        ("顾客多久可以拿到钱", CHINESE[0]),
        ("animais permitidos dentro do estabelecimento", PORTUGUESE[1]),
        ("how often are passwords changed", CHINESE[2]),
    ):
        assert project.json("search", query)["items"][0]["text"].endswith(answer)


@pytest.mark.parametrize(
    ("decisions", "is_suggested"),
    [
        (CHINESE, True),
        (PORTUGUESE, True),
        (
            ["The café menu is printed in the shop", "Use `de_dupe` on all of the rows", "Do not die on a timeout"],
            False,
        ),
    ],
)
def test_doctor_suggests_the_multilingual_model_where_it_is_needed(project, model, decisions, is_suggested):
    project.phase("01-a", *decisions)
    sync(project, model="none")
    advice = [check.detail for check in call(project, "doctor") if check.name == "language"]
    assert ["multilingual" in each for each in advice] == [True] * is_suggested


@pytest.mark.real
def test_the_quality_benchmark_replays_a_history(tmp_path):
    root = invented.write_history(tmp_path / "shop", 13)
    for plan in Path(root, ".planning", "phases").glob("0[4-6]-*/*01-PLAN.md"):
        plan.write_text(plan.read_text() + "\nAs Phase 2 D-05 has it.\n")
    command = [sys.executable, REPOSITORY / "benchmarks" / "quality.py", root, "--model", "none", "--json"]
    figures = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert figures["decisions"]["of"] == 3
    assert 0 < figures["phases"]["found"] <= figures["phases"]["of"]
