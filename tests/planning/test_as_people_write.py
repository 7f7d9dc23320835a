"""A CONTEXT as people and models really type and save it gives the same decisions as a clean one."""

import pytest
from kit import texts

from phasemem.planning import reader

WORDS = {"D-01": "cents", "D-02": "Redis", "D-03": "UTC"}


def context(decisions):
    return f"# Context\n\n<decisions>\n## Implementation Decisions\n\n{decisions}\n</decisions>\n"


def decisions_of(text):
    return [found for found in reader.read("context", text).excerpts if found.kind == "decision"]


@pytest.mark.parametrize(
    "decisions",
    [
        "**D-01:** Money is cents.\n**D-02:** Jobs run on Redis.\n**D-03:** Times are UTC.",
        "D-01: Money is cents\nD-02: Jobs run on Redis\nD-03: Times are UTC",
        "- **D-01:** Money is cents.\n**D-02:** Jobs run on Redis.\n  **D-03:** Times are UTC.",
        "- **D-01:** Money is cents. **D-02:** Jobs run on Redis. D-03: Times are UTC.",
        "**D-01** — Money is cents<br>**D-02** — Jobs run on Redis<br>**D-03** — Times are UTC",
        "- D-01: Money is cents.\n  - D-02: Jobs run on Redis.\n    - D-03: Times are UTC.",
        "> **D-01:** Money is cents.\n> **D-02:** Jobs run on Redis.\n> **D-03:** Times are UTC.",
        "● D-01: Money is cents.\n● D-02: Jobs run on Redis.\n-**D-03:** Times are UTC.",
        "### Decision D-01: Money\nIn cents.\n### 2. D-02: Jobs\nOn Redis.\n### D-03\nUTC.",
        "| # | Id | Choice |\n|---|---|---|\n| 1 | D-01 | In cents |\n| 2 | D-02 | On Redis |\n| 3 | D-03 | In UTC |",
        "- **Money (D-01):** whole cents.\n- **Jobs (D-02):** on Redis.\n- Times are UTC (D-03).",
        "- **D\u201101:**\xa0Money is cents.\n-\xa0**D\u201002:** Jobs run on Redis.\n- **D–03:** Times are UTC.",
        "- **D-01:** Money is cents.\n</decisions>\n<specifics>\n- **D-02:** Jobs run on Redis.\n- **D-03:** UTC.",
        "D-03. Times are UTC.\nD-01. Money is cents.\n(3) _D-02_: Jobs run on Redis.",
        "### Money (D-01)\nIn cents.\n### Jobs (D-02)\nOn Redis.\n### Time (D-03)\nUTC.",
        "- Core\n  - **D-01:** Money is cents.\n- `D-02` Jobs run on Redis.\n- Time — D-03: always UTC.",
        "We agreed: (D-01) Money is cents, (D-02) Jobs run on Redis,\nand (D-03) Times are UTC.",
        "- **D-01:** Money is cents, unlike in\n  D-03: that is time.\n- **D-02:** Redis.\n- **D-03:** UTC.",
        "- **D-01:** Money is cents.\n  - D-02: this also binds jobs.\n- **D-02:** Redis.\n- **D-03:** UTC.",
    ],
)
def test_each_id_starts_one_decision_and_none_swallows_another(decisions):
    found = decisions_of(context(decisions))
    held = [(each.label, [word for word in WORDS.values() if word in each.text]) for each in found]
    assert sorted(held) == [(label, [word]) for label, word in WORDS.items()]


@pytest.mark.parametrize("said", ["phase\xa01\u202fD-01", "phase 1 D\u201101", "pha\xadse 1 D\u221201"])
def test_typographic_spaces_and_hyphens_read_as_plain_ones(project, said):
    project.phase("01-money", "Money is whole cents.")
    project.phase("02-decimals", f"Amounts are decimals. Supersedes {said}.")
    with project.palace() as palace:
        assert palace.why("1\xa0D\u201101").status == "superseded"


def test_a_terminals_colours_hide_no_heading_and_no_id():
    text = "\x1b[1;32m## Decisions\x1b(B\x1b[m\n\n\x1b[K- \x1b[38;5;208m**D-01:**\x1b[0m Money is cents.\n"
    found = [(each.heading, each.label, each.text) for each in decisions_of(text)]
    assert found == [("Decisions", "D-01", "**D-01:** Money is cents.")]


@pytest.mark.parametrize("base", ["", "||||||| base\n- **D-02:** Money is a float.\n"])
def test_neither_side_of_a_conflict_is_offered_and_the_file_is_named(project, base):
    sides = f"<<<<<<< HEAD\n- **D-02:** Money is cents.\n{base}=======\n- **D-02:** Money is a decimal.\n>>>>>>> other"
    source = project.write("phases/01-money/01-CONTEXT.md", context(f"- **D-01:** Times are UTC.\n{sides}"))
    project.phase("02-invoices", "Invoices total the money.")
    with project.palace() as palace:
        brief = palace.recall(2)
        assert texts(brief) == ["**D-01:** Times are UTC."]
        assert brief.notes == (f"in mid-merge, so neither side of a conflict is recalled: {source}",)
        assert [(each.source, "line 7" in each.reason) for each in palace.status().unread] == [(source, True)]


def test_markers_in_a_code_example_are_no_conflict():
    text = context("- **D-01:** Refuse such files.\n\n```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```")
    assert reader.read("context", text).outline.unread == ()


@pytest.mark.parametrize(
    "text",
    [
        context("```\nD-01: Money is cents.\n```"),
        context("### Claude's Discretion\n- **D-01:** Money is cents."),
        "<code_context>\n- **D-01:** Money is cents.\n</code_context>\n",
    ],
)
def test_a_context_that_shows_an_id_and_yields_no_decision_is_unread(text):
    assert decisions_of(text) == []
    assert "shows the id D-01" in reader.read("context", text).outline.unread[0]


def test_what_cannot_be_decoded_is_unread(project):
    project.write("phases/01-money/01-CONTEXT.md", context("- **D-01:** Money is cents.").encode() + bytes(range(256)))
    with project.palace() as palace:
        palace.sync()
        assert ["no text in any known encoding" in each.reason for each in palace.status().unread] == [True]
