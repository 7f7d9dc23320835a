"""What a brief keeps, what it leaves out as noise, and how it quotes."""

import re

import pytest
from palace_kit import call, section

SUBJECTS = "kiln glaze clay wheel shelf crate label stamp mould brush sieve apron ledge cone slab".split()


@pytest.fixture
def shop(project):
    """A history that is long enough to have noise, and has nothing on refunds."""
    for number, subject in enumerate(SUBJECTS, 1):
        folder = f"{number:02}-{subject}"
        ways = ("sorted", "washed", "counted", "weighed", "dried", "packed", "painted", "numbered")
        project.phase(folder, *(f"Each {subject} is {way} in room {number}{k}" for k, way in enumerate(ways)))
        project.finish(
            folder,
            f"A register of every {subject}",
            patterns=[f"A {subject} keeps its place when moved"],
            problems=[(f"A {subject} went astray", f"Nobody signed for {subject} {number}.", f"Sign per {subject}.")],
        )
    project.phase("20-refunds", "Refunds go back to the original card through the gateway", goal="Card refunds.")
    return project


def brief_of(project, phase=20):
    return call(project, "recall", phase)


def test_a_phase_on_a_new_subject_gets_a_short_brief(shop):
    brief = brief_of(shop)
    assert len(brief.items) <= 6 and len(brief.text) < 1500
    assert section(brief.text, "Surprises / gotchas") == "None recalled."


def test_a_quick_tasks_fault_a_todo_and_a_rejected_option_come_in_by_their_subject(shop):
    shop.write(
        "quick/260105-abc-fix-double-refund/SUMMARY.md",
        "# Quick Task: Fix double refund\n\n## Problem\n\nA gateway timeout sent card refunds twice.\n\n"
        "## Fix\n\nSend an idempotency key with each refund.\n",
    )
    shop.write(
        "todos/pending/a.md", "---\ntitle: Partial card refunds through the gateway\n---\n\n## Problem\n\nNone yet.\n"
    )
    shop.write("todos/pending/b.md", "---\ntitle: Oil the hinges\n---\n\n## Problem\n\nThey squeak.\n")
    shop.write(
        "phases/02-glaze/02-DISCUSSION-LOG.md",
        "## Card refunds\n\n| Option | Description | Selected |\n|---|---|---|\n| Vouchers | No gateway | |\n"
        "| Original card | Through the gateway | ✓ |\n",
    )
    text = brief_of(shop).text
    assert "idempotency key" in section(text, "Surprises / gotchas")
    assert "Partial card refunds" in section(text, "Deferred, on this subject") and "hinges" not in text
    assert "Not chosen: Vouchers. Chosen instead: Original card." in section(text, "Tried or rejected")


PITFALLS = (
    "**Researched:** {}\n\n## Critical Pitfalls\n\n### Pitfall 1: Stale clocks\n\n"
    "**What goes wrong:** Tokens expire early.\n\n"
    "**How to avoid:** Allow for skew.\n\n**Phase to address:** Phase 20\n"
)


def test_a_pitfall_that_names_the_phase_comes_first_and_is_marked_as_foreseen(shop):
    shop.write("research/PITFALLS.md", PITFALLS.format("2026-03-01"))
    shop.finish(
        "19-pay", problems=[("Card refunds failed", "The gateway wanted the original card.", "Keep its token.")]
    )
    brief = brief_of(shop)
    first, second = section(brief.text, "Surprises / gotchas").splitlines()
    assert first.startswith("- (Foreseen) Pitfall: Stale clocks.") and "To avoid it: Allow for skew." in first
    assert "Keep its token" in second
    assert ".planning/research/PITFALLS.md addresses it to phase 20" in brief.reasons.values()


def test_the_research_of_a_past_milestone_does_not_name_this_phase(shop):
    shop.write("research/PITFALLS.md", PITFALLS.format("2025-01-01"))
    shop.archive("v1.0", "01-kiln")
    assert "Stale clocks" not in brief_of(shop).text


def test_trouble_that_came_back_is_one_entry_with_its_count(shop):
    issues = [
        "The gateway timed out on card refunds, and the refund was lost.",
        "Card refunds were lost again when the gateway timed out at noon.",
        "A gateway that timed out lost two card refunds.",
    ]
    for number, issue in enumerate(issues, 16):
        shop.finish(f"{number}-pay", problems=[("Gateway timed out", issue, "Retry.")])
    [entry] = section(brief_of(shop).text, "Surprises / gotchas").splitlines()
    assert entry.startswith("- (Met 3 times, in 16, 17, 18) Gateway timed out.")


@pytest.mark.parametrize(
    ("decision", "is_shown"),
    [
        ("No card refunds in this phase", False),
        ("Card refunds are mocked for this phase", False),
        ("Card refunds added in this phase go through the gateway", True),
        ("No card refunds after ninety days", True),
    ],
)
def test_what_held_for_one_phase_is_left_out_unless_it_is_cited(project, decision, is_shown):
    project.phase("01-pay", decision)
    project.phase("02-refunds", "Card refunds")
    project.phase("03-more", "Keep to Phase 1 D-01")
    assert (decision in brief_of(project, 2).text) == is_shown
    assert decision in brief_of(project, 3).text


def test_remarks_on_how_a_plan_was_run_and_tooling_trouble_are_left_out(project):
    project.finish(
        "01-pay",
        decisions=["Tasks 1 and 2 went into a single commit", "Refunds are rounded down"],
        problems=[("Unused import", "ruff flagged the refunds module.", "Removed it.")],
    )
    project.phase("02-refunds", "Card refunds")
    project.phase("03-lint", "Refunds pass it too", goal="Fail on any unused import.")
    text = brief_of(project, 2).text
    assert "rounded down" in text and "single commit" not in text and "ruff" not in text
    assert "ruff flagged" in brief_of(project, 3).text


def test_an_entry_that_is_cut_keeps_the_sentence_that_bears_on_the_phase(shop):
    filler = "Every receipt is printed on thermal paper by the till nearest to the door. " * 2
    aside = "Spare rolls are kept beneath the counter beside the string and the scissors. " * 3
    shop.phase("19-till", f"{filler}{aside}Refunds need the original card at the gateway. Paper is ordered yearly.")
    [entry] = [line for line in brief_of(shop).text.splitlines() if "thermal" in line]
    assert "… Refunds need the original card at the gateway. …" in entry and "yearly" not in entry


def test_show_takes_the_short_citation_and_the_long_one(shop):
    brief = brief_of(shop)
    short = re.search(r"(?m)^- .* (\[\d\d, \w{10}\])$", brief.text)[1]
    item = brief.items[0]
    assert item.citation.startswith("phase ")
    assert call(shop, "show", short).id == call(shop, "show", f"[{item.citation}]").id == item.id


def test_each_reason_names_the_link_the_file_or_the_words(project):
    project.phase(
        "01-a", "Otters guard the weir", "Totals are summed in billing/totals.py", "Invoices carry a watermark"
    )
    project.phase("02-b", "Keep to Phase 1 D-01", "Move totals.py", "The watermark is grey")
    brief = brief_of(project, 2)
    reasons = {item.label: brief.reasons[item.id] for item in brief.items}
    assert "this phase cites it as D-01" in reasons["D-01"]
    assert "both name totals.py" in reasons["D-02"]
    assert "both have the words watermark" in reasons["D-03"]


def test_a_reflection_reaches_later_briefs_and_a_handoff_does_not(shop):
    call(shop, "write_diary", "Card refunds through the gateway took twice as long.", agent="reflection", phase=15)
    call(shop, "write_diary", "Stopped halfway through card refunds at the gateway.", agent="claude")
    text = brief_of(shop).text
    assert "twice as long" in section(text, "Surprises / gotchas") and "halfway" not in text
    assert "twice as long" not in brief_of(shop, 14).text
