"""How a text points at decisions and phases."""

import pytest

from phasemem.planning.syntax.references import find_references, label_key, mentioned_phases


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As D-04 says", "D-04::loose"),
        ("Phase 3 D-04/05", "D-04:3:tight D-05:3:tight"),
        ("Phase-34's D-09 and D-20", "D-09:34:tight D-20:34:tight"),
        ("Phase 02.1b D-04, and 02.1c's D-05", "D-04:02.1b:tight D-05:02.1c:tight"),
        ("D-04 (Phase 2.1)", "D-04:2.1:tight"),
        ("D-04 from\n  phase 12A", "D-04:12A:tight"),
        ("`03-CONTEXT.md` D-14a", "D-14a:03:tight"),
        ("Phase 3 D-01..D-03", "D-01:3:tight D-02:3:range D-03:3:tight"),
        ("Phase 3 D-01..99", "D-01:3:tight D-99:3:tight"),
        ("Phase 3 built the cart, so keep D-17.1-02", "D-17.1-02:3:loose"),
        ("- Phase 3\n- D-04", "D-04::loose"),
        ("CARD-04, 3D-01 and X-D-01", ""),
    ],
)
def test_ids_are_tied_to_their_phase(text, expected):
    assert [f"{each.label}:{each.phase}:{each.bond}" for each in find_references(text)] == expected.split()


def test_reference_has_the_line_of_its_first_passage():
    assert [each.line for each in find_references("Title\n\n- Keep\n  D-04\n- D-04 again")] == [3]


def test_spellings_of_one_id_share_a_key():
    assert label_key("D-01") == label_key("d-1") == label_key("D1")
    assert len({label_key(label) for label in ("D-1", "D-10", "D-1a", "D-1-0")}) == 4


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Phases 3, 4 and 12A", "3 4 12A"),
        ("phases/CK-07-tax, 02.1-01-SUMMARY.md", "07 02.1"),
        ("阶段 5, fase 6", "5 6"),
        ("a phased rollout of 3 parts", ""),
    ],
)
def test_mentioned_phases(text, numbers):
    assert mentioned_phases(text) == numbers.split()
