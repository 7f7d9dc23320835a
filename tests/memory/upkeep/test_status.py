"""`status` says what the palace holds and all that it does not, and writes nothing."""

from kit import tree
from palace_kit import SECRET, call, sync

from phasemem import log


def test_status_and_doctor_create_nothing(project, home):
    source = project.phase("01-cart", "Carts expire")
    status = call(project, "status")
    assert (status.wing, status.drawers, status.uncaptured) == ("shop", 0, [source])
    assert "fail" not in {check.status for check in call(project, "doctor")}
    assert tree(home) == {}


def test_filed_uncaptured_refused_and_unread_are_told_apart(project):
    for rule in ("Carts expire daily", "Carts expire weekly"):
        project.phase("01-cart", rule)
        sync(project)
    unread = project.write("phases/01-cart/01-01-SUMMARY.md", "---\nprovides:\n  - A cart\n}{ not a field\n---\n")
    sync(project)
    waiting, refused = project.plan("01-cart", "Build it."), project.phase("02-tax", SECRET)
    status = call(project, "status")
    assert (status.drawers, status.rooms) == (2, {"decisions": 1, "milestones": 1})
    assert status.uncaptured == [waiting]
    assert ({each.source for each in status.refused}, {each.source for each in status.unread}) == ({refused}, {unread})


def test_skips_are_this_projects_latest_newest_first(project):
    for number in range(30):
        log.write("warning", "skip", project=str(project.root), point="plan:pre", reason=f"cause {number}")
    log.write("warning", "skip", project="another", point="plan:pre", reason="not ours")
    assert [skip.reason for skip in call(project, "status").skips] == [f"cause {n}" for n in range(29, 9, -1)]
    assert any("cause 29" in check.detail for check in call(project, "doctor"))
