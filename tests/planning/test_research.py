"""What research foresees, rules out and leaves open."""

import pytest

from phasemem.planning.reader import read
from phasemem.planning.syntax import markdown

PITFALL = """## Common Pitfalls

### Pitfall 3: Damp wicks
**What goes wrong:** Lamps go out at dusk.
**Why it happens:** The store leaks.
**How to avoid:**
- **Indoors:** Dry them
- Keep spares

**Warning signs:** Smoke.
"""


def items(text, kind):
    return [each for each in read("research", text).excerpts if each.kind == kind]


def test_pitfall_has_its_trouble_and_its_remedy_and_no_fix():
    (found,) = items(PITFALL, "pitfall")
    avoid = "**Indoors:** Dry them • Keep spares"
    assert found.detail == {"title": "Damp wicks", "issue": "Lamps go out at dusk.", "avoid": avoid}
    assert found.text == f"Pitfall: Damp wicks\nLamps go out at dusk.\nHow to avoid: {avoid}"
    assert (found.line, found.end_line) == (3, 10)


@pytest.mark.parametrize(
    "text",
    [
        "## Armadilhas\n### 1. Wicks\n**O que dá errado:** Damp\n**Como evitar:** Dry\n",
        "## 常见陷阱\n### 陷阱 1：Wicks\n**问题：** Damp\n**如何避免：** Dry\n",
        "## Pitfall 1 (HIGH): Wicks\n### What goes wrong\nDamp\n### Prevention\nDry\n",
        "## Minor Pitfalls\n**Pitfall 2: Wicks**\n\nDamp\n\n**Prevention:** Dry\n",
        "# Domain Pitfalls\n## Lamps\n### Wicks\n**What goes wrong:** Damp\n**Prevention:** Dry\n",
        "## Integration Gotchas\n"
        "| Integration | Common Mistake | Correct Approach |\n|-|-|-|\n| Wicks | Damp | Dry |\n",
        "## Performance Traps\n"
        "| Trap | Symptoms | Prevention | When It Breaks |\n|-|-|-|-|\n| Wicks | Damp | Dry | May |",
        "## Security Mistakes\n| Mistake | Risk | Prevention |\n|-|-|-|\n| Wicks | Damp | Dry |\n",
        "Common Pitfalls\n---------------\n\n- **Wicks** — Damp **Prevention:** Dry\n",
    ],
)
def test_pitfall_in_any_shape(text):
    assert [each.detail for each in items(text, "pitfall")] == [{"title": "Wicks", "issue": "Damp", "avoid": "Dry"}]


def test_anti_pattern_says_that_it_is_one():
    (found,) = items("### Anti-Patterns to Avoid\n- **Trimming while lit:** It flares.\n", "pitfall")
    assert found.text == "Anti-pattern: Trimming while lit\nIt flares."


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("Phase 2 (storage) and Phase 4.1 — before Phase 9 needs it", {"phases": ["2", "4.1"]}),
        ("3, 5 (lamps)", {"phases": ["3", "5"]}),
        ("The storage phase. It comes early.", {"phase_named": "The storage phase"}),
        ("[Which phase]", {}),
    ],
)
def test_phase_to_address(stated, expected):
    (found,) = items(f"{PITFALL}**Phase to address:** {stated}\n", "pitfall")
    assert {key: value for key, value in found.detail.items() if key.startswith("phase")} == expected


@pytest.mark.parametrize(
    ("name", "phases"), [("Wet stock (P3)", ["7"]), ("Damp wicks", ["7"]), ("Damp wicks (P4)", None), ("Soot", None)]
)
def test_mapping_names_a_pitfall_by_number_or_by_words(name, phases):
    table = f"## Pitfall-to-Phase Mapping\n| Pitfall | Prevention Phase |\n|-|-|\n| {name} | Phase 7: Store |\n"
    (found,) = items(PITFALL + table, "pitfall")
    assert found.detail.get("phases") == phases


def test_headings_in_code_neither_open_nor_close_a_section():
    example = "## Examples\n````md\n```\n## Common Pitfalls\n- **Shown:** only\n```\n````\n"
    text = example + PITFALL.replace("**Why it", "```sh\n# a comment\n```\n**Why it")
    (found,) = items(text, "pitfall")
    assert (found.line, found.detail["avoid"][-11:]) == (10, "Keep spares")


def test_fence_that_is_never_closed_hides_nothing():
    assert len(items(f"## Examples\n```py\nlight()\n{PITFALL}", "pitfall")) == 1


def test_only_wanted_sections_count_towards_the_limit_which_is_reported(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_TOKENS", 60)
    assert len(items("## Stack\n" + "- Oil\n" * 100 + PITFALL, "pitfall")) == 1
    assert "too long" in read("research", PITFALL + "- Oil\n" * 100).outline.unread[0]


@pytest.mark.parametrize(
    "text",
    [
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| Oil | Gas | Leaks |",
        "## Alternatives Considered\n| Recommended | Alternative | Why Not |\n|-|-|-|\n| Oil | Gas | Leaks |",
        "## What NOT to Use\n| Avoid | Why | Use Instead |\n|-|-|-|\n| No Gas | Leaks | Oil |",
        "## Anti-Features\n"
        "| Feature | Why Requested | Why Problematic | Alternative |\n|-|-|-|-|\n|Gas|Bright|Leaks|Oil|",
    ],
)
def test_alternative_says_which_lost(text):
    (found,) = items(text, "rejected")
    assert found.detail == {"subject": "", "options": ["Gas"], "why": "Leaks", "chosen": "Oil"}
    assert found.text == "Not chosen: Gas\nChosen instead: Oil\nTrade-off: Leaks"


@pytest.mark.parametrize(
    "ending", ["", "   - Recommendation: Defer to a later phase.\n", "   - Note: It is not resolved.\n"]
)
def test_question_that_is_left_open(ending):
    (found,) = items(f"## Open Questions\n1. **Which oil?**\n   - What's unclear: Its price\n{ending}", "deferred")
    assert found.detail == {"question": True, "title": "Which oil?"}
    assert found.text.startswith("Open question: Which oil?\nIts price")


def test_gap_stays_open_in_spite_of_advice():
    (found,) = items("### Gaps to Address\n- **Oil price:** Unknown. We recommend asking.\n", "deferred")
    assert found.detail["title"] == "Oil price"


@pytest.mark.parametrize(
    "text",
    [
        "## Open Questions (RESOLVED)\n1. **Which oil?**\n",
        "## Open Questions\n1. **Which oil?** — RESOLVED: colza\n",
        "## Open Questions\n1. ~~Which oil?~~ Colza\n",
        "## Open Questions\n1. **Which oil?**\n   - *Recommendation:* Use colza\n",
        "## Open Questions\n1. **Which oil?**\n   - Recommendation: Defer to the planner\n",
        "## Open Questions\n1. **Which oil?** The planner checks the cellar first.\n",
        "## Open Questions\n### Which oil?\n**Answer:** Colza\n",
        "## Open Questions\nNone. These were checked:\n- Which oil?\n",
        "## Open Questions\n1. **[Question]**\n   - What we know: [partial info]\n",
        "## User Constraints\n### Locked Decisions\n- **D-01:** Burn oil\n",
        "## Key Findings\n### Critical Pitfalls\n1. **Damp wicks** — as the full list says\n",
        "## Critical Pitfalls\n### Pitfall 1: [Name]\n**What goes wrong:**\n[Description]\n",
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| [ours] | [theirs] | [when] |",
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| Gas | Oil (chosen) | Safe |",
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| Gas | Wicks | We prefer wicks |",
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| Gas | Wicks | It picks wicks |",
        "## Alternatives Considered\n| Instead of | Could Use | Tradeoff |\n|-|-|-|\n| Gas | Oil | **Chosen.** Safe |",
    ],
)
def test_what_is_settled_copied_or_unfilled_gives_nothing(text):
    assert read("research", text).excerpts == ()


@pytest.mark.parametrize(("advice", "count"), [("Use colza.", 0), ("Leave open until the vendor replies.", 1)])
def test_advice_settles_a_question_unless_it_is_to_leave_it_open(advice, count):
    text = f"## Open Questions\n1. **Which oil?**\n   - Recommendation: {advice}\n"
    assert len(read("research", text).excerpts) == count
