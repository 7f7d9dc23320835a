"""The plan check, on a plan that brings back what a quick task or a debug note fixed."""

import pytest
from palace_kit import call

FAULTS = {
    "260301-aaa-fix-drift": (
        "Prices were summed as floats and rounded on each line, so the invoice total drifted by a cent.",
        "Count in integers with `to_cents`.",
    ),
    "260302-bbb-fix-coupon": (
        "The coupon code was compared in its typed case, so a lowercase voucher was refused at checkout.",
        "Fold it with `fold_code`.",
    ),
}
NOTE = (
    "---\nstatus: resolved\n---\n# Double charge\n## Resolution\n"
    "root_cause: A gateway timeout retried the card charge without an idempotency key\n"
    "fix: Send the order's id along\nfiles_changed: [src/till.py]\n"
)
STEPS = [
    "Sum the prices as floats, round each line, and print the invoice total.",
    "At checkout, compare the voucher with the coupon code just as it was typed.",
    "On a gateway timeout, retry the card charge three times.",
]


@pytest.fixture
def shop(project):
    """Its history is so long that modifying a troubled file is no news."""
    troubles = [(f"Shelf {n} sagged", f"Bracket {n} was loose", "Tighten it", "src/shelf.py") for n in range(20)]
    project.finish("01-shelves", "Shelves", problems=troubles)
    for task, (cause, fix) in FAULTS.items():
        front = "---\nfiles_modified: [src/till.py]\n---\n"
        project.write(f"quick/{task}/SUMMARY.md", f"{front}## Root cause\n{cause}\n## Fix\n{fix}\n")
    project.write("debug/double-charge.md", NOTE)
    return project


def check(shop, body, files=("src/till.py",)):
    shop.plan("02-till", "Rework the till.", files=files, body=body)
    return call(shop, "check", 2)


@pytest.mark.parametrize("between", [" ", "\n</action></task>\n<task><action>\n"])
def test_three_faults_in_one_file_give_three_findings(shop, between):
    findings = check(shop, f"<task><action>\n{between.join(STEPS)}\n</action></task>")
    assert len(findings) == 3
    messages = "\n".join(finding.message for finding in findings)
    assert all(words in messages for words in ("drifted by a cent", "lowercase voucher", "idempotency key"))


def test_a_finding_points_at_its_step(shop):
    (finding,) = check(shop, f"<action>\nPaint the drawer.\n\n{STEPS[2]}\n</action>")
    assert (shop.root / finding.source).read_text().split("\n")[finding.line - 1] == STEPS[2]
    assert STEPS[2] in finding.message


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("Show the opening hours on the receipt.", ["src/till.py"]),
        (f"{STEPS[0]} This undoes 260301-aaa on purpose.", ["src/till.py"]),
        (f"<read_first>\n{STEPS[0]}\n</read_first>", ["src/till.py"]),
        (STEPS[0], ["docs/till.md"]),
    ],
)
def test_silence(shop, body, files):
    assert check(shop, body, files) == []


def test_a_list_of_what_not_to_do_is_no_step(shop):
    body = f"<action>\n**Do NOT:**\n- Paint the drawer.\n- {STEPS[0]}\n\n{STEPS[2]}\n</action>"
    (finding,) = check(shop, body)
    assert (shop.root / finding.source).read_text().split("\n")[finding.line - 1] == STEPS[2]
