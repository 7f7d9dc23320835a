"""SUMMARY, UAT, debug notes, LEARNINGS and PLAN, with the front matter that they share."""

import pytest
from kit import plan, summary

from phasemem.errors import Refused
from phasemem.planning.reader import read


def front(yaml):
    return read("summary", f"---\n{yaml}\n---\n")


def said(reading):
    return [(each.kind, each.text) for each in reading.excerpts]


def troubles(reading):
    return [(each.kind, each.detail.get("issue"), each.detail.get("fix")) for each in reading.excerpts]


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        *((key, "decision") for key in ("key-decisions:", "decisions:", "key_decisions:", "Key-Decisions:")),
        *((key, "pattern") for key in ("patterns-established:", "patterns_established:", "tech_stack:\n  patterns:")),
        *(
            (key, "delivery")
            for key in ("provides:", "dependency_graph:\n  provides:", "dependency-graph:\n  provides:")
        ),
    ],
)
@pytest.mark.parametrize("value", ["\n    - One clock", ' ["One clock"]', " One clock"])
def test_every_spelling_of_a_list(key, kind, value):
    assert said(front(key + value)) == [(kind, "One clock")]


@pytest.mark.parametrize(
    ("yaml", "field", "expected"),
    [
        ("requires:\n  - phase: 03-api\n    provides: Routes", "requires", ("03",)),
        ("dependency_graph:\n  requires: [02.1-01, Phase 4 tables, redis]", "requires", ("02.1-01", "4")),
        ("affects: [05-tax, 12A]", "affects", ("05", "12A")),
        ("key-files:\n  created: [src/a.py]\n  modified:\n    - ./src/b.py (new)", "files", ("src/a.py", "src/b.py")),
        ("key_files:\n  - path: app/[id]/page.tsx", "files", ("app/[id]/page.tsx",)),
        ("requirements-completed: [CART-01, TAX-2]", "requirements", ("CART-01", "TAX-2")),
        ("completed: 2026-03-02", "date", "2026-03-02"),
        ('metrics:\n  completed_date: "2026-03-02T10:00:00Z"', "date", "2026-03-02"),
        ("metrics:\n  completed: 2026-03-02 (second try)", "date", "2026-03-02"),
        ("completed: 2026-13-45", "date", None),
    ],
)
def test_outline_fields(yaml, field, expected):
    assert getattr(front(yaml).outline, field) == expected


@pytest.mark.parametrize(
    ("written", "text"),
    [
        *(
            (text, text)
            for text in (
                "`tax()` rounds down",
                "@cache on reads",
                "%d in formats",
                "Redis: it is fast",
                "Use a queue: jobs are slow: very",
                '"Paid" is final',
                "**Always** round down",
                "[draft] rows are hidden",
                "{id} names the row",
                "Fixes bug #12 for good",
                'Send: {"a": 1} as "body"',
                "!important is banned",
                "& is escaped",
                "> 5 rows are paged",
            )
        ),
        (r'"Match \d+ only"', r"Match \d+ only"),
        ("'It's final'", "It's final"),
        ("Wrapped over\n    two: lines", "Wrapped over two: lines"),
        (">-\n    Folded\n    text", "Folded text"),
        ("what: Use UTC\n    why: One clock", "Use UTC\nwhy: One clock"),
        ('what:\n      "Use UTC"', "Use UTC"),
        ("id: D-01\n    choice: Use UTC", "D-01: Use UTC"),
    ],
)
def test_awkward_yaml_keeps_every_word(written, text):
    reading = front(f"key-decisions:\n  - First one\n  - {written}\n  - Last one")
    assert [each.text for each in reading.excerpts] == ["First one", text, "Last one"]
    assert reading.outline.unread == ()


@pytest.mark.parametrize(
    "text",
    [
        "---\ndecisions: [Use UTC, Soft delete\nphase: 2\n---\n",
        "---\ndecisions:\n\t- Use UTC\n\t- Soft delete\n---\n",
        "---\ndecisions:\n    - Use UTC\n  - Soft delete\n---\n",
        "---\ndecisions: [Use UTC]\ndecisions: [Soft delete]\n---\n",
        "---\nmore:\n  decisions: [Use UTC]\nmore:\n  key-decisions: [Soft delete]\n---\n",
        "---\nboth: &both [Use UTC, Soft delete]\ndecisions: *both\n---\n",
        "# Title\n\n---\nphase: 2\ndecisions: [Use UTC, Soft delete]\n---\n",
        "---\ndecisions: [Use UTC]\n\n# Title\n\n## Decisions Made\n- Soft delete\n",
        "## Decisions Made\n- Use UTC\n- Soft delete\n",
    ],
)
def test_odd_structure_loses_nothing(text):
    assert sorted(said(read("summary", text))) == [("decision", "Soft delete"), ("decision", "Use UTC")]


@pytest.mark.parametrize(
    "bad", ["stray words", "}", '"unclosed', "=======", "&a", "  - *missing", "</content>", "a b: 'c"]
)
def test_bad_line_loses_only_itself_and_is_named(bad):
    reading = front(f"decisions:\n  - Use UTC\n{bad}\n  - Soft delete\nprovides: [A cart]")
    assert [(each.line, each.text) for each in reading.excerpts] == [(3, "Use UTC"), (5, "Soft delete"), (6, "A cart")]
    assert reading.outline.unread == ("line 4 is not valid YAML",)


@pytest.mark.parametrize("bad", ["stray words", "  key:"])
def test_many_bad_lines_spare_the_good_ones(bad):
    reading = front("decisions:\n  - Use UTC\n" + f"{bad}\n" * 100)
    assert (said(reading), len(reading.outline.unread)) == ([("decision", "Use UTC")], 30)


def test_junk_under_a_key_does_not_swallow_its_list():
    assert said(front("decisions:\n  }\n  - Use UTC")) == [("decision", "Use UTC")]


def test_entry_that_ends_in_a_colon_is_read():
    assert [(each.text.strip(), each.end_line) for each in front("decisions:\n  - cents:").excerpts] == [("cents:", 3)]
    assert [each.end_line for each in read("uat", "## Gaps\n- truth:\n    totals:\n").excerpts] == [2]


def multiplied(seed, levels):
    return f"a0: &a0 {seed}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))


@pytest.mark.parametrize(
    ("yaml", "limit"),
    [
        pytest.param("a: " + "[" * 5000 + "]" * 5000, "deeper than 32", id="brackets"),
        pytest.param("a:\n" + "- " * 40 + "x", "deeper than 32", id="dashes"),
        pytest.param("".join(" " * n + "a:\n" for n in range(40)), "deeper than 32", id="indents"),
        pytest.param("a: &a [*a]", "deeper than 32", id="cycle"),
        pytest.param("a: &a x\nb:\n" + "  - *a\n" * 51, "more than 50 aliases", id="aliases"),
        pytest.param(multiplied("x", 20), "100,000 values", id="multiplied values"),
        pytest.param(multiplied("x" * 50_000, 10), "10,000,000 characters", id="multiplied text"),
    ],
)
def test_front_matter_past_the_limits_is_refused(yaml, limit):
    with pytest.raises(Refused, match=limit):
        front(yaml)


def test_deviation_gives_a_problem_with_its_fix():
    [found] = read("summary", summary(problems=[("Totals drift", "Floats round", "Use cents", "src/sum.py")])).excerpts
    assert (found.kind, found.line, found.end_line) == ("problem", 15, 19)
    expected = {"title": "Totals drift", "issue": "Floats round", "fix": "Use cents", "files": ["src/sum.py"]}
    assert found.detail == {**expected, "rule": "1"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("None - plan executed exactly as written.", []),
        ("No issues.\n\n**Total deviations:** 0", []),
        ("[Problems and how they were resolved]", []),
        ("- The sandbox drops idle sockets", [("surprise", None, None)]),
        ("- Floats round. Fixed by using cents", [("problem", "Floats round.", "Fixed by using cents")]),
        ("| Issue | Fix |\n|--|--|\n| Floats round | Use cents |", [("problem", "Floats round", "Use cents")]),
        ("### Drift\n- **Issue:** Floats round\n- **Fix:** Use cents", [("problem", "Floats round", "Use cents")]),
        ("**1. Drift**\n- **Issue:** Floats round\n- **Fix:** None", [("surprise", "Floats round", None)]),
        ("None. " + "The sandbox drops idle sockets. " * 8, [("surprise", None, None)]),
        ("- None of the workers started", [("surprise", None, None)]),
    ],
)
def test_issues_encountered(body, expected):
    assert troubles(read("summary", f"## Issues Encountered\n\n{body}\n")) == expected


def test_summary_without_front_matter_still_says_what_it_delivered():
    reading = read("summary", "# Phase 2: Cart Summary\n\n**A cart that lasts**\n\n## Accomplishments\n- Saved carts\n")
    assert reading.outline.title == "Cart"
    assert said(reading) == [("delivery", "**A cart that lasts**"), ("delivery", "Saved carts")]


GAP = '- truth: "Totals add up"\n  status: {}\n  reason: "Off by a cent"\n  root_cause: "{}"\n  fix: "Use cents"\n'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (GAP.format("resolved", "Floats"), [("problem", "Floats", "Use cents")]),
        (GAP.format("failed", ""), [("surprise", "Off by a cent", None)]),
        (GAP.format("fixed", 'A "float": bad'), [("problem", 'A "float": bad', "Use cents")]),
        (GAP.format("resolved", "Floats").replace("\n ", ""), [("problem", "Floats", "Use cents")]),
        (
            f"```yaml\n{GAP.format('open', 'Floats')}```\nThen:\n{GAP.format('open', 'Tax')}",
            [("surprise", "Floats", None), ("surprise", "Tax", None)],
        ),
        ("The total is off by a cent.", [("surprise", None, None)]),
        ('- truth: "[expected behavior from test]"\n  status: failed', []),
        ("[none yet]", []),
        ("No gaps found.", []),
    ],
)
@pytest.mark.parametrize("kind", ["uat", "verification"])
def test_gaps(kind, body, expected):
    reading = read(kind, f"## Tests\nresult: pass\n\n## Gaps\n\n{body}\n")
    assert (troubles(reading), reading.outline.unread) == (expected, ())


def test_gaps_know_their_lines():
    reading = read("uat", "## Gaps\n\n" + GAP.format("open", "Floats") + GAP.format("open", "Tax"))
    assert [(each.line, each.end_line) for each in reading.excerpts] == [(3, 7), (8, 12)]


@pytest.mark.parametrize(
    ("status", "body", "fix"),
    [
        ("resolved", "## Resolution\nroot_cause: Floats\nfix: Use cents", "Use cents"),
        ("resolved", "## Resolution\n**Root cause:** Floats\n**Fix:** Use\n  cents", "Use cents"),
        ("resolved", "\n## Root Cause\nFloats\n## Fix\nUse cents", "Use cents"),
        ("fixing", "## Resolution\nroot_cause: Floats\nfix: Use cents\nverification: Sums match", "Use cents"),
        ("fixing", "## Resolution\nroot_cause: Floats\nfix: Use cents\nverification: pending", None),
        ("diagnosed", "## Resolution\nroot_cause: Floats\nfix: [empty until applied]", None),
    ],
)
def test_debug_note_gives_its_fix_only_once_it_held(status, body, fix):
    reading = read("debug", f"---\nstatus: {status}\n---\n{body}\n")
    assert troubles(reading) == [("problem" if fix else "surprise", "Floats", fix)]
    assert reading.excerpts[0].line == 5


def test_debug_note_without_a_cause_gives_nothing():
    assert read("debug", "## Resolution\nroot_cause: [empty until found]\n").excerpts == ()


def test_learnings_are_cut_at_their_headings():
    text = (
        "## Decisions\n### D1: Cents\n**Source:** 02-01-PLAN.md\n## Lessons\n### Floats drift\nBy a cent.\n"
        "## Patterns\n- One money type\n## Surprises\nNone.\n## Index\n- Not an item\n"
    )
    reading = read("learnings", text)
    assert said(reading) == [
        ("decision", "D1: Cents\n**Source:** 02-01-PLAN.md"),
        ("surprise", "Floats drift\nBy a cent."),
        ("pattern", "One money type"),
    ]
    assert reading.excerpts[0].detail["source"] == "02-01-PLAN.md"


@pytest.mark.parametrize(
    ("objective", "goal"),
    [
        ("Add\na cart.\n\nPurpose: sales", "Add a cart."),
        pytest.param("word " * 700, ("word " * 700).strip(), id="long"),
        ("[What this plan accomplishes]", None),
        ("", None),
    ],
)
def test_plan_gives_its_goal_and_files(objective, goal):
    reading = read("plan", plan(objective, ["src/cart.py"], "- **D-01:** Only quoted here"))
    assert [(each.kind, each.text, each.line) for each in reading.excerpts] == ([("goal", goal, 6)] if goal else [])
    assert reading.outline.files == ("src/cart.py",)


def test_a_plan_and_a_summary_with_plain_headings_give_their_items():
    [goal] = read("plan", "# Plan\n\n## Objective\n\nImport whole\nrecords.\n\nThen rest.\n## Tasks\n").excerpts
    assert (goal.kind, goal.text, goal.line) == ("goal", "Import whole records.", 5)
    assert read("plan", "## Goal\n\n## Tasks\n- Parse it\n").excerpts == ()
    [delivery] = read("summary", "# Summary\n\n## Delivered\n\n- Whole records are imported.\n").excerpts
    assert (delivery.kind, delivery.text) == ("delivery", "Whole records are imported.")
