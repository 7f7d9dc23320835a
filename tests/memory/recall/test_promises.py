"""What was put off, and how it is closed."""

import pytest
from kit import context, texts
from palace_kit import call, section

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


@pytest.mark.parametrize("status", ["cancelled", "wontfix", "won't do", "obsolete"])
def test_a_todo_that_was_called_off_is_closed(shop, status):
    shop.write("todos/pending/2026-03-02-tariff.md", TODO.format(f"status: {status}\n"))
    assert openings(shop) == ["Gift cards", "Student discounts"]


def test_a_remark_that_nothing_was_put_off_and_a_report_on_matched_todos_are_no_promises(project):
    remarks = [
        "No new ideas came up — discussion stayed within phase scope.",
        "None else — discussion stayed within it.",
    ]
    report = "### Reviewed Todos (not folded)\n- Night fares: a keyword match only, and for Phase 2.\n"
    text = context("Rides are metered", deferred=["Keyword search — Phase 2", *remarks])
    project.write("phases/01-rides/01-CONTEXT.md", text.replace("</deferred>", f"\n{report}</deferred>"))
    project.phase("02-fares", "Fares are in cents", date="2026-03-05")
    project.plan("02-fares", "Add keyword search.")
    assert openings(project) == ["Keyword search — Phase 2"]
    assert [item.text for item in call(project, "recall", 2).items if item.kind == "deferred"] == openings(project)
    assert call(project, "check", 2) == []


def test_a_todo_is_not_put_off_to_the_phases_that_it_depends_on(project):
    todo = (
        "---\ntitle: Raids\n---\n## Problem\n**Depends on:** Phase 2 (loot), Phase 3.1 (teams). Build it in Phase 4.\n"
    )
    project.write("todos/pending/2026-01-02-raids.md", todo)
    for folder in ("02-loot", "03.1-teams", "04-bosses"):
        project.phase(folder, f"Work on {folder}")
    briefs = [call(project, "recall", number).text for number in (2, "3.1", 4)]
    assert ["Deferred to this phase" in text for text in briefs] == [False, False, True]
    assert "Raids" in section(briefs[2], "Deferred to this phase")
