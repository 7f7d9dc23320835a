"""The faults of quick tasks and debug notes, and the findings of code reviews."""

import time

import pytest

from phasemem.planning.reader import read

FLOATS = "Totals were wrong by a cent, because prices were summed as floats."
NOTE = """---
status: resolved
trigger: "Receipts are never mailed"
---

## Symptoms
expected: A receipt arrives
actual: Nothing arrives
errors: SMTPRecipientsRefused 550
reproduction: Pay for a lamp

## Eliminated
- hypothesis: The queue is paused
  evidence: Other jobs run
  timestamp: noon

## Resolution
root_cause: The address keeps a trailing space
fix: Strip it in the form
files_changed:
  - src/forms.py
"""


def faults(text, task="260301-abc-totals"):
    return [each for each in read("summary", text, task).excerpts if each.detail.get("is_task")]


def of_kind(kind, text, artifact="debug"):
    return [each for each in read(artifact, text).excerpts if each.kind == kind]


def test_a_quick_task_gives_its_labelled_fault():
    (fault,) = faults(
        "---\nfiles_modified: [src/total.py]\n---\n# Quick Task 260301-abc: Exact totals\n\n"
        "## Problem\nTotals drift.\n\n## Root Cause\nPrices are floats.\n\n## Fix\nCount in cents.\n"
    )
    assert fault.kind == "problem"
    assert [fault.detail[key] for key in ("title", "symptom", "cause", "fix", "files")] == [
        "Exact totals",
        "Totals drift.",
        "Prices are floats.",
        "Count in cents.",
        ["src/total.py"],
    ]


def test_a_fault_in_running_text_is_told_apart_from_its_fix():
    (fault,) = faults(f"# Exact totals\n\nChanged `total.py` to count in cents. {FLOATS}\n")
    assert (fault.detail["issue"], fault.detail["fix"]) == (FLOATS, "Changed `total.py` to count in cents.")
    assert fault.detail["files"] == ["total.py"]


def test_a_folder_may_be_all_that_says_it_is_a_fix():
    text = "Changed the lamp icon to the lit one.\n"
    assert faults(text) == []
    assert [each.detail["issue"] for each in faults(text, "7-fix-lamp-icon")] == ["Fix lamp icon"]


def test_each_fault_with_a_section_of_its_own_is_an_item():
    sections = "".join(f"### {name} drift\n**Cause:** {name} is a float.\n\n**Fix:** Cents.\n\n" for name in "AB")
    assert [each.detail["cause"] for each in faults(f"## Bugs\n{sections}")] == ["A is a float.", "B is a float."]


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("", f"## Root Cause\n{FLOATS}\n## Fix\nUse cents.\n"),
        ("3-add-gift-cards", "Added gift cards, with a regression test."),
        ("3-add-gift-cards", f"Added gift cards.\n\n## Deviations\n- **Issue:** {FLOATS}\n- **Fix:** Use cents.\n"),
        ("3-fix-typos", "Respelled two words."),
        ("3-fix-totals", f"---\nstatus: halted\n---\n{FLOATS}\n"),
        ("3-fix-roadmap", "---\nfiles_modified: [.planning/ROADMAP.md]\n---\nTicked a box.\n"),
    ],
)
def test_other_work_gives_no_fault(task, text):
    assert faults(text, task) == []


def test_a_debug_note_keeps_its_wording_and_gains_its_symptom():
    (problem,) = of_kind("problem", NOTE)
    assert problem.text == (
        "Receipts are never mailed\nRoot cause: The address keeps a trailing space\nFix: Strip it in the form"
    )
    assert problem.detail["symptom"] == (
        "Actual: Nothing arrives Errors: SMTPRecipientsRefused 550 Expected: A receipt arrives"
    )
    assert (problem.detail["cause"], problem.detail["files"]) == (
        "The address keeps a trailing space",
        ["src/forms.py"],
    )


@pytest.mark.parametrize(
    "body",
    [
        "## Resolution\n```yaml\nroot_cause: >\n  Floats\nfix: Use cents\n```",
        "**Status:** resolved\n## Cause\nFloats\n## Solution\nUse cents",
        "## Ursache\nFloats\n## Gelöst\nUse cents",
        "## Root Cause\nFloats\n## Fix plan\nUse cents",
    ],
)
def test_shapes_of_a_debug_note(body):
    front = "" if "Status" in body or "Gelöst" in body else "---\nstatus: resolved\n---\n"
    (problem,) = of_kind("problem", f"{front}{body}\n")
    assert (problem.detail["cause"], problem.detail["fix"]) == ("Floats", "Use cents")


@pytest.mark.parametrize(
    "entry",
    [
        "- hypothesis: The queue is paused\n  evidence: Other jobs run",
        "- hypothesis: The queue is paused evidence: Other jobs run timestamp: noon",
        "- **The queue is paused** — Other jobs run",
        "- The queue is paused: ELIMINATED — Other jobs run",
        "| Hypothesis | Evidence |\n|---|---|\n| The queue is paused | Other jobs run |",
    ],
)
def test_an_eliminated_hypothesis_is_rejected(entry):
    start, end = NOTE.index("- hypothesis"), NOTE.index("\n## Resolution")
    (rejected,) = of_kind("rejected", f"{NOTE[:start]}{entry}\n{NOTE[end:]}")
    assert rejected.text == "Receipts are never mailed\nNot the cause: The queue is paused\nEvidence: Other jobs run"
    assert [rejected.detail[key] for key in ("options", "why", "chosen", "eliminated")] == [
        ["The queue is paused"],
        "Other jobs run",
        "The address keeps a trailing space",
        True,
    ]


@pytest.mark.parametrize("entry", ["(none)", "- None yet", "- hypothesis: [theory]\n  evidence: [what disproved it]"])
def test_nothing_eliminated(entry):
    assert of_kind("rejected", f"## Eliminated\n{entry}\n") == []


def test_an_absolute_path_gives_its_last_names():
    (problem,) = of_kind("problem", NOTE.replace("src/forms.py", "/srv/work/shop/src/forms.py: strips it"))
    assert problem.detail["files"] == ["shop/src/forms.py"]


def test_the_knowledge_base_gives_each_of_its_entries():
    entry = (
        "## {0}-drift — {0} drifts\n- **Error patterns:** cent\n- **Root cause(s):** Floats\n- **Fix:** Cents\n---\n"
    )
    problems = of_kind("problem", "# Debug Knowledge Base\n" + entry.format("Tax") + entry.format("Total"))
    assert [(each.detail["title"], each.detail["symptom"]) for each in problems] == [
        ("Tax drifts", "cent"),
        ("Total drifts", "cent"),
    ]


def test_review_fix_gives_what_was_fixed_and_what_is_still_owed():
    fixed, skipped = read(
        "review-fix",
        "## Fixed Issues\n### CR-01: Tax is rounded twice\n**Files modified:** `src/tax.py`\n**Commit:** abc1234\n"
        "**Applied fix:** Round once.\n## Skipped Issues\n### WR-02: Carts never expire\n**File:** `src/cart.py:9`\n"
        "**Reason:** Needs a scheduler.\n**Original issue:** Rows pile up.\n"
        "### WR-03: Slow query\n**Reason:** False positive.\n### WR-04: No index\n**Reason:** Already fixed.\n",
    ).excerpts
    assert (fixed.kind, skipped.kind) == ("problem", "deferred")
    assert fixed.detail == {
        "title": "Tax is rounded twice",
        "fix": "Round once.",
        "files": ["src/tax.py"],
        "finding": "CR-01",
        "severity": "critical",
    }
    assert skipped.text == "WR-02: Carts never expire\nRows pile up.\nSkipped: Needs a scheduler."
    assert skipped.detail["files"] == ["src/cart.py"]


@pytest.mark.parametrize(
    ("mark", "ending", "outcomes"),
    [
        ("", "", []),
        (" — fixed-width rows too", "", []),
        ("", "## Earlier findings\n| WR-01 | FIXED | Another matter |", []),
        (" (RESOLVED)", "", [("problem", "Add a scheduler.")]),
        ("", "**Status:** FIXED (commit abc1234) — A nightly job.", [("problem", "A nightly job.")]),
        ("", "## Resolution\n- **WR-01 -- FIXED.** A nightly job.", [("problem", "A nightly job.")]),
        ("", "## Resolution\n| WR-01 | Deferred -- too large |", [("deferred", None)]),
    ],
)
def test_a_review_gives_only_the_findings_that_it_marks(mark, ending, outcomes):
    text = f"## Warnings\n### WR-01: Carts never expire{mark}\n**Issue:** Rows pile up.\n**Fix:** Add a scheduler.\n"
    assert [(each.kind, each.detail.get("fix")) for each in read("review", f"{text}{ending}\n").excerpts] == outcomes


@pytest.mark.parametrize("kind", ["summary", "debug", "review", "review-fix"])
@pytest.mark.parametrize("run", [" ", "\n", "*", "(", "`", "- ", "fix: ", "**a:**\n", "WR-01 | ", "a/", "a. "])
def test_long_runs_are_read_in_linear_time(kind, run):
    filler = run * (40_000 // len(run))
    headings = ("Symptoms", "Eliminated", "Root cause", "Fixed Issues", "WR-01: Drift")
    text = "".join(f"## {heading}\n- WR-02 {filler} end\n" for heading in headings)
    started = time.process_time()
    read(kind, text, "3-fix-totals")
    assert time.process_time() - started < 5


@pytest.mark.parametrize("listed", ["[app/mail.py, web/[id]/page.tsx]", "[app/mail.py](#mail) and `web/[id]/page.tsx`"])
def test_a_bracket_that_opens_a_list_or_a_link_is_no_part_of_a_path(listed):
    note = f"---\nstatus: resolved\n---\n## Resolution\nroot_cause: No host\nfix: Set it\nfiles_changed: {listed}\n"
    [problem] = read("debug", note).excerpts
    assert list(problem.detail["files"]) == ["app/mail.py", "web/[id]/page.tsx"]
