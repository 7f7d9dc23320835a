"""Without the compiled packages that some platforms lack."""

import os
import shutil
import sys

import pytest
from palace_kit import call, found

from phasemem import log
from phasemem.embedding import model_files

REFUNDS = "Refunds take a fortnight"
PARAPHRASE = "how long until customers get their money back"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", REFUNDS, "Parcels are weighed at the depot")
    project.phase("02-cards", "Refunds go to the card")
    return project


@pytest.fixture
def break_package(tmp_path, monkeypatch):
    """For every process that the test starts. Gives a file that has a line for each try to import it."""

    def put(name):
        tries = tmp_path / "tries"
        code = f"with open({str(tries)!r}, 'a') as file: file.write('try\\n')\nraise OSError('a library is missing')"
        (tmp_path / "broken").mkdir()
        (tmp_path / "broken" / f"{name}.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
        return tries

    return put


def details(project):
    return {check.name: check.detail for check in call(project, "doctor")}


def complaints(event):
    return [record for record in log.read(event) if record["level"] != "info"]


@pytest.mark.parametrize("package", ["onnxruntime", "tokenizers"])
def test_keywords_serve_and_nothing_is_downloaded(shop, monkeypatch, package):
    monkeypatch.delenv("PHASEMEM_MODEL")
    monkeypatch.setitem(sys.modules, package, None)
    cause = f"{package} is not installed"
    assert cause in call(shop, "sync").notes[0]
    assert REFUNDS in found(shop, "fortnight")
    brief = call(shop, "recall", 2).text
    assert REFUNDS in brief and cause in brief
    assert cause in details(shop)["model"]
    assert not model_files.cache_folder().exists()


def test_a_hub_without_a_working_onnxruntime_answers_and_rests(shop, hub, break_package, monkeypatch):
    monkeypatch.delenv("PHASEMEM_MODEL")
    tries = break_package("onnxruntime")
    shop.json("hub", "start")
    assert shop.json("hook", "plan:pre", "--phase", "2", "--deadline-s", "60")["recall"] == "degraded"
    hub.settled()
    shop.json("wake-up")
    assert hub.settled().requests == 2
    assert tries.read_text() == "try\n"
    assert complaints("backlog") == complaints("crash") == []
    assert not model_files.cache_folder().exists()


def test_a_hub_without_a_working_chromadb_scans(shop, model, hub, break_package):
    tries = break_package("chromadb")
    call(shop, "sync")
    shop.json("hub", "start")
    hub.settled()
    call(shop, "save", "Labels are printed at dawn")
    assert shop.json("search", PARAPHRASE)["items"][0]["text"].endswith(REFUNDS)
    status = hub.settled()
    assert (status.requests, status.indexed) == (1, 0)
    assert tries.read_text() == "try\n"
    assert complaints("index") == complaints("backlog") == complaints("crash") == []


@pytest.mark.real
def test_safetensors_match_by_meaning_without_onnxruntime(shop, model_formats, tmp_path, monkeypatch):
    for path in model_formats.values():
        shutil.copy(path, tmp_path)
    monkeypatch.setenv("PHASEMEM_MODEL", str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert call(shop, "search", PARAPHRASE).items[0].text.endswith(REFUNDS)


def test_doctor_says_when_search_is_an_exact_scan(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "chromadb", None)
    assert details(shop)["index"] == "chromadb is not installed, so search by meaning is an exact scan"
