"""Decisions, deferred ideas and goals, in the forms that CONTEXT files take."""

import pytest
from kit import context

from phasemem.files import decode
from phasemem.planning.reader import read

MIXED = """\
## Implementation Decisions

- **D-01 (revised):** Use UTC
- **D-02 — Retries.** Three at most
- **D7-03:** Soft delete
- **D-04:** Exports are signed
  before they leave
  - **D-01's rule** also covers exports

```markdown
- **D-99:** An example
```
"""


def found(text, kind="decision"):
    return [each for each in read("context", text).excerpts if each.kind == kind]


def tagged(body):
    return f"<decisions>\n{body}\n</decisions>\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "first"), [(MIXED, 3), (tagged(MIXED), 4)], ids=["bare", "tagged"])
def test_mixed_forms_give_four_decisions(text, first, line_end):
    decisions = found(decode(text.replace("\n", line_end).encode()))
    assert [(d.label, d.line - first) for d in decisions] == [("D-01", 0), ("D-02", 1), ("D7-03", 2), ("D-04", 3)]
    assert decisions[3].text == "**D-04:** Exports are signed before they leave\n- **D-01's rule** also covers exports"
    assert decisions[3].end_line == first + 5


@pytest.mark.parametrize("label", ["D-01", "D-14a", "D-29-01", "D-17.1-02", "D4", "DEC-12", "D-INV-03", "d-01"])
def test_every_spelling_of_an_id(label):
    assert [d.label for d in found(tagged(f"- **{label}:** Use UTC"))] == [label]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- Use UTC\n- Soft delete", [("", "Use UTC"), ("", "Soft delete")]),
        ("• Use UTC\n• Soft delete", [("", "Use UTC"), ("", "Soft delete")]),
        ("1. D-01: Use\nUTC", [("D-01", "D-01: Use UTC")]),
        ("- [x] **D-01: Clock** is UTC", [("D-01", "**D-01: Clock** is UTC")]),
        ("### D-01: Clock\n\nUse UTC.", [("D-01", "D-01: Clock\nUse UTC.")]),
        ("**D-01:** Clock\n\n- Use UTC", [("D-01", "**D-01:** Clock\n- Use UTC")]),
        ("| Id | Choice |\n|--|--|\n| D-01 | Use UTC |", [("D-01", "D-01 | Use UTC")]),
        ("### Clock\nAll times are UTC.", [("", "All times are UTC.")]),
        ("- Use UTC\n- Rationale: one clock", [("", "Use UTC\n- Rationale: one clock")]),
        ("- **D-01:** UTC\n  - **D-01a:** Logs too", [("D-01", "**D-01:** UTC"), ("D-01a", "**D-01a:** Logs too")]),
        ("- **Clock:**\n  - **D-01:** UTC", [("D-01", "**D-01:** UTC")]),
        ("- D-01, D-02 also bind exports", [("", "D-01, D-02 also bind exports")]),
        ("```\n- **D-01:** UTC", [("D-01", "**D-01:** UTC")]),
        ("<!-- - **D-09:** Old\n-->\n- **D-01:** UTC\n</content>", [("D-01", "**D-01:** UTC")]),
    ],
)
def test_every_style_of_decision(body, expected):
    assert [(d.label, d.text) for d in found(tagged(body))] == expected


@pytest.mark.parametrize("lead", ["", "**D-01:** "])
@pytest.mark.parametrize(
    "text",
    [
        "Refunds are at the manager's discretion",
        "Credit is at a support agent's discretion",
        "Discretion is advised when logging names",
        "None of the workers may write",
        "None of these routes is cached",
        "Nothing is cached",
        "No retries on payment calls",
        "Routes use [id] segments",
        "[Breaking] Prices are integers",
        "Follow [the style guide](docs/style.md)",
    ],
)
def test_decision_that_resembles_a_non_decision_is_kept(lead, text):
    assert [d.text for d in found(tagged(f"- {lead}{text}"))] == [lead + text]


@pytest.mark.parametrize(
    "body",
    [
        "### Claude's Discretion\n- Button colour",
        "### the agent's Discretion\n- **D-02:** Button colour",
        "### Claude’s discretion\n#### Looks\n- Button colour",
        "**Claude's Discretion:**\n- Button colour",
        "- **Claude's discretion:** button colour",
        "- **D-02 (Claude's discretion):** Button colour",
        "### Open Questions\n- Which colour?",
        "### [Area 1 that was discussed]\n- **D-02:** [Specific decision made]\n- [Another decision if applicable]",
        "- **D-02:** TBD\n- {{decision}}",
        "~~~\n- **D-99:** Example\n~~~",
        "None yet.",
        "",
    ],
)
def test_having_no_decision_is_worth_a_word_only_where_an_id_shows(body):
    reading = read("context", tagged(body))
    assert reading.excerpts == ()
    assert ["shows the id" in reason for reason in reading.outline.unread] == [True] * ("D-" in body)
    assert [d.label for d in found(tagged(f"- **D-01:** Use UTC\n\n{body}"))] == ["D-01"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (tagged("**Use UTC everywhere**"), "no decision could be read from the text at line 2"),
        ("## Notes\n\n" + "We talked about the clock. " * 10, "it has no decisions section"),
        (tagged("- Use UTC " + "\ufffd" * 30), "save it as UTF-8"),
    ],
)
def test_what_could_not_be_read_is_named(text, fault):
    [unread] = read("context", text).outline.unread
    assert fault in unread


def test_decisions_know_their_heading_and_whether_they_are_restated():
    body = "### Clock\n- Use UTC\n\n**Storage:**\n- Soft delete\n### Carried forward\n- Prices are integers"
    assert [(d.heading, d.detail) for d in found(tagged(body))] == [
        ("Clock", {}),
        ("Storage", {}),
        ("Carried forward", {"carried": True}),
    ]


def test_template_gives_title_date_goal_and_deferred_ideas():
    reading = read("context", context("Use UTC", goal="Sell hats.", title="Cart", deferred=["Gift wrap"]))
    assert (reading.outline.title, reading.outline.date) == ("Cart", "2026-03-01")
    expected = [("goal", "Sell hats."), ("decision", "**D-01:** Use UTC"), ("deferred", "Gift wrap")]
    assert [(each.kind, each.text) for each in reading.excerpts] == expected
    assert found(context("Use UTC"), "deferred") == []


def test_headings_alone_tell_decided_from_deferred():
    text = "## Decisions\n- Use UTC\n## Deferred Ideas\n- Gift wrap\n\n*Phase: 02-cart*\n"
    assert [(e.kind, e.text) for e in read("context", text).excerpts] == [
        ("decision", "Use UTC"),
        ("deferred", "Gift wrap"),
    ]


def test_prose_above_the_first_subheading_is_a_preface():
    text = (
        "<decisions>\n## Decisions\n\nThese were settled in a call.\n\n### Tax\n- Tax is rounded down\n</decisions>\n"
    )
    assert [found.text for found in read("context", text).excerpts] == ["Tax is rounded down"]
