"""Recall for a plan, a file, an error and a change."""

import os

import pytest
from kit import texts, tree
from palace_kit import SECRET, call, section

from phasemem.errors import NotFound, Refused, UsageError

TOTALS = "src/billing/totals.py"
ROUNDING = ("Totals were off by a cent", "Tax was rounded on each line and again on the total", "Round once", TOTALS)
SETTINGS = (
    "Tests need SECRET_KEY",
    "In a worktree `pytest` failed with `ValidationError: SECRET_KEY Field required`, since `.env` is not there",
    "Export SECRET_KEY before the run",
)
UNUSED = ("Unused import", "`ruff check` failed with F401 on `decimal`", "Removed it", "src/billing/tax.py")
PHOTOS = ("Photos were sideways", "The EXIF orientation was ignored", "Transpose on upload", "web/photos.ts")
CENTS = f"`{TOTALS}` never uses a float: amounts are whole cents"

TRACE = """\x1b[31mTraceback (most recent call last):\x1b[0m
  File "/home/ci/work/{folder}/src/shop/main.py", line {line}, in <module>
    settings = Settings()
  File "/opt/venv/lib/python3.12/site-packages/pydantic/main.py", line 214, in __init__
pydantic_core._pydantic_core.ValidationError: 1 validation error for Settings
SECRET_KEY
  \x1b[1mField required\x1b[0m [type=missing, input_value={{}}] at 0x{address}
"""


@pytest.fixture
def shop(project):
    project.phase("01-billing", CENTS, "Photos are square", date="2026-01-01")
    project.finish("01-billing", "Billing", problems=[ROUNDING, SETTINGS, UNUSED, PHOTOS], date="2026-01-02")
    project.phase("02-invoices", "Invoices have no gaps", date="2026-02-01")
    return project


def invoice_plan(shop):
    body = "Sum the whole cents of each line, with no float.\n<verify>uv run pytest && ruff check</verify>"
    return shop.plan("02-invoices", "Add the tax to an invoice's total", files=[TOTALS], body=body)


def recall(shop, **asked):
    return call(shop, "recall", **asked)


def test_a_plan_gets_its_files_faults_its_tools_traps_and_what_binds_it(shop):
    found = recall(shop, plan=invoice_plan(shop))
    assert "off by a cent" in section(found.text, "Went wrong before")
    assert "SECRET_KEY" in section(found.text, "Traps of the tools")
    assert "F401" in section(found.text, "Traps of the tools")
    assert "whole cents" in section(found.text, "Still stands")
    assert "Photos" not in found.text
    assert f"the plan changes {TOTALS}" in "".join(found.reasons.values())
    assert "the plan runs pytest" in "".join(found.reasons.values())


def test_a_plan_is_told_of_its_files_bug_though_it_shares_no_word_with_it(shop):
    source = shop.plan("02-invoices", "Tidy the layout", files=[TOTALS])
    assert "off by a cent" in recall(shop, plan=source).text


def test_a_plan_is_not_told_of_its_own_summary_or_of_later_phases(shop):
    source = invoice_plan(shop)
    shop.finish("02-invoices", problems=[("Total overflowed", "The tax total was too wide", "Widen", TOTALS)])
    shop.phase("03-credits", f"`{TOTALS}` must sum the credit lines in whole cents", date="2026-04-01")
    found = recall(shop, plan=source)
    assert "off by a cent" in found.text
    assert "overflowed" not in found.text
    assert "credit" not in found.text


def test_trouble_that_came_back_is_one_entry_with_its_count(shop):
    shop.finish("02-invoices", problems=[SETTINGS])
    shop.phase("03-credits", "Credits are lines", date="2026-04-01")
    source = shop.plan("03-credits", "Add credits", files=["src/credits.py"], body="<verify>pytest</verify>")
    text = recall(shop, plan=source).text
    assert text.count("Tests need SECRET_KEY") == 1
    assert "(Met 2 times)" in text


@pytest.mark.parametrize("typed", [TOTALS, f"./{TOTALS}", "absolute"])
def test_a_file_gets_what_broke_there_and_what_binds_it(shop, typed, monkeypatch):
    monkeypatch.chdir(shop.root)
    found = recall(shop, file=shop.root / TOTALS if typed == "absolute" else typed)
    assert [item.kind for item in found.items] == ["problem", "decision"]
    assert found.left_out == 0 and "Left out" not in found.text
    assert "off by a cent" in section(found.text, "Went wrong before")
    assert "whole cents" in section(found.text, "Still stands")


@pytest.mark.parametrize("path", ["src/billing/tax.py", "other/totals.py", "src/new.py"])
def test_a_lint_chore_a_namesake_and_a_new_file_get_silence(shop, path):
    found = recall(shop, file=shop.root / path)
    assert (found.status, found.text, found.items) == ("ok", "", ())


def test_the_roots_makefile_is_not_that_of_another_folder(shop):
    shop.finish("02-invoices", decisions=["`Makefile` must never deploy by default"], files=["Makefile"])
    assert "never deploy" in recall(shop, file=shop.root / "Makefile").text
    assert recall(shop, file=shop.root / "docs/Makefile").text == ""


def test_a_plan_that_only_writes_a_report_is_spared_the_traps_of_the_code(shop):
    source = shop.plan("02-invoices", f"Write up who owns {TOTALS}", files=[".planning/REPORT.md"])
    assert recall(shop, plan=source).text == ""


def test_a_decision_that_only_takes_a_file_as_its_model_is_left_out(shop):
    shop.phase("03-credits", f"Credits are parsed directly, consistent with `{TOTALS}`", date="2026-04-01")
    assert "Credits" not in recall(shop, file=shop.root / TOTALS).text


def test_a_title_keeps_the_underscores_of_a_files_name(shop):
    shop.finish("02-invoices", problems=[("Cycle in __init__.py", "It imported itself", "Moved", "src/__init__.py")])
    assert "Cycle in __init__.py" in texts(recall(shop, file=shop.root / "src/__init__.py"))[0]


@pytest.mark.parametrize("has_model", [False, True])
def test_raw_output_is_recognised_whatever_its_paths_lines_and_colours(shop, request, has_model):
    if has_model:
        request.getfixturevalue("model")
    first = recall(shop, error=TRACE.format(folder="a1", line=12, address="7f3a9c"))
    assert "Fix: Export SECRET_KEY before the run" in first.text
    assert len(first.items) == 1
    assert recall(shop, error=TRACE.format(folder="b2", line=907, address="55d1e0")).text == first.text


def test_an_errors_code_is_enough(shop):
    found = recall(shop, error="src/cart.py:3:8: F401 [*] `os` imported but unused\nFound 1 error.")
    assert list(found.reasons.values()) == ["both have the code F401"]


@pytest.mark.parametrize("has_model", [False, True])
def test_an_error_of_another_cause_gets_silence(shop, request, has_model):
    if has_model:
        request.getfixturevalue("model")
    others = [
        'Traceback (most recent call last):\n  File "a.py", line 1\nZeroDivisionError: division by zero',
        "fatal: not a git repository (or any of the parent directories): .git",
        "error: tests failed\nExit code 1",
        "",
    ]
    assert [recall(shop, error=output).text for output in others] == [""] * len(others)


def test_an_errors_text_is_neither_stored_nor_repeated(shop, home):
    done = shop.run("recall", "--error", "-", "--json", input=f"F401 unused in {SECRET}\n\xff".encode("latin-1"))
    assert b"Removed it" in done.stdout
    assert SECRET.encode() not in done.stdout + done.stderr
    assert not any(SECRET.encode() in content for content in tree(home).values() if content)


def test_the_end_of_a_huge_output_is_read(shop):
    assert "F401" in recall(shop, error="collecting\n" * 300_000 + "a.py:1:1: F401 unused").text


def test_a_change_gets_the_record_of_committed_uncommitted_and_renamed_files(shop):
    for path in (TOTALS, "web/photos.ts"):
        (shop.root / path).parent.mkdir(parents=True)
        (shop.root / path).write_text(f"# {path}\n" * 20)
    shop.commit()
    shop.git("tag", "start")
    assert recall(shop, diff="start").text == ""

    shop.git("mv", TOTALS, "src/billing/sums.py")
    shop.commit()
    (shop.root / "web/photos.ts").write_text("changed")
    text = recall(shop, diff="start").text
    assert "src/billing/sums.py: Totals were off by a cent" in text
    assert "web/photos.ts: Photos were sideways" in text
    assert "whole cents" in section(text, "Still stands")


def test_a_renamed_file_keeps_its_record_and_is_marked_as_moved(shop):
    (shop.root / TOTALS).parent.mkdir(parents=True)
    (shop.root / TOTALS).write_text("CENTS = 1\n")
    shop.commit()
    shop.git("mv", TOTALS, "src/sums.py")
    shop.commit()
    source = shop.plan("02-invoices", "Tidy the layout", files=["src/sums.py"])
    assert "off by a cent" in recall(shop, plan=source).text
    found = recall(shop, file=shop.root / "src/sums.py")
    assert "off by a cent" in found.text
    assert "src/sums.py" in section(found.text, "Still stands")
    assert [(name.state, name.now) for name in found.items[-1].code] == [("moved", "src/sums.py")]


def test_an_ended_decision_is_never_offered(shop):
    source = invoice_plan(shop)
    [old] = [item for item in recall(shop, file=shop.root / TOTALS).items if item.kind == "decision"]
    assert shop.run("supersede", old.id, "--withdraw").returncode == 0
    assert "whole cents" not in recall(shop, file=shop.root / TOTALS).text + recall(shop, plan=source).text


def test_each_keeps_to_its_limit_and_writes_no_file(shop):
    subjects = "tax fee tip levy toll duty rent wage fare bonus refund credit coupon rebate deposit margin".split()
    faults = [
        (f"The {name} was lost", f"F401 hid that {f'{name}_sum {name}_rate {name}_code ' * 9}", f"Kept {name}", TOTALS)
        for name in subjects
    ]
    shop.finish("01-billing", problems=faults, date="2026-01-02")
    rules = [f"A {name} is {' '.join(f'{name}{n}' for n in range(30))}" for name in subjects]
    shop.phase("01-billing", *rules, date="2026-01-01")
    cited = " ".join(f"Phase 1 D-{n:02}." for n in range(1, 17))
    source = shop.plan("02-invoices", " ".join(f"{name}_sum lost" for name in subjects), files=[TOTALS], body=cited)
    before = tree(shop.root)
    assert 3500 < len(recall(shop, plan=source).text) <= 4000
    on_file = recall(shop, file=shop.root / TOTALS)
    assert 1000 < len(on_file.text) <= 1500
    assert on_file.left_out > 0 and f"Left out: {on_file.left_out} or more" in on_file.text
    assert len(recall(shop, error="a.py:1:1: F401 unused").items) == 3
    assert tree(shop.root) == before


@pytest.mark.parametrize(
    ("asked", "error", "words"),
    [
        ({"plan": ".planning/phases/02-invoices/02-09-PLAN.md"}, NotFound, "there is no file"),
        ({"plan": ".planning/phases"}, UsageError, "is a folder"),
        ({"file": os.path.join("..", "elsewhere.py")}, Refused, "outside the project"),
        ({"file": " "}, UsageError, "give a file's path"),
        ({"diff": "no-such-branch"}, NotFound, "no such commit"),
        ({"diff": "main..HEAD"}, UsageError, "not a range"),
        ({"diff": "--output=x"}, NotFound, "no such commit"),
        ({"file": TOTALS, "error": "F401"}, UsageError, "one of"),
    ],
)
def test_bad_input_is_named(shop, monkeypatch, asked, error, words):
    shop.commit()
    monkeypatch.chdir(shop.root)
    with pytest.raises(error, match=words):
        recall(shop, **asked)


def test_the_command_prints_nothing_when_nothing_is_relevant(shop):
    done = shop.run("recall", "--file", "src/new.py")
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize(
    "typed", [f"{TOTALS}:12", f"{TOTALS}:12:5", f"{TOTALS}:2-9", f"{TOTALS}#L2-L9", "totals.py", "billing/totals.py:3"]
)
def test_a_file_may_be_named_as_for_why(shop, typed):
    shop.write(f"../{TOTALS}", "total = 0\n")
    shop.commit()
    whole = recall(shop, file=TOTALS).text
    assert "off by a cent" in whole
    assert recall(shop, file=typed).text == whole


def test_a_name_that_several_files_have_is_an_error_and_not_silence(shop):
    for path in (TOTALS, "web/totals.py"):
        shop.write(f"../{path}", f"# {path}\n")
    shop.commit()
    with pytest.raises(UsageError, match="2 files have that name"):
        recall(shop, file="totals.py")
    assert "off by a cent" not in recall(shop, file="new/totals.py").text


def test_a_second_file_is_refused_and_does_not_take_the_place_of_the_first(shop):
    done = shop.run("recall", "--file", TOTALS, "--file", "src/new.py")
    assert done.returncode == 2 and b"give --file once" in done.stderr


def test_a_plan_is_told_its_files_rule_though_it_has_few_of_its_words(shop):
    source = shop.plan("02-invoices", "Divide by a hundred", files=[TOTALS])
    assert "whole cents" in section(recall(shop, plan=source).text, "Still stands")


def test_what_replaced_a_files_decision_is_given_in_its_place(shop):
    shop.phase("02-invoices", "Money is a Decimal. Supersedes phase 1 D-01.", date="2026-02-01")
    cites = shop.plan("03-credits", "Add credits, per phase 1 D-01.", files=["src/credits.py"])
    for found in (recall(shop, file=TOTALS), recall(shop, plan=cites)):
        assert "Money is a Decimal" in section(found.text, "Still stands")
        assert "whole cents" not in found.text
        assert "it replaced" in "".join(found.reasons.values())


def test_a_path_with_spaces_has_its_record(shop):
    path = "src/old books/tax rules.py"
    shop.phase("02-invoices", f"`{path}` never imports the database", date="2026-02-01")
    shop.finish("02-invoices", problems=[("Wrong rate", "It was keyed by language", "Key by country", f"`{path}`")])
    assert [item.kind for item in recall(shop, file=path).items] == ["problem", "decision"]
    assert recall(shop, file="src/new books/tax rules.py").text == ""


def test_a_fault_of_the_product_is_no_trap_of_the_tools(shop):
    fault = ("Credits were lost", "The refund path skipped the totals", "Sum them", TOTALS)
    shop.finish("01-billing", problems=[fault], date="2026-01-02")
    shop.write(
        "debug/empty.md",
        "---\ncreated: 2026-01-03\ntrigger: Totals are empty after a fresh install\nstatus: resolved\n---\n"
        f"## Resolution\nroot_cause: Nothing seeds them\nfix: Seed them\nfiles_changed: [{TOTALS}, src/seed.py]\n",
    )
    before = section(recall(shop, plan=invoice_plan(shop)).text, "Went wrong before")
    assert "Credits were lost" in before and "fresh install" in before


def test_a_count_of_tests_is_not_what_went_wrong(shop):
    shop.finish("02-invoices", problems=[("Wrong count", "It said 1 failed, 129 passed, 3 skipped", "Count again")])
    output = "=== FAILURES ===\nE   KeyError: 'zip'\n======== 1 failed, 129 passed, 3 skipped in 1.2s ========"
    assert recall(shop, error=output).text == ""


@pytest.mark.parametrize("margin", [">       with", "    with", "  > 12 |", "   12 |"])
def test_the_code_that_an_output_echoes_is_not_what_went_wrong(shop, margin):
    output = f"{margin} raises(ValidationError, match='SECRET_KEY Field required'):\nE   Failed: no raise\n1 failed"
    assert recall(shop, error=output).text == ""
    assert recall(shop, error=output.replace(margin, "E  ")).text != ""


def test_a_rename_counts_before_it_is_committed(shop):
    shop.write(f"../{TOTALS}", "total = 0\n")
    shop.commit()
    shop.git("mv", TOTALS, "src/sums.py")
    assert "off by a cent" in recall(shop, file="src/sums.py").text
    story = call(shop, "why", "src/sums.py")
    assert story.former_paths == (TOTALS,)
    assert "problem" in [event.kind for event in story.events]


@pytest.mark.parametrize("place", ["../tree", ".trees/one"])
def test_a_worktree_that_has_no_plans_is_asked_about_its_own_code(shop, place):
    shop.write("../.gitignore", ".planning\n.trees\n")
    for path in (TOTALS, "web/photos.ts"):
        shop.write(f"../{path}", f"# {path}\n")
    shop.commit()
    shop.git("tag", "start")
    shop.git("worktree", "add", place)
    worktree = (shop.root / place).resolve()
    shop.git("-C", worktree, "mv", TOTALS, "src/sums.py")
    shop.git("-C", worktree, "commit", "-m", "Move")
    shop.write("../web/photos.ts", "changed in the main checkout")

    def asked(*arguments):
        return shop.run(*arguments, cwd=worktree / "src").stdout.decode()

    assert "src/sums.py: Totals were off by a cent" in asked("recall", "--diff", "start")
    assert "Photos" not in asked("recall", "--diff", "start")
    for typed in ("sums.py", worktree / "src/sums.py", shop.root / TOTALS):
        assert "off by a cent" in asked("recall", "--file", typed)
        assert asked("why", typed).startswith("src/sums.py (formerly")


def test_a_worktree_takes_the_path_of_a_plan_in_the_main_checkout(shop):
    shop.commit()
    shop.git("worktree", "add", "../tree")
    done = shop.run("recall", "--plan", shop.root / invoice_plan(shop), cwd=shop.root.parent / "tree")
    assert b"off by a cent" in done.stdout


def test_why_says_that_a_path_is_outside_the_project(shop):
    with pytest.raises(NotFound, match="outside the project"):
        call(shop, "why", str(shop.root.parent / "notes"))
