"""What a project has decided, and what it or a phase's specification rules out."""

import pytest

from phasemem.planning.reader import read


def decisions(decision, outcome):
    table = f"| Date | Decision | Rationale | Outcome |\n|-|-|-|-|\n| May | {decision} | It is cheap | {outcome} |\n"
    return read("project", f"## Key Decisions\n{table}").excerpts


@pytest.mark.parametrize("outcome", ["✓ Good", "⚠️ Revisit", "— Pending", "✓ Replaced the gas", "✓ Supersedes gas"])
def test_decision_stands_with_one_text_whatever_its_outcome(outcome):
    (found,) = decisions("Burn oil", outcome)
    assert (found.kind, found.text, found.detail) == ("decision", "Burn oil — It is cheap", {"outcome": outcome})


@pytest.mark.parametrize(
    ("decision", "outcome"),
    [
        ("~~Burn oil~~", "✓ Good"),
        ("Burn oil", "**Superseded** in v2"),
        ("Burn oil", "— Replaced by gas"),
        ("Burn oil", "✓ Good, later reversed"),
        ("[Choice]", "— Pending"),
    ],
)
def test_decision_that_ended_or_was_never_made_gives_nothing(decision, outcome):
    assert decisions(decision, outcome) == ()


def test_constraints_are_decisions():
    text = "## Constraints\n- **Fuel**: Oil only\n- **[Type]**: [What] — [Why]\n- ~~30~~ 90 lamps\n\nAny others?\n"
    assert [each.text for each in read("project", text).excerpts] == ["**Fuel**: Oil only", "~~30~~ 90 lamps"]


def test_out_of_scope():
    (found,) = read("project", "### Out of Scope\n- No gas lamps — they leak\n").excerpts
    assert found.text == "Out of scope: gas lamps\nWhy: they leak"
    assert found.detail == {
        "subject": "",
        "options": ["gas lamps"],
        "why": "they leak",
        "chosen": "",
        "out_of_scope": True,
    }


@pytest.mark.parametrize(
    ("entry", "milestone"),
    [
        ("- Gas — deferred to v3.0", "v1.4"),
        ("- Gas — not needed for v1.2", "v1.2"),
        ("#### For v1.1\n- Gas", "v1.1"),
        ("**v1.0:**\n- Gas", "v1.0"),
        ("#### Deferred to v2\n- Gas", "v1.4"),
    ],
)
def test_milestone_is_the_one_that_left_it_out(entry, milestone):
    (found,) = read(
        "project", f"## Current Milestone: v1.4 Piers\n## Shipped: v0.9\n### Out of Scope\n{entry}\n"
    ).excerpts
    assert found.detail["milestone"] == milestone


@pytest.mark.parametrize("entry", ["~~Gas~~ — leaks", "Gas — now shipped", "Gas — shipped in v1.2", "None yet"])
def test_what_came_into_scope_is_not_rejected(entry):
    assert read("project", f"### Out of Scope\n- {entry}\n").excerpts == ()


def test_spec_gives_what_is_left_out_and_the_prohibitions_that_bind():
    text = (
        "## Boundaries\n**In scope:**\n- Oil\n\n**Out of scope:**\n- Gas — it leaks\n\n"
        "## Prohibitions (must-NOT)\n**Coverage:** 1/3\n\n| Prohibition | Requirement | Status |\n|-|-|-|\n"
        "| MUST NOT refill a lit lamp | R1 | resolved |\n| MUST NOT smoke | R1 | dismissed |\n"
        "| MUST NOT hum | R2 | ⚠ UNRESOLVED |\n| [MUST NOT …] | [Rn] | [status] |\n"
    )
    assert [(each.kind, each.text, each.line) for each in read("spec", text).excerpts] == [
        ("rejected", "Out of scope: Gas\nWhy: it leaks", 6),
        ("rejected", "Prohibited: MUST NOT refill a lit lamp", 13),
    ]
