"""A history that is not in English: the offer of another model, and search until it is taken up."""

import json
from pathlib import Path

import pytest
from kit import texts
from palace_kit import call

from phasemem import home
from phasemem.embedding.embedder import Embedder
from phasemem.errors import ModelUnavailable, UsageError

COMMAND = "phasemem sync --use-model multilingual"
CHINESE = ("退款在十四天内退回原来的银行卡", "包裹在仓库称重之后才能发出", "所有密码必须每三个月更换一次")


def test_sync_and_install_offer_the_multilingual_model(project, model):
    project.phase("01-a", "Refunds go back to the card that was used for the order")
    assert call(project, "sync").notes == ()
    project.phase("02-b", *CHINESE)
    assert call(project, "sync").notes[0].endswith(COMMAND)
    assert COMMAND in project.run("install", "pi").stderr.decode()
    assert call(project, "sync", settings={"model": "none"}).notes == ()


def test_the_english_model_does_not_outrank_keywords_there(project, model):
    by_meaning = "Customers get their money back when they return a purchase"
    project.phase("01-a", by_meaning, *CHINESE, "仓库的门口贴着 refund 字样的牌子，每天晚上由值班的人员检查")
    found = texts(call(project, "search", "what is the refund for a buyer"))
    assert [("refund" in text, by_meaning in text) for text in found] == [(True, False), (False, True)]


def test_a_chosen_model_is_kept_for_the_project_outside_its_repository(project, model):
    project.phase("01-a", *CHINESE)
    projects = Path(home.projects_file())
    projects.parent.mkdir(parents=True)
    projects.write_text(json.dumps({str(project.root): {"handoff": True}, "/other": {"enabled": True}}))
    assert call(project, "sync", use_model="none").embedded == 0
    assert json.loads(projects.read_text()) == {
        str(project.root): {"handoff": True, "model": "none"},
        "/other": {"enabled": True},
    }
    assert call(project, "sync").embedded == 0
    assert call(project, "sync", use_model="Xenova/all-MiniLM-L6-v2").embedded == 4


def test_a_model_that_cannot_run_is_not_chosen(project, model, tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(model.tokenizer)
    (tmp_path / "model.onnx").write_bytes(b"scribble")
    with pytest.raises(ModelUnavailable, match="cannot be loaded"):
        call(project, "sync", use_model=str(tmp_path))
    assert not Path(home.projects_file()).exists()


def test_a_choice_that_the_environment_would_overrule_is_refused(project):
    with pytest.raises(UsageError, match="set in the environment"):
        call(project, "sync", use_model="multilingual")


def test_each_word_of_a_query_is_matched_with_its_likest(model):
    likeness = Embedder(model).word_by_word("the red car", ["a red apple", "an old automobile"], unweighed="the")
    assert likeness.argmax(axis=0).tolist() == [0, 1]


@pytest.mark.real
def test_the_offered_command_switches_fetches_and_embeds(project, model):
    project.phase("01-a", *CHINESE)
    synced = project.json(*COMMAND.split()[1:])
    assert (synced["embedded"], synced["notes"]) == (4, [])
    assert project.json("search", "顾客多久可以拿到钱")["items"][0]["text"].endswith(CHINESE[0])
    assert project.json("search", "红烧肉怎么做才好吃")["items"] == []
