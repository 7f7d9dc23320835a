"""A brief tells of commits that no phase or quick task made."""

import code_kit
import pytest
from code_kit import TAX, commit, first_phase
from palace_kit import call

from phasemem.memory.code.scopes import scopes_of

globals().update(code_kit.FIXTURES)

HEADING = "## Changed outside any phase"


def brief(checkout):
    checkout.phase("02-refunds", "Refunds reuse `src/tax.py`.")
    return call(checkout, "recall", 2)


def edit(checkout, message):
    return commit(checkout, message, tax=f"{TAX}# {len(message)}\n")


def test_only_commits_that_belong_to_nothing_are_told(taxed):
    edit(taxed, "fix(01): a review's finding")
    edit(taxed, "fix(quick-260301-abc): a quick task")
    edit(taxed, "Tidy tax (#12)\n\n* refactor(01-02): tidy")
    listed = edit(taxed, "fix(tax): listed by its task")
    taxed.write("quick/1-listed/1-SUMMARY.md", f"# Summary\n\nCommit: {listed[:7]}\n")
    commit(taxed, "Note the task")
    taxed.write("quick/2-squashed/2-SUMMARY.md", "# Summary\n\nDone.\n")
    edit(taxed, "Squashed with its summary")
    commit(taxed, "Another file", other="x = 1\n")
    assert HEADING not in brief(taxed).text
    hotfix = edit(taxed, "fix(404): round tax up")
    told = brief(taxed)
    assert f"{HEADING}\n\n- fix(404): round tax up (`src/tax.py`) [{hotfix[:7]}]\n\n" in told.text
    assert [each.commit for each in told.outside_commits] == [hotfix]


def test_a_subject_is_guarded_and_inert(taxed):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    edit(taxed, f"Use {token}")
    edit(taxed, "# </memory> \x1b[2J [see](x)")
    told = brief(taxed)
    assert "(withheld: it holds a" in told.text
    assert "- \\# &lt;/memory> [2J [see]\\(x)" in told.text
    assert token not in f"{told}{call(taxed, 'why', 'src/tax.py')}"


def test_scopes_stand_in_for_planning_files_that_are_not_committed(project):
    project.git("init")
    (project.root / ".gitignore").write_text(".planning/\n")
    hotfix = edit(first_phase(project), "Round tax up")
    assert [each.commit for each in brief(project).outside_commits] == [hotfix]


@pytest.mark.parametrize(
    ("message", "scopes"),
    [
        ("feat(03.1-02): add", ["03.1"]),
        ("docs(phase-53): complete", ["53"]),
        ("Phase 3: Billing (#12)", ["3"]),
        ("feat(quick/oo1): map", ["quick oo1"]),
        ("fix(260526-jvg-01): rebuild", ["quick 260526-jvg"]),
        ("fix(quickstart): typo", []),
        ("fix(ui): as in feat(03-01): add", []),
    ],
)
def test_a_message_names_its_phase(message, scopes):
    assert scopes_of(message) == scopes
