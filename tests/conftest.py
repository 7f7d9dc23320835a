"""Every test gets its own home folder and a clean environment."""

import os

import pytest
from kit import Checkout

from phasemem.index import model_files
from phasemem.settings import DEFAULT_MODEL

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
def project(tmp_path):
    """An empty GSD project with hooks switched on."""
    return Checkout(tmp_path / "shop").configure(enabled=True)


_MODEL_CACHE = str(model_files.cache_folder())


def pytest_sessionstart(session):
    # Once, before any worker starts or any home folder is swapped. Without the model, the run fails.
    if not hasattr(session.config, "workerinput") and not model_files.locate(DEFAULT_MODEL):
        model_files.download(DEFAULT_MODEL, 600)
