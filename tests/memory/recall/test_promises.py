"""What was put off, and how it is closed."""

import pytest
from kit import texts
from palace_kit import call

TODO = "---\ntitle: Cache the tariff table\n{}---\n\n## Problem\n\nEach ride reads it again.\n"


@pytest.fixture
def shop(project):
    project.phase("01-rides", "Rides are metered", deferred=["Gift cards", "Night fares — already shipped."])
    project.phase("02-fares", "Fares are in cents", deferred=["Student discounts", "Gift cards"], date="2026-03-05")
    project.write("todos/pending/2026-03-02-tariff.md", TODO.format(""))
    return project


def openings(project, *topic):
    return [text.partition("\n")[0] for text in texts(call(project, "promises", *topic))]


def test_each_open_promise_is_listed_once_and_the_newest_first(shop):
    assert openings(shop) == ["Cache the tariff table", "Gift cards", "Student discounts"]


def test_a_topic_narrows_the_list(shop):
    assert openings(shop, "tariff") == ["Cache the tariff table"]
    assert shop.json("promises", "zeppelins")["items"] == []
    assert shop.run("promises", "zeppelins").stdout == b"No open promises.\n"


@pytest.mark.parametrize("place", ["todos/completed", "todos/done", "todos/pending", None])
def test_a_todo_closes_itself_when_it_is_completed_or_deleted(shop, place):
    [todo] = call(shop, "promises", "tariff").items
    (shop.root / todo.source).unlink()
    if place:
        shop.write(
            f"{place}/2026-03-02-tariff.md", TODO.format("status: completed\n" * ("pending" in place) + "a: 1\n")
        )
    assert openings(shop) == ["Gift cards", "Student discounts"]
    assert call(shop, "why", todo.id).status == "superseded"


@pytest.mark.parametrize("topic", ["tariff", "student"])
def test_a_withdrawal_or_a_done_verdict_closes_one_in_any_palace(shop, topic, tmp_path):
    [promise] = call(shop, "promises", topic).items
    call(shop, "supersede", promise.id, withdraw=True)
    assert openings(shop, topic) == []
    call(shop, "supersede", promise.id, undo=True)
    assert len(openings(shop, topic)) == 1
    shop.phase("03-later", "Both are built", date="2026-03-09")
    call(shop, "apply_review", [{"old": promise.id, "new": "D-01", "verdict": "done"}], 3)
    assert call(shop, "promises", topic, settings={"palace": tmp_path / "fresh"}).items == ()


@pytest.mark.parametrize("topic", ["tariff table", "each ride reads it again"])
def test_search_gives_a_deleted_todo_only_with_history(shop, topic):
    [todo] = call(shop, "promises", "tariff").items
    (shop.root / todo.source).unlink()
    found = shop.json("search", topic)
    assert [hit for hit in found["items"] if hit["source"] == todo.source] == []
    assert found["hidden"] == 1
    assert todo.id in [hit["id"] for hit in shop.json("search", topic, "--history")["items"]]


def test_search_still_gives_the_words_that_tell_of_a_kept_promise(shop):
    shop.write("phases/02-fares/02-NOTES.md", "# Notes\n\nWe now cache the tariff table for each ride.\n")
    [todo] = call(shop, "promises", "tariff").items
    (shop.root / todo.source).unlink()
    [hit] = shop.json("search", "tariff table")["items"]
    assert "We now cache the tariff table" in hit["text"]
