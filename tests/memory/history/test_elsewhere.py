"""A checkout's memory is its own files and its own history. What only another branch has is elsewhere."""

import shutil

import pytest
from kit import Checkout, texts
from palace_kit import call, found, sync

REVERSAL = "Loans last a month. Supersedes phase 1 D-01."


@pytest.fixture
def main(project):
    project.phase("01-loans", "Loans last seven days")
    project.phase("03-reminders", "Reminders about loans go out by mail", date="2026-04-01")
    project.commit()
    return project


def try_it(checkout):
    checkout.phase("02-long", REVERSAL)
    checkout.finish("02-long", "Longer loans")
    assert call(checkout, "why", "1 D-01").status == "superseded"
    call(checkout, "curate", 2)


def worktree(main, name="try"):
    main.git("worktree", "add", "-b", name, main.root.with_name(name))
    return Checkout(main.root.with_name(name))


def forget_branch(main):
    main.git("branch", "-D", "try")
    main.git("reflog", "expire", "--expire=now", "--all")


def on_a_branch(main):
    main.git("switch", "-c", "try")
    try_it(main)
    main.commit()
    main.git("switch", "main")


def on_a_deleted_branch(main):
    on_a_branch(main)
    main.git("branch", "-D", "try")


def on_a_branch_that_git_has_forgotten(main):
    on_a_branch(main)
    sync(main)
    forget_branch(main)


def in_a_stash(main):
    main.git("switch", "-c", "try")
    try_it(main)
    main.git("stash", "--include-untracked")


def in_a_worktree(main):
    try_it(worktree(main))


def in_a_removed_worktree(main):
    in_a_worktree(main)
    main.git("worktree", "remove", "--force", main.root.with_name("try"))
    forget_branch(main)


def in_another_clone(main):
    main.git("clone", main.root, main.root.with_name("clone"))
    clone = Checkout(main.root.with_name("clone"))
    clone.git("switch", "-c", "try")
    try_it(clone)
    clone.commit()


@pytest.mark.parametrize(
    "work",
    [
        on_a_branch,
        on_a_deleted_branch,
        on_a_branch_that_git_has_forgotten,
        in_a_stash,
        in_a_worktree,
        in_a_removed_worktree,
        in_another_clone,
    ],
)
def test_unmerged_work_closes_nothing_and_is_found_only_in_history(main, work):
    work(main)
    with main.palace() as palace:
        assert palace.prune(force=True).pruned == 0
        assert palace.why("1 D-01").status == "standing"
        for said in (palace.recall(3).text, palace.wake_up().text, repr(palace.search("loans")), repr(palace.facts())):
            assert "seven days" in said and "a month" not in said
        [hit] = [item for item in palace.search("month", history=True).items if item.kind == "decision"]
        assert (hit.elsewhere, hit.phase) == ("try", "02-long") and hit.citation.endswith("on branch try")
        assert palace.why(hit.id).status == "elsewhere"
        assert REVERSAL in palace.show(hit.drawer).text
        assert "Longer loans" in palace.read_diary()[0].text


@pytest.mark.parametrize("merge", [["--no-ff", "-m", "merge"], ["--squash"]])
def test_once_merged_it_counts(main, merge):
    on_a_branch(main)
    assert call(main, "why", "1 D-01").status == "standing"
    main.git("merge", *merge, "try")
    assert call(main, "why", "1 D-01").status == "superseded"


@pytest.mark.parametrize("line_ends", ["\n", "\r\n"])
def test_a_phase_that_was_cleaned_away_before_the_merge_counts_too(main, line_ends):
    main.git("config", "core.autocrlf", "input")
    side = worktree(main)
    path = side.root / side.phase("02-long", REVERSAL)
    path.write_bytes(path.read_bytes().replace(b"\n", line_ends.encode()))
    side.finish("02-long", "Longer loans")
    sync(side)
    side.archive("v1.0", "02-long")
    side.commit()
    shutil.rmtree(side.planning / "milestones")
    side.commit()
    with main.palace() as kept_open:
        assert kept_open.why("1 D-01").status == "standing"
        main.git("merge", "--no-ff", "-m", "merge", "try")
        assert kept_open.why("1 D-01").status == "superseded"


def test_a_cleaned_phase_keeps_this_checkouts_wording(main):
    main.finish("01-loans", "Loans")
    main.commit()
    sync(main)
    main.git("switch", "-c", "try")
    main.phase("01-loans", "Loans last ninety days")
    main.commit()
    sync(main)
    main.git("switch", "main")
    shutil.rmtree(main.planning / "phases/01-loans")
    assert "seven" in found(main, "loans days") and "ninety" not in found(main, "loans days")
    assert "ninety" not in found(main, "loans days", as_of="2026-03-05")
    marks = {item.text: item.elsewhere for item in call(main, "search", "loans last", history=True).items}
    assert (marks["**D-01:** Loans last ninety days"], marks["**D-01:** Loans last seven days"]) == ("try", None)


def test_a_later_milestone_may_use_a_path_again_on_a_branch(main):
    main.archive("v1.0", "01-loans")
    main.commit()
    sync(main)
    side = worktree(main)
    side.phase("01-loans", "Ladders are lent by the hour")
    sync(side)
    assert found(main, "ladders") == ""


@pytest.mark.parametrize("is_ignored", [False, True])
def test_plans_in_two_worktrees_do_not_mix(project, is_ignored):
    if is_ignored:
        (project.root / ".gitignore").write_text(".planning\n")
    project.phase("01-loans", "Loans last seven days")
    project.commit()
    sides = {"walnut": project, "hazel": worktree(project, "one"), "medlar": worktree(project, "two")}
    for number, (word, side) in enumerate(sides.items(), 1):
        side.plan("02-shelves", f"Build shelves of {word}.")
        side.write(f"phases/02-shelves/02-1{number}-PLAN.md", f"Varnish the shelves of {word}.\n")
        sync(side)
    for word, side in sides.items():
        hits = texts(call(side, "search", "shelves"))
        assert len(hits) == 2 and all(word in hit for hit in hits)
        assert all(other in found(side, "varnish", history=True) for other in sides)


def test_a_ruling_on_another_branchs_wording_does_not_apply_here(main):
    main.phase("02-fines", "Loans of a tool last seven days for members")
    main.commit()
    side = worktree(main)
    side.phase("02-fines", "Loans of a tool last ninety days for members")
    call(side, "supersede", "1 D-01", "2 D-01")
    assert call(main, "why", "1 D-01").status == "standing"


def test_an_ignored_history_survives_a_move_and_a_change_of_branch(project):
    (project.root / ".gitignore").write_text(".planning\n")
    project.phase("01-loans", "Loans last seven days")
    project.finish("01-loans", "Loans")
    project.phase("02-fines", "Fines are one euro")
    project.commit()
    sync(project)
    project.git("switch", "-c", "next")
    shutil.rmtree(project.planning / "phases/01-loans")
    assert "seven days" in found(project, "loans")
    assert "seven days" in found(Checkout(project.root.rename(project.root.with_name("moved"))), "loans")


def test_a_shallow_clone_goes_by_the_branch_that_a_text_was_filed_on(main):
    main.finish("01-loans", "Loans")
    main.commit()
    sync(main)
    on_a_branch(main)
    main.git("rm", "-r", ".planning/phases/01-loans")
    main.commit()
    main.git("clone", "--depth=1", main.root.as_uri(), main.root.with_name("shallow"))
    hits = found(Checkout(main.root.with_name("shallow")), "loans")
    assert "seven days" in hits and "a month" not in hits


def test_projects_that_were_given_one_wing_see_each_other(main, tmp_path):
    other = Checkout(tmp_path / "depot")
    other.phase("01-ladders", "Ladders are lent by the hour")
    other.commit()
    sync(other, wing="tools")
    assert "by the hour" in found(main, "ladders", settings={"wing": "tools"})


def test_an_export_keeps_a_deleted_branch_elsewhere(main, tmp_path):
    in_a_removed_worktree(main)
    lines = list(call(main, "export"))
    with main.palace(palace=tmp_path / "second") as second:
        second.import_export(lines, apply=True)
        assert second.why("1 D-01").status == "standing"
        assert list(second.export()) == lines


def test_what_is_elsewhere_can_be_forgotten(main):
    on_a_branch(main)
    call(main, "forget", call(main, "search", "month", history=True).items[0].drawer)
    assert found(main, "month", history=True) == ""
