"""Every test gets its own home folder and a clean environment."""

import os
from pathlib import Path

import pytest
from hub_kit import Hub
from kit import Checkout

from phasemem.checkout.pointers import SESSION_VARIABLES, TERMINAL_VARIABLES
from phasemem.config.layers import DEFAULT_MODEL, MULTILINGUAL_MODEL
from phasemem.embedding import model_files

_OURS = (
    "PHASEMEM_",
    "MEMPALACE_",
    "MEMPAL_",
    "GSD_",
    "CLAUDE",
    "PI_",
    "XDG_",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    *SESSION_VARIABLES,
    *TERMINAL_VARIABLES,
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home folder. There is no model or hub unless a test asks for the fixture of that name."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_OURS) or name in ("CI", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PHASEMEM_MODEL", "none")
    monkeypatch.setenv("PHASEMEM_HUB", "false")
    return folder


@pytest.fixture(scope="session")
def model_cache():
    """The Hugging Face cache of the real home folder, with the real model in it."""
    return _MODEL_CACHE


@pytest.fixture
def model(model_cache, monkeypatch):
    """Use the real embedding model."""
    monkeypatch.setenv("HF_HUB_CACHE", model_cache)
    monkeypatch.delenv("PHASEMEM_MODEL")
    return model_files.locate(DEFAULT_MODEL)


@pytest.fixture
def hub(home, monkeypatch):
    """Let hooks and commands start a hub. Every hub that they started is stopped afterwards."""
    monkeypatch.setenv("PHASEMEM_HUB", "true")
    # Even a test run that is killed leaves none for long.
    monkeypatch.setenv("PHASEMEM_HUB_IDLE_S", "120")
    made = Hub()
    yield made
    made.end()


@pytest.fixture
def project(tmp_path):
    """An empty GSD project with hooks switched on."""
    return Checkout(tmp_path / "shop").configure(enabled=True)


@pytest.fixture(scope="session")
def model_formats():
    """The files of the default model in full precision, as ONNX and as safetensors, by name."""
    return {Path(file).name: _cached(name, file) for name, file in _FORMATS}


def _cached(name, file):
    return next(Path(_MODEL_CACHE).glob(f"models--{name.replace('/', '--')}/snapshots/*/{file}"), None)


_MODEL_CACHE = str(model_files.cache_folder())
_FORMATS = [
    (DEFAULT_MODEL, "onnx/model.onnx"),
    *(
        ("sentence-transformers/all-MiniLM-L6-v2", file)
        for file in ("tokenizer.json", "config.json", "model.safetensors")
    ),
]


def pytest_sessionstart(session):
    # Once, before any worker starts or any home folder is swapped. Without the models, the run fails.
    if hasattr(session.config, "workerinput"):
        return
    # The other models are 700 MB, and only tests marked `real` use them.
    wants_all = session.config.option.markexpr != "not real"
    for name in (DEFAULT_MODEL, *[MULTILINGUAL_MODEL] * wants_all):
        if not model_files.locate(name):
            model_files.download(name, 1800)
    for name, file in _FORMATS * wants_all:
        if not _cached(name, file):
            from huggingface_hub import hf_hub_download

            hf_hub_download(name, file, cache_dir=_MODEL_CACHE)
