"""A search gives no hits on a subject that the project never touched, and does not lose those that it did."""

import pytest
from kit import texts

from phasemem.memory.recall.search import subject

DECISIONS = (
    "Refunds go back to the card within a fortnight",
    "Parcels are weighed at the depot before a label is printed",
    "The retry loop stops after max_send_attempts tries",
    "Zeppelins deliver to the islands",
    "As faturas são enviadas por correio no primeiro dia do mês",
    "退款在十四天内退回原来的银行卡，为什么这样做见上文",
)
UNTOUCHED = (
    "Why does the camera freeze when a video is printed to the gallery?",
    "How do we train the speech recognition network?",
    "Por que o aplicativo trava ao abrir a câmera no celular?",
    "为什么安卓应用启动时闪退？",
    "啊吧呲嘚额佛歌",
    "zxqv plorg",
)
TOUCHED = {
    "zeppelin": DECISIONS[3],
    "What did we decide about zeppelins?": DECISIONS[3],
    "zeppelin timetable": DECISIONS[3],
    "Which colleague thought up max_send_attempts during onboarding?": DECISIONS[2],
    "Where are parcels weighed before their label gets printed?": DECISIONS[1],
    "Quando as faturas são enviadas?": DECISIONS[4],
    "退款退回哪里？": DECISIONS[5],
}


@pytest.fixture(params=["young", "grown"])
def shop(request, project, monkeypatch):
    if request.param == "grown":
        monkeypatch.setattr(subject, "_YOUNG_SIZE", 0)
    project.phase("01-a", *DECISIONS)
    return project


@pytest.mark.parametrize("has_model", [False, True])
def test_only_a_subject_that_was_touched_gets_hits(shop, has_model, request):
    if has_model:
        request.getfixturevalue("model")
    with shop.palace() as palace:
        assert {query: texts(palace.search(query)) for query in UNTOUCHED} == {query: [] for query in UNTOUCHED}
        firsts = {query: "".join(texts(palace.search(query))[:1]).partition("** ")[2] for query in TOUCHED}
    assert firsts == TOUCHED


def test_words_that_meet_by_chance_are_no_hit_in_a_grown_wing(project):
    project.phase("01-a", *(f"Shelf{n} holds crate{n}" for n in range(300)), "The label cache is emptied nightly")
    with project.palace() as palace:
        assert texts(palace.search("How is the GPU shader cache emptied?")) == []
        assert "nightly" in texts(palace.search("When is the label cache emptied?"))[0]


def test_a_question_about_what_was_put_off_finds_deferred_items(project):
    project.phase("01-a", "Every loader returns a Promise, resolved later", deferred=["Gift cards"])
    project.phase("02-b", "Invoices are sent by post", deferred=["Invoices by fax"])
    with project.palace() as palace:
        everything = palace.search("What did we promise to do later?")
        assert texts(everything) == ["Invoices by fax", "Gift cards"]
        assert "phasemem promises" in everything.notes[0]
        assert texts(palace.search("What did we put off about invoices?"))[0] == "Invoices by fax"
        assert "Promise" in texts(palace.search("Promise"))[0]
