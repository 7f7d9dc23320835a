"""One entry for each shipped phase, and whatever agents write."""

import pytest
from palace_kit import call, sync

from phasemem import UsageError


@pytest.fixture
def shop(project):
    for folder in ("01-cart", "02-tax", "03-export"):
        project.phase(folder, f"A rule of {folder}")
    project.finish("01-cart", "A cart", problems=[("Totals", "Totals drifted", "Use integers")])
    project.finish("02-tax", "Tax tables")
    return project


def test_shipped_phases_whose_hook_never_fired_get_one_entry_each(shop):
    shop.archive("v1.0", "01-cart", "02-tax", "03-export")
    assert call(shop, "read_diary", settings={"diary_journal": False}) == []
    sync(shop)
    newer, older = call(shop, "read_diary")
    assert (newer.phase, older.phase, older.date) == ("02-tax", "01-cart", "2026-03-02")
    assert all(words in older.text for words in ("A cart", "A rule of 01-cart", "Totals"))


def test_a_live_phase_is_caught_up_once_the_roadmap_ticks_it_off(shop):
    assert call(shop, "read_diary") == []
    shop.write("ROADMAP.md", "- [x] **Phase 1: Cart** - Build a cart\n- [ ] **Phase 2: Tax** - Charge tax\n")
    assert [entry.phase for entry in call(shop, "read_diary")] == ["01-cart"]


def test_an_agent_has_one_entry_for_a_phase(shop):
    written = [call(shop, "write_diary", text, agent="planner", phase=3) for text in ("First", "First", "Second")]
    assert [each.outcome for each in written] == ["filed", "unchanged", "updated"]
    assert [entry.text for entry in call(shop, "read_diary", phase=3)] == ["Second"]


def test_entries_are_read_newest_first_and_by_agent(shop):
    for agent, text in [("planner", "One"), ("executor", "Two"), ("planner", "Three")]:
        call(shop, "write_diary", text, agent=agent)
    assert [entry.text for entry in call(shop, "read_diary", last=2)] == ["Three", "Two"]
    assert [entry.text for entry in call(shop, "read_diary", agent="planner")] == ["Three", "One"]


@pytest.mark.parametrize(("text", "agent"), [(" ", "planner"), ("Text", "two\nlines")])
def test_an_empty_entry_or_an_odd_agent_is_misuse(shop, text, agent):
    with pytest.raises(UsageError):
        call(shop, "write_diary", text, agent=agent)
