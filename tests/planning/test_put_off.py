"""Todos, seeds and lists of what was put off."""

import pytest

from phasemem.planning.reader import read

TODO = """---
title: Dry the wicks
area: store
files:
  - src/wick.py:12
---

## Problem

Completed lamps go out.

## Solution

Hang them by the stove.
"""


def titles(text):
    return [each.detail["title"] for each in read("backlog", text).excerpts]


def test_todo_is_one_item():
    (found,) = read("todo", TODO).excerpts
    assert found.text == "Dry the wicks\nCompleted lamps go out.\nSolution: Hang them by the stove."
    assert found.detail == {"title": "Dry the wicks", "files": ["src/wick.py"], "area": "store"}
    assert (found.kind, found.line, found.end_line) == ("deferred", 1, 14)


@pytest.mark.parametrize(
    ("key", "done"),
    [("completed: 2025-03-01", True), ("status: done", True), ("completed: false", None), ("status: deferred", None)],
)
def test_completing_a_todo_leaves_its_text(key, done):
    (found,) = read("todo", TODO.replace("area:", f"{key}\narea:") + "\n## Resolution\nHung.\n").excerpts
    assert (found.text, found.detail.get("done")) == (read("todo", TODO).excerpts[0].text, done)


def test_long_todo_is_cut():
    (found,) = read("todo", TODO.replace("go out.", "go out. " * 900)).excerpts
    assert len(found.text) < 600 and found.text.endswith("stove.")


def test_seed_loses_its_unfilled_parts():
    text = (
        "---\nplanted: 2025-03-01\n---\n# SEED-004: Light the pier\n## Why This Matters\n_To be filled in._\n"
        "## When to Surface\nOnce ferries run at night\n## Notes\nCaptured in a hurry\n"
    )
    (found,) = read("todo", text).excerpts
    assert found.text == "Light the pier\nWhen to surface: Once ferries run at night"


def test_todo_may_be_one_plain_sentence():
    assert [each.text for each in read("todo", "Buy more oil.\n").excerpts] == ["Buy more oil"]


@pytest.mark.parametrize("text", ["", "# Todos\nOne file for each.\n", "# Ideas\n- [Oil](oil.md)\n- [Gas](gas.md)\n"])
def test_index_gives_nothing(text):
    assert read("todo", text).excerpts == ()


def test_entry_under_a_heading_takes_its_fields_and_parts():
    text = (
        "# Deferred Items\nLogged for later.\n## From Plan 03-01\n### Wick test fails at dusk\n"
        "- **Found during:** Task 2\n- **Symptom:** `tests/wick.py` hangs\n### Suggested fix\nStop the clock.\n"
    )
    (found,) = read("backlog", text).excerpts
    assert found.text == "Wick test fails at dusk\n**Symptom:** `tests/wick.py` hangs Stop the clock."
    assert (found.detail["files"], found.line, found.end_line) == (["tests/wick.py"], 4, 8)


@pytest.mark.parametrize("heading", ["", "## From 03-01 (May)\n", "## Harbour lights\n"])
def test_each_open_bullet_is_an_entry(heading):
    bullets = (
        "- **Soot:** fixed panes gather it\n- [x] Oil\n- [ ] Glass\n- ~~Gas~~\n"
        "- **Wicks** — fixed in 03-02\n- Posts\n  status: resolved\n"
    )
    assert titles(f"# Backlog\nResolved items are struck out.\n\n{heading}{bullets}") == ["Soot", "Glass"]


@pytest.mark.parametrize(
    "text",
    [
        "## L-01: Soot on panes (CLOSED)\nIt dims them.\n",
        "## L-01: Soot on panes\nIt dims them.\n\n**Status:** Waived\n",
        "## Resolved\n### L-01: Soot on panes\nIt dims them.\n",
        "> **RESOLVED** last May\n\n## L-01: Soot on panes\nIt dims them.\n",
        "# Deferred Items\n- None\n",
    ],
)
def test_closed_entry_gives_nothing(text):
    assert titles(text) == []


def test_entry_that_is_not_fixed_stays():
    assert titles("## Closed shutters rattle\nNOT FIXED here. It could be fixed by a latch.\n") == [
        "Closed shutters rattle"
    ]


def test_open_rows_of_a_ledger():
    rows = "".join(f"| 1 | src/{state}.py | A pane is {state} | {state} |\n" for state in ("open", "fixed", "waived"))
    (found,) = read("backlog", f"# Windows\n| id | file | description | status |\n|-|-|-|-|\n{rows}").excerpts
    assert found.detail == {"title": "A pane is open", "files": ["src/open.py"]}
