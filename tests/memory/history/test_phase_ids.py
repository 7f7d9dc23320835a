"""Citations, reversals, deferrals and `requires` reach the right phase under every convention."""

import pytest
from kit import context, summary

#: Three folders, and how a text names the first and the third.
CONVENTIONS = {
    "plans of plain phases": (("02-loans", "02.1-fines", "03-mail"), "Phase 2-01", "Phase 3-01"),
    "project code": (("CK-01-loans", "CK-02-fines", "CK-03-mail"), "Phase CK-01", "Phase CK-03"),
    "milestone-prefixed": (("02-09-loans", "02-10-fines", "03-01-mail"), "Phase 2-09", "Phase 3-01"),
    "bracket": (("CK.01-01-loans", "CK.02-01-fines", "CK.02-02-mail"), "[CK.01] 01", "[CK.02] 02"),
    "custom": (("LOANS-loans", "FINES-fines", "MAIL-mail"), "Phase LOANS", "Phase MAIL"),
}


@pytest.mark.parametrize(("folders", "first", "third"), CONVENTIONS.values(), ids=CONVENTIONS)
def test_text_reaches_the_phase_that_it_names(project, folders, first, third):
    loans, fines, mail = (f"phases/{folder}" for folder in folders)
    project.write(f"{loans}/CONTEXT.md", context("A loan lasts a week.", "Loans are on paper.", date="2026-01-01"))
    project.write(f"{loans}/SUMMARY.md", summary("Loans", date="2026-01-02"))
    reversal = f"Loans are in SQLite. Supersedes {first} D-02."
    idea = f"Texting members belongs in {third}."
    project.write(f"{fines}/CONTEXT.md", context("A fine is a euro.", reversal, date="2026-02-01", deferred=[idea]))
    project.write(f"{fines}/SUMMARY.md", summary("Fines", requires=[folders[0]], date="2026-02-02"))
    project.write(f"{mail}/CONTEXT.md", context("Mail is plain.", f"Remind late, per {first} D-01.", date="2026-03-01"))
    project.write("STATE.md", f"## Decisions\n- [{first}]: Mail goes at dawn\n- [{third}]: Mail goes at dusk\n")
    with project.palace() as palace:
        assert palace.why(f"{first} D-02").item.superseded_by
        facts = {(fact.predicate, fact.object) for fact in palace.facts()}
        assert {("requires", folders[0]), ("deferred_to", folders[2])} <= facts
        assert [each.source for each in palace.why(f"{first} D-01").cited_by] == [f".planning/{mail}/CONTEXT.md"]
        recalled = "\n".join(item.text for item in palace.recall(folders[2]).items if not item.valid_to)
    assert idea in recalled and "at dawn" in recalled
    assert "on paper" not in recalled and "at dusk" not in recalled


def test_backlog_idea_closes_nothing_until_it_is_carried_out(project):
    project.phase("01-loans", "Loans are on paper.")
    project.phase("999.1-idea", "Loans are in SQLite. Supersedes Phase 1 D-01.", date="2026-04-01")
    with project.palace() as palace:
        assert not palace.why("1 D-01").item.superseded_by
        project.finish("999.1-idea", "A database", date="2026-04-02")
        assert palace.why("1 D-01").item.superseded_by
