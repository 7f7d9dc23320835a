"""What happens when a phase ships."""

import pytest
from kit import Checkout, tree
from palace_kit import call, found, rows, sql, sync

from phasemem.errors import Refused

LESSON = "Webhook signatures must be verified against the raw request body"


@pytest.fixture
def shop(project):
    project.phase("02-jobs", "Jobs run on Redis", "Avatars are cached", date="2026-02-01")
    project.phase(
        "05-store",
        "Jobs move to Postgres. Supersedes phase 2 D-01.",
        "Thumbnails are never kept. Amends phase 2 D-02.",
        deferred=["Priority lanes"],
        date="2026-05-01",
    )
    project.finish("05-store", "A jobs table", patterns=[LESSON], problems=[("Deadlock", "Two locks", "Take one")])
    project.write("phases/05-store/05-LEARNINGS.md", "# Learnings\n\n## Lessons\n\n### Clocks drift\nAsk the server.\n")
    project.plan("05-store", "Try the abandoned approach.")
    project.commit()
    sync(project)
    (project.planning / "phases/05-store/05-01-PLAN.md").unlink()
    return project


def parts(checkout, phase):
    [entry] = call(checkout, "read_diary", phase=phase)
    return dict(part.split(":\n", 1) for part in entry.text.split("\n\n")[1:])


def of_wing(name):
    [(wing,)] = sql(f"SELECT id FROM wings WHERE name = '{name}'")
    owned = [
        sql(f"SELECT * FROM {table} WHERE wing = {wing}") for table in ("drawers", "versions", "items", "prunings")
    ]
    return [*owned, sql(f"SELECT facts.* FROM facts JOIN readings ON reading = id WHERE wing = {wing}")]


def test_shipping_three_times_leaves_what_once_leaves_and_other_wings_alone(shop, tmp_path):
    other = Checkout(tmp_path / "bank")
    other.finish("05-store", "A vault", patterns=[LESSON])
    other.plan("05-store", "Try the abandoned approach.")
    sync(other)
    (other.planning / "phases/05-store/05-01-PLAN.md").unlink()
    theirs, files, states, replies = of_wing("bank"), tree(shop.planning), [], []
    for _ in range(3):
        replies.append(shop.json("hook", "ship:post", "--phase", 5, env={"PHASEMEM_CROSS_PROJECT_TUNNELS": "1"}))
        states.append({name: held for name, held in rows().items() if name not in ("runs", "sqlite_sequence")})
    told = [(each["status"], each["diary"]["outcome"], each["pruned"], each["tunnels"]) for each in replies]
    assert told == [("done", "filed", 1, 1), ("done", "unchanged", 0, 0), ("done", "unchanged", 0, 0)]
    assert states[0] == states[1] == states[2]
    assert (of_wing("bank"), tree(shop.planning)) == (theirs, files)


def test_the_diary_entry_has_its_five_parts(shop):
    call(shop, "curate", 5)
    told = parts(shop, 5)
    assert list(told) == ["Delivered", "Decided", "Reversed", "Went wrong", "Deferred"]
    assert "Jobs run on Redis (replaced by D-01)" in told["Reversed"]
    assert "Avatars are cached (amended by D-02)" in told["Reversed"]


def test_an_entry_tells_what_its_phase_decided_whatever_came_of_it_later(shop):
    call(shop, "curate", 2)
    assert list(parts(shop, 2)) == ["Decided"]
    assert "Jobs run on Redis" in parts(shop, 2)["Decided"]


def test_the_entry_is_updated_in_place_after_a_ruling(shop):
    call(shop, "curate", 5)
    call(shop, "supersede", "2 D-01", "5 D-01", undo=True)
    assert len(call(shop, "read_diary", phase=5)) == 1
    assert "Redis" not in parts(shop, 5)["Reversed"]


def test_the_entry_follows_a_correction_to_its_source(project):
    project.phase("01-money", "Money is stored as whole cents.")
    project.finish("01-money", "A ledger of payments")
    call(project, "curate", 1)
    project.phase("01-money", "Money is stored as a decimal.")
    for text in (call(project, "read_diary")[0].text, call(project, "wake_up").text):
        assert "as a decimal" in text and "whole cents" not in text


def test_a_forgotten_entry_is_not_written_again(shop):
    call(shop, "forget", call(shop, "curate", 5).diary.id)
    assert "forgotten" in " ".join(call(shop, "curate", 5).notes)
    assert call(shop, "read_diary") == []


def test_a_broken_git_stops_pruning_alone(shop):
    (shop.root / ".git/packed-refs").write_text("torn\n")
    done = call(shop, "curate", 5)
    assert (done.pruned, done.diary.outcome, done.learnings) == (0, "filed", 1)
    assert "git could not" in done.notes[0]
    assert "abandoned" in found(shop, "abandoned")


@pytest.mark.parametrize(("table", "task"), [("prunings", "prune"), ("versions", "diary")])
def test_a_task_that_crashes_does_not_stop_the_others(shop, table, task):
    sql(f"CREATE TRIGGER broken BEFORE INSERT ON {table} BEGIN SELECT RAISE(ABORT, 'torn page'); END")
    done = shop.json("curate", "--phase", 5, code=1)
    assert list(done["failed"]) == [task]
    assert (done["pruned"], bool(done["diary"]), done["learnings"]) == (task != "prune", task != "diary", 1)
    assert "torn page" in shop.json("hook", "ship:post", "--phase", 5)["reason"]


def test_with_the_diary_off_the_rest_is_still_done(shop):
    done = call(shop, "curate", 5, settings={"diary_journal": False})
    assert (done.diary, done.pruned, call(shop, "read_diary")) == (None, 1, [])


def test_when_every_phase_is_archived_the_missing_entries_are_caught_up(shop):
    shop.archive("v1.0", "02-jobs", "05-store")
    done = call(shop, "curate")
    assert (done.phase, done.failed) == (None, {})
    assert "Reversed" in parts(shop, "05-store")


def test_only_the_shipped_phases_candidates_are_listed(shop):
    shop.phase("06-faces", "Avatars are no longer cached")
    assert [len(call(shop, "curate", number).candidates) for number in (5, 6)] == [0, 1]


def test_a_read_only_palace_is_not_curated(shop):
    before = rows()
    with pytest.raises(Refused):
        call(shop, "curate", 5, settings={"read_only": True})
    assert rows() == before
