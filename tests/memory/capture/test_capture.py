"""Capture is verbatim and idempotent, and a drawer keeps its identity as its file changes and moves."""

import os
import shutil
import time

import pytest
from kit import Checkout, context, tree
from palace_kit import PASSWORD, SECRET, call, files_holding, found, rows, sizes, sql, sync

from phasemem import Refused
from phasemem.deadline import Deadline
from phasemem.errors import NotFound
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey


def decided(project, **options):
    return [fact for fact in call(project, "facts", **options) if fact.predicate == "decided"]


def test_a_second_sync_changes_no_row(project):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    project.finish("01-invoices", "Numbering")
    project.archive("v1.0", "01-invoices")
    project.phase("02-export", f"Read {SECRET}")
    project.commit()
    time.sleep(0.05)  # A file that is younger than a tick of the clock is looked at twice.
    assert sync(project) == {"filed": 2, "refused": 1}
    before = rows()
    assert (sync(project), rows()) == ({"unchanged": 2, "refused": 1}, before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_line_ends_and_encodings_are_kept_but_add_no_item_or_fact(project, encoding):
    text = context("Cafés are billed weekly")
    source = project.write("phases/01-billing/01-CONTEXT.md", text)
    sync(project)
    before, content = sizes(), text.replace("\n", "\r\n").encode(encoding)
    os.utime(project.root / source)
    assert sync(project) == {"unchanged": 1}
    (project.root / source).write_bytes(content)
    sync(project)
    assert (sizes(), call(project, "show", source).content) == (before | {"versions": 2}, content)
    assert [fact.valid_to for fact in decided(project, history=True)] == [None]


def test_an_edit_keeps_the_old_version_and_ends_only_the_facts_that_left(project):
    source = project.phase("01-logs", "Logs are kept 30 days", "Logs are JSON")
    original = (project.root / source).read_bytes()
    (first,) = call(project, "capture")
    project.phase("01-logs", "Logs are kept 90 days", "Logs are JSON")
    (second,) = call(project, "capture")
    assert (second.id, second.outcome) == (first.id, "updated")
    assert ["30 days" in fact.object for fact in decided(project, history=True) if fact.valid_to] == [True]
    assert "30 days" not in found(project, "logs") and "30 days" in found(project, "logs", history=True)
    old, new = call(project, "show", source).versions
    assert new.standing and call(project, "show", source, version=old.hash[:8]).content == original


def test_an_edit_that_keeps_size_and_time_is_still_seen(project):
    path = project.root / project.phase("01-logs", "Logs are kept 30 days")
    sync(project)
    was = path.stat()
    project.phase("01-logs", "Logs are kept 90 days")
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert sync(project) == {"updated": 1}


def test_switching_branches_neither_grows_the_store_nor_retires_the_others_work(project):
    project.phase("01-logs", "Logs are kept 30 days")
    project.commit()
    sync(project)
    project.git("switch", "-c", "longer")
    project.phase("01-logs", "Logs are kept 90 days")
    project.phase("02-alerts", "Alerts go by mail")
    project.commit()
    sync(project)
    before = sizes()
    for branch, stands, other in [("main", "30", "90"), ("longer", "90", "30")] * 2:
        project.git("switch", branch)
        hits = found(project, "logs alerts")
        assert f"{stands} days" in hits and f"{other} days" not in hits
        assert ("by mail" in hits) == (branch == "longer") and "by mail" in found(project, "alerts", history=True)
    assert sizes() == before


PLACES = [
    "milestones/v1.0-phases/02-login",
    "phases/SHOP-02-cart",
    "phases/02.1-hotfix",
    "phases/12A-tax",
    "workstreams/mobile/phases/02-push",
]


@pytest.mark.parametrize("same_words", [False, True])
def test_five_phases_are_five_decisions_and_an_archive_is_never_written(project, same_words):
    for place in PLACES:
        project.phase(place, "Keep it simple" if same_words else f"A rule of {place}")
    assert len(decided(project)) == 5
    project.archive("v1.1", "SHOP-02-cart")
    assert sync(project) == {"moved": 1, "unchanged": 4}
    assert len(decided(project, history=True)) == 5
    assert sum("/v1.1-phases/SHOP-02-cart/" in fact.source for fact in decided(project)) == 1
    archive = tree(project.planning / "milestones")
    project.write("ROADMAP.md", "### Phase 2: Wish lists\n**Goal**: Keep wish lists\n")
    assert call(project, "recall", 2).path is None
    project.phase("02-wishes", "Lists are private")
    assert call(project, "recall", 2).path == ".planning/phases/02-wishes/MEMORY-RECALL.md"
    assert tree(project.planning / "milestones") == archive


@pytest.mark.parametrize("synced_between", [False, True])
def test_a_folders_name_used_again_after_an_archive_is_a_new_phase(project, synced_between):
    project.phase("01-setup", "Builds use make")
    (old,) = call(project, "capture")
    project.archive("v1.0", "01-setup")
    if synced_between:
        sync(project)
    source = project.phase("01-setup", "Deploys use containers")
    assert sync(project).get("filed") == 1
    assert b"Builds use make" in call(project, "show", old.id).content
    assert call(project, "show", source).id != old.id
    assert [fact.valid_to for fact in decided(project, history=True)] == [None, None]


def test_a_file_edited_as_it_is_archived_is_the_same_drawer(project):
    project.phase("01-logs", "Logs are kept 30 days")
    sync(project)
    project.phase("01-logs", "Logs are kept 90 days")
    project.archive("v1.0", "01-logs")
    assert sync(project) == {"updated": 1}


@pytest.mark.parametrize("name", ["02-tax", "03-levies"])
def test_a_renumbered_or_renamed_phase_moves(project, name):
    old = project.root / project.phase("03-tax", "Tax is rounded per line")
    (first,) = call(project, "capture")
    old.rename(old.with_name(f"{name[:2]}-CONTEXT.md"))
    old.parent.rename(old.parent.with_name(name))
    (second,) = call(project, "capture")
    assert (second.id, second.outcome, decided(project)[0].subject) == (first.id, "moved", name)


def test_plans_that_open_alike_are_two_drawers_and_outlive_their_folder(project):
    for number, ending in enumerate(("walnut", "hazel"), 1):
        project.write(f"phases/01-cart/01-0{number}-PLAN.md", "Shared opening. " * 40 + f"\n\n{ending}\n")
    assert sync(project) == {"filed": 2}
    shutil.rmtree(project.planning / "phases")
    assert "walnut" in found(project, "walnut") and "hazel" in found(project, "hazel")


def test_memory_never_feeds_on_its_own_brief(project):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    project.phase("02-export", "Use CSV", goal="Export invoices.")
    first, before = call(project, "recall"), sizes()
    for _ in range(10):
        call(project, "capture")
        assert call(project, "recall").text == first.text
    copy = project.write("copy.md", first.text)
    assert [each.outcome for each in call(project, "capture", first.path, copy)] == ["refused"] * 2
    assert (call(project, "save", first.text).outcome, sizes()) == ("refused", before)


def test_the_same_note_is_saved_once_and_a_similar_one_again(project):
    saved = [call(project, "save", f"Keep logs {days} days") for days in (30, 30, 90)]
    assert [each.outcome for each in saved] == ["filed", "unchanged", "filed"]


def test_a_named_file_goes_to_its_room_and_is_followed(project):
    (project.root / "NOTES.md").write_text("Queues drain nightly.\n")
    assert call(project, "capture", "NOTES.md", room="Ops")[0].room == "ops"
    (project.root / "NOTES.md").write_text("Queues drain hourly.\n")
    assert found(project, "queues", room="ops") == "Queues drain hourly."


def test_a_file_with_a_credential_is_refused_whole_until_it_is_mended(project, home):
    prose = "The API takes Bearer tokens"
    source = project.phase("01-auth", prose, f"Connect to {SECRET}")
    project.phase("02-clients", "Use the API", goal="Call the API with Bearer tokens.")
    line = next(n for n, text in enumerate((project.root / source).read_text().split("\n"), 1) if SECRET in text)
    (refusal,) = call(project, "sync").refusals
    assert refusal.source == source and f"line {line}" in refusal.reason and PASSWORD not in refusal.reason
    brief = call(project, "recall", 2)
    assert "01-CONTEXT.md" in brief.text and prose not in brief.text
    assert files_holding(PASSWORD, home, project.root / brief.path) == []
    project.phase("01-auth", prose)
    assert prose in call(project, "recall", 2).text


KEY = "AKIA" + "Q7ZM4XW2" + "LK9RT5VB"


@pytest.mark.parametrize(
    "write",
    [
        lambda palace, project: palace.save(f"Use {KEY}"),
        lambda palace, project: palace.save("A note", room=KEY),
        lambda palace, project: palace.write_diary(f"Used {KEY}", phase=1),
        lambda palace, project: palace.write_diary("An entry", agent=KEY),
        lambda palace, project: palace.write_diary("An entry", agent=KEY, phase=1),
        lambda palace, project: palace.capture(project.write("a.md", "Text"), room=KEY)[0],
        lambda palace, project: palace.capture(project.write(f"{KEY}.md", "Text"))[0],
        lambda palace, project: palace.capture(project.phase(f"02-{KEY}", "A rule"))[0],
        lambda palace, project: palace.capture(project.write("a.md", f"Use {KEY}".encode("utf-16")))[0],
    ],
    ids=["note", "room", "diary", "agent", "phase agent", "file's room", "file's name", "folder", "utf-16"],
)
def test_a_credential_gets_in_by_no_route(project, home, write):
    project.phase("01-auth", "Use tokens")
    with project.palace() as palace:
        result = write(palace, project)
        palace.sync()
        assert result.outcome == "refused" and KEY not in f"{result}{palace.status()}".upper()
    assert files_holding(KEY, home) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"word " * (2**20 + 1), "5 MB"),
        ("[no-memory]\nText", "no-memory"),
        ("---\nretain: false\n---\nText", "retain"),
        ("---\na: " + "[" * 500 + "]" * 500 + "\n---\n", "front matter"),
    ],
    ids=["large", "marked", "retain", "nested"],
)
def test_a_refused_file_does_not_stop_its_neighbours(project, content, cause):
    project.phase("01-cart", "Carts expire")
    project.write("phases/01-cart/01-01-SUMMARY.md", content)
    assert sync(project) == {"filed": 1, "refused": 1}
    assert cause in call(project, "status").refused[0].reason


def test_odd_files_neither_crash_nor_block_a_sync(project):
    project.phase("01-cart", "Carts expire")
    project.write("phases/01-cart/01-01-PLAN.md", b"")
    project.write("phases/01-cart/01-02-PLAN.md", bytes(range(256)))
    project.phase("02-caf\udce9", "A folder that is not named in UTF-8")
    os.mkfifo(project.planning / "phases/01-cart/01-03-PLAN.md")
    (project.planning / "phases/01-cart/01-04-PLAN.md").symlink_to("missing")
    assert sync(project) == {"filed": 3, "refused": 3}


@pytest.mark.parametrize("link", ["phases/01-cart/01-CONTEXT.md", "phases/01-cart", "phases"])
def test_a_link_out_of_the_project_is_not_followed(project, tmp_path, home, link):
    source = project.phase("01-cart", "Walnut is private")
    (project.planning / link).rename(tmp_path / "outside")
    (project.planning / link).symlink_to(tmp_path / "outside")
    assert sync(project) == {"refused": 1}
    try:
        outcome = call(project, "capture", source)[0].outcome
    except Refused:
        outcome = "refused"
    assert (outcome, files_holding("walnut", home)) == ("refused", [])


def test_only_files_of_the_project_can_be_named(project, tmp_path):
    (tmp_path / "outside.md").write_text("Text")
    with pytest.raises(Refused, match="outside the project"):
        call(project, "capture", tmp_path / "outside.md")
    with pytest.raises(NotFound, match="no file"):
        call(project, "capture", "missing.md")


def test_an_unfinished_catch_up_resumes_newest_first(project):
    class OnePhase(Deadline):
        def __init__(self):
            self.drawers = sizes()["drawers"]

        @property
        def passed(self):
            return sizes()["drawers"] > self.drawers

    newest_first = ["10-d", "9-c", "milestones/v1.10-phases/01-b", "milestones/v1.9-phases/05-a"]
    sources = [project.phase(folder, f"A rule of {folder}") for folder in newest_first]
    with project.served() as palace:
        space = palace.opening.to_write()
        for count in range(1, 5):
            filing.catch_up(space, survey(space), OnePhase())
            assert {source for (source,) in sql("SELECT source FROM drawers")} == set(sources[:count])


def test_folders_with_one_name_and_the_same_words_stay_apart_in_every_checkout(project, tmp_path):
    for place in ("phases", "milestones/v1.0-phases", "workstreams/web/phases", "workstreams/app/phases"):
        project.phase(f"{place}/01-setup", "Builds use make")
    project.commit()
    assert sync(project) == {"filed": 4}
    project.archive("v2.0", "01-setup")
    assert sync(project) == {"moved": 1, "unchanged": 3}
    project.git("clone", project.root, tmp_path / "behind")
    behind = Checkout(tmp_path / "behind")
    for checkout in (behind, project, behind):
        sync(checkout)
        sources = {fact.source for fact in decided(checkout)}
        assert len(sources) == sizes()["drawers"] == 4 and all((checkout.root / each).is_file() for each in sources)


def test_inserting_a_phase_renumbers_the_later_ones_without_mixing_them(project):
    for folder in ("02-tax", "03-export"):
        project.phase(folder, f"A rule of {folder[3:]}")
    sync(project)
    shutil.rmtree(project.planning / "phases")
    for folder in ("02-refunds", "03-tax", "04-export"):
        project.phase(folder, f"A rule of {folder[3:]}")
    assert sync(project) == {"filed": 1, "moved": 2}
    assert all(fact.object.endswith(fact.subject[3:]) for fact in decided(project, history=True))


def test_a_phase_renumbered_with_the_number_in_its_text_is_updated_not_doubled(project):
    project.phase("02-tax", "Tax is rounded per line", title="2 Tax")
    sync(project)
    shutil.rmtree(project.planning / "phases")
    project.phase("03-tax", "Tax is rounded per line", title="3 Tax")
    assert sync(project) == {"updated": 1}
    assert [fact.subject for fact in decided(project, history=True)] == ["03-tax"]


def test_a_later_phase_on_the_same_subject_is_not_taken_for_a_deleted_one(project):
    project.phase("02-polish", "Buttons are round")
    sync(project)
    shutil.rmtree(project.planning / "phases")
    project.phase("09-polish", "Reports load lazily", goal="Speed up the reports.", date="2026-06-01")
    assert (sync(project), len(decided(project))) == ({"filed": 1}, 2)
