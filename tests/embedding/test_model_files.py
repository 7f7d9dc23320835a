import subprocess
import sys

import pytest

from phasemem.embedding import model_files


@pytest.mark.parametrize("variable", ["", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"])
def test_the_cache_is_where_huggingface_hub_keeps_it(variable, tmp_path, monkeypatch):
    if variable:
        monkeypatch.setenv(variable, str(tmp_path))
    ask = "from huggingface_hub import constants; print(constants.HF_HUB_CACHE)"
    theirs = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True, check=True).stdout
    assert str(model_files.cache_folder()) == theirs.strip()


def test_offline_a_recall_goes_on_by_keywords(project, monkeypatch):
    monkeypatch.delenv("PHASEMEM_MODEL")
    project.phase("01-a", "Refunds take a fortnight")
    project.phase("02-b", "Refunds go to the card")
    result = project.json("recall", env={"HF_HUB_OFFLINE": "1"})
    assert result["status"] == "degraded" and "could not be downloaded" in result["text"]
    assert "fortnight" in result["text"]
