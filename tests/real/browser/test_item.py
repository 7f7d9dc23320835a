import pytest
from browser_kit import PHONE, overflowing, visit
from palace_kit import call
from playwright.sync_api import expect

pytestmark = pytest.mark.real
RULES = [f"Parcel rule {number} holds" for number in range(1, 61)]


def test_the_marked_line_is_in_sight_and_the_graph_fits(project, opened):
    source = project.phase("01-rules", *RULES)
    project.finish("01-rules", "Rules", files=[f"src/parcels/rule_{number}.py" for number in range(6)])
    project.phase("02-more", *(f"Change {each} amends phase 1 D-50" for each in "abcd"), date="2026-04-01")
    line = call(project, "why", "1 D-50").item.line
    page = opened(project.root)
    for screen in ({"width": 1280, "height": 720}, PHONE):
        page.set_viewport_size(screen)
        visit(page, "item?id=1+D-50")
        expect(page.locator(".lead")).to_contain_text(f"{source}:{line}")
        expect(page.locator(".marked")).to_have_text("- **D-50:** Parcel rule 50 holds")
        expect(page.locator(".marked")).to_be_in_viewport(ratio=0.95)
        assert overflowing(page) == []
        around = page.locator(".panel", has_text="Around it")
        expect(around.get_by_role("link", name="src/parcels/rule_")).to_have_count(4)
        expect(around).to_contain_text("2 more facts left out")


def test_the_old_id_of_a_reworded_decision_leads_to_the_new_words(project, opened):
    project.phase("01-jobs", "Avatars are cached for an hour")
    old_id = call(project, "why", "1 D-01").item.id
    project.phase("01-jobs", "Jobs run on Redis", "Avatars are cached for an hour at most")
    page = opened(project.root, f"item?id={old_id}")
    expect(page.locator(".lead .tag")).to_have_text(["decision", "reworded"])
    expect(page.locator(".marked")).to_have_text("- **D-01:** Avatars are cached for an hour")
    page.get_by_role("link", name="as it now reads").click()
    expect(page.locator(".marked")).to_have_text("- **D-02:** Avatars are cached for an hour at most")
