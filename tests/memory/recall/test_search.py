import shutil
from pathlib import Path

import pytest
from kit import Checkout, texts
from palace_kit import call

NOTES = {
    "租户": "订单编号按租户递增",
    "户": "订单编号按租户递增",
    "счета": "Счета хранятся пять лет",
    "請求書": "請求書は毎月一日に発行する",
    "キャッシュ": "画像はキャッシュから配信する",
    "송장": "송장은 매월 발행한다",
    "configuracao": "A configuração fica num ficheiro",
    "ＡＰＩ ＬＩＭＩＴ": "The API limit is per minute",
    "retrying": "Failed webhooks are retried twice",
    "user token": "Call refreshUserToken before a request",
    "refresh_user_token": "Call refreshUserToken before a request",
    "maxPoolSize": "Set max_pool_size from the environment",
    "parser": "The HTMLParser is strict",
    "c++": "The engine is written in C++",
    "c#": "The client is written in C#",
    "src/api.py": "Routes live in src/api.py",
    "won't": "We won't support fax",
    "D-04": "See D-04 for limits",
    "AND": "Salt AND pepper",
}


@pytest.fixture
def palace(project):
    with project.palace() as opened:
        yield opened


def test_every_script_and_spelling_finds_its_note_first(palace):
    for note in (*NOTES.values(), "Plan C is unused", "See D-040 and 04 others"):
        palace.save(note)
    assert {query: texts(palace.search(query))[:1] for query in NOTES} == {q: [note] for q, note in NOTES.items()}


@pytest.mark.parametrize(
    "query", ['"', "'", "*", "NOT", "a OR", "NEAR(x y)", "words:", "-x", "^", "(", "%", "\\", "\0x"]
)
def test_query_text_is_never_query_syntax(palace, query):
    palace.save("Prices include tax")
    assert texts(palace.search(query)) == []
    assert texts(palace.search(f"{query} tax")) == ["Prices include tax"]


@pytest.mark.parametrize(
    "legacy", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_streams_are_utf8_whatever_the_locale(project, legacy):
    project.json("save", "-", input=NOTES["租户"].encode(), env=legacy)
    assert NOTES["租户"] in project.run("search", "租户", env=legacy).stdout.decode()


def test_text_outside_any_item_is_a_passage_that_show_accepts(project, palace):
    source = project.plan("01-a", "Build the cart.", body="## Tasks\n\nWarm the zeppelin cache first.")
    (hit,) = palace.search("zeppelin").items
    assert (hit.kind, hit.source, hit.room, hit.phase) == ("passage", source, "planning", "01-a")
    assert "zeppelin" in palace.show(hit.id).text


def test_an_item_is_found_once_with_its_line(project, palace):
    source = project.phase("01-a", "Carts expire", "Zeppelins deliver parcels")
    (hit,) = palace.search("zeppelin").items
    assert (hit.kind, hit.label, hit.valid_from) == ("decision", "D-02", "2026-03-01")
    assert "Zeppelins" in (project.root / source).read_text(encoding="utf-8").splitlines()[hit.line - 1]


def test_room_and_limit_narrow_the_hits(project, palace):
    project.phase("01-a", "Tax is rounded down", "Tax is shown apart")
    project.finish("01-a", problems=[("Tax drifted", "It was rounded twice.", "Round once.")])
    assert [item.kind for item in palace.search("tax", room="problems").items] == ["problem"]
    assert [item.kind for item in palace.search("tax", room="Decisions").items] == ["decision", "decision"]
    assert len(palace.search("tax", limit=1).items) == 1


def test_an_edited_decision_is_found_only_in_history(project, palace):
    project.phase("01-a", "Logs are kept 30 days")
    palace.sync()
    project.phase("01-a", "Logs are kept 90 days")
    assert texts(palace.search("logs kept")) == ["**D-01:** Logs are kept 90 days"]
    ended = {item.text[-7:]: bool(item.valid_to) for item in palace.search("logs kept", history=True).items}
    assert ended == {"30 days": True, "90 days": False}


def test_other_wings_are_searched_only_when_asked(palace, tmp_path):
    with Checkout(tmp_path / "bakery").palace() as other:
        other.save("Ovens preheat at five")
    assert texts(palace.search("ovens")) == []
    assert [item.wing for item in palace.search("ovens", all_wings=True).items] == ["bakery"]


def test_meaning_finds_a_paraphrase_and_nonsense_finds_nothing(model, project):
    project.phase("01-a", "Customers can ask for their money back within a fortnight", "Avatars are cached on disk")
    with project.palace() as palace:
        assert "money back" in texts(palace.search("refund policy"))[0]
        assert texts(palace.search("zxqv plorg")) == []


def test_a_model_in_a_folder_shares_the_downloaded_models_vectors(model, project, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for path in (model.weights, model.tokenizer):
        shutil.copy(path, folder / Path(path).name)
    project.phase("01-a", "Customers can ask for their money back")
    with project.palace() as downloaded, project.palace(model=folder) as copied:
        assert (downloaded.sync().embedded, copied.sync().embedded) == (2, 0)
        assert "money back" in texts(copied.search("refund policy"))[0]


def test_a_damaged_model_leaves_keywords_and_says_so(model, project, tmp_path):
    shutil.copy(model.tokenizer, tmp_path / "tokenizer.json")
    (tmp_path / "model.onnx").write_bytes(Path(model.weights).read_bytes()[:100_000])
    project.phase("01-a", "Refunds take a fortnight")
    with project.palace(model=tmp_path) as palace:
        hits = palace.search("refunds")
    assert "fortnight" in texts(hits)[0] and "cannot be loaded" in hits.notes[0]


def test_the_model_leaves_nothing_in_the_home_folder(model, project, home, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    project.phase("01-a", "Refunds take a fortnight")
    assert project.json("sync", env={"PHASEMEM_HOME": str(tmp_path / "data")})["embedded"] == 2
    assert list(home.iterdir()) == []


def test_a_mistyped_room_is_named(project):
    project.phase("01-cart", "Carts expire")
    [note] = call(project, "search", "carts", room="decision").notes
    assert "nothing is in a room called decision; the rooms are decisions" in note
    assert call(project, "search", "zeppelins", room="decisions").notes == ()
