"""Items whose words come from several places of a file: their ids, their keywords, and forgetting."""

import shutil

from palace_kit import call, found

from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture.digest import digest
from phasemem.model import make_id

SUMMARY = "# Fix totals\n\nTotals were wrong at the Zanzibar till, because of floats.\n\n## Fix\nCount in cents.\n"
NOTE = (
    "---\nstatus: resolved\n---\n# Lost receipts\n## Symptoms\nerrors: SMTPRecipientsRefused\n"
    "## Eliminated\n- The queue is paused: other jobs run\n"
    "## Resolution\nroot_cause: The Zanzibar relay drops them\nfix: Use another relay\n"
)


def digested(kind, text, source=".planning/quick/3-totals/SUMMARY.md", forgotten=()):
    drawer = Drawer("drawer", "phase", "SUMMARY.md", kind, "room", source)
    return digest(drawer, text.encode(), True, forgotten)


def ids_by_kind(result):
    return {excerpt.kind: item_id for item_id, _, _, excerpt in result.items}


def test_a_fault_is_the_same_item_after_archiving(project):
    project.write("quick/3-totals/3-SUMMARY.md", SUMMARY)
    (before,) = [item for item in call(project, "search", "Zanzibar").items if item.kind == "problem"]
    (project.planning / "milestones").mkdir()
    shutil.move(project.planning / "quick", project.planning / "milestones" / "v1.0-quick")
    assert call(project, "show", before.id).text == before.text
    archived = digested("summary", SUMMARY, ".planning/milestones/v1.0-quick/3-totals/SUMMARY.md")
    assert archived.items == digested("summary", SUMMARY).items


def test_a_phase_has_no_fault_of_its_own():
    assert "problem" not in ids_by_kind(digested("summary", SUMMARY, ".planning/phases/03-fix-totals/SUMMARY.md"))


def test_a_fault_does_not_bring_back_the_words_of_a_forgotten_item():
    ids = ids_by_kind(digested("summary", SUMMARY))
    assert set(ids) == {"delivery", "problem"}
    after = digested("summary", SUMMARY, forgotten={ids["delivery"]})
    assert "Zanzibar" not in f"{after.items}{after.passages}{after.facts}"


def test_an_eliminated_hypothesis_does_not_bring_back_a_forgotten_cause():
    ids = ids_by_kind(digested("debug", NOTE))
    after = digested("debug", NOTE, forgotten={ids["problem"]})
    assert "Zanzibar" not in f"{after.items}{after.passages}"
    assert set(ids_by_kind(digested("debug", NOTE, forgotten={ids["rejected"]}))) == {"problem"}


def test_a_note_whose_fix_is_newly_understood_answers_to_its_old_id():
    text = "## Root cause\nThe relay drops them\n## Resolution\nFixed by another relay.\n"
    old_id = make_id("drawer", "surprise", "Root cause: The relay drops them")
    ((_, _, _, problem),) = digested("debug", text).items
    assert (problem.kind, problem.detail["formerly"]) == ("problem", [old_id])
    assert digested("debug", text, forgotten={old_id}).items == []


def test_an_error_message_finds_its_problem(project):
    project.write("debug/lost-receipts.md", NOTE)
    assert "Use another relay" in found(project, "SMTPRecipientsRefused")
