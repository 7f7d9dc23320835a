"""Pruning retires what was deleted on purpose, and nothing that is merely out of sight."""

import shutil

import pytest
from kit import Checkout, plan
from palace_kit import call, found, rows, sync

from phasemem.errors import Refused

PLAN = ".planning/phases/01-cart/01-01-PLAN.md"


@pytest.fixture
def shop(project):
    project.phase("01-cart", "Carts expire")
    project.plan("01-cart", "Build the basket.")
    project.finish("01-cart", "A cart")
    project.phase("02-tax", "Tax is flat")
    project.phase("03-mail", "Receipts are mailed")
    return project


@pytest.fixture(params=["no git", "committed", "ignored"])
def anywhere(shop, request):
    if request.param == "ignored":
        (shop.root / ".gitignore").write_text(".planning\n")
    if request.param != "no git":
        shop.commit()
    sync(shop)
    return shop


@pytest.fixture
def tracked(shop):
    shop.commit()
    sync(shop)
    return shop


def pruned(checkout, **options):
    return [each.source.rpartition("/")[2] for each in call(checkout, "prune", **options).entries]


def test_a_file_deleted_from_its_phase_is_retired_but_not_erased(anywhere):
    content = (anywhere.root / PLAN).read_bytes()
    (anywhere.root / PLAN).unlink()
    assert "basket" in found(anywhere, "basket")
    assert [pruned(anywhere), pruned(anywhere)] == [["01-01-PLAN.md"], []]
    assert found(anywhere, "basket") == ""
    assert "basket" in found(anywhere, "basket", history=True)
    assert call(anywhere, "show", PLAN).content == content


def test_status_names_a_deleted_file_until_it_is_pruned(anywhere):
    assert call(anywhere, "status").deleted == []
    (anywhere.root / PLAN).unlink()
    assert f"(phasemem prune retires them):\n  {PLAN}" in anywhere.run("status").stdout.decode()
    assert pruned(anywhere) == ["01-01-PLAN.md"]
    assert call(anywhere, "status").deleted == []


def test_an_unfinished_phase_that_was_removed_is_retired(anywhere):
    shutil.rmtree(anywhere.planning / "phases/02-tax")
    assert pruned(anywhere) == ["02-CONTEXT.md"]
    assert "Tax is flat" not in call(anywhere, "recall", 3).text + repr(call(anywhere, "facts"))


def test_a_finished_phase_that_was_cleaned_away_stays_and_is_marked(anywhere):
    shutil.rmtree(anywhere.planning / "phases/01-cart")
    done = call(anywhere, "prune", force=True)
    assert (done.pruned, done.kept) == (0, (".planning/phases/01-cart",))
    [item] = call(anywhere, "search", "expire").items
    assert not item.present and "folder gone" in item.citation


def test_an_archive_move_or_a_renumbering_prunes_nothing(anywhere):
    anywhere.archive("v1.0", "01-cart", "02-tax")
    folder = (anywhere.planning / "phases/03-mail").rename(anywhere.planning / "phases/04-mail")
    (folder / "03-CONTEXT.md").rename(folder / "04-CONTEXT.md")
    assert pruned(anywhere) == []


def test_an_archived_phase_that_was_cleaned_away_stays_even_without_a_summary(anywhere):
    anywhere.archive("v1.0", "01-cart", "02-tax")
    sync(anywhere)
    shutil.rmtree(anywhere.planning / "milestones")
    assert pruned(anywhere) == []


def test_a_finished_phase_whose_folder_keeps_only_a_stray_file_is_kept(anywhere):
    for path in (anywhere.planning / "phases/01-cart").iterdir():
        path.unlink()
    anywhere.write("phases/01-cart/.gitkeep", "")
    assert pruned(anywhere) == []


def test_a_missing_planning_folder_prunes_nothing(tracked):
    opening = "Follow the template. " * 30
    for number, word in ((1, "walnut"), (2, "hazel")):
        tracked.write(f"phases/02-tax/02-0{number}-PLAN.md", plan(opening, body=f"Sell {word}."))
    tracked.commit()
    sync(tracked)
    tracked.planning.rename(tracked.root / "away")
    assert tracked.run("hook", "ship:post", env={"PHASEMEM_ENABLED": "1"}).returncode == 0
    assert pruned(tracked, force=True) == []
    (tracked.root / "away").rename(tracked.planning)
    assert "walnut" in found(tracked, "walnut") and "hazel" in found(tracked, "hazel")
    assert (rows()["prunings"], tracked.git("status", "--porcelain")) == ([], "")


def test_when_most_files_vanish_at_once_it_takes_force(anywhere):
    for number in range(10, 16):
        anywhere.phase(f"{number}-extra{number}", f"Rule {number}")
    sync(anywhere)
    for folder in anywhere.planning.glob("phases/1*"):
        shutil.rmtree(folder)
    done = call(anywhere, "prune")
    assert done.pruned == 0 and "--force" in done.notes[0]
    assert len(pruned(anywhere, force=True)) == 6


def test_a_preview_writes_nothing_and_works_read_only(anywhere):
    (anywhere.root / PLAN).unlink()
    assert pruned(anywhere, dry_run=True, settings={"read_only": True}) == pruned(anywhere, dry_run=True) != []
    with pytest.raises(Refused):
        pruned(anywhere, settings={"read_only": True})
    assert rows()["prunings"] == []


def test_undo_goes_back_one_pruning_at_a_time_and_is_not_overruled(anywhere):
    for path in (PLAN, ".planning/phases/02-tax/02-CONTEXT.md"):
        (anywhere.root / path).unlink()
        pruned(anywhere)
    assert pruned(anywhere, undo=True, dry_run=True) == ["02-CONTEXT.md"]
    assert [pruned(anywhere, undo=True) for _ in range(3)] == [["02-CONTEXT.md"], ["01-01-PLAN.md"], []]
    assert pruned(anywhere) == []
    assert "basket" in found(anywhere, "basket")
    assert len(pruned(anywhere, force=True)) == 2


def test_a_pruned_file_that_returns_stands_again(anywhere):
    (anywhere.root / PLAN).unlink()
    pruned(anywhere)
    anywhere.plan("01-cart", "Build the basket.")
    assert "basket" in found(anywhere, "basket")


def test_a_pruned_phase_that_returns_and_is_finished_is_not_lost_when_cleaned_away(anywhere):
    shutil.rmtree(anywhere.planning / "phases/02-tax")
    pruned(anywhere)
    anywhere.phase("02-tax", "Tax is flat")
    anywhere.finish("02-tax", "Tax tables")
    call(anywhere, "curate", 2)
    shutil.rmtree(anywhere.planning / "phases/02-tax")
    assert "Tax is flat" in found(anywhere, "flat")


def test_pruning_a_statement_reopens_what_it_closed(anywhere):
    anywhere.phase("04-keep", "Carts are kept. Supersedes phase 1 D-01.")
    assert call(anywhere, "why", "1 D-01").status == "superseded"
    shutil.rmtree(anywhere.planning / "phases/04-keep")
    pruned(anywhere)
    assert call(anywhere, "why", "1 D-01").status == "standing"


def test_a_file_that_was_captured_by_name_is_pruned_once_deleted(anywhere):
    design = anywhere.root / "DESIGN.md"
    design.write_text("Shelves are made of walnut.\n")
    call(anywhere, "capture", design)
    design.unlink()
    assert (pruned(anywhere), found(anywhere, "walnut")) == (["DESIGN.md"], "")


def test_notes_and_diary_entries_are_never_pruned(anywhere):
    call(anywhere, "save", "Deploys freeze on Fridays")
    call(anywhere, "write_diary", "Tax was hard", phase=2)
    assert pruned(anywhere, force=True) == []


def more_work(checkout):
    checkout.phase("04-gifts", "Gifts are wrapped")
    checkout.plan("02-tax", "Look up the rates.")
    sync(checkout)


def test_another_branch_prunes_nothing(tracked):
    tracked.git("checkout", "-b", "gifts")
    more_work(tracked)
    tracked.commit()
    tracked.git("checkout", "main")
    assert pruned(tracked, force=True) == []


def test_a_branch_that_archived_its_work_before_it_was_committed_prunes_nothing(tracked):
    tracked.git("checkout", "-b", "gifts")
    more_work(tracked)
    tracked.archive("v1.0", "04-gifts", "02-tax")
    tracked.commit()
    tracked.git("checkout", "main")
    assert pruned(tracked) == []


def test_an_older_commit_prunes_nothing(tracked):
    more_work(tracked)
    tracked.commit()
    tracked.git("checkout", "HEAD~1")
    assert pruned(tracked) == []


@pytest.mark.parametrize("stashes", [1, 2])
def test_stashed_work_is_not_pruned(tracked, stashes):
    more_work(tracked)
    for turn in range(stashes):
        (tracked.root / "scratch.txt").write_text(str(turn))
        tracked.git("stash", "--include-untracked")
    assert pruned(tracked) == []


def test_a_sparse_checkout_prunes_nothing(tracked):
    tracked.git("sparse-checkout", "set", ".planning/phases/01-cart", ".planning/phases/03-mail")
    assert not (tracked.planning / "phases/02-tax").exists()
    assert pruned(tracked) == []


def test_worktrees_do_not_prune_one_anothers_files(tracked, tmp_path):
    tracked.git("worktree", "add", tmp_path / "side")
    side = Checkout(tmp_path / "side")
    more_work(side)
    assert pruned(tracked) == []
    (side.root / PLAN).unlink()
    assert pruned(side) == ["01-01-PLAN.md"]
    assert ("basket" in found(tracked, "basket"), found(side, "basket")) == (True, "")


def test_a_committed_deletion_is_pruned(tracked):
    tracked.git("rm", PLAN)
    tracked.commit()
    assert pruned(tracked) == ["01-01-PLAN.md"]
